"""Points in the plane over D's heat map, beside the noise that they come from."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter, QPixmap

from gui import theme
from gui.experiments.gan.marks import draw_points, draw_pulls, hairline
from gui.plots.lines import draw_curves, polygon
from gui.plots.pixel_map import PixelMap
from gui.theme import px
from gui.widgets.canvas import CENTRE, LEFT, RIGHT, Canvas, sharpness, write
from gui.widgets.legend import Key, draw_keys
from gui.widgets.numbers import number
from gui.widgets.pictures import draw_arrow, fitted
from gui.widgets.pixels import as_image, ramp
from simulator.arrays import Array, Floats
from simulator.experiments.gan.match import MonitoredGame
from simulator.experiments.gan.plot_data import NOISE_REACH, PlaneData, noise_grid, plane_of
from simulator.experiments.gan.snapshot import GanSnapshot, coverage
from simulator.gan.measures import extent

_HEAT = ("free", "card", "clamped")
_HEAT_STRENGTH = 0.42  # pale, so that the points stand out on it
BLANK_SHEET = np.array([[-1.0, -1.0], [1.0, 1.0]])


def _heat_range(match: MonitoredGame, heat: Array) -> tuple[float, float]:
    """A Wasserstein critic has no scale of its own."""
    if match.game.parameters.loss != "wasserstein":
        return 0.0, 1.0
    return float(heat.min()), float(heat.max())


class GanPlaneView(Canvas):
    """With a twin, the two games stand side by side in place of the noise."""

    sprayed = Signal(object)  # the points of one stroke, in the blank sheet's units

    def __init__(self) -> None:
        super().__init__()
        self.games: list[tuple[MonitoredGame, PlaneData]] = []
        self.drawing = self.blank = False
        self.layers = {"heat": True, "arrows": True, "grid": True}
        self._stroke: list[Floats] | None = None
        self._pen = QPointF()
        self._still: tuple[object, QPixmap] | None = None
        self._scatter = np.random.default_rng(0)
        self.setAccessibleName("Real and generated points")

    def show_snapshot(self, snapshot: GanSnapshot) -> None:
        self.games = [(match, plane_of(match)) for match in snapshot.matches]
        self.refresh()

    def data_axes(self, place: int = 0) -> PixelMap:
        """On the players' scale."""
        twin = len(self.games) > 1
        room = QRectF(self.rect()).adjusted(0, px(20 if twin else 3), -px(8), -px(52))
        share = (place / 2, 0.5) if twin else (0.4, 0.6)
        room = QRectF(room.width() * share[0], room.top(), room.width() * share[1], room.height())
        box = fitted(room.adjusted(px(46), 0, 0, 0), (1, 1))
        return PixelMap(box, *extent(self.games[place][0].game.target))

    def noise_axes(self) -> PixelMap | None:
        if len(self.games) != 1:
            return None
        data = self.data_axes().box
        reach = 1.4 * NOISE_REACH[self.games[0][0].game.parameters.noise]
        room = QRectF(px(44), data.top(), data.left() - px(44 + 46 + 40), data.height())
        return PixelMap(fitted(room, (1, 1)), np.full(2, -reach), np.full(2, reach))

    def draw(self, painter: QPainter) -> None:
        if not self.games:
            return
        self._draw_each(painter, self._draw_field)
        painter.drawPixmap(0, 0, self._scenery(sharpness(painter)))
        self._draw_each(painter, self._draw_fakes)
        for place, (match, _) in enumerate(self.games):
            box = self.data_axes(place).box
            modes = match.game.target.modes
            outcome = f": {coverage(match)}" if modes is not None and len(modes) > 1 else ""
            title = QRectF(box.left() - px(30), 0, box.width() + px(38), px(18))
            if match.name:
                write(painter, title, match.name + outcome, CENTRE, "ink", theme.font(bold=True))
        if self._stroke:
            sheet = PixelMap(self.data_axes().box, *BLANK_SHEET)
            draw_points(painter, sheet.to_screen(np.vstack(self._stroke)), real=True)
        elif self.blank:
            write(painter, self.data_axes().box, "Drag here to draw points", CENTRE, "muted")
        self._draw_heat_key(painter)
        self._draw_link(painter)

    def _draw_each(
        self,
        painter: QPainter,
        part: Callable[[QPainter, PixelMap, MonitoredGame, PlaneData], None],
    ) -> None:
        for place, (match, plane) in enumerate(() if self.blank else self.games):
            axes = self.data_axes(place)
            painter.setClipRect(axes.box.toRect())
            part(painter, axes, match, plane)
        painter.setClipping(False)

    def _draw_field(
        self, painter: QPainter, axes: PixelMap, match: MonitoredGame, plane: PlaneData
    ) -> None:
        if self.layers["heat"]:
            low, high = _heat_range(match, plane.heat)
            shares = ((plane.heat - low) / ((high - low) or 1)).clip(0, 1)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(
                axes.box, as_image(ramp(_HEAT, 0.5 + _HEAT_STRENGTH * (shares - 0.5)))
            )
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        if self.layers["grid"] and plane.grid is not None:
            painter.setPen(hairline("muted", 0.55))
            draw_curves(painter, axes.to_screen(plane.grid))

    def _draw_fakes(
        self, painter: QPainter, axes: PixelMap, match: MonitoredGame, plane: PlaneData
    ) -> None:
        fakes = axes.to_screen(plane.fakes)
        if self.layers["arrows"]:
            aspect = (axes.high - axes.low)[::-1] * (1, -1)
            # One scale for both twins, on which a typical arrow is legible.
            lengths = (np.linalg.norm(each.pulls * aspect, axis=1) for _, each in self.games)
            typical = max(float(np.sort(values)[len(values) * 5 // 6]) for values in lengths) or 1
            draw_pulls(painter, fakes, plane.pulls * aspect / typical)
        draw_points(painter, fakes, real=False)

    def _scenery(self, ratio: float) -> QPixmap:
        """All that holds still while the game runs: axes, real points, the noise and the key."""
        match = self.games[0][0]
        look = (self.size(), ratio, theme.look.key, *self.layers.values())
        key = (
            *look,
            self.blank,
            len(self.games),
            match.game.target,
            match.key,
            match.game.parameters,
        )
        if self._still is None or self._still[0] != key:
            picture = QPixmap(self.size() * ratio)
            picture.setDevicePixelRatio(ratio)
            picture.fill(Qt.GlobalColor.transparent)
            with QPainter(picture) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._draw_data(painter)
                self._draw_noise(painter)
                self._draw_key(painter)
            self._still = key, picture
        return self._still[1]

    def _draw_data(self, painter: QPainter) -> None:
        self._draw_each(
            painter, lambda p, axes, _, plane: draw_points(p, axes.to_screen(plane.real), True)
        )
        target = self.games[0][0].game.target
        corners = BLANK_SHEET if self.blank else target.in_own_units(extent(target))
        corners = corners + np.outer([-1, 1], corners[0] == corners[1])  # a constant column
        for place in range(len(self.games)):
            axes = PixelMap(self.data_axes(place).box, *corners)
            axes.draw_frame(painter, (target.names[0], target.names[1]))

    def _draw_noise(self, painter: QPainter) -> None:
        if (axes := self.noise_axes()) is None:
            return
        (match, plane) = self.games[0]
        data = self.data_axes()
        size = match.game.parameters.noise_size
        codes = match.game.parameters.codes
        painter.save()
        painter.setClipRect(axes.box)
        if self.layers["grid"] and plane.grid is not None:
            painter.setPen(hairline("muted", 0.55))
            draw_curves(painter, axes.to_screen(noise_grid(match)[:, [0, -1]]))
        draw_points(painter, axes.to_screen(_in_plane(plane.noise, size)), real=False)
        painter.restore()
        axes.draw_frame(painter, ("z₁", "z₂" if size > 1 else "(z has one dimension)"))
        title = QRectF(0, axes.box.top() - px(21), axes.box.center().x() * 2, px(18))
        more = f", 2 of {size}" if size > 2 else ""
        write(painter, title, f"noise{more}{f' + {codes} codes' if codes else ''}", CENTRE, "muted")
        start = QPointF(axes.box.right() + px(8), axes.box.center().y())
        end = QPointF(data.box.left() - px(50), start.y())
        draw_arrow(painter, start, end, "free", 2.5)
        write(
            painter,
            QRectF(start - QPointF(0, px(26)), end),
            "G",
            CENTRE,
            "free",
            theme.font(1.2, True),
        )

    def _draw_link(self, painter: QPainter) -> None:
        axes = self.noise_axes()
        if axes and self.hover.point and (link := self._link(self.hover.point)):
            ends = axes.to_screen(link[0]), self.data_axes().to_screen(link[1])
            painter.setPen(theme.pen("ink", 1.2, dashed=True))
            painter.drawPolyline(polygon(np.array(ends)))
            painter.setPen(theme.pen("halo", 3))
            painter.setBrush(theme.colour("free"))
            for end_point in ends:
                painter.drawEllipse(QPointF(*end_point), px(6), px(6))

    def _link(self, point: QPointF) -> tuple[Array, Array] | None:
        """A z and its G(z): the z under the pointer, or the generated point nearest to it."""
        if (axes := self.noise_axes()) is None or self.drawing:
            return None
        match, plane = self.games[0]
        size = match.game.parameters.noise_size
        if axes.box.contains(point):
            noise = match.noise_at(axes.from_screen(point)[None])
            return _in_plane(noise, size)[0], match.game.generate(noise)[0]
        gaps = np.linalg.norm(self.data_axes().to_screen(plane.fakes) - point.toTuple(), axis=1)
        nearest = int(gaps.argmin())
        return (
            (_in_plane(plane.noise, size)[nearest], plane.fakes[nearest])
            if gaps[nearest] < px(10)
            else None
        )

    def _draw_key(self, painter: QPainter) -> None:
        _, plane = self.games[0]
        keys = [Key("real", "clamped", "bar"), Key("generated", "free", "dot")]
        keys += [Key("where G is pulled", "ink", "arrow")] * self.layers["arrows"]
        keys += [Key("G of the grid", "muted", "line")] * (
            self.layers["grid"] and plane.grid is not None
        )
        draw_keys(painter, self._footer().adjusted(0, 0, -px(150), 0), keys)

    def _footer(self) -> QRectF:
        return QRectF(0, self.height() - px(18), self.width(), px(18))

    def _draw_heat_key(self, painter: QPainter) -> None:
        line = self._footer()
        (match, plane) = self.games[0]
        if self.layers["heat"]:
            low, high = (number(end, 2) for end in _heat_range(match, plane.heat))
            bar = QRectF(line.right() - px(92), line.top() + px(4), px(56), px(10))
            small = theme.font(0.88)
            shares = 0.5 + _HEAT_STRENGTH * np.linspace(-0.5, 0.5, 32)[None]
            painter.drawImage(bar, as_image(ramp(_HEAT, shares)))
            write(
                painter,
                QRectF(bar.left() - px(74), line.top(), px(70), px(18)),
                f"D: {low}",
                RIGHT,
                "muted",
                small,
            )
            write(
                painter,
                QRectF(bar.right() + px(4), line.top(), px(34), px(18)),
                high,
                LEFT,
                "muted",
                small,
            )

    def describe(self, point: QPointF) -> str | None:
        if self.drawing or not self.games:
            return None
        target = self.games[0][0].game.target

        def pair(values: Array) -> str:
            return f"({number(values[0], 3)}, {number(values[1], 3)})"

        if link := self._link(point):
            verdict = number(float(self.games[0][0].judge(link[1][None])[0][0]), 3)
            made = pair(target.in_own_units(link[1]))
            return f"z = {pair(link[0])}\nG(z) = {made}\nD(G(z)) = {verdict}"
        for place, (match, _) in enumerate(self.games):
            if (axes := self.data_axes(place)).box.contains(point):
                at = axes.from_screen(point)
                verdict = number(float(match.judge(at[None])[0][0]), 3)
                return f"D{pair(target.in_own_units(at))} = {verdict}"
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.drawing and self.games and self.data_axes().box.contains(event.position()):
            self._stroke = []
            self._pen = event.position()
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._stroke is not None:
            sheet = PixelMap(self.data_axes().box, *BLANK_SHEET)
            start, end = (sheet.from_screen(p).clip(-1, 1) for p in (self._pen, event.position()))
            count = 2 + int(150 * np.linalg.norm(end - start)) if self._stroke else 20
            self._stroke.append(self._scatter.normal(np.linspace(start, end, count), 0.03))
            self._pen = event.position()
        self.update()

    def hideEvent(self, event: QHideEvent) -> None:
        self._stroke = None  # the release will not come here

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        stroke = self._stroke
        self._stroke = None
        if stroke:
            self.sprayed.emit(np.vstack(stroke))


def _in_plane(noise: Array, size: int) -> Array:
    return noise[:, :2] if size > 1 else noise[:, :1] * (1, 0)
