"""Energy and temperature over time, with handles on the schedule's ends."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal

from gui import theme
from gui.plots.curve import Curve
from gui.plots.plot import Plot
from gui.theme import px
from gui.widgets.legend import Key, Mark
from gui.widgets.numbers import SteadyScale
from simulator.experiments.search.snapshot import SearchSnapshot

_MARGIN = 0.04  # of the height, under T = 0 and over the top of its scale
_SCHEDULE_POINTS = 200


class TracePlot(Plot):
    schedule_dragged = Signal(str, float)  # "start" or "end", and its new temperature

    def __init__(self) -> None:
        super().__init__("sweep", "energy E", counted=True, right_label="temperature T")
        self._scale = SteadyScale()
        self.handles = {end: pg.TargetItem(symbol="o") for end in ("start", "end")}
        for end, handle in self.handles.items():
            handle.setToolTip(f"Drag to change the {end} temperature")
            handle.sigPositionChangeFinished.connect(partial(self._handle_dropped, end))
            self.axes.view_box.addItem(handle)

    def restyle(self) -> None:
        super().restyle()
        for handle in self.handles.values():
            handle.scale = px(12)
            handle._shape = None
            handle.setPen(theme.colour("heat"), width=px(2))
            handle.setBrush(theme.colour("card"))
            handle.setHoverBrush(theme.colour("heat"))

    def _height_of(self, temperature: float) -> float:
        """Where a temperature lies on the energy's axis, by which the handles are placed."""
        low, high = self.y_range
        fraction = _MARGIN + (1 - 2 * _MARGIN) * temperature / self._scale.top
        return low + fraction * (high - low)

    def _handle_dropped(self, end: str, handle: pg.TargetItem) -> None:
        low, high = self.y_range
        fraction = ((handle.pos().y() - low) / (high - low) - _MARGIN) / (1 - 2 * _MARGIN)
        self.schedule_dragged.emit(end, float(f"{max(fraction, 0.005) * self._scale.top:.2g}"))

    def show_snapshot(self, snapshot: SearchSnapshot) -> None:
        now = snapshot.trace[-1, 0]
        span = snapshot.span
        cooling = len(snapshot.schedule) > 1 and not snapshot.held
        right = max(now, snapshot.origin + span if cooling else span)
        times, energies, temperatures = snapshot.trace.T
        shown = times >= right - span  # the earlier points are only exported
        hottest = max(temperatures[shown].max(), snapshot.schedule.max() if cooling else 0)
        top = self._scale.fit(1.02 * hottest)
        margin = top * _MARGIN / (1 - 2 * _MARGIN)
        self.axes.set_right_range((-margin, top + margin))

        def describe(k: int) -> str:
            return f"T = {temperatures[k]:.4g}\nsweep {times[k]:.6g}"

        energy = Curve("E", "ink", times, energies, size=1.3)
        mark: Mark = "dashed" if theme.look.hall else "line"
        curves = [
            energy,
            Curve("T", "heat", times, temperatures, mark, 2.5, describe=describe, on_right=True),
            energy.end_dot(8),
        ]
        keys = [Key("energy", "ink", "line"), Key("temperature", "heat", mark)]
        if cooling:
            curves.insert(0, _schedule_curve(snapshot))
        if cooling and not theme.look.hall:  # there it reads as the rest of the temperature
            keys.append(Key("schedule", "heat", "dashed"))
        # The plunge from a random start can be so deep that it would flatten all that follows.
        settled = energies[shown & (times >= 2)] if now >= 8 else energies[shown]
        x_range = (right - 1.025 * span, right + 0.025 * span)
        self.show_curves(curves, x_range, self.steady_y(settled), keys)
        adjustable = cooling and snapshot.parameters.applies("start") and not theme.look.hall
        self._place_handles(curves[0] if adjustable else None)

    def _place_handles(self, schedule: Curve | None) -> None:
        for handle, end in zip(self.handles.values(), (0, -1), strict=True):
            handle.setVisible(schedule is not None)
            if schedule is not None and not handle.moving:
                handle.setPos(schedule.x[end], self._height_of(schedule.y[end]))


def _schedule_curve(snapshot: SearchSnapshot) -> Curve:
    sweeps = np.unique(np.linspace(0, len(snapshot.schedule) - 1, _SCHEDULE_POINTS).astype(int))
    times = snapshot.origin + sweeps + 0.5
    return Curve("", "heat", times, snapshot.schedule[sweeps], "dashed", 1.5, 0.7, on_right=True)
