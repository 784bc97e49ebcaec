"""The exact numbers of a small network, for lessons: `weight a b`, `P a=on | b=off`, and so on.

Each method takes the words that follow its quantity's first. Sums run over the states of all the
neurons that those words leave open, whatever is clamped on screen.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from simulator.arrays import Floats
from simulator.boltzmann.editing import index_of, with_weight
from simulator.boltzmann.exact import Exact, ExactFit
from simulator.boltzmann.network import OFF_VALUE, Network
from simulator.boltzmann.patterns import UNKNOWN, Patterns
from simulator.core.snapshot import Snapshot
from simulator.errors import InputError, require_choice
from simulator.experiments.learning.snapshot import LearningSnapshot
from simulator.experiments.search.snapshot import SearchSnapshot
from simulator.experiments.stack.small_rbm.snapshot import SmallRbmSnapshot
from simulator.files.value_parsing import parse_number

MOST_SUMMED = 16  # neurons, since the sums are made again several times a second
_NUDGE = 1e-5  # of T, for a slope
_IS_ON = {"on": True, "off": False, "1": True, "+1": True, "0": False, "-1": False}
_Words = Sequence[str]
_Settings = dict[int, float]  # values, by the neurons' indices


def _require_small(neurons: int) -> None:
    if neurons > MOST_SUMMED:
        raise InputError(
            f"it sums over the states of {neurons:,} neurons, and a lesson stops at {MOST_SUMMED}"
        )


def _exp(power: float) -> float:
    with np.errstate(over="ignore"):
        return float(np.exp(power))


def _at_bar(words: _Words) -> tuple[_Words, _Words]:
    """What is asked, and what is given."""
    place = words.index("|") if "|" in words else len(words)
    return words[:place], words[place + 1 :]


class _SmallNetwork:
    """A network at a temperature. `state` (n,) is NaN for a neuron that shows a mean."""

    def __init__(self, network: Network, state: Floats, temperature: float) -> None:
        self.network = network
        self.temperature = temperature
        self._state = state
        self._off = OFF_VALUE[network.states]

    def neurons(self, words: _Words, *counts: int) -> list[int]:
        if len(words) not in counts:
            wanted = " or ".join(map(str, counts))
            raise InputError(f"it takes {wanted} of the neurons' names, not {len(words)}")
        return [index_of(self.network, word) for word in words]

    def settings(self, words: _Words) -> _Settings:
        """From words such as a=on. The word `rest` holds all other neurons as they now are."""
        settings: _Settings = {}
        for word in words:
            if word == "rest":
                continue
            name, equals, value = word.rpartition("=")
            if not equals:
                raise InputError(f"expected a neuron and its value, as in a=on; got {word[:40]!r}")
            require_choice("a neuron's value", value, _IS_ON)
            if (neuron := index_of(self.network, name)) in settings:
                raise InputError(f"neuron {name[:40]!r} is given a value twice")
            settings[neuron] = 1.0 if _IS_ON[value] else self._off
        return dict(enumerate(self._state.tolist())) | settings if "rest" in words else settings

    def _given(self, settings: _Settings) -> Exact | None:
        """The distribution of the other neurons, unless one of these has no value."""
        _require_small(self.network.size - len(settings))
        if np.isnan(list(settings.values())).any():
            return None
        return Exact(self.network, self.temperature, clamp=settings)

    def _log_sum(self, settings: _Settings) -> float:
        exact = self._given(settings)
        return exact.log_z if exact else math.nan

    def entry(self, j: int, i: int) -> float:
        """A weight or, if i is j, a bias."""
        return float(self.network.biases[j] if i == j else self.network.sparse_weights[j, i])

    def weight(self, words: _Words) -> float:
        j, i = self.neurons(words, 2)
        return 0.0 if i == j else self.entry(j, i)

    def bias(self, words: _Words) -> float:
        (j,) = self.neurons(words, 1)
        return self.entry(j, j)

    def state(self, words: _Words) -> float:
        return float(self._state[self.neurons(words, 1)[0]])

    def _state_with(self, words: _Words) -> Floats:
        return np.array(list(self.settings([*words, "rest"]).values()))

    def input(self, words: _Words) -> float:
        """z_j = Σ_i w_ji x_i + b_j."""
        asked, given = _at_bar(words)
        (j,) = self.neurons(asked, 1)
        state = self._state_with(given)
        weights = self.network.sparse_weights[[j]].toarray()
        return float(weights[0] @ np.where(weights[0], state, 0)) + self.entry(j, j)

    def gap(self, words: _Words) -> float:
        """E with the neuron off, less E with it on."""
        return (1 - self._off) * self.input(words)

    def energy(self, words: _Words) -> float:
        state = self._state_with(words)
        return math.nan if np.isnan(state).any() else float(self.network.energy(state))

    def boltzmann_weight(self, words: _Words) -> float:
        """exp(−E/T)."""
        return self.partition_sum([*words, "rest"])

    def log_partition_sum(self, words: _Words) -> float:
        """ln Σ exp(−E/T), over the states that have these values."""
        return self._log_sum(self.settings(words))

    def partition_sum(self, words: _Words) -> float:
        return _exp(self.log_partition_sum(words))

    def log_probability(self, words: _Words) -> float:
        """ln P(A | B) = ln P(A, B) − ln P(B). As a condition, `rest` leaves out A's neurons."""
        asked, given = _at_bar(words)
        if not asked:
            raise InputError("it needs the values of some neurons, as in a=on, or the word rest")
        both = self.settings([*asked, *given])
        named = self.settings([word for word in asked if word != "rest"])
        condition = {j: value for j, value in self.settings(given).items() if j not in named}
        return self._log_sum(both) - self._log_sum(condition)

    def probability(self, words: _Words) -> float:
        return _exp(self.log_probability(words))

    def odds(self, words: _Words) -> float:
        """P(on) / P(off) for one neuron."""
        asked, given = _at_bar(words)
        self.neurons(asked, 1)
        on, off = (self.log_probability([f"{asked[0]}={v}", "|", *given]) for v in ("on", "off"))
        return _exp(on - off)

    def flow(self, words: _Words) -> float:
        """At equilibrium, the share of one neuron's Gibbs updates that find the others as they now
        are, and flip it to this value."""
        if len(words) != 1 or "=" not in words[0]:
            raise InputError("it needs one neuron and its new value, as in a=on")
        ((j, value),) = self.settings(words).items()
        before = f"{self.network.names[j]}={'off' if value == 1 else 'on'}"
        return self.probability([before, "rest"]) * self.probability([*words, "|", "rest"])

    def mean(self, words: _Words) -> float:
        """⟨x_j⟩ or ⟨x_j x_i⟩. As a condition, `rest` leaves out those neurons."""
        asked, given = _at_bar(words)
        neurons = self.neurons(asked, 1, 2)
        named = self.settings([word for word in given if word != "rest"])
        held = self.settings(given).items()
        exact = self._given({j: value for j, value in held if j in named or j not in neurons})
        if exact is None:
            return math.nan
        return float((exact.means if len(neurons) == 1 else exact.correlations)[tuple(neurons)])


