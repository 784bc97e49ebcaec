"""The Learning tab's plots."""

import math
from collections.abc import Sequence

import numpy as np

from gui import theme
from gui.plots.curve import Curve, error_bars
from gui.plots.fit import KlAndLikelihoodPlot
from gui.plots.plot import Plot, epoch_range
from gui.plots.state_bars import AllStates, Bars, StateBars
from gui.widgets.copyable_numbers import Sheet, columns_sheet, stacked
from gui.widgets.legend import Key, Mark
from gui.widgets.numbers import number, round_up
from simulator.arrays import Floats, Ints
from simulator.basics.shares import share_error
from simulator.boltzmann.exact import decode, encode, enumeration_cost
from simulator.boltzmann.learner import MOST_EXACT_UNITS, parameter_matrix
from simulator.boltzmann.pairwise_limit import pairwise_limit
from simulator.boltzmann.patterns import Patterns
from simulator.experiments.learning.snapshot import LearningSnapshot
from simulator.experiments.search.state_histogram import state_label

_PHASE_KEYS = [Key("clamped", "clamped", "line"), Key("free", "free", "line")]
# Each with its mark, size and opacity, in the order of an entry's history.
_RHO_CURVES: list[tuple[str, str, tuple[Mark, float, float]]] = [
    ("sampled ρ⁺", "clamped", ("dot", 3.5, 0.55)),
    ("sampled ρ⁻", "free", ("dot", 3.5, 0.55)),
    ("exact ρ⁺", "clamped", ("line", 2, 1)),
    ("exact ρ⁻", "free", ("line", 2, 1)),
]
_MOST_SCATTERED = 300
_MOST_LIMITED_UNITS = 8  # visible ones, for which the limit takes a few milliseconds
_LEAST_LIMIT = 0.05  # a lower line would lie on the axis
_MOST_RUNS_SHOWN = 8  # of each phase


def unaffordable(snapshot: LearningSnapshot) -> str:
    cost = enumeration_cost(snapshot.network.size)
    return f"This needs Z, which is followed live up to {MOST_EXACT_UNITS} units. {cost}"


def _phase_keys() -> list[Key]:
    """A projector may wash the two colours out."""
    clamped, free = _PHASE_KEYS
    return [clamped, free._replace(mark="dashed") if theme.look.hall else free]


def _epochs_shown(snapshot: LearningSnapshot) -> tuple[float, float]:
    return epoch_range(snapshot.epoch, snapshot.parameters.epochs)


def _with_other_runs(plot: Plot, own: Sheet) -> Sheet:
    """A plot's own table in full and, where runs are compared, all that it draws."""
    drawn = Plot.sheet(plot)
    return stacked([own, drawn]) if drawn and drawn[0][-1] == "run" else own


def _limit_of(data: Patterns) -> tuple[str, float] | None:
    """The least KL without hidden units, after its label, if that is worth a line."""
    if data.is_blank or data.gaps is not None or data.width > _MOST_LIMITED_UNITS:
        return None
    if (limit := pairwise_limit(data)) < _LEAST_LIMIT:
        return None
    value = "ln 2" if math.isclose(limit, math.log(2), abs_tol=1e-6) else number(limit, 3)
    return f"pairs alone: {value}", limit


class FitPlot(KlAndLikelihoodPlot):
    def __init__(self) -> None:
        super().__init__()
        self._data: Patterns | None = None
        self._limit: tuple[str, float] | None = None

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        if (fit := snapshot.assessment.fit) is None:
            self.set_message(unaffordable(snapshot))
            return
        epochs = np.append(snapshot.history.column("epoch"), snapshot.epoch)
        kl = np.append(snapshot.history.column("kl"), fit.kl)
        likelihoods = np.append(snapshot.history.column("log_likelihood"), fit.log_likelihood)
        if snapshot.task.data is not self._data:
            self._data = snapshot.task.data
            self._limit = _limit_of(self._data)
        self.show_fit(epochs, kl, likelihoods, _epochs_shown(snapshot), self._limit)


