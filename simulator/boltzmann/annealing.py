"""Simulated annealing: many independent runs across the processor's cores."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simulator.arrays import Floats
from simulator.boltzmann.gibbs_sampler import Order, Rule, check_dynamics
from simulator.boltzmann.network import Clamp, HasNetwork, Network, as_network
from simulator.boltzmann.parallel_reads import ReplicaBlock, ReplicaPlan
from simulator.boltzmann.schedule import checked_temperatures, schedule, temperature_range
from simulator.errors import InputError, require_count

DEFAULT_READS = 64
DEFAULT_SWEEPS = 2000
_MOST_CELLS = 200_000_000  # reads × units
_UPDATES_PER_REPORT = 200_000  # for each read: keeps progress and Ctrl+C prompt


@dataclass(frozen=True)
class Annealed:
    """Where each run ended: `states` (reads, n) and their `energies` (reads,)."""

    states: NDArray[np.int8]
    energies: Floats

    @property
    def best_state(self) -> NDArray[np.int8]:
        return np.asarray(self.states[self.energies.argmin()])

    @property
    def best_energy(self) -> float:
        return float(self.energies.min())


def anneal(
    network: Network | HasNetwork,
    *,
    reads: int = DEFAULT_READS,
    sweeps: int | None = None,
    temperatures: Sequence[float] | Floats | None = None,
    rule: Rule = "metropolis",
    order: Order = "sequential",
    clamp: Clamp | None = None,
    quench: bool = True,
    seed: int = 0,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> Annealed:
    """Cool `reads` runs from random states. The result does not depend on `threads`.

    Give `sweeps` for a geometric schedule over `temperature_range(network)`, or `temperatures`,
    one for each sweep. `quench` ends each run with greedy descent to a local minimum.
    `progress` is called, perhaps from worker threads, with the fraction done.
    """
    network = as_network(network)
    check_dynamics(rule, order)
    require_count("reads", reads, 1, max(1, _MOST_CELLS // network.size))
    threads = (os.cpu_count() or 1) if threads is None else threads
    require_count("threads", threads, 1, 1024)
    if temperatures is None:
        length = DEFAULT_SWEEPS if sweeps is None else sweeps
        temperatures = schedule("geometric", *temperature_range(network), length)
    elif sweeps is not None:
        raise InputError("give sweeps or temperatures, not both")
    cooling = checked_temperatures(temperatures)
    states = np.empty((reads, network.size), np.int8)
    energies = np.empty(reads)
    plan = ReplicaPlan(network, clamp, rule, order, seed)
    block_size = plan.block_size(reads, threads)
    stride = max(1, _UPDATES_PER_REPORT // network.size)
    abandoned = threading.Event()
    reporting = threading.Lock()
    done = 0

    def run_block(first: int) -> None:
        nonlocal done
        own = slice(first, min(first + block_size, reads))
        rows = plan.starts(first, own.stop - first)
        block = ReplicaBlock(plan, rows, first)
        for stretch in np.split(cooling, range(stride, len(cooling), stride)):
            if abandoned.is_set():
                return
            block.advance(stretch)
            if progress:
                with reporting:
                    done += len(stretch) * len(rows)
                    progress(done / (len(cooling) * reads))
        rows = block.spins
        if quench:
            plan.descend(rows)
        states[own], energies[own] = plan.outcome(rows)

    firsts = range(0, reads, block_size)
    with ThreadPoolExecutor(threads) as pool:
        try:  # for a short run, starting a thread would be a tenth of the time
            list((map if min(threads, len(firsts)) == 1 else pool.map)(run_block, firsts))
        finally:
            abandoned.set()
    return Annealed(states, energies)