class _SmallFit:
    """The same network against its training patterns, with the weights as they now are."""

    def __init__(self, model: _SmallNetwork, data: Patterns) -> None:
        self._model = model
        self._data = data

    def _fit_of(self, network: Network) -> ExactFit:
        _require_small(network.size)
        return ExactFit(network, self._data, self._model.temperature)

    @cached_property
    def _fit(self) -> ExactFit:
        return self._fit_of(self._model.network)

    def share(self, words: _Words) -> float:
        """Of the training patterns, those that are known to have these values."""
        settings = self._model.settings(words)
        if not settings or max(settings) >= self._data.width:
            raise InputError("it needs the values of visible neurons only, as in a=on")
        marks = self._data.marks[:, list(settings)]
        on = np.array(list(settings.values())) > 0
        return float(self._data.shares @ ((marks != UNKNOWN) & (marks == on)).all(axis=1))

    def entropy(self, words: _Words) -> float:
        """−Σ P ln P of the data."""
        self._model.neurons(words, 0)
        return -self._data.best_log_likelihood

    def clamped_term(self, words: _Words) -> float:
        """The data's mean of ln Σ_h exp(−E/T). Less ln Z, it is the log-likelihood."""
        self._model.neurons(words, 0)
        return float(self._data.shares @ self._fit.clamped.log_z)

    def _cell(self, words: _Words) -> tuple[int, int]:
        """Two neurons name a weight, and one its bias."""
        neurons = self._model.neurons(words, 1, 2)
        return neurons[0], neurons[-1]

    def rho_plus(self, words: _Words) -> float:
        return float(self._fit.rho_plus[self._cell(words)])

    def rho_minus(self, words: _Words) -> float:
        return float(self._fit.rho_minus[self._cell(words)])

    def _likelihood_after(self, words: _Words, change: float) -> float:
        value = self._model.entry(*self._cell(words)) + change
        nudged = with_weight(self._model.network, words[0], words[-1], value)
        return self._fit_of(nudged).log_likelihood

    def nudged(self, words: _Words) -> float:
        """The log-likelihood, if the last word were added to a weight or a bias."""
        change = parse_number(words[-1], decimal_comma=False) if len(words) > 1 else None
        if change is None or not math.isfinite(change):
            raise InputError("it takes the names of 1 or 2 neurons, and then a number")
        return self._likelihood_after(words[:-1], change)

    def slope(self, words: _Words) -> float:
        """∂L/∂w by a central difference, which owes nothing to ρ⁺ and ρ⁻."""
        nudge = _NUDGE * self._model.temperature
        rise = self._likelihood_after(words, nudge) - self._likelihood_after(words, -nudge)
        return rise / (2 * nudge)


