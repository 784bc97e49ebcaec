"""The Learning tab's plots."""

import numpy as np

from gui.plots.plot import Plot, epoch_range
from gui.plots.state_bars import Bars, StateBars
from gui.widgets.legend import Key
from gui.widgets.numbers import number, round_up
from simulator.boltzmann.exact import decode, encode, enumeration_cost
from simulator.boltzmann.learner import MOST_EXACT_UNITS, parameter_matrix
from simulator.experiments.learning.snapshot import LearningSnapshot
from simulator.experiments.search.state_histogram import state_label

_PHASE_KEYS = [Key("clamped", "clamped", "line"), Key("free", "free", "line")]
_MOST_SCATTERED = 300
_MOST_RUNS_SHOWN = 8  # of each phase


def _unaffordable(snapshot: LearningSnapshot) -> str:
    cost = enumeration_cost(snapshot.network.size)
    return f"This needs Z, which is followed live up to {MOST_EXACT_UNITS} units. {cost}"


class _EpochPlot(Plot):
    def __init__(self, y_label: str, right_label: str = "") -> None:
        super().__init__("epoch", y_label, right_label=right_label)
        self.count_along_x()

    def epoch_range(self, snapshot: LearningSnapshot) -> tuple[float, float]:
        return epoch_range(snapshot.epoch, snapshot.parameters.epochs)


class FitPlot(_EpochPlot):
    """One curve under two axes: the log-likelihood is a constant minus the KL."""

    def __init__(self) -> None:
        super().__init__("KL", "log-lik.")
        self.kl = self.add("accent")
        self._now = self.add("accent", "dot", 7)

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        fit = snapshot.assessment.fit
        history = snapshot.history
        self.set_message("" if fit else _unaffordable(snapshot))
        if fit is None:
            return
        epochs = np.append(history.column("epoch"), snapshot.epoch)
        kl = np.append(history.column("kl"), fit.kl)
        best = fit.log_likelihood + fit.kl
        self.kl.set(epochs, kl)
        self.kl.explain = lambda k: (
            f"KL = {number(kl[k])}\nlog-likelihood = {number(best - kl[k])}\nepoch {epochs[k]:,.0f}"
        )
        self._now.set(epochs[-1:], kl[-1:])
        top = round_up(float(kl.max()) * 1.03)
        self.set_ranges(self.epoch_range(snapshot), (0, top))
        self.axes["right"].setRange(best - self.y_range[0], best - self.y_range[1])
        self.legend.set_keys(
            [
                Key(f"KL = {fit.kl:.3f}", "accent", "line"),
                Key(f"log-likelihood = {number(fit.log_likelihood)}"),
                Key("(exact, nats)", "muted"),
            ]
        )


class ScatterPlot(Plot):
    def __init__(self) -> None:
        super().__init__("ρ⁻, running free", "ρ⁺, clamped")
        self._diagonal = self.add("muted", "dashed", 1.2)
        self.weights = self.add("accent", "dot", 6, 0.6)
        self.biases = self.add("ink", "outline", 6)

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        low = -1 if snapshot.network.states == "pm1" else 0
        self._diagonal.set([low, 1], [low, 1])
        self.set_ranges((low - 0.06, 1.06), (low - 0.08, 1.08))
        first, second = np.nonzero(np.triu(snapshot.mask, 1))
        stride = 1 + len(first) // _MOST_SCATTERED
        weights = Key("weight" if stride == 1 else f"1 weight in {stride:,}", "accent", "dot")
        self.legend.set_keys(
            [weights, Key("bias", "ink", "outline"), Key("ρ⁺ = ρ⁻: learned", "muted", "dashed")]
        )
        plus = snapshot.rho_plus
        minus = snapshot.rho_minus
        names = snapshot.network.names
        if plus is None or minus is None:  # mid-epoch, the last complete pair stays on show
            if not snapshot.epoch:
                self.weights.set([], [])
                self.biases.set([], [])
            return
        first, second = first[::stride], second[::stride]
        self.weights.set(minus[first, second], plus[first, second])
        self.biases.set(minus.diagonal(), plus.diagonal())

        def values(j: int, i: int) -> str:
            return f"ρ⁺ = {number(plus[j, i])}\nρ⁻ = {number(minus[j, i])}"

        self.weights.name = "weights"
        self.biases.name = "biases"
        self.weights.explain = lambda k: (
            f"Weight {names[first[k]]} – {names[second[k]]}\n{values(first[k], second[k])}"
        )
        self.biases.explain = lambda k: f"Bias of {names[k]}\n{values(k, k)}"


class EnergyPlot(_EpochPlot):
    def __init__(self) -> None:
        super().__init__("mean energy")
        self.clamped = self.name_points(self.add("clamped"), "clamped: mean E")
        self.free = self.name_points(self.add("free"), "free: mean E")
        self.legend.set_keys(_PHASE_KEYS)

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        history = snapshot.history
        self.clamped.set(history.column("epoch"), history.column("clamped_energy"))
        self.free.set(history.column("epoch"), history.column("free_energy"))
        self.set_ranges(self.epoch_range(snapshot), self.steady_y([self.clamped.y, self.free.y]))


