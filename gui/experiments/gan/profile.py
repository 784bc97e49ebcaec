"""One dimension: both densities, D and the best possible D, with arrows from z to x."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from gui import theme
from gui.plots.lines import draw_curves, polygon
from gui.plots.pixel_map import PixelMap
from gui.theme import px
from gui.widgets.canvas import CENTRE, LEFT, RIGHT, Canvas, write, write_upwards
from gui.widgets.legend import Key, draw_keys
from gui.widgets.numbers import number, round_up
from gui.widgets.pictures import draw_arrow
from simulator.arrays import Array
from simulator.experiments.gan.match import MonitoredGame
from simulator.experiments.gan.plot_data import ProfileData, profile_of
from simulator.experiments.gan.snapshot import GanSnapshot

_NOISE_REACH = 2.6


class ProfileView(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.games: list[tuple[MonitoredGame, ProfileData]] = []

    def show_snapshot(self, snapshot: GanSnapshot) -> None:
        self.games = [(match, profile_of(match)) for match in snapshot.matches]
        self.refresh()

    def _axes(self, place: int) -> PixelMap:
        """With D's scale upwards."""
        width = self.width() / len(self.games)
        (match, profile) = self.games[place]
        box = QRectF(place * width + px(46), px(28), width - px(92), self.height() - px(28 + 88))
        low, high = 0.0, 1.0
        if match.game.parameters.loss == "wasserstein":
            low, high = -(reach := round_up(float(np.abs(profile.verdicts).max()))), reach
        return PixelMap(box, np.array([profile.xs[0], low]), np.array([profile.xs[-1], high]))

    def draw(self, painter: QPainter) -> None:
        for place, (match, profile) in enumerate(self.games):
            self._draw_game(painter, self._axes(place), match, profile)
        keys = [
            Key("data", "clamped", "bar"),
            Key("generated", "free", "line"),
            Key("D(x)", "accent", "line"),
        ]
        if self.games and self.games[0][0].game.parameters.loss != "wasserstein":
            keys.append(Key("best D*(x) = data / (data + generated)", "ink", "dashed"))
        draw_keys(painter, QRectF(0, 0, self.width(), px(20)), keys)

    def _draw_game(
        self, painter: QPainter, axes: PixelMap, match: MonitoredGame, profile: ProfileData
    ) -> None:
        box = axes.box
        xs = profile.xs
        top = round_up(1.3 * profile.data.max())
        densities = PixelMap(box, np.array([xs[0], 0]), np.array([xs[-1], top]))
        painter.save()
        painter.setClipRect(box.adjusted(0, -2, 0, 2))
        painter.setPen(Qt.PenStyle.NoPen)
        for values, colour_role, opacity in (
            (profile.data, "clamped", 0.3),
            (profile.generated, "free", 0.12),
        ):
            outline = np.column_stack([[xs[0], *xs, xs[-1]], [0, *values.clip(0, 1.1 * top), 0]])
            painter.setBrush(theme.colour(colour_role, opacity))
            painter.drawPolygon(polygon(densities.to_screen(outline)))
        painter.setPen(theme.pen("free", 2.5))
        draw_curves(painter, densities.to_screen(np.column_stack([xs, profile.generated])))
        painter.setPen(theme.pen("accent", 3))
        draw_curves(painter, axes.to_screen(np.column_stack([xs, profile.verdicts])))
        if match.game.parameters.loss != "wasserstein":
            painter.setPen(theme.pen("ink", 1.6))
            dashed = np.where(np.arange(len(xs)) % 3 == 2, np.nan, profile.best)
            draw_curves(painter, axes.to_screen(np.column_stack([xs, dashed])))
        painter.restore()
        axes.draw_frame(painter, ("", "D(x)"))
        write(
            painter,
            box.adjusted(0, px(2), 0, px(20) - box.height()),
            match.name,
            CENTRE,
            "ink",
            theme.font(bold=True),
        )
        for value, y in ((0, box.bottom()), (top, box.top())):
            write(
                painter,
                QRectF(box.right() + px(4), y - px(8), px(42), px(16)),
                number(value, 2),
                LEFT,
                "muted",
                theme.font(0.88),
            )
        write_upwards(
            painter, QRectF(box.right() + px(14), box.top(), px(16), box.height()), "density"
        )
        self._draw_mapping(painter, axes, match, profile)

    def _draw_mapping(
        self, painter: QPainter, axes: PixelMap, match: MonitoredGame, profile: ProfileData
    ) -> None:
        box = axes.box
        floor = self.height() - px(18)
        starts = box.center().x() + profile.zs / _NOISE_REACH * box.width() / 2
        ends = axes.to_screen(np.column_stack([profile.images] * 2))[:, 0].clip(
            box.left(), box.right()
        )
        for start, end in zip(starts, ends, strict=True):
            draw_arrow(
                painter, QPointF(start, floor), QPointF(end, box.bottom() + px(17)), "free", 1.3
            )
        painter.setPen(theme.pen("faint"))
        painter.drawLine(QPointF(box.left(), floor), QPointF(box.right(), floor))
        for z in range(-2, 3):
            x = box.center().x() + z / _NOISE_REACH * box.width() / 2
            write(
                painter,
                QRectF(x - px(20), floor + 1, px(40), px(15)),
                number(z),
                CENTRE,
                "muted",
                theme.font(0.88),
            )
        for name, y in ((match.game.target.names[0], box.bottom() + px(14)), ("z", floor - px(9))):
            write(painter, QRectF(box.left() - px(46), y, px(40), px(18)), name, RIGHT, "ink")

    def describe(self, point: QPointF) -> str | None:
        for place, (_, profile) in enumerate(self.games):
            if (axes := self._axes(place)).box.contains(point):
                k = int(np.abs(profile.xs - axes.from_screen(point)[0]).argmin())
                curves: tuple[Array, ...] = (
                    profile.xs,
                    profile.data,
                    profile.generated,
                    profile.verdicts,
                    profile.best,
                )
                names = ("x", "data", "generated", "D(x)", "D*(x)")
                return "\n".join(
                    f"{n} = {number(float(v[k]), 3)}" for n, v in zip(names, curves, strict=True)
                )
        return None
