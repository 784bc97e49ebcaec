"""Energy and temperature over time, with handles on the schedule's ends."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal

from gui import theme
from gui.plots.plot import Plot
from gui.theme import px
from gui.widgets.legend import Key
from gui.widgets.numbers import SteadyScale
from simulator.arrays import Floats
from simulator.experiments.search.snapshot import SearchSnapshot


class TracePlot(Plot):
    schedule_dragged = Signal(str, float)  # "start" or "end", and its new temperature

    def __init__(self) -> None:
        super().__init__("sweep", "energy E", right_label="temperature T")
        self.count_along_x()
        self._planned = self.add("heat", "dashed", 1.5, 0.7)
        self.energy = self.name_points(self.add("ink", size=1.3), "E")
        self.temperature = self.add("heat", size=2.5)
        self._now = self.add("ink", "dot", 8)
        self._scale = SteadyScale()
        self.handles = {end: pg.TargetItem(symbol="o") for end in ("start", "end")}
        for end, handle in self.handles.items():
            handle.setToolTip(f"Drag to change the {end} temperature")
            handle.sigPositionChangeFinished.connect(partial(self._handle_dropped, end))
            self.view.addItem(handle)

    def restyle(self) -> None:
        super().restyle()
        for handle in self.handles.values():
            handle.scale = px(12)
            handle._shape = None
            handle.setPen(theme.colour("heat"), width=px(2))
            handle.setBrush(theme.colour("card"))
            handle.setHoverBrush(theme.colour("heat"))

    def _height_of(self, temperatures: Floats) -> Floats:
        """Temperatures share the energy's view box, under an axis of their own."""
        low, high = self.y_range
        return low + (0.04 + 0.92 * temperatures / self._scale.top) * (high - low)

    def _handle_dropped(self, end: str, handle: pg.TargetItem) -> None:
        low, high = self.y_range
        share = ((handle.pos().y() - low) / (high - low) - 0.04) / 0.92
        self.schedule_dragged.emit(end, float(f"{max(share, 0.005) * self._scale.top:.2g}"))

    def show_snapshot(self, snapshot: SearchSnapshot) -> None:
        now = snapshot.trace[-1, 0]
        span = snapshot.span
        origin = snapshot.origin
        cooling = len(snapshot.schedule) > 1 and not snapshot.held
        right = max(now, origin + span if cooling else span)
        times, energies, temperatures = snapshot.trace[snapshot.trace[:, 0] >= right - span].T
        hottest = max(temperatures.max(), snapshot.schedule.max() if cooling else 0)
        top = self._scale.fit(1.02 * hottest)
        # The plunge from a random start can be so deep that it would flatten all that follows.
        settled = energies[times >= 2] if now >= 8 else energies
        self.set_ranges((right - 1.025 * span, right + 0.025 * span), self.steady_y(settled))
        self.axes["right"].setRange(-top * 0.04 / 0.92, top * 0.96 / 0.92)
        self.energy.set(times, energies)
        self._now.set(times[-1:], energies[-1:])
        self.temperature.set(times, self._height_of(temperatures))
        self.temperature.name = "T"
        self.temperature.values = temperatures
        self.temperature.explain = lambda k: f"T = {temperatures[k]:.4g}\nsweep {times[k]:.6g}"
        sweeps = np.unique(np.linspace(0, len(snapshot.schedule) - 1, 200 * cooling).astype(int))
        self._planned.set(origin + sweeps + 0.5, self._height_of(snapshot.schedule[sweeps]))
        adjustable = cooling and snapshot.parameters.applies("start")
        for handle, place in zip(self.handles.values(), (0, -1), strict=True):
            handle.setVisible(adjustable)
            if adjustable and not handle.moving:
                handle.setPos(self._planned.x[place], self._planned.y[place])
        keys = [Key("energy", "ink", "line"), Key("temperature", "heat", "line")]
        self.legend.set_keys(keys + [Key("schedule", "heat", "dashed")] * cooling)
