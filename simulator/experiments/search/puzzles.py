"""Search problems built as networks, each with the meaning of its states."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from simulator.arrays import Bools, Floats, Ints
from simulator.boltzmann.network import Edges, Network, symmetric_matrix
from simulator.boltzmann.problem import Problem
from simulator.boltzmann.row_blocks import row_blocks


class Interpretation(ABC):
    """What a state means in the problem's own terms."""

    @abstractmethod
    def describe(self, network: Network, on: Bools) -> str: ...


@dataclass(frozen=True, eq=False)
class Puzzle:
    """A problem as a scene poses it.

    `layout` (n, 2) places the units in the unit square, y downwards.
    """

    problem: Problem
    layout: Floats | None = None
    picture: Interpretation | None = None


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _grid_layout(side: int) -> Floats:
    rows, columns = np.divmod(np.arange(side * side), side)
    return np.column_stack([columns / (side - 1), rows / (side - 1)])


@dataclass(frozen=True, eq=False)
class Cube(Interpretation):
    """The Necker cube.

    Units k and 8 + k say that corner k is near, or far, under the two readings. Corners 0 to 3 are
    the lower-left square, which the first reading puts in front.
    """

    corners: Floats
    sides: tuple[tuple[int, int], ...]

    def reading(self, on: Bools) -> int | None:
        """0 or 1 if exactly that reading's eight units are on."""
        halves = on.reshape(2, 8)
        return next((k for k in (0, 1) if halves[k].all() and not halves[1 - k].any()), None)

    def describe(self, network: Network, on: Bools) -> str:
        reading = self.reading(on)
        if reading is None:
            return "no consistent cube"
        return ("seen from above", "seen from below")[reading]


def necker_cube() -> Puzzle:
    """Each unit supports its three neighbours within a reading (+2), and opposes the two units of
    the other reading that would put the same corner at another depth, or another corner in its
    place (−3). Support and opposition balance, so only the two whole readings are lowest."""
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * 0.68
    corners = np.vstack([square + np.array([0, 0.32]), square + np.array([0.32, 0])])
    ring = [(k, (k + 1) % 4) for k in range(4)]
    sides = (*ring, *((a + 4, b + 4) for a, b in ring), *((k, k + 4) for k in range(4)))
    links = [(a + base, b + base, 2.0) for a, b in sides for base in (0, 8)]
    links += [(k, 8 + rival, -3.0) for k in range(8) for rival in (k, (k + 4) % 8)]
    first, second, weights = np.array(links).T
    matrix = symmetric_matrix(Edges(first.astype(int), second.astype(int), weights), 16)
    names = [*"ABCDEFGH", *"abcdefgh"]
    left = corners * np.array([0.39, 0.72])
    layout = np.vstack([left + np.array([0, 0.28]), left + np.array([0.61, 0])])
    network = Network(matrix, np.full(16, 0.5), states="01", names=names)
    return Puzzle(Problem(network), layout, Cube(corners, sides))


def edges_cut(network: Network, on: Bools) -> int:
    """The number of edges between an on and an off unit."""
    count = 0
    for first, block in row_blocks(network.sparse_weights):
        from_on = np.repeat(on[first : first + block.shape[0]], np.diff(block.indptr))
        count += int(np.count_nonzero(from_on & ~on.take(block.indices)))
    return count


@dataclass(frozen=True, eq=False)
class Cut(Interpretation):
    """A cut of the graph, whose two sides are on and off."""

    def describe(self, network: Network, on: Bools) -> str:
        weights = network.sparse_weights.data
        crossing = edges_cut(network, on)
        if np.all(weights == weights[:1]) and np.all(weights[:1] < 0):
            return f"{crossing:,} of {_count(len(weights) // 2, 'edge')} cut"
        return f"{_count(crossing, 'edge')} cut, weighing {Problem(network, 'cut').objective(on):g}"


def max_cut(units: int, edges: int, seed: int) -> Puzzle:
    """A ring with random chords, all of weight 1."""
    ring = {tuple(sorted((k, (k + 1) % units))) for k in range(units)}
    chords = [pair for pair in itertools.combinations(range(units), 2) if pair not in ring]
    picked = np.argsort(np.random.default_rng(seed).random(len(chords)))[: edges - units]
    first, second = np.array(sorted(ring) + [chords[k] for k in picked]).T
    network = Network(symmetric_matrix(Edges(first, second, -np.ones(len(first))), units))
    return Puzzle(Problem(network, "cut"), picture=Cut())


