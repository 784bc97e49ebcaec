"""Exact answers by enumerating every state.

States are numbered as binary numbers over the free units, the first unit being the highest bit.
The units are split in two halves, which turns the 2ⁿ energies and the correlations into a few
matrix products over 2^(n/2) rows.
"""

from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Floats, Ints, frozen
from simulator.boltzmann.network import (
    OFF_VALUE,
    Clamp,
    HasNetwork,
    Network,
    as_network,
    as_values,
    resolve_clamp,
)
from simulator.boltzmann.patterns import UNKNOWN, Patterns, as_patterns
from simulator.errors import InputError, require_temperature

MOST_UNITS = 24
_SECONDS_PER_STATE = 1e-8  # only for the order of magnitude in `enumeration_cost`
_CELLS_AT_ONCE = 1 << 22


def enumeration_cost(units: int) -> str:
    """Why `units` free units cannot be enumerated, in a sentence."""
    seconds = 2.0 ** min(units, 200) * _SECONDS_PER_STATE
    wait = f"{seconds:.2g} seconds"
    for name, length in (("minutes", 60), ("hours", 3600), ("days", 86400), ("years", 31_557_600)):
        if seconds >= 2 * length:
            wait = f"{seconds / length:,.0f} {name}"
    wait = "longer than the age of the universe" if seconds > 4.4e17 else f"about {wait}"
    return (
        f"{units:,} free units have 2^{units} states, and each further unit doubles the work: "
        f"one pass at 100 million states a second takes {wait}."
    )


def _require_enumerable(units: int) -> None:
    if units > MOST_UNITS:
        raise InputError(f"{enumeration_cost(units)} Exact answers stop at {MOST_UNITS} units.")


def decode(codes: ArrayLike, units: int) -> Ints:
    """State numbers (m,) as bits (m, units)."""
    return (np.asarray(codes, np.int64)[..., None] >> np.arange(units - 1, -1, -1)) & 1


def encode(states: ArrayLike) -> Ints:
    """States (…, units), in either notation, as state numbers."""
    on = np.asarray(states) > 0
    return np.asarray(on @ (1 << np.arange(on.shape[-1] - 1, -1, -1)))


def state_shares(data: Patterns) -> Floats:
    """The data's share of each visible state, by its number, (2^K,). For data without gaps."""
    shares = np.zeros(1 << data.width)
    shares[encode(data.on)] = data.shares
    return shares


@cache
def _all_states(units: int, low: float) -> Floats:
    return frozen(np.where(decode(np.arange(1 << units), units), 1.0, low))


def _energies(weights: Floats, fields: Floats, low: float) -> Floats:
    """−½ xᵀWx − fᵀx for each row f of `fields` (m, n) and each x, as (m, 2^a, 2^b)."""
    half = len(weights) // 2
    head = _all_states(half, low)
    tail = _all_states(len(weights) - half, low)

    def within(states: Floats, part: slice) -> Floats:
        pairs = 0.5 * np.sum(states @ weights[part, part] * states, axis=1)
        return np.asarray(-pairs - fields[:, part] @ states.T)

    across = head @ -weights[:half, half:]
    of_head = within(head, slice(half))
    of_tail = within(tail, slice(half, None))
    if len(fields) == 1:  # the one large case: a single product spares two passes over memory
        left = np.column_stack([across, of_head[0], np.ones(len(head))])
        return (left @ np.column_stack([tail, np.ones(len(tail)), of_tail[0]]).T)[None]
    return np.asarray(across @ tail.T + of_head[:, :, None] + of_tail[:, None, :])


def boltzmann_weights(
    energies: Floats, temperature: float, overwrite: bool = False
) -> tuple[Floats, Floats]:
    """Probabilities (m, k) and log Z (m,) for rows of energies. At T = 0 the lowest states share
    the probability, and log Z is undefined (NaN)."""
    lowest = energies.min(axis=1, keepdims=True)
    if temperature == 0:
        weights = (lowest - energies >= -1e-12 * np.abs(energies).max()).astype(float)
        return weights / weights.sum(axis=1, keepdims=True), np.full(len(energies), np.nan)
    weights = np.subtract(lowest, energies, out=energies if overwrite else None)
    with np.errstate(over="ignore"):  # a vanishing T gives weights of exp(−∞) = 0, as it should
        if temperature != 1:
            weights /= temperature
        np.exp(weights, out=weights)
        totals = weights.sum(axis=1, keepdims=True)
        weights *= 1 / totals
        return weights, (np.log(totals) - lowest / temperature)[:, 0]