def _subject_of(snapshot: Snapshot) -> tuple[_SmallNetwork | None, Patterns | None]:
    match snapshot:
        case SearchSnapshot():
            return _SmallNetwork(snapshot.network, snapshot.state, snapshot.temperature), None
        case SmallRbmSnapshot():
            return _SmallNetwork(snapshot.rbm, snapshot.state, 1.0), snapshot.setup.data
        case LearningSnapshot(network=network, moment=moment):
            values = [1.0, OFF_VALUE[network.states]]
            state = np.select([moment.activity == 1, moment.activity == 0], values, np.nan)
            temperature = snapshot.parameters.temperature
            return _SmallNetwork(network, state, temperature), snapshot.task.data
    return None, None


def network_quantities(snapshot: Snapshot) -> dict[str, Callable[[_Words], float]]:
    """Each quantity's first word, and what works it out from the words that follow."""
    model, data = _subject_of(snapshot)
    if model is None:
        return {}
    quantities: dict[str, Callable[[_Words], float]] = {
        "weight": model.weight,
        "bias": model.bias,
        "state": model.state,
        "input": model.input,
        "gap": model.gap,
        "energy": model.energy,
        "boltzmann_weight": model.boltzmann_weight,
        "Z": model.partition_sum,
        "ln_Z": model.log_partition_sum,
        "P": model.probability,
        "ln_P": model.log_probability,
        "odds": model.odds,
        "flow": model.flow,
        "mean": model.mean,
    }
    if data is None:
        return quantities
    fit = _SmallFit(model, data)
    return quantities | {
        "data": fit.share,
        "data_entropy": fit.entropy,
        "clamped_term": fit.clamped_term,
        "rho_plus": fit.rho_plus,
        "rho_minus": fit.rho_minus,
        "nudged_L": fit.nudged,
        "slope": fit.slope,
    }