@dataclass(frozen=True, eq=False)
class Board(Interpretation):
    """A chessboard. Unit `side` × row + column is a queen on that square."""

    side: int
    attacks: Bools

    def clashes(self, on: Bools) -> Ints:
        """The pairs of queens (m, 2) that share a line."""
        return np.argwhere(np.triu(self.attacks & np.outer(on, on)))

    def describe(self, network: Network, on: Bools) -> str:
        queens = int(on.sum())
        clashes = len(self.clashes(on))
        if queens == self.side and not clashes:
            return f"solved: {queens} queens, none attacked"
        return f"{_count(queens, 'queen')}, {_count(clashes, 'attack')}"


def queens(side: int) -> Puzzle:
    """Each queen earns 1 and each pair on a line costs 1.2, so the minimum is −`side`."""
    rows, columns = np.divmod(np.arange(side * side), side)
    down, across = np.abs(rows[:, None] - rows), np.abs(columns[:, None] - columns)
    attacks = ((down == 0) | (across == 0) | (down == across)) & (down + across > 0)
    names = [f"{chr(97 + column)}{side - row}" for row, column in zip(rows, columns, strict=True)]
    network = Network(np.where(attacks, -1.2, 0.0), np.ones(side * side), states="01", names=names)
    return Puzzle(Problem(network), _grid_layout(side), Board(side, attacks))


@dataclass(frozen=True, eq=False)
class Tour(Interpretation):
    """A salesman's round trip.

    Unit m × city + stop says that the city is that stop of the round trip.
    """

    cities: Floats
    distances: Floats
    shortest: float

    def legs(self, on: Bools) -> Ints:
        """The pairs of different cities (k, 2) at successive stops."""
        stops = on.reshape(len(self.cities), -1)
        linked = stops @ np.roll(stops, -1, axis=1).T
        return np.argwhere(linked & (self.distances > 0))

    def length(self, on: Bools) -> float | None:
        """The length of the tour, or None unless each city has one stop and each stop one city."""
        stops = on.reshape(len(self.cities), -1)
        if np.any(stops.sum(axis=0) != 1) or np.any(stops.sum(axis=1) != 1):
            return None
        return float(self.distances[tuple(self.legs(on).T)].sum())

    def describe(self, network: Network, on: Bools) -> str:
        length = self.length(on)
        if length is None:
            return "not yet a tour"
        if length <= self.shortest + 1e-9:
            return f"the shortest tour, length {length:.2f}"
        return f"length {length:.2f}; the shortest is {self.shortest:.2f}"


def salesman(cities: list[list[float]]) -> Puzzle:
    """Successive stops cost their distance. Each visit earns 1.5 times the longest leg,
    and a second use of a city or a stop takes that back, so the minimum is the shortest tour."""
    places = np.array(cities, dtype=float)
    m = len(places)
    same = np.eye(len(places))
    distances = np.linalg.norm(places[:, None] - places, axis=-1).round(2)
    reward = round(1.5 * float(distances.max()), 2)
    successive = np.roll(same, 1, axis=0) + np.roll(same, -1, axis=0)
    rivals = np.kron(same, 1 - same) + np.kron(1 - same, same)
    weights = 0.0 - np.kron(distances, successive) - reward * rivals
    names = [f"{chr(65 + city)}{stop + 1}" for city in range(m) for stop in range(m)]
    routes = np.array([(0, *rest) for rest in itertools.permutations(range(1, m))])
    shortest = float(distances[routes, np.roll(routes, 1, axis=1)].sum(axis=1).min())
    network = Network(weights, np.full(m * m, reward), states="01", names=names)
    return Puzzle(Problem(network), _grid_layout(m), Tour(places, distances, shortest))


def puzzle_of(problem: Problem) -> Puzzle:
    return Puzzle(problem, picture=Cut() if problem.kind == "cut" else None)


PUZZLES: dict[str, Callable[..., Puzzle]] = {
    "necker-cube": necker_cube,
    "max-cut": max_cut,
    "queens": queens,
    "salesman": salesman,
}
