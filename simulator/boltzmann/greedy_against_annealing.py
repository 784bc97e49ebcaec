"""Greedy descent against annealing, in pairs of runs that share their start."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from simulator.arrays import Floats
from simulator.boltzmann.exact import Exact
from simulator.boltzmann.gibbs_sampler import Order, Rule
from simulator.boltzmann.network import Clamp, Network
from simulator.boltzmann.parallel_reads import ReplicaBlock, ReplicaPlan, States
from simulator.errors import InputError

_MOST_EXACT_UNITS = 20
_CURVE_POINTS = 50
_UPDATES_PER_TURN = 50_000  # for each run, between moments to stop


@dataclass(frozen=True, eq=False)
class Race:
    """Greedy descent against annealing, from the same starts.

    `greedy` and `annealed` are (runs so far, len(sweeps)): energies after that many sweeps.

    Both end with greedy descent to a local minimum. A run succeeds if it ends at `target`: the true
    minimum if `proven`, otherwise the lowest energy that any run reached.
    """

    sweeps: Floats
    greedy: Floats
    annealed: Floats
    target: float
    proven: bool
    planned_runs: int

    def successes(self, curves: Floats) -> int:
        tolerance = 1e-9 * np.abs(curves).max()
        return int(np.sum(curves[:, -1] <= self.target + tolerance))


def racing(
    network: Network,
    temperatures: Floats,
    runs: int,
    *,
    seed: int,
    rule: Rule = "gibbs",
    order: Order = "sequential",
    clamp: Clamp | None = None,
) -> Iterator[Race | None]:
    """Yields the result so far after each block of runs, and None often in between."""
    if not network.size:
        raise InputError("There are no neurons yet.")
    plan = ReplicaPlan(network, clamp, rule, order, seed)
    proven = len(plan.free) <= _MOST_EXACT_UNITS
    target = float(Exact(network, clamp=clamp).energies.min()) if proven else np.inf
    evenly = np.linspace(0, len(temperatures), _CURVE_POINTS).round()
    marks = np.unique(np.append(evenly, np.arange(min(5, len(temperatures))))).astype(int)
    curves = np.empty((2, runs, len(marks)))
    turn = max(1, _UPDATES_PER_TURN // network.size)
    block_size = plan.block_size(runs, 1)

    def energies(*both: States) -> list[Floats]:
        return [plan.outcome(spins)[1] for spins in both]

    for first in range(0, runs, block_size):
        last = min(first + block_size, runs)
        greedy = plan.starts(first, last - first)
        block = ReplicaBlock(plan, greedy, first)
        curves[:, first:last, 0] = energies(greedy, greedy)
        for point in range(1, len(marks)):
            for sweep in range(marks[point - 1], marks[point], turn):
                block.advance(temperatures[sweep : min(sweep + turn, marks[point])])
                yield None
            annealed = block.spins
            plan.descend(greedy, int(marks[point] - marks[point - 1]))
            if point == len(marks) - 1:
                plan.descend(greedy)
                plan.descend(annealed)
            curves[:, first:last, point] = energies(greedy, annealed)
        target = min(target, float(curves[:, first:last, -1].min()))
        yield Race(marks.astype(float), curves[0, :last], curves[1, :last], target, proven, runs)
