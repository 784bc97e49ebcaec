"""A sweep's results: each run, and the mean and the spread at each value."""

from typing import Literal

import numpy as np
from PySide6.QtGui import QResizeEvent

from gui import theme
from gui.plots.axes import THICKNESS
from gui.plots.curve import Curve
from gui.plots.plot import Plot
from gui.theme import px
from gui.widgets.canvas import text_width
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.legend import Key
from gui.widgets.numbers import number
from simulator.arrays import Floats
from simulator.parameters import FormField
from simulator.runs.sweeps import Sweep, suits_logarithms

Spacing = Literal["automatic", "linear", "logarithmic"]

_MARGIN = 0.07  # of the values' span, on each side
_MOST_TICKED = 8  # more values than this on a linear axis get round ticks
_LONGEST_NAME = 18


class SweepPlot(Plot):
    """Numbers lie on a linear or a logarithmic axis; words are evenly spaced, in order."""

    def __init__(self) -> None:
        super().__init__("value", "result")
        self.sweep: Sweep | None = None
        self._ticks: list[tuple[float, str]] | None = None  # in order; None for round numbers

    def sheet(self) -> Sheet:
        return self.sweep.table() if self.sweep else []

    def show_sweep(self, sweep: Sweep, field: FormField, metric: str, spacing: Spacing) -> None:
        self.sweep = sweep
        places, names = self._lay_out_values(sweep, field, spacing)
        quantity = metric.replace("_", " ")
        self.axes.set_label("left", quantity)
        span = float(np.ptp(places)) or abs(places[0]) or 1.0
        margin = span * max(_MARGIN, 0.25 / len(places))
        summary = sweep.summary(metric)
        runs = [run for run in sweep.outcomes if metric in run.metrics]
        done = np.array([k for k in np.argsort(places) if np.isfinite(summary[k, 0])], int)
        x = places[done]
        means, spreads = summary[done].T
        ends = np.column_stack([means - spreads, means + spreads, means * np.nan]).ravel()

        def describe_run(k: int) -> str:
            result = number(runs[k].metrics[metric])
            return (
                f"{quantity} = {result}\n{field.label} {names[runs[k].place]}, seed {runs[k].seed}"
            )

        def describe_mean(k: int) -> str:
            result = f"{number(means[k])} ± {number(spreads[k])}"
            return f"{quantity} = {result}\n{field.label} {names[done[k]]}"

        each = places[[run.place for run in runs]], [run.metrics[metric] for run in runs]
        curves = [
            Curve(
                "± 1 standard deviation",
                "accent",
                np.repeat(x, 3),
                ends,
                size=4,
                opacity=0.45,
                describe=lambda k: describe_mean(k // 3),
            ),
            Curve("one run", "muted", *each, "dot", 6, 0.45, describe=describe_run),
            Curve("", "accent", x, means, size=2.5),
            Curve("mean", "accent", x, means, "dot", 10, describe=describe_mean),
        ]
        keys = [Key(c.label, c.colour_role, c.mark) for c in curves[::-1] if c.label]
        if diverged := sum(not run.metrics for run in sweep.finished):
            keys.append(Key(f"{diverged} diverged", "heat"))
        self.show_curves(curves, (places.min() - margin, places.max() + margin), keys=keys)
        self._place_ticks()

    def _lay_out_values(
        self, sweep: Sweep, field: FormField, spacing: Spacing
    ) -> tuple[Floats, list[str]]:
        """Labels the bottom axis, and returns each value's place on it and its name."""
        numbers = None if field.choices else sweep.numbers
        label = field.label
        rounded = False
        if numbers is None:
            places = np.arange(len(sweep.values), dtype=float)
            names = [field.choices.get(value, str(value)) for value in sweep.values]
        else:
            names = [number(value) for value in numbers.tolist()]
            wanted = suits_logarithms(numbers) if spacing == "automatic" else spacing != "linear"
            if wanted and numbers.min() > 0:
                places = np.log10(numbers)
                label += " (logarithmic)"
            else:
                places = numbers
                rounded = len(numbers) > _MOST_TICKED
                self.axes.sides["bottom"].whole_numbers = not (numbers % 1).any()
        self.axes.set_label("bottom", label)
        short = (n if len(n) <= _LONGEST_NAME else f"{n[: _LONGEST_NAME - 1]}…" for n in names)
        self._ticks = None if rounded else sorted(zip(places.tolist(), short, strict=True))
        return places, names

    def _place_ticks(self) -> None:
        """A tick at each value whose name is clear of the one before."""
        low, high = self.axes.ranges["bottom"]
        if self._ticks is None or low == high:
            self.axes.set_ticks("bottom", None)
            return
        scale = (self.width() - px(THICKNESS["left"] + 18)) / (high - low)
        taken = -np.inf
        ticks = []
        for place, name in self._ticks:
            half = text_width(name, theme.font(0.88)) / 2 + px(3)
            if place * scale - half >= taken:
                ticks.append((place, name))
                taken = place * scale + half
        self.axes.set_ticks("bottom", ticks)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_ticks()
