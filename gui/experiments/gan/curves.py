"""The GAN's plots."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gui.plots.plot import Plot, epoch_range
from gui.widgets.legend import Key, Mark
from gui.widgets.numbers import number, round_up
from simulator.arrays import Floats
from simulator.experiments.gan.digits import LEAST_SHARE
from simulator.experiments.gan.match import MonitoredGame
from simulator.experiments.gan.snapshot import GanSnapshot, coverage, quality


class Trace(NamedTuple):
    column: str
    name: str
    colour_role: str


class RoundsPlot(Plot):
    """Columns of the readings against the round. A twin's curves are dashed."""

    def __init__(self, y_label: str, *traces: Trace) -> None:
        super().__init__("round", y_label)
        self.count_along_x()
        self._traces, self.guide = traces, self.add("faint", "dashed", 1.2)
        marks: tuple[Mark, ...] = ("line", "dashed")
        self.curves = [[self.add(trace.colour_role, mark) for trace in traces] for mark in marks]
        self._dots = [self.add(trace.colour_role, "dot", 6) for trace in traces]

    def _plotted(self, values: Floats) -> Floats:
        return values

    def _range(self, values: Floats, match: MonitoredGame) -> tuple[float, float]:
        return self.steady_y(values)

    def _reading(self, trace: Trace, match: MonitoredGame) -> str:
        return f"{trace.name} {number(match.column(trace.column)[-1], 3)}"

    def _level(self, match: MonitoredGame) -> float | None:
        """A value worth marking."""
        return None

    def show_snapshot(self, snapshot: GanSnapshot) -> None:
        lead = snapshot.matches[0]
        twin = snapshot.matches[1:]
        for curve in () if twin else self.curves[1]:
            curve.set([], [])
        for match, curves in zip(snapshot.matches, self.curves, strict=False):
            rounds = match.column("round")
            for trace, curve in zip(self._traces, curves, strict=True):
                values = match.column(trace.column)
                curve.set(rounds, self._plotted(values))
                curve.name = f"{match.name} {trace.name}".strip()
                curve.explain = _explainer(curve.name, rounds, values)
        for dot, curve in zip(self._dots, self.curves[0], strict=True):
            dot.set(curve.x[-1:], curve.y[-1:])
        keys = [
            Key(trace.name if twin else self._reading(trace, lead), trace.colour_role, "line")
            for trace in self._traces
        ]
        self.legend.set_keys(keys + [Key(match.name, "muted", "dashed") for match in twin])
        across = epoch_range(lead.game.rounds, snapshot.parameters.rounds, 100)
        level = self._level(lead)
        self.guide.set(*(([], []) if level is None else (across, [level] * 2)))
        shown = np.hstack([self.guide.y, *(curve.y for curves in self.curves for curve in curves)])
        self.set_ranges(across, self._range(shown, lead))


def _explainer(name: str, rounds: Floats, values: Floats) -> Callable[[int], str]:
    return lambda k: f"{name} = {number(values[k])}\nround {rounds[k]:,.0f}"


class LossPlot(RoundsPlot):
    def __init__(self) -> None:
        super().__init__("loss", Trace("d_loss", "D", "accent"), Trace("g_loss", "G", "free"))


class VerdictPlot(RoundsPlot):
    def __init__(self) -> None:
        super().__init__(
            "mean D", Trace("d_real", "real", "clamped"), Trace("d_fake", "fake", "free")
        )

    def _range(self, values: Floats, match: MonitoredGame) -> tuple[float, float]:
        return (
            (-0.05, 1.05)
            if values.min() > -0.05 and values.max() < 1.05 and self._level(match)
            else self.steady_y(values)
        )

    def _level(self, match: MonitoredGame) -> float | None:
        return None if match.game.parameters.loss == "wasserstein" else 0.5


class PlayerGradientPlot(RoundsPlot):
    def __init__(self) -> None:
        super().__init__(
            "length", Trace("d_gradient", "D", "accent"), Trace("g_gradient", "G", "free")
        )
        self.take_logarithms_along_y()

    def _plotted(self, values: Floats) -> Floats:
        return np.asarray(np.log10(values.clip(1e-12)))

    def _range(self, values: Floats, match: MonitoredGame) -> tuple[float, float]:
        return math.floor(values.min()) - 0.1, math.ceil(values.max()) + 0.1


class DivergencePlot(RoundsPlot):
    def __init__(self) -> None:
        super().__init__("nats", Trace("kl", "KL", "heat"), Trace("js", "JS", "accent"))

    def _range(self, values: Floats, match: MonitoredGame) -> tuple[float, float]:
        return 0, round_up(1.03 * values.max())


class CoveragePlot(RoundsPlot):
    def __init__(self) -> None:
        super().__init__("%", Trace("covered", "covered", "clamped"), Trace("good", "good", "free"))

    def _plotted(self, values: Floats) -> Floats:
        return 100 * values

    def _range(self, values: Floats, match: MonitoredGame) -> tuple[float, float]:
        return -4, 104

    def _reading(self, trace: Trace, match: MonitoredGame) -> str:
        return coverage(match) if trace.column == "covered" else quality(match)


class MeanPlot(RoundsPlot):
    def __init__(self) -> None:
        super().__init__("mean x", Trace("mean", "generated", "free"))

    def _level(self, match: MonitoredGame) -> float | None:
        return float(match.game.target.centre[0])


class ClassPlot(Plot):
    def __init__(self) -> None:
        super().__init__("digit, as the classifier reads it", "% of samples")
        self.count_along_x()
        self._floor, self._stems = (
            self.add("heat", "dashed", 1.2),
            self.add("free", size=9, opacity=0.8),
        )
        self._floor.set([-1, 10], [100 * LEAST_SHARE] * 2)
        self.shares = self.name_points(self.add("free", "dot", 1), "% of samples")
        self.legend.set_keys(
            [Key("share of each class", "free", "bar"), Key(f"{LEAST_SHARE:.0%}", "heat", "dashed")]
        )

    def show_snapshot(self, snapshot: GanSnapshot) -> None:
        if (shares := snapshot.matches[0].class_shares) is not None:
            digits = np.arange(len(shares))
            self.shares.set(digits, 100 * shares)
            self._stems.set(np.repeat(digits, 3), np.outer(shares, [0, 100, np.nan]).ravel())
            self.set_ranges((-0.6, len(shares) - 0.4), (0, max(20, round_up(100 * shares.max()))))
