"""Points in the plane over D's heat map, beside the noise that they come from."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QMargins, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.experiments.gan.plane_drawing import (
    HALL_REAL_OPACITY,
    draw_gradient_arrows,
    draw_grid,
    draw_heat_key,
    draw_heat_map,
    draw_points,
)
from gui.plots.lines import polygon
from gui.plots.pixel_map import PixelMap
from gui.plots.plane import PlaneView, plane_margins
from gui.theme import px
from gui.widgets.canvas import CENTRE, Canvas, write
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.legend import Key, draw_keys
from gui.widgets.numbers import number
from gui.widgets.parted_canvas import PartedCanvas, box_around, part
from gui.widgets.shaded_images import draw_arrow, fitted
from simulator.arrays import Array, Floats
from simulator.experiments.gan.monitored_game import MonitoredGame
from simulator.experiments.gan.plot_data import NOISE_REACH, PlaneData, noise_grid, plane_of
from simulator.experiments.gan.snapshot import GanSnapshot, coverage
from simulator.gan.measures import extent
from simulator.lessons.targets import ScreenTarget

BLANK_SHEET = np.array([[-1.0, -1.0], [1.0, 1.0]])
_HEAT_KEY_WIDTH = 150
_PART_OF_LAYER = {"heat": part("D"), "arrows": part("arrows"), "grid": part("grid")}
_ARROW_ROOM = 32  # between the noise and the data's left axis


class _TitledPlane(PlaneView):
    """One plane of the GAN's view, which places it and takes the mouse for it."""

    def __init__(
        self, parent: QWidget, name: str, paint: Callable[[QPainter, PixelMap], None], bold: bool
    ) -> None:
        super().__init__(name, paint)
        self.setParent(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        self.equal = False
        self._title = ""
        self._bold = bold

    def place(self, box: QRectF, limits: Floats, names: tuple[str, str]) -> None:
        """Move so that the axes surround `box`, in the parent's coordinates."""
        self.limits = limits
        self.names = names
        self.setGeometry(box.toRect().marginsAdded(QMargins(*plane_margins())))
        self.show()
        self.refresh()

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            self.update()

    def _draw_margins(self, painter: QPainter, box: QRectF) -> None:
        super()._draw_margins(painter, box)
        if self._title:
            line = QRectF(box.left() - px(30), px(2), box.width() + px(42), px(18))
            colour_role = "ink" if self._bold else "muted"
            write(painter, line, self._title, CENTRE, colour_role, theme.font(bold=self._bold))


class _Overlay(Canvas):
    """A clear part of the GAN's view, which Qt repaints only when its own area needs it."""

    def __init__(self, parent: QWidget, paint: Callable[[QPainter], None]) -> None:
        super().__init__()
        self.setParent(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._paint = paint

    def draw(self, painter: QPainter) -> None:
        self._paint(painter)


class GanPlaneView(PartedCanvas):
    """The noise's plane and the data's. With a twin, its data takes the place of the noise."""

    sprayed = Signal(object)  # the points of one stroke, in the blank sheet's units

    def __init__(self) -> None:
        super().__init__()
        self.games: list[tuple[MonitoredGame, PlaneData]] = []
        self.drawing = False  # a drag adds points
        self.blank = False  # none has been added yet
        self.layers = {"heat": True, "arrows": True, "grid": True}
        self._stroke: list[Floats] | None = None
        self._pen = QPointF()
        self._scatter = np.random.default_rng(0)
        self._setup: object = None
        self._extent = BLANK_SHEET
        self._noise_plane = _TitledPlane(self, "Noise", self._draw_noise, bold=False)
        self._data_planes = [
            _TitledPlane(self, name, partial(self._draw_data, place), bold=True)
            for place, name in enumerate(("Data", "The twin's data"))
        ]
        self._legend = _Overlay(self, self._draw_legend)
        self._heat_key = _Overlay(self, self._draw_heat_key)
        self._link_overlay = _Overlay(self, self._draw_link)
        self.setAccessibleName("Real and generated points")

    def show_snapshot(self, snapshot: GanSnapshot) -> None:
        self.games = [(match, plane_of(match)) for match in snapshot.matches]
        for plane, match in zip(self._data_planes, snapshot.matches, strict=False):
            plane.set_title(_game_title(match))
        lead = snapshot.matches[0]
        setup = (self.blank, len(self.games), lead.game.target, lead.key, lead.game.parameters)
        if setup != self._setup:
            self._setup = setup
            self._extent = extent(lead.game.target)
            self._place_planes()
            self.refresh()
        elif self.hover.point:
            self.refresh()  # the link from z to G(z) crosses the margins
        else:  # only what moves, since the margins would take a third of the time
            for place in range(len(self.games)):
                self.refresh(self.data_map(place).box.toRect())
            if lead.game.parameters.loss == "wasserstein":
                self._heat_key.refresh()

    def sheet(self) -> Sheet:
        """Every real point, and G of all the fixed noise, of which only some are drawn."""
        if self.blank or not self.games:
            return []
        target = self.games[0][0].game.target
        sets = [("real", self.games[0][0], target.data)]
        for match, _ in self.games:
            name = f"generated: {match.name}" if match.name else "generated"
            sets.append((name, match, match.game.generate(match.noise)))
        rows: Sheet = [["point", *target.names, "D"]]
        for name, match, points in sets:
            outputs = match.judge(points, pulled=False)[0]
            table = np.column_stack([target.in_own_units(points), outputs])
            rows += ([name, *values] for values in table.tolist())
        return rows

    def restyle(self) -> None:
        self._place_planes()

    def rearrange(self) -> None:
        self._place_planes()

    def boxes(self) -> dict[ScreenTarget, QRectF]:
        if not self.games:
            return {}
        pixel_map = self.data_map()
        data = self.games[0][1]
        boxes = dict.fromkeys(map(part, ("D", "grid", "arrows")), pixel_map.box)
        for name, points in (("real", data.real), ("generated", data.fakes)):
            boxes[part(name)] = box_around(pixel_map.to_screen(points), px(4)) & pixel_map.box
        if noise := self.noise_map():
            boxes[part("noise")] = noise.box
            boxes[part("G")] = self._arrow_box(noise).adjusted(0, 0, 0, px(10))
        return boxes

    def _shows(self, layer: str) -> bool:
        return self.layers[layer] and self.opacity_of(_PART_OF_LAYER[layer]) > 0

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_planes()

    def data_map(self, place: int = 0) -> PixelMap:
        """Where a game's data lies in this view, on the players' scale."""
        twin = len(self.games) > 1
        left, _, _, below = plane_margins()
        room = QRectF(self.rect()).adjusted(0, px(20 if twin else 6), -px(12), -below - px(18))
        start, fraction = (place / 2, 0.5) if twin else (0.41, 0.59)
        if not (twin or self.opacity_of(part("noise"))):
            start, fraction = 0, 1
        room = QRectF(room.width() * start, room.top(), room.width() * fraction, room.height())
        box = fitted(room.adjusted(left, 0, 0, 0), (1, 1))
        return PixelMap(QRectF(box.toRect()), *self._extent)

    def noise_map(self) -> PixelMap | None:
        """Where the noise lies in this view, or None if a twin or a lesson takes it away."""
        if len(self.games) != 1 or not self.opacity_of(part("noise")):
            return None
        data = self.data_map().box
        left = plane_margins()[0]
        reach = 1.4 * NOISE_REACH[self.games[0][0].game.parameters.noise]
        arrow = px(_ARROW_ROOM * (2 if theme.look.hall else 1))
        room = QRectF(left, data.top(), data.left() - 2 * left - arrow, data.height())
        room.setTop(max(room.top(), px(22)))  # for its title
        box = fitted(room, (1, 1))
        return PixelMap(QRectF(box.toRect()), np.full(2, -reach), np.full(2, reach))

    def _place_planes(self) -> None:
        footer_top = self.height() - px(18)
        legend_width = self.width() - px(_HEAT_KEY_WIDTH)
        self._legend.setGeometry(0, footer_top, legend_width, px(18))
        self._heat_key.setGeometry(legend_width, footer_top, px(_HEAT_KEY_WIDTH), px(18))
        self._link_overlay.setGeometry(self.rect())
        if not self.games:
            return
        game = self.games[0][0].game
        corners = BLANK_SHEET if self.blank else game.target.in_own_units(self._extent)
        corners = corners + np.outer([-1, 1], corners[0] == corners[1])  # a constant column
        names = (game.target.names[0], game.target.names[1])
        for place, plane in enumerate(self._data_planes):
            if place < len(self.games):
                plane.place(self.data_map(place).box, corners, names)
            else:
                plane.hide()
        if (noise := self.noise_map()) is None:
            self._noise_plane.hide()
            return
        size = game.parameters.noise_size
        self._noise_plane.set_title(_noise_title(size, game.parameters.codes))
        names = ("z₁", "z₂" if size > 1 else "(z has one dimension)")
        self._noise_plane.place(noise.box, np.array([noise.low, noise.high]), names)

    def _arrow_box(self, noise: PixelMap) -> QRectF:
        """G's arrow runs along its bottom."""
        start = QPointF(noise.box.right() + px(6), noise.box.center().y() - px(26))
        end = self.data_map().box.left() - plane_margins()[0] - px(2)
        return QRectF(start, QPointF(end, noise.box.center().y()))

    def draw(self, painter: QPainter) -> None:
        """The arrow from the noise to the data; all else draws itself."""
        if (noise := self.noise_map()) and self.exposed.left() < self.data_map().box.left():
            box = self._arrow_box(noise)
            font = theme.font(1.7 if theme.look.hall else 1.2, bold=True)
            with self.fading(painter, part("G")):
                draw_arrow(painter, box.bottomLeft(), box.bottomRight(), "free", 2.5)
                write(painter, box, "G", CENTRE, "free", font)

    def _draw_heat_key(self, painter: QPainter) -> None:
        if self.games and self._shows("heat"):
            draw_heat_key(painter, QRectF(self._heat_key.rect()), *_heat_range(*self.games[0]))

    def _draw_legend(self, painter: QPainter) -> None:
        opacity = 2 * HALL_REAL_OPACITY if theme.look.hall else 1  # the squares overlap
        keys = [Key("real", "clamped", "bar", opacity), Key("generated", "free", "dot")]
        keys = [key for key in keys if self.opacity_of(part(key.label))]
        if self._shows("arrows"):
            keys.append(Key("where G is pulled", "ink", "arrow"))
        has_grid = self.games and self._shows("grid") and self.games[0][1].grid is not None
        if has_grid and not theme.look.hall:
            keys.append(Key("G of the grid", "muted", "line"))
        draw_keys(painter, QRectF(self._legend.rect()), keys)

    def _draw_data(self, place: int, painter: QPainter, own_units: PixelMap) -> None:
        box = own_units.box
        if not self.blank and place < len(self.games):
            self._draw_game(painter, PixelMap(box, *self._extent), *self.games[place])
        if place == 0 and self._stroke:
            sheet = PixelMap(box, *BLANK_SHEET)
            draw_points(painter, sheet.to_screen(np.vstack(self._stroke)), real=True)
        elif place == 0 and self.blank:
            write(painter, box, "Drag here to draw points", CENTRE, "muted")

    def _draw_game(
        self, painter: QPainter, pixel_map: PixelMap, match: MonitoredGame, data: PlaneData
    ) -> None:
        if self._shows("heat"):
            with self.fading(painter, part("D")):
                draw_heat_map(painter, pixel_map.box, data.heat, *_heat_range(match, data))
        if self._shows("grid") and data.grid is not None:
            with self.fading(painter, part("grid")):
                draw_grid(painter, pixel_map.to_screen(data.grid))
        with self.fading(painter, part("real")):
            draw_points(painter, pixel_map.to_screen(data.real), real=True)
        fakes = pixel_map.to_screen(data.fakes)
        if self._shows("arrows"):
            aspect = (pixel_map.high - pixel_map.low)[::-1] * (1, -1)
            # One scale for both twins, on which a typical arrow is legible.
            lengths = (np.linalg.norm(each.pulls * aspect, axis=1) for _, each in self.games)
            typical = max(float(np.sort(values)[len(values) * 5 // 6]) for values in lengths) or 1
            with self.fading(painter, part("arrows")):
                draw_gradient_arrows(painter, fakes, data.pulls * aspect / typical)
        with self.fading(painter, part("generated")):
            draw_points(painter, fakes, real=False)

    def _draw_noise(self, painter: QPainter, pixel_map: PixelMap) -> None:
        if not self.games:
            return
        match, data = self.games[0]
        with self.fading(painter, part("noise")):
            if self._shows("grid") and data.grid is not None:
                draw_grid(painter, pixel_map.to_screen(noise_grid(match)[:, [0, -1]]))
            draw_points(painter, pixel_map.to_screen(_in_plane(match, data.noise)), real=False)

    def _draw_link(self, painter: QPainter) -> None:
        point = self.hover.point
        if point and (noise := self.noise_map()) and (link := self._link(point)):
            ends = np.array([noise.to_screen(link[0]), self.data_map().to_screen(link[1])])
            painter.setPen(theme.pen("ink", 1.2, dashed=True))
            painter.drawPolyline(polygon(ends))
            painter.setPen(theme.pen("halo", 3))
            painter.setBrush(theme.colour("free"))
            for end in ends:
                painter.drawEllipse(QPointF(*end), px(6), px(6))

    def _link(self, point: QPointF) -> tuple[Array, Array] | None:
        """A z and its G(z): the z under the pointer, or the generated point nearest to it."""
        if (noise_map := self.noise_map()) is None or self.drawing:
            return None
        match, data = self.games[0]
        if noise_map.box.contains(point):
            noise = match.noise_at(noise_map.from_screen(point)[None])
            return _in_plane(match, noise)[0], match.game.generate(noise)[0]
        gaps = np.linalg.norm(self.data_map().to_screen(data.fakes) - point.toTuple(), axis=1)
        nearest = int(gaps.argmin())
        if gaps[nearest] < px(10):
            return _in_plane(match, data.noise)[nearest], data.fakes[nearest]
        return None

    def describe(self, point: QPointF) -> str | None:
        if self.drawing or not self.games:
            return None
        lead = self.games[0][0]
        in_own_units = lead.game.target.in_own_units
        if link := self._link(point):
            noise, fake = link
            return (
                f"z = {_pair(noise)}\nG(z) = {_pair(in_own_units(fake))}\n"
                f"D(G(z)) = {_output_of_d(lead, fake)}"
            )
        for place, (match, _) in enumerate(self.games):
            if (pixel_map := self.data_map(place)).box.contains(point):
                at = pixel_map.from_screen(point)
                return f"D{_pair(in_own_units(at))} = {_output_of_d(match, at)}"
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.drawing and self.games and self.data_map().box.contains(event.position()):
            self._stroke = []
            self._pen = event.position()
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._stroke is not None:
            sheet = PixelMap(self.data_map().box, *BLANK_SHEET)
            start = sheet.from_screen(self._pen).clip(-1, 1)
            end = sheet.from_screen(event.position()).clip(-1, 1)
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


def _heat_range(match: MonitoredGame, data: PlaneData) -> tuple[float, float]:
    """The ends of the heat map's scale. A Wasserstein critic has no scale of its own."""
    if match.game.parameters.loss != "wasserstein":
        return 0.0, 1.0
    return float(data.heat.min()), float(data.heat.max())


def _in_plane(match: MonitoredGame, noise: Array) -> Array:
    """The first two coordinates of `noise`; the second is 0 if z has only one."""
    return noise[:, :2] if match.game.parameters.noise_size > 1 else noise[:, :1] * (1, 0)


def _game_title(match: MonitoredGame) -> str:
    modes = match.game.target.modes
    if match.name and modes is not None and len(modes) > 1:
        return f"{match.name}: {coverage(match)}"
    return match.name


def _noise_title(size: int, codes: int) -> str:
    title = f"noise, 2 of {size}" if size > 2 else "noise"
    return f"{title} + {codes} codes" if codes else title


def _pair(point: Array) -> str:
    return f"({number(point[0], 3)}, {number(point[1], 3)})"


def _output_of_d(match: MonitoredGame, point: Array) -> str:
    return number(float(match.judge(point[None])[0][0]), 3)