class RunEnergyPlot(Plot):
    """The latest few runs of each phase, laid over each other as they anneal."""

    def __init__(self) -> None:
        super().__init__("sweep within a run", "energy E")
        self.count_along_x()
        self.curves = [
            self.name_points(self.add(key.colour_role, size=1.6, opacity=0.7), f"{key.label}: E")
            for key in _PHASE_KEYS
        ]
        self.legend.set_keys([*_PHASE_KEYS, Key("one line a run", "muted")])

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        exact = snapshot.parameters.estimator == "exact"
        self.set_message("The exact estimator makes no runs." if exact else "")
        sweeps = len(snapshot.parameters.run_temperatures())
        for curve, energies in zip(self.curves, snapshot.run_energies, strict=True):
            runs = np.zeros((0, 2)) if energies is None else energies
            runs = runs[np.isfinite(runs[:, 0])][-_MOST_RUNS_SHOWN:]
            runs = np.repeat(runs, sweeps + 1, axis=1) if runs.shape[1] == 1 else runs
            gapped = np.column_stack([runs, np.full(len(runs), np.nan)])
            curve.set(np.tile(np.arange(gapped.shape[1]), len(runs)), gapped.ravel())
        self.set_ranges((0, sweeps), self.steady_y(np.hstack([curve.y for curve in self.curves])))


class EdgePlot(_EpochPlot):
    """One entry's ρ⁺ and ρ⁻, with its weight under the right-hand axis."""

    def __init__(self) -> None:
        super().__init__("ρ", "weight")
        self.entry = (0, 0)
        colour_roles = {"ρ⁺": "clamped", "ρ⁻": "free"}
        self.sampled = [
            self.name_points(self.add(t, "dot", 3.5, 0.55), f"sampled {n}")
            for n, t in colour_roles.items()
        ]
        self.exact = [self.name_points(self.add(t), f"exact {n}") for n, t in colour_roles.items()]
        self.weight = self.add("ink", "dashed", 1.6)

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        epochs = snapshot.history.column("epoch")
        values = snapshot.entry_over_time(*self.entry)
        values = values.reshape(len(epochs), -1 if len(epochs) else 3).T
        low = -1.08 if snapshot.network.states == "pm1" else -0.06
        for k, series in enumerate((*self.sampled, *self.exact), start=1):
            known = values[k : k + 1].ravel()  # the exact values may be missing
            series.set(epochs[: len(known)], known)
        times = np.append(epochs, snapshot.epoch)
        weights = np.append(values[0], parameter_matrix(snapshot.network)[self.entry])
        reach = round_up(1.05 * float(np.abs(weights).max()))
        self.weight.set(times, low + (weights / reach + 1) / 2 * (1.08 - low))
        self.weight.name = "weight"
        self.weight.values = weights
        self.weight.explain = lambda k: f"weight = {number(weights[k])}\nepoch {times[k]:,.0f}"
        self.set_ranges(self.epoch_range(snapshot), (low, 1.08))
        self.axes["right"].setRange(-reach, reach)
        first, second = (snapshot.network.names[unit][:6] for unit in self.entry)
        name = f"b({first})" if self.entry[0] == self.entry[1] else f"w({first}, {second})"
        keys = [Key("ρ⁺", "clamped", "dot"), Key("ρ⁻", "free", "dot"), Key(name, "ink", "dashed")]
        self.legend.set_keys(
            keys + [Key("exact ρ", "muted", "line")] * bool(snapshot.assessment.fit)
        )


class ShifterAccuracyPlot(Plot):
    def __init__(self) -> None:
        super().__init__("bits on in the first row", "% correct")
        self.count_along_x()
        self._chance = self.add("muted", "dashed", 1.2)
        self._chance.set([0, 8], [100 / 3] * 2)
        self._line = self.add("accent")
        self.accuracy = self.name_points(self.add("accent", "dot", 8), "% correct")

        self.set_ranges((0.6, 7.4), (0, 104))

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        shifter = snapshot.task.kind == "shifter"
        self.set_message("" if shifter else "This test belongs to the shifter scene.")
        test = snapshot.shift_test
        shares = 100 * test.accuracy if test else np.zeros(0)
        tested = f"shift named, at epoch {test.epoch:,}" if test else "shift named"
        self.legend.set_keys([Key("chance", "muted", "dashed"), Key(tested, "accent", "line")])
        for series in (self._line, self.accuracy):
            series.set(1 + np.arange(len(shares)), shares)


class DataBars(StateBars):
    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        if (fit := snapshot.assessment.fit) is None:
            self.set_message(_unaffordable(snapshot))
            return
        data = snapshot.task.data
        columns = snapshot.task.columns
        room = self.room_for(columns)
        total = 1 << data.width
        codes = encode(data.on)
        if data.width <= 4:
            room, columns = total, data.width if total <= room else 1
        shares = np.zeros(total)
        shares[codes] = data.shares
        shown = (
            np.arange(total)
            if total <= room
            else codes[np.argsort(-data.shares, kind="stable")[:room]]
        )
        self.set_bars(
            Bars(
                states=decode(shown, data.width) > 0,
                filled=fit.visible_probabilities[shown],
                outlined=shares[shown],
                others=total > room,
                columns=columns,
                keys=[Key("model", "free", "bar"), Key("data", "clamped", "outline")],
                axis="visible state" if total <= room else "training pattern",
                label=lambda on: f"Pattern {state_label(on, snapshot.network.states)}",
            )
        )