class ScatterPlot(Plot):
    """ρ⁺ against ρ⁻ for each weight and bias. Learning ends when all lie on the diagonal."""

    def __init__(self) -> None:
        super().__init__("ρ⁻, running free", "ρ⁺, clamped")
        self._points: list[Curve] = []
        self._measured: LearningSnapshot | None = None  # the snapshot that the points are from

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        first, second = np.nonzero(np.triu(snapshot.mask, 1))
        stride = 1 + len(first) // _MOST_SCATTERED
        plus = snapshot.rho_plus
        minus = snapshot.rho_minus
        if plus is not None and minus is not None:
            names = snapshot.network.names
            self._measured = snapshot
            self._points = _rho_points(plus, minus, first[::stride], second[::stride], names)
        elif not snapshot.epoch:  # later, the last complete pair stays on show mid-epoch
            self._points = []
            self._measured = None
        low = -1 if snapshot.network.states == "pm1" else 0
        diagonal = Curve("", "muted", [low, 1], [low, 1], "dashed", 1.2)
        keys = [
            Key(
                "weight" if stride == 1 else f"1 weight in {stride:,}", "accent", "dot", 1, "weight"
            ),
            Key("bias", "ink", "outline"),
            Key("ρ⁺ = ρ⁻: no change", "muted", "dashed", name="diagonal"),
        ]
        self.show_curves([diagonal, *self._points], (low - 0.06, 1.06), (low - 0.08, 1.08), keys)

    def sheet(self) -> Sheet:
        """Every weight and bias, though a large net shows only some."""
        if (snapshot := self._measured) is None:
            return []
        assert snapshot.rho_plus is not None
        assert snapshot.rho_minus is not None
        names = np.array(snapshot.network.names, object)
        j, i = np.nonzero(np.triu(snapshot.mask))
        columns = {
            "j": names[j],
            "i": names[i],
            "ρ⁺": snapshot.rho_plus[j, i],
            "ρ⁻": snapshot.rho_minus[j, i],
        }
        return _with_other_runs(self, columns_sheet(columns.items()))


def _rho_points(
    plus: Floats, minus: Floats, first: Ints, second: Ints, names: Sequence[str]
) -> list[Curve]:
    """The points of the weights between `first` and `second`, and those of all biases."""

    def values(j: int, i: int) -> str:
        return f"ρ⁺ = {number(plus[j, i])}\nρ⁻ = {number(minus[j, i])}"

    def describe_weight(k: int) -> str:
        return f"Weight {names[first[k]]} – {names[second[k]]}\n{values(first[k], second[k])}"

    def describe_bias(k: int) -> str:
        return f"Bias of {names[k]}\n{values(k, k)}"

    weights = minus[first, second], plus[first, second]
    biases = minus.diagonal(), plus.diagonal()
    return [
        Curve("weights", "accent", *weights, "dot", 6, 0.6, describe=describe_weight),
        Curve("biases", "ink", *biases, "outline", 6, describe=describe_bias),
    ]


class EnergyPlot(Plot):
    def __init__(self) -> None:
        super().__init__("epoch", "mean energy", counted=True)

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        history = snapshot.history
        epochs = history.column("epoch")
        keys = _phase_keys()
        curves = [
            Curve("clamped: mean E", "clamped", epochs, history.column("clamped_energy")),
            Curve("free: mean E", "free", epochs, history.column("free_energy"), keys[1].mark),
        ]
        self.show_curves(curves, _epochs_shown(snapshot), keys=keys)


class RunEnergyPlot(Plot):
    """The latest few runs of each phase, laid over each other as they anneal."""

    def __init__(self) -> None:
        super().__init__("sweep within a run", "energy E", counted=True)
        self._energies: tuple[Floats | None, Floats | None] = (None, None)

    def sheet(self) -> Sheet:
        """Every run, though only the latest are drawn."""
        rows: Sheet = [
            [key.label, run + 1, sweep, float(energy)]
            for key, energies in zip(_PHASE_KEYS, self._energies, strict=True)
            if energies is not None
            for (run, sweep), energy in np.ndenumerate(energies)
            if np.isfinite(energy)
        ]
        return _with_other_runs(self, [["phase", "run", "sweep", "energy"], *rows] if rows else [])

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        self._energies = snapshot.run_energies
        if snapshot.parameters.estimator == "exact":
            self.set_message("The exact estimator makes no runs.")
            return
        sweeps = len(snapshot.parameters.run_temperatures())
        curves = []
        keys = _phase_keys()
        most = 1 if theme.look.hall else _MOST_RUNS_SHOWN
        for key, energies in zip(keys, snapshot.run_energies, strict=True):
            runs = np.zeros((0, 2)) if energies is None else energies
            runs = runs[np.isfinite(runs[:, 0])][-most:]
            if runs.shape[1] == 1:  # all units were clamped, so the energy never changed
                runs = np.repeat(runs, sweeps + 1, axis=1)
            gapped = np.column_stack([runs, np.full(len(runs), np.nan)])
            x = np.tile(np.arange(gapped.shape[1]), len(runs))
            label = f"{key.label}: E"
            curves.append(Curve(label, key.colour_role, x, gapped.ravel(), key.mark, 1.6, 0.7))
        remarks = [Key("one line a run", "muted")] if most > 1 else []
        self.show_curves(curves, (0, sweeps), keys=[*keys, *remarks])


