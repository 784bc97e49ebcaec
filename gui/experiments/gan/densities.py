"""One dimension: both densities, D and the best possible D, with arrows from z to x."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QResizeEvent

from gui import theme
from gui.plots.axes import THICKNESS, OverlaidAxes
from gui.plots.lines import draw_curves, polygon
from gui.plots.pixel_map import PixelMap
from gui.plots.plane import draw_border
from gui.theme import px
from gui.widgets.canvas import CENTRE, RIGHT, write
from gui.widgets.copyable_numbers import Sheet, columns_sheet, stacked
from gui.widgets.legend import Key, draw_keys
from gui.widgets.numbers import number, round_up
from gui.widgets.parted_canvas import PartedCanvas, box_around, curve, part
from gui.widgets.shaded_images import draw_arrow
from simulator.arrays import Array
from simulator.experiments.gan.monitored_game import MonitoredGame
from simulator.experiments.gan.plot_data import ProfileData, profile_of
from simulator.experiments.gan.snapshot import GanSnapshot
from simulator.lessons.targets import ScreenTarget

_NOISE_REACH = 2.6


class DensitiesView(PartedCanvas):
    """D is read on the left axis and the densities on the right. A twin stands alongside."""

    def __init__(self) -> None:
        super().__init__()
        self.games: list[tuple[MonitoredGame, ProfileData]] = []
        self._axes = [OverlaidAxes(self, right_axis=True) for _ in range(2)]
        for axes in self._axes:
            axes.set_label("right", "density")
            axes.hide()

    def show_snapshot(self, snapshot: GanSnapshot) -> None:
        self.games = [(match, profile_of(match)) for match in snapshot.matches]
        self._place_axes()
        self.refresh()

    def sheet(self) -> Sheet:
        sheets = []
        for match, profile in self.games:
            curves = _curves_of(profile).items()
            sheets.append(columns_sheet((f"{match.name} {n}".strip(), v) for n, v in curves))
            sheets.append(columns_sheet([("z", profile.zs), ("G(z)", profile.images)]))
        return stacked(sheets)

    def restyle(self) -> None:
        self._place_axes()

    def rearrange(self) -> None:
        self._place_axes()

    def boxes(self) -> dict[ScreenTarget, QRectF]:
        if not self.games:
            return {}
        profile = self.games[0][1]
        outputs = self._output_map(0)
        box = outputs.box
        boxes = {part("noise"): QRectF(box.bottomLeft(), QPointF(box.right(), self.height()))}
        for name, values in (("D", profile.verdicts), ("best", profile.best)):
            points = np.column_stack([profile.xs, np.nan_to_num(values)])
            boxes[curve(name)] = box_around(outputs.to_screen(points), px(3)) & box
        for name, values in (("data", profile.data), ("generated", profile.generated)):
            bulk = np.column_stack([profile.xs, values])[values >= 0.02 * values.max()]
            boxes[curve(name)] = box_around(_density_map(box, profile).to_screen(bulk)) & box
        return boxes

    @property
    def _shows_noise(self) -> bool:
        return self.opacity_of(part("noise")) > 0

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_axes()

    def _place_axes(self) -> None:
        for place, axes in enumerate(self._axes):
            axes.setVisible(place < len(self.games))
            if place < len(self.games):
                x_label = "" if self._shows_noise else self.games[place][0].game.target.names[0]
                shows_d = self.opacity_of(curve("D")) or self.opacity_of(curve("best"))
                axes.surround(self._output_map(place), x_label, "D(x)" if shows_d else "")
                axes.set_ticks("left", None if shows_d else [])
                axes.set_ticks("right", [] if theme.look.hall else None)
                axes.set_right_range((0, _density_top(self.games[place][1])))

    def _output_map(self, place: int) -> PixelMap:
        """The mapping for a game's x and D(x)."""
        match, profile = self.games[place]
        width = self.width() // len(self.games)
        box = QRectF(place * width, 0, width, self.height())
        below = px(88 if self._shows_noise else THICKNESS["bottom"])
        box.adjust(px(THICKNESS["left"]), px(28), -px(THICKNESS["right"] + 2), -below)
        low, high = 0.0, 1.0
        if match.game.parameters.loss == "wasserstein":
            high = round_up(float(np.abs(profile.verdicts).max()))
            low = -high
        return PixelMap(box, np.array([profile.xs[0], low]), np.array([profile.xs[-1], high]))

    def draw(self, painter: QPainter) -> None:
        for place, (match, profile) in enumerate(self.games):
            outputs = self._output_map(place)
            box = outputs.box
            painter.save()
            painter.setClipRect(box.adjusted(0, -2, 0, 2))
            self._draw_densities(painter, box, profile)
            self._draw_outputs(painter, outputs, match, profile)
            painter.restore()
            draw_border(painter, box)
            title = QRectF(box.left(), box.top() + px(2), box.width(), px(18))
            write(painter, title, match.name, CENTRE, "ink", theme.font(bold=True))
            if self._shows_noise:
                with self.fading(painter, part("noise")):
                    self._draw_mapping(painter, outputs, match, profile)
        keys = {
            "data": Key("data", "clamped", "bar"),
            "generated": Key("generated", "free", "outline" if theme.look.hall else "line"),
            "D": Key("D(x)", "accent", "line"),
        }
        if self.games and self.games[0][0].game.parameters.loss != "wasserstein":
            best = "best D" if theme.look.hall else "best D*(x) = data / (data + generated)"
            keys["best"] = Key(best, "ink", "dashed")
        shown = [key for name, key in keys.items() if self.opacity_of(curve(name))]
        draw_keys(painter, QRectF(0, 0, self.width(), px(20)), shown)

    def _draw_densities(self, painter: QPainter, box: QRectF, profile: ProfileData) -> None:
        xs = profile.xs
        densities = _density_map(box, profile)
        highest = 1.1 * _density_top(profile)
        painter.setPen(Qt.PenStyle.NoPen)
        for name, values, colour_role, opacity in (
            ("data", profile.data, "clamped", 0.3),
            ("generated", profile.generated, "free", 0.12),
        ):
            outline = np.column_stack([[xs[0], *xs, xs[-1]], [0, *values.clip(0, highest), 0]])
            painter.setBrush(theme.colour(colour_role, opacity))
            with self.fading(painter, curve(name)):
                painter.drawPolygon(polygon(densities.to_screen(outline)))
        painter.setPen(theme.pen("free", 2.5))
        with self.fading(painter, curve("generated")):
            draw_curves(painter, densities.to_screen(np.column_stack([xs, profile.generated])))

    def _draw_outputs(
        self, painter: QPainter, outputs: PixelMap, match: MonitoredGame, profile: ProfileData
    ) -> None:
        """D(x), and dashed, the best D*(x) = data / (data + generated)."""
        xs = profile.xs
        painter.setPen(theme.pen("accent", 3))
        with self.fading(painter, curve("D")):
            draw_curves(painter, outputs.to_screen(np.column_stack([xs, profile.verdicts])))
            if theme.look.hall:
                _name_peak(painter, outputs, profile)
        if match.game.parameters.loss != "wasserstein":
            painter.setPen(theme.pen("ink", 1.6))
            dashed = np.where(np.arange(len(xs)) % 3 == 2, np.nan, profile.best)
            with self.fading(painter, curve("best")):
                draw_curves(painter, outputs.to_screen(np.column_stack([xs, dashed])))

    def _draw_mapping(
        self, painter: QPainter, outputs: PixelMap, match: MonitoredGame, profile: ProfileData
    ) -> None:
        """The number line of z, with an arrow from each z up to its G(z)."""
        box = outputs.box
        floor = self.height() - px(18)
        starts = box.center().x() + profile.zs / _NOISE_REACH * box.width() / 2
        ends = outputs.to_screen(np.column_stack([profile.images] * 2))[:, 0]
        for start, end in zip(starts, ends.clip(box.left(), box.right()), strict=True):
            tip = QPointF(end, box.bottom() + px(20))
            draw_arrow(painter, QPointF(start, floor), tip, "free", 1.3)
        painter.setPen(theme.pen("faint"))
        painter.drawLine(QPointF(box.left(), floor), QPointF(box.right(), floor))
        for z in range(-2, 3):
            x = box.center().x() + z / _NOISE_REACH * box.width() / 2
            tick = QRectF(x - px(20), floor + 1, px(40), px(15))
            write(painter, tick, number(z), CENTRE, "muted", theme.font(0.88))
        for name, y in ((match.game.target.names[0], box.bottom() + px(14)), ("z", floor - px(9))):
            write(painter, QRectF(box.left() - px(46), y, px(40), px(18)), name, RIGHT, "ink")

    def describe(self, point: QPointF) -> str | None:
        for place, (_, profile) in enumerate(self.games):
            if (outputs := self._output_map(place)).box.contains(point):
                k = int(np.abs(profile.xs - outputs.from_screen(point)[0]).argmin())
                curves = _curves_of(profile)
                return "\n".join(
                    f"{name} = {number(float(values[k]), 3)}" for name, values in curves.items()
                )
        return None


def _name_peak(painter: QPainter, outputs: PixelMap, profile: ProfileData) -> None:
    """Write D over its highest point, since only colour tells it from the fakes' outline."""
    peak = profile.verdicts.argmax()
    x, y = outputs.to_screen(np.array([profile.xs[peak], profile.verdicts[peak]]))
    box = outputs.box
    left = np.clip(x - px(20), box.left(), box.right() - px(40))
    place = QRectF(left, max(y - px(20), box.top()), px(40), px(18))
    write(painter, place, "D(x)", CENTRE, "accent", theme.font(bold=True))


def _curves_of(profile: ProfileData) -> dict[str, Array]:
    return {
        "x": profile.xs,
        "data": profile.data,
        "generated": profile.generated,
        "D(x)": profile.verdicts,
        "D*(x)": profile.best,
    }


def _density_top(profile: ProfileData) -> float:
    return round_up(1.3 * profile.data.max())


def _density_map(box: QRectF, profile: ProfileData) -> PixelMap:
    xs = profile.xs
    return PixelMap(box, np.array([xs[0], 0]), np.array([xs[-1], _density_top(profile)]))
