"""The strip above the Search stage: the temperature, live and draggable, and the energy."""

import math

from PySide6.QtCore import QLineF, QPointF, QRectF, Signal
from PySide6.QtGui import QAction, QMouseEvent, QPainter, QPainterPath
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.theme import px
from gui.widgets.canvas import LEFT, RIGHT, Canvas, write
from gui.widgets.controls import ActionButton, Slider, column, explain, label, row
from gui.widgets.numbers import number
from gui.widgets.pointing import shape_of_box
from simulator.experiments.search.snapshot import SearchSnapshot
from simulator.lessons.targets import ScreenTarget

_STEPS = 200
_TEMPERATURE = ScreenTarget.of("part", "temperature")
_ENERGY = ScreenTarget.of("part", "energy")
_SLIDER = ScreenTarget.of("part", "slider")


class _Thermometer(Canvas):
    """The strip as the hall sees it, and as it is printed. It drives the desk's `slider`."""

    def __init__(self, slider: Slider) -> None:
        super().__init__()
        self._slider = slider
        self.readings = ("", "")
        self.hide()

    def boxes(self) -> dict[ScreenTarget, QRectF]:
        whole = QRectF(self.rect()).adjusted(px(2), px(2), -px(2), -px(2))
        reading = px(140)
        return {
            _TEMPERATURE: whole.adjusted(0, 0, reading - whole.width(), 0),
            _SLIDER: whole.adjusted(reading, 0, -reading - px(16), 0),
            _ENERGY: whole.adjusted(whole.width() - reading, 0, 0, 0),
        }

    def _track(self) -> QLineF:
        box = self.boxes()[_SLIDER].adjusted(px(46), 0, -px(40), 0)
        return QLineF(box.left(), box.center().y(), box.right(), box.center().y())

    def draw(self, painter: QPainter) -> None:
        temperature, slider, energy = self.boxes().values()
        font = theme.font(1.7, bold=True)
        write(painter, temperature.translated(px(4), 0), self.readings[0], LEFT, "heat", font)
        write(painter, energy.translated(-px(4), 0), self.readings[1], RIGHT, "ink", font)
        write(painter, slider.translated(px(4), 0), "cold", LEFT, "muted")
        write(painter, slider.translated(-px(4), 0), "hot", RIGHT, "muted")
        track = self._track()
        handle = track.pointAt(self._slider.sliderPosition() / _STEPS)
        painter.setPen(theme.pen("border", 4))
        painter.drawLine(track)
        painter.setPen(theme.pen("heat", 4))
        painter.drawLine(track.p1(), handle)
        painter.setBrush(theme.colour("heat"))
        painter.drawEllipse(handle, px(6), px(6))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._slider.setSliderDown(self.boxes()[_SLIDER].contains(event.position()))
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._slider.isSliderDown():
            track = self._track()
            share = (event.position().x() - track.x1()) / max(track.dx(), 1)
            self._slider.setSliderPosition(round(_STEPS * share))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._slider.setSliderDown(False)


class TemperatureStrip(QWidget):
    """The slider is logarithmic around the network's own range, with T = 0 at its cold end."""

    dragged = Signal(float)

    def __init__(self, anneal: QAction) -> None:
        super().__init__()
        self.temperature = label(style="readout")
        self.energy = label(style="readout")
        explain(
            self.temperature,
            "Temperature",
            "The present temperature. A schedule lowers it as each sweep begins.",
        )
        explain(self.energy, "Energy", "E = −½ x·Wx − b·x for the present state.")
        self.slider = Slider(_STEPS)
        self.slider.setObjectName("thermometer")
        explain(self.slider, "Temperature", "Drag to set T by hand; fully left is T = 0.")
        self.slider.moved.connect(lambda place: self.dragged.emit(self._temperature_at(place)))
        self.button = ActionButton(anneal, "snowflake", "Anneal")
        cold = label("cold", "muted")
        hot = label("hot", "muted")
        self._desk = QWidget()
        self._desk.setLayout(
            row(self.temperature, cold, self.slider, hot, self.button, self.energy, gap=8)
        )
        self.hall = _Thermometer(self.slider)
        self.setLayout(column(self._desk, self.hall))
        self._coldest = 0.1
        self._hottest = 10.0

    def restyle(self) -> None:
        self._desk.setHidden(theme.look.hall)
        self.hall.setVisible(theme.look.hall)
        self.hall.setFixedHeight(px(34))

    def _boxes(self) -> dict[ScreenTarget, QRectF]:
        if theme.look.hall:
            return {key: box.translated(self.hall.pos()) for key, box in self.hall.boxes().items()}
        parts = {_TEMPERATURE: self.temperature, _SLIDER: self.slider, _ENERGY: self.energy}
        return {target: QRectF(widget.geometry()) for target, widget in parts.items()}

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        box = self._boxes().get(target)
        return None if box is None else shape_of_box(box)

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        return next((target for target, box in self._boxes().items() if box.contains(point)), None)

    def _temperature_at(self, place: int) -> float:
        if not place:
            return 0.0
        fraction = (place - 1) / (_STEPS - 1)
        return float(f"{self._coldest * (self._hottest / self._coldest) ** fraction:.2g}")

    def show_snapshot(self, snapshot: SearchSnapshot) -> None:
        hot, cold = snapshot.default_range
        self._coldest = cold / 4
        self._hottest = hot * 3
        temperature = snapshot.temperature
        place = 0
        if temperature:
            fraction = math.log(temperature / self._coldest) / math.log(
                self._hottest / self._coldest
            )
            place = min(max(1 + round(fraction * (_STEPS - 1)), 1), _STEPS)
        self.slider.follow(place)
        self.temperature.setText(f"T = {number(temperature)}")
        self.energy.setText(f"E = {number(snapshot.energy)}")
        self.hall.readings = f"T = {number(temperature, 3)}", f"E = {number(snapshot.energy, 3)}"
        self.hall.update()
        self.temperature.setFixedWidth(px(124))
        self.energy.setFixedWidth(px(124))
