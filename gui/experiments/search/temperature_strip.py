"""The strip above the Search stage: the temperature, live and draggable, and the energy."""

import math

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from gui.theme import px
from gui.widgets.controls import ActionButton, Slider, explain, label, row
from gui.widgets.numbers import number
from simulator.experiments.search.snapshot import SearchSnapshot

_STEPS = 200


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
        explain(self.energy, "Energy", "E = −½ xᵀWx − bᵀx for the present state.")
        self.slider = Slider(_STEPS)
        self.slider.setObjectName("thermometer")
        explain(self.slider, "Temperature", "Drag to set T by hand; fully left is T = 0.")
        self.slider.moved.connect(lambda place: self.dragged.emit(self._temperature_at(place)))
        self.button = ActionButton(anneal, "snowflake", "Anneal")
        cold = label("cold", "muted")
        hot = label("hot", "muted")
        self.setLayout(
            row(self.temperature, cold, self.slider, hot, self.button, self.energy, gap=8)
        )
        self._coldest = 0.1
        self._hottest = 10.0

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
        self.temperature.setFixedWidth(px(124))
        self.energy.setFixedWidth(px(124))