def _moments(
    probabilities: Floats, shares: Floats, units: int, low: float
) -> tuple[Floats, Floats]:
    """Each row's ⟨x⟩ (m, n), and ⟨x xᵀ⟩ (n, n) averaged over the rows by `shares`."""
    head = _all_states(units // 2, low)
    tail = _all_states(units - units // 2, low)
    grids = probabilities.reshape(-1, len(head), len(tail))
    of_head = grids.sum(axis=2)
    of_tail = grids.sum(axis=1)
    means = np.hstack([of_head @ head, of_tail @ tail])
    grid = grids[0] if shares[0] == 1 else (shares @ probabilities).reshape(grids.shape[1:])
    across = head.T @ grid @ tail
    upper = np.hstack([head.T * (shares @ of_head) @ head, across])
    lower = np.hstack([across.T, tail.T * (shares @ of_tail) @ tail])
    return means, np.vstack([upper, lower])


def _symmetric(matrix: Floats) -> Floats:
    """Matrix products round the two triangles differently; weights must stay exactly symmetric."""
    return (matrix + matrix.T) / 2


class Exact:
    """The distribution P(x) = exp(−E/T) / Z over a network's free units, by enumeration.

    `energies` and `probabilities` have 2^f entries, in the order of `states()`. Up to 24 free
    units are accepted; the time and memory double with each.
    """

    def __init__(
        self, network: Network | HasNetwork, temperature: float = 1.0, *, clamp: Clamp | None = None
    ) -> None:
        network = as_network(network)
        require_temperature("temperature", temperature)
        clamped, self._held = resolve_clamp(network, clamp)
        self._network = network
        self._low = OFF_VALUE[network.states]
        self._free = np.flatnonzero(~clamped)
        _require_enumerable(len(self._free))
        probabilities, log_z = boltzmann_weights(self._enumerated(), temperature, overwrite=True)
        self.probabilities: Floats = frozen(probabilities[0])
        self.log_z = float(log_z[0])

    @cached_property
    def energies(self) -> Floats:
        return frozen(self._enumerated()[0])

    def _enumerated(self) -> Floats:
        network = self._network
        free = self._free
        matrix = network.weights if network.size <= 256 else network.sparse_weights
        pull = matrix @ self._held
        inner = matrix[free][:, free]
        inner = inner if isinstance(inner, np.ndarray) else inner.toarray()
        energies = _energies(inner, (pull + network.biases)[None, free], self._low).reshape(1, -1)
        if offset := self._held @ (0.5 * pull + network.biases):
            energies -= offset
        return energies

    def states(self, numbers: ArrayLike | None = None) -> Floats:
        """The full states (m, n) with these numbers; all of them by default."""
        codes = np.arange(len(self.probabilities)) if numbers is None else np.atleast_1d(numbers)
        last = len(self.probabilities) - 1
        if codes.ndim != 1 or (codes.size and codes.dtype.kind not in "iu"):
            raise InputError("numbers must be a state's number, or a list of whole numbers")
        if not 0 <= codes.min(initial=0) <= codes.max(initial=0) <= last:
            raise InputError(f"the states are numbered from 0 to {last:,}")
        states = np.tile(self._held, (len(codes), 1))
        states[:, self._free] = as_values(decode(codes, len(self._free)), self._network.states)
        return states

    @property
    def means(self) -> Floats:
        """⟨x_j⟩ for each unit, (n,)."""
        means = self._held.copy()
        means[self._free] = self._free_moments[0][0]
        return means

    @property
    def marginals(self) -> Floats:
        """P(unit j is on) for each unit, (n,)."""
        return (self.means - self._low) / (1 - self._low)

    @property
    def correlations(self) -> Floats:
        """⟨x_j x_i⟩, (n, n): ρ⁻ when nothing is clamped."""
        products = np.outer(self.means, self.means)
        products[np.ix_(self._free, self._free)] = self._free_moments[1]
        return _symmetric(products)

    @property
    def visible_probabilities(self) -> Floats:
        """The marginal over the free visible units, numbered like the states."""
        visible = int(np.sum(self._free < self._network.visible))
        return np.asarray(self.probabilities.reshape(1 << visible, -1).sum(axis=1))

    @cached_property
    def _free_moments(self) -> tuple[Floats, Floats]:
        return _moments(self.probabilities[None], np.ones(1), len(self._free), self._low)


class ExactFit:
    """How well a network explains `patterns` (rows of visible states, in either notation).

    With P the data's distribution and Q the model's visible marginal: `log_likelihood` is
    Σ P ln Q and `kl` is Σ P ln(P/Q), in nats. The gradient of the log-likelihood is
    (`rho_plus` − `rho_minus`) / T. In both (n, n) matrices, entry (j, i) is ⟨x_j x_i⟩, for the
    weight w_ji, and the diagonal holds ⟨x_j⟩, for the bias b_j.

    NaN in a pattern is a gap. Q is then the marginal probability of the pattern's known values,
    and `kl` is the mean KL over the sets of patterns that have the same gaps.
    """

    def __init__(
        self, network: Network, patterns: ArrayLike | Patterns, temperature: float = 1.0
    ) -> None:
        data = as_patterns(patterns)
        if data.width != network.visible:
            raise InputError(
                f"the patterns have {data.width} columns, "
                f"but the network has {network.visible} visible units"
            )
        if temperature == 0:
            raise InputError("the likelihood needs a temperature above zero")
        require_temperature("temperature", temperature)
        _require_enumerable(network.size)
        self.network = network
        self._data = data
        self.temperature = temperature

    # Each part is enumerated when it is first asked for, since most frames of a run show few.
    @cached_property
    def _model(self) -> Exact:
        return Exact(self.network, self.temperature)

    @cached_property
    def clamped(self) -> "ClampedPhase":
        return ClampedPhase(self.network, self._data, self.temperature)

    @property
    def log_likelihood(self) -> float:
        return float(self._data.shares @ (self.clamped.log_z - self._model.log_z))

    @property
    def kl(self) -> float:
        return max(0.0, self._data.best_log_likelihood - self.log_likelihood)

    @cached_property
    def data_probabilities(self) -> Floats:
        """P for every visible state. A pattern with gaps is shared out among the states that it
        could be, as the model would fill it in."""
        data = self._data
        if data.gaps is None:
            return frozen(state_shares(data))
        shares = np.zeros((2,) * data.width)
        model = np.maximum(self.visible_probabilities, 1e-300).reshape(shares.shape)
        for marks, share in zip(data.marks.tolist(), data.shares, strict=True):
            fillings = tuple(slice(None) if mark == UNKNOWN else mark for mark in marks)
            shares[fillings] += share * model[fillings] / model[fillings].sum()
        return frozen(shares.ravel())

    @property
    def rho_plus(self) -> Floats:
        return self.clamped.rho

    @cached_property
    def rho_minus(self) -> Floats:
        return free_phase_rho(self._model)

    @property
    def visible_probabilities(self) -> Floats:
        """Q for every visible state, numbered as binary numbers."""
        return self._model.visible_probabilities


def free_phase_rho(model: Exact) -> Floats:
    rho = model.correlations
    np.fill_diagonal(rho, model.means)
    return rho


class ClampedPhase:
    """The hidden units, and any unknown visible ones, enumerated under each pattern.

    `rho` is ρ⁺, with ⟨x_j⟩ on the diagonal. For each pattern there are `log_z`, the `means` of all
    units, and the number of the `likeliest` hidden state.
    """

    def __init__(self, network: Network, data: Patterns, temperature: float) -> None:
        hidden = network.size - network.visible
        _require_enumerable(hidden + data.most_gaps)
        self._network = network
        self._data = data
        self._temperature = temperature
        self._low = OFF_VALUE[network.states]
        self.log_z: Floats = np.empty(len(data.on))
        self.likeliest: Ints = np.empty(len(data.on), np.int64)
        self.means: Floats = np.zeros((len(data.on), network.size))
        self.means[:, : data.width] = as_values(data.on, network.states)
        self.rho: Floats = np.zeros((network.size, network.size))
        for members, free, probabilities, log_z in self._enumerated():
            shares = data.shares[members]
            self.log_z[members] = log_z
            codes = probabilities
            if len(free) > hidden:
                codes = probabilities.reshape(len(members), -1, 1 << hidden).sum(axis=1)
            self.likeliest[members] = codes.argmax(axis=1)
            means, among_free = _moments(probabilities, shares, len(free), self._low)
            self.means[members[:, None], free] = means
            states = self.means[members]
            products = states.T * shares @ states
            products[free[:, None], free] = among_free
            self.rho += products
        self.rho = _symmetric(self.rho)
        np.fill_diagonal(self.rho, data.shares @ self.means)

    @property
    def hidden_means(self) -> Floats:
        return self.means[:, self._network.visible :]

    def products(self, j: int, i: int) -> Floats:
        """⟨x_j x_i⟩ under each pattern, (P,); or ⟨x_j⟩, if i is j."""
        if i == j:
            return self.means[:, j]
        products = self.means[:, j] * self.means[:, i]
        for members, free, probabilities, _ in self._enumerated(only_freeing=(j, i)):
            places = len(free) - 1 - np.searchsorted(free, [j, i])
            bits = np.arange(1 << len(free))[:, None] >> places & 1
            products[members] = probabilities @ np.where(bits, 1.0, self._low).prod(axis=1)
        return products

    def _enumerated(
        self, only_freeing: tuple[int, ...] = ()
    ) -> Iterator[tuple[Ints, Ints, Floats, Floats]]:
        """For m patterns at a time: their numbers, their f free units, the probabilities of those
        units' states (m, 2^f), and log Z (m,)."""
        network = self._network
        weights = network.weights
        for gaps, group in self._data.groups:
            held = np.flatnonzero(~gaps)
            free = np.append(np.flatnonzero(gaps), np.arange(network.visible, network.size))
            if not all(unit in free for unit in only_freeing):
                continue
            rows = self.means[group[:, None], held]
            fields = rows @ weights[held[:, None], free] + network.biases[free]
            pull = 0.5 * rows @ weights[held[:, None], held] + network.biases[held]
            held_energy = -np.sum(rows * pull, axis=1)
            stride = max(1, _CELLS_AT_ONCE >> len(free))
            for first in range(0, len(rows), stride):
                part = slice(first, first + stride)
                energies = _energies(weights[free[:, None], free], fields[part], self._low)
                probabilities, log_z = boltzmann_weights(
                    energies.reshape(-1, 1 << len(free)), self._temperature, overwrite=True
                )
                yield (
                    group[part],
                    free,
                    probabilities,
                    log_z - held_energy[part] / self._temperature,
                )