class EdgePlot(Plot):
    """One entry's ρ⁺ and ρ⁻, with its weight under the right-hand axis."""

    def __init__(self) -> None:
        super().__init__("epoch", "ρ", counted=True, right_label="weight")
        self.entry = (0, 0)

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        epochs = snapshot.history.column("epoch")
        values = snapshot.entry_over_time(*self.entry)
        past_weights, *rhos = values.reshape(len(epochs), -1 if len(epochs) else 3).T
        curves = [
            Curve(label, colour_role, epochs, rho, *style, key="exact" * label.startswith("exact"))
            # The exact values may be missing.
            for (label, colour_role, style), rho in zip(_RHO_CURVES, rhos, strict=False)
        ]
        times = np.append(epochs, snapshot.epoch)
        weights = np.append(past_weights, parameter_matrix(snapshot.network)[self.entry])

        def describe(k: int) -> str:
            return f"weight = {number(weights[k])}\nepoch {times[k]:,.0f}"

        curves.append(
            Curve("weight", "ink", times, weights, "dashed", 1.6, describe=describe, on_right=True)
        )
        first, second = (snapshot.network.names[unit][:6] for unit in self.entry)
        name = f"b({first})" if self.entry[0] == self.entry[1] else f"w({first}, {second})"
        keys = [
            Key("ρ⁺", "clamped", "dot", name="plus"),
            Key("ρ⁻", "free", "dot", name="minus"),
            Key(name, "ink", "dashed", name="weight"),
        ]
        if snapshot.assessment.fit:
            keys.append(Key("exact ρ", "muted", "line", name="exact"))
        reach = round_up(1.05 * float(np.abs(weights).max()))
        self.axes.set_right_range((-reach, reach))
        low = -1.08 if snapshot.network.states == "pm1" else -0.06
        self.show_curves(curves, _epochs_shown(snapshot), (low, 1.08), keys)


class ShifterAccuracyPlot(Plot):
    def __init__(self) -> None:
        super().__init__("bits on in the first row", "% correct", counted=True)

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        if snapshot.task.kind != "shifter":
            self.set_message("This test belongs to the shifter scene.")
            return
        test = snapshot.shift_test
        accuracy = 100 * test.accuracy if test else np.zeros(0)
        bits = 1 + np.arange(len(accuracy))
        # Each pattern is tried once, and has three shifts of its first row.
        trials = [3 * math.comb(8, int(count)) for count in bits]
        pairs = zip(accuracy / 100, trials, strict=True)
        errors = 100 * np.array([share_error(share * count, count) for share, count in pairs])

        def describe(k: int) -> str:
            return (
                f"{accuracy[k]:.0f}% ± {errors[k]:.0f} correct (one standard error)\n"
                f"of the {trials[k]} patterns with {bits[k]} on"
            )

        curves = [
            Curve("", "muted", [0, 8], [100 / 3] * 2, "dashed", 1.2),
            error_bars("accent", bits, accuracy, errors),
            Curve("", "accent", bits, accuracy),
            Curve("% correct", "accent", bits, accuracy, "dot", 8, describe=describe),
        ]
        tested = f"shift named ± 1σ, at epoch {test.epoch:,}" if test else "shift named"
        keys = [Key("chance", "muted", "dashed"), Key(tested, "accent", "line", name="accuracy")]
        self.show_curves(curves, (0.6, 7.4), (0, 104), keys)


class DataBars(StateBars):
    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        if (fit := snapshot.assessment.fit) is None:
            self.set_message(unaffordable(snapshot))
            return
        data = snapshot.task.data
        columns = snapshot.task.columns
        room = self.room_for(columns)
        total = 1 << data.width
        if data.width <= 4:
            columns = data.width if total <= room else 1
            room = total
        shares = fit.data_probabilities
        shown = np.arange(total)
        if total > room:
            codes = encode(data.on) if data.gaps is None else np.flatnonzero(shares)
            shown = codes[np.argsort(-shares[codes], kind="stable")[:room]]
        model = fit.visible_probabilities
        source = "data" if data.gaps is None else "data, as the model fills its gaps"
        self.set_bars(
            Bars(
                states=decode(shown, data.width) > 0,
                filled=model[shown],
                outlined=shares[shown],
                others=total > room,
                columns=columns,
                keys=[Key("model", "free", "bar"), Key(source, "clamped", "outline", name="data")],
                axis="visible state" if total <= room else "training pattern",
                label=lambda on: f"Pattern {state_label(on, snapshot.network.states)}",
                all_states=AllStates(
                    snapshot.network.names[: data.width], model, shares, "visible state"
                ),
            )
        )
