"""A Boltzmann machine's weights and biases."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol, cast, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from simulator.arrays import Bools, Floats, Ints, frozen
from simulator.boltzmann.coding import Coding, require_coding_fits
from simulator.boltzmann.row_blocks import row_blocks, row_numbers, row_sums
from simulator.errors import InputError, require_choice, require_count
from simulator.kernels.chain import field_table
from simulator.kernels.sparse import Couplings, FieldScales
from simulator.notebook import ShownInNotebook

Notation = Literal["pm1", "01"]
Clamp = Mapping[Any, float]  # a unit's index or name, to the value that it is held at
OFF_VALUE: dict[Notation, float] = {"pm1": -1.0, "01": 0.0}

# Far beyond real use, and small enough that sums of squares stay finite.
LARGEST_WEIGHT = 1e100
MOST_DRAWN_EDGES = 30_000


class Edges(NamedTuple):
    """Each symmetric weight once, with first < second."""

    first: Ints
    second: Ints
    weights: Floats


class Network(ShownInNotebook):
    """An immutable network of n units with energy E(x) = −½ xᵀWx − bᵀx.

    `weights` is (n, n), symmetric with a zero diagonal: an array, or a SciPy sparse matrix, which
    stays sparse. `states` is "pm1" for x in {−1, +1} or "01" for x in {0, 1}. The first
    `visible` units are visible (all of them by default) and the rest are hidden. `links` (n, n),
    symmetric, marks the weights that may differ from zero; without it, all may. `coding` says
    which columns of a table the visible units stand for, if they were made from one.
    """

    def __init__(
        self,
        weights: ArrayLike | sparse.sparray | sparse.spmatrix,
        biases: ArrayLike | None = None,
        *,
        states: Notation = "pm1",
        visible: int | None = None,
        names: Sequence[str] | None = None,
        links: ArrayLike | None = None,
        coding: Coding | None = None,
    ) -> None:
        require_choice("states", states, OFF_VALUE)
        self._matrix = _checked_weights(weights)
        self.size: int = self._matrix.shape[0]
        self.biases = _checked_biases(biases, self.size)
        self.states: Notation = states
        self.visible = self.size if visible is None else visible
        require_count("visible", self.visible, 0, self.size)
        self.names = _checked_names(names, self.size)
        self.links = None if links is None else _checked_links(links, self._matrix)
        require_coding_fits(coding, self.visible)
        self.coding = coding
        self.is_hidden: Bools = frozen(np.arange(self.size) >= self.visible)

    def __repr__(self) -> str:
        return f"<Network of {self.size} units, {self.visible} visible, states {self.states!r}>"

    @cached_property
    def weights(self) -> Floats:
        """W as a read-only dense array."""
        matrix = self._matrix
        return matrix if isinstance(matrix, np.ndarray) else frozen(matrix.toarray())

    @cached_property
    def sparse_weights(self) -> "sparse.csr_array[np.float64]":
        """W as a read-only SciPy CSR array."""
        matrix = self._matrix
        if isinstance(matrix, np.ndarray):  # several times faster than SciPy's own conversion
            linked = matrix != 0
            columns = np.broadcast_to(np.arange(self.size, dtype=np.int32), matrix.shape)[linked]
            starts = np.append(0, linked.sum(axis=1).cumsum()).astype(np.int32)
            matrix = (matrix[linked], columns, starts)
        matrix = sparse.csr_array(matrix, shape=(self.size, self.size))
        frozen(matrix.data)
        return cast("sparse.csr_array[np.float64]", matrix)

    def energy(self, state: ArrayLike) -> Any:
        """E for one state (n,), as a float, or for each row of (m, n), as an array."""
        x = checked_states(self, state)
        weights = self._matrix if x.ndim == 2 else self.sparse_weights
        return -np.sum(x * (0.5 * (weights @ x.T).T + self.biases), axis=-1) + 0.0

    def converted(self, states: Notation) -> "Network":
        """The same distribution in the other notation; energies shift by a constant.

        With x = 2s − 1: W₀₁ = 4 W± and b₀₁ = 2 b± − 2 W± 1.
        """
        require_choice("states", states, OFF_VALUE)
        if states == self.states:
            return self
        totals = self._matrix.sum(axis=1)
        if states == "01":
            weights = self._matrix * 4
            biases = 2 * self.biases - 2 * totals
        else:
            weights = self._matrix / 4
            biases = self.biases / 2 + totals / 4
        return changed(self, weights=weights, biases=biases, states=states)

    @cached_property
    def _edges(self) -> Edges:
        upper = sparse.triu(self.sparse_weights, format="coo")
        return Edges(upper.row.astype(np.int64), upper.col.astype(np.int64), upper.data)

    @cached_property
    def _strongest_edges(self) -> Edges:
        if self.sparse_weights.nnz <= 2 * MOST_DRAWN_EDGES:
            return self._edges
        kept = Edges(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
        least = 0.0
        for first, block in row_blocks(self.sparse_weights):
            rows = row_numbers(first, block)
            rivals = (rows < block.indices) & (np.abs(block.data) >= least)
            firsts = np.append(kept.first, rows[rivals])
            seconds = np.append(kept.second, block.indices[rivals].astype(np.int64))
            weights = np.append(kept.weights, block.data[rivals])
            order = np.argsort(np.abs(weights), kind="stable")[-MOST_DRAWN_EDGES:]
            kept = Edges(firsts[order], seconds[order], weights[order])
            if len(order) == MOST_DRAWN_EDGES:
                least = abs(kept.weights[0])
        return kept

    @cached_property
    def _couplings(self) -> Couplings:
        rows = self.sparse_weights
        starts, links = (
            frozen(part.astype(np.int32, copy=False).view(np.uint32))
            for part in (rows.indptr, rows.indices)
        )
        return Couplings(starts, links, rows.data, self.biases)

    @cached_property
    def _field_scales(self) -> FieldScales:
        rows = self.sparse_weights
        counts = np.diff(rows.indptr)
        reach: Floats = row_sums(rows, abs) + np.abs(self.biases)
        # Over random states, a unit's mean is `middle` and its deviation 1 − `middle`.
        middle = (1 + OFF_VALUE[self.states]) / 2
        means = middle * rows.sum(axis=1) + self.biases
        variances = (1 - middle) ** 2 * row_sums(rows, lambda block: block.power(2))
        rounding = 4 * (counts + 2) * np.finfo(float).eps * reach
        return FieldScales(frozen(rounding), frozen(np.sqrt(variances + means**2)))

    @cached_property
    def _field_table(self) -> Floats:
        return field_table(self._couplings, OFF_VALUE[self.states])


class BlankNetwork(Network):
    """No units yet: the canvas on which the user draws a network."""

    def __init__(self, states: Notation = "pm1") -> None:
        self._matrix = frozen(np.zeros((0, 0)))
        self.size = 0
        self.biases = frozen(np.zeros(0))
        self.states = states
        self.visible = 0
        self.names = ()
        self.coding = None
        self.links = frozen(np.zeros((0, 0), bool))
        self.is_hidden = frozen(np.zeros(0, bool))

    def converted(self, states: Notation) -> Network:
        return self if states == self.states else BlankNetwork(states)


@runtime_checkable
class HasNetwork(Protocol):
    """A model that is a special kind of network, such as an RBM."""

    def as_network(self) -> Network: ...


def as_network(model: Network | HasNetwork) -> Network:
    if isinstance(model, Network):
        return model
    if not isinstance(model, HasNetwork):
        raise InputError(
            f"expected a Network or an Rbm, not {type(model).__name__}; "
            "Network(weights) makes one from a matrix"
        )
    return model.as_network()


def changed(network: Network, is_hidden: Bools | None = None, **parts: Any) -> Network:
    """`network` with other `parts`, which are named as in its constructor.

    `is_hidden` (n,) may mark any units. Only Search lists its units so; every other use of a
    network needs `editing.visible_first`.
    """
    is_hidden = network.is_hidden if is_hidden is None else is_hidden
    same_visible = np.array_equal(np.flatnonzero(~is_hidden), np.arange(network.visible))
    kept = {
        "weights": network._matrix,
        "biases": network.biases,
        "states": network.states,
        "names": network.names,
        "links": network.links,
        "coding": network.coding if same_visible else None,
    }
    result = Network(**(kept | parts), visible=int(np.sum(~is_hidden)))
    result.is_hidden = frozen(is_hidden.copy())
    return result


def stored_weights(network: Network) -> "Floats | sparse.csr_array[np.float64]":
    """W as it was given: dense or sparse."""
    return cast("Floats | sparse.csr_array[np.float64]", network._matrix)


def field_table_of(network: Network) -> Floats:
    return network._field_table


def field_scales_of(network: Network) -> FieldScales:
    return network._field_scales


def couplings_of(network: Network) -> Couplings:
    return network._couplings


def edges_of(network: Network) -> Edges:
    return network._edges


def strongest_edges_of(network: Network) -> Edges:
    """`edges_of`; or of more than can be drawn the strongest, from the weakest of them up."""
    return network._strongest_edges


def is_within_limits(values: Floats) -> bool:
    """Whether all are finite and within ±LARGEST_WEIGHT. It makes no copy of a large matrix."""
    return bool(-LARGEST_WEIGHT <= values.min(initial=0) <= values.max(initial=0) <= LARGEST_WEIGHT)


def symmetric_matrix(edges: Edges, size: int) -> "sparse.csr_array[np.float64]":
    """The weight matrix with these edges; an edge listed twice adds up."""
    half = sparse.coo_array((edges.weights, (edges.first, edges.second)), shape=(size, size))
    return sparse.csr_array(half + half.T)


def as_values(on: ArrayLike, states: Notation) -> Floats:
    """On/off flags, or states in either notation, as states in this one."""
    values = np.array(np.asarray(on) > 0, np.float64)
    off = OFF_VALUE[states]
    values *= 1 - off
    values += off
    return values


def checked_states(network: Network, state: ArrayLike) -> Floats:
    x = _as_floats("a state", state)
    if x.ndim not in (1, 2) or x.shape[-1] != network.size:
        raise InputError(f"a state needs {network.size} values, one a unit; got shape {x.shape}")
    off = OFF_VALUE[network.states]
    if not np.all((x == 1) | (x == off)):
        raise InputError(f"this network's units take the values {off:g} and 1 only")
    return x


def resolve_clamp(network: Network, clamp: Clamp | None) -> tuple[Bools, Floats]:
    """Which units are clamped (n,), and their values (n,), zero elsewhere."""
    clamped = np.zeros(network.size, bool)
    values = np.zeros(network.size)
    off = OFF_VALUE[network.states]
    for unit, value in (clamp or {}).items():
        if isinstance(unit, str) and unit not in network.names:
            raise InputError(f"clamp: no unit is named {unit!r}")
        index = network.names.index(unit) if isinstance(unit, str) else unit
        require_count("clamp: a unit's index", index, 0, network.size - 1)
        if value not in (off, 1):
            raise InputError(f"clamp: unit {unit!r} can be {off:g} or 1, not {value!r}")
        clamped[index] = True
        values[index] = value
    return clamped, values


def _as_floats(name: str, values: Any) -> Floats:
    try:
        return np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must hold numbers only, in rows of equal length") from None


def _checked_weights(weights: Any) -> Any:
    matrix: Any
    if sparse.issparse(weights):
        matrix = sparse.csr_array(cast("Any", weights), dtype=np.float64, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        values = matrix.data
    else:
        matrix = values = frozen(_as_floats("weights", weights))
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.shape[0]:
        raise InputError(f"weights must be a square matrix; got shape {matrix.shape}")
    if not is_within_limits(values):
        raise InputError(f"weights must be finite, and within ±{LARGEST_WEIGHT:g}")
    if (loops := np.flatnonzero(matrix.diagonal())).size:
        unit = loops[0] + 1
        raise InputError(
            f"weights: entry ({unit}, {unit}) must be 0, since no unit connects to itself"
        )
    rows, columns = (matrix != matrix.T).nonzero()
    if rows.size:
        i, j = rows[0], columns[0]
        raise InputError(
            f"weights must be symmetric, but entry ({i + 1}, {j + 1}) is {float(matrix[i, j])!r} "
            f"and entry ({j + 1}, {i + 1}) is {float(matrix[j, i])!r}"
        )
    return matrix


def _checked_links(links: ArrayLike, weights: Any) -> Bools:
    """The diagonal means nothing, since every unit has a bias, and is returned as false."""
    table = _as_floats("links", links)
    size = weights.shape[0]
    if table.shape != (size, size) or not np.isin(table, (0, 1)).all():
        raise InputError(f"links must be a {size} × {size} table of 0 and 1")
    linked = (table == 1) & ~np.eye(size, dtype=bool)
    for i, j in np.argwhere(linked != linked.T)[:1] + 1:
        raise InputError(f"links must be symmetric, but entries ({i}, {j}) and ({j}, {i}) differ")
    weighted = np.column_stack(weights.nonzero())
    for i, j in weighted[~linked[tuple(weighted.T)]][:1] + 1:
        raise InputError(f"links: entry ({i}, {j}) is 0, so that weight must be 0 too")
    return frozen(linked)


def _checked_biases(biases: ArrayLike | None, size: int) -> Floats:
    values = np.zeros(size) if biases is None else _as_floats("biases", biases)
    if values.shape != (size,):
        raise InputError(f"biases needs {size} numbers, one a unit; got {values.size}")
    if not is_within_limits(values):
        raise InputError(f"biases must be finite, and within ±{LARGEST_WEIGHT:g}")
    return frozen(values)


def _checked_names(names: Sequence[str] | None, size: int) -> tuple[str, ...]:
    if names is None:
        return tuple(str(unit + 1) for unit in range(size))  # `map` would hold the GIL throughout
    if len(names) != size or not all(isinstance(name, str) for name in names):
        raise InputError(f"names needs {size} texts, one a unit")
    if len({name for name in names}) < size:  # noqa: C416 - `set` would hold the GIL
        raise InputError(f"names: {Counter(names).most_common(1)[0][0]!r} is used more than once")
    return tuple(names)
