"""The GAN's plots."""

import math
from typing import NamedTuple

import numpy as np

from gui.plots.curve import Curve
from gui.plots.plot import Plot, epoch_range
from gui.widgets.legend import Key, Mark
from gui.widgets.numbers import number, round_up
from simulator.arrays import Floats
from simulator.experiments.gan.digits import LEAST_SHARE
from simulator.experiments.gan.monitored_game import MonitoredGame, series
from simulator.experiments.gan.snapshot import GanSnapshot, coverage, quality


class Trace(NamedTuple):
    column: str
    name: str
    colour_role: str


class RoundsPlot(Plot):
    """Columns of the readings against the round. A twin's curves are dashed."""

    def __init__(self, y_label: str, *traces: Trace, logarithmic: bool = False) -> None:
        super().__init__("round", y_label, counted=True, logarithmic=logarithmic)
        self._traces = traces

    def _plotted(self, values: Floats) -> Floats:
        return values

    def _range(self, values: Floats, match: MonitoredGame) -> tuple[float, float]:
        return self.steady_y(values)

    def _reading(self, trace: Trace, match: MonitoredGame) -> str:
        return f"{trace.name} {number(series(match, trace.column)[1][-1], 3)}"

    def _level(self, match: MonitoredGame) -> float | None:
        """The height of a dashed guide line, if there is a value worth marking."""
        return None

    def _curve(self, trace: Trace, match: MonitoredGame, mark: Mark) -> Curve:
        label = f"{match.name} {trace.name}".strip()
        rounds, values = series(match, trace.column)

        def describe(k: int) -> str:
            return f"{label} = {number(values[k])}\nround {rounds[k]:,.0f}"

        heights = self._plotted(values)
        return Curve(label, trace.colour_role, rounds, heights, mark, describe=describe)

    def show_snapshot(self, snapshot: GanSnapshot) -> None:
        lead, *twins = snapshot.matches
        curves = [self._curve(trace, lead, "line") for trace in self._traces]
        dots = [curve.end_dot(6) for curve in curves]
        keys = [
            Key(trace.name if twins else self._reading(trace, lead), trace.colour_role, "line")
            for trace in self._traces
        ]
        for twin in twins:
            curves += [self._curve(trace, twin, "dashed") for trace in self._traces]
            keys.append(Key(twin.name, "muted", "dashed"))
        x_range = epoch_range(lead.game.rounds, snapshot.parameters.rounds, 20)
        if (level := self._level(lead)) is not None:
            curves.insert(0, Curve("", "faint", x_range, [level, level], "dashed", 1.2))
        y_range = self._range(np.hstack([curve.y for curve in curves]), lead)
        self.show_curves(curves + dots, x_range, y_range, keys)


class LossPlot(RoundsPlot):
    def __init__(self) -> None:
        super().__init__("loss", Trace("d_loss", "D", "accent"), Trace("g_loss", "G", "free"))


class DiscriminatorOutputPlot(RoundsPlot):
    def __init__(self) -> None:
        super().__init__(
            "mean D", Trace("d_real", "real", "clamped"), Trace("d_fake", "fake", "free")
        )

    def _range(self, values: Floats, match: MonitoredGame) -> tuple[float, float]:
        if values.min() > -0.05 and values.max() < 1.05 and self._level(match):
            return -0.05, 1.05
        return self.steady_y(values)

    def _level(self, match: MonitoredGame) -> float | None:
        return None if match.game.parameters.loss == "wasserstein" else 0.5


class PlayerGradientPlot(RoundsPlot):
    def __init__(self) -> None:
        super().__init__(
            "length",
            Trace("d_gradient", "D", "accent"),
            Trace("g_gradient", "G", "free"),
            logarithmic=True,
        )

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
    """How often each digit is generated, against the least that counts as covered."""

    def __init__(self) -> None:
        super().__init__("digit, as the classifier reads it", "% of samples", counted=True)

    def show_snapshot(self, snapshot: GanSnapshot) -> None:
        if (shares := snapshot.matches[0].class_shares) is None:
            return
        digits = np.arange(len(shares))
        stems = np.outer(shares, [0, 100, np.nan]).ravel()
        curves = [
            Curve("", "heat", [-1, 10], [100 * LEAST_SHARE] * 2, "dashed", 1.2),
            Curve("", "free", np.repeat(digits, 3), stems, size=9, opacity=0.8),
            Curve("% of samples", "free", digits, 100 * shares, "dot", 1),
        ]
        keys = [
            Key("share of each class", "free", "bar"),
            Key(f"{LEAST_SHARE:.0%}", "heat", "dashed"),
        ]
        top = max(20, round_up(100 * shares.max()))
        self.show_curves(curves, (-0.6, len(shares) - 0.4), (0, top), keys)
