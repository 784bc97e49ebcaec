"""Time to 99.8% of the best-known cut, with 99% certainty, each annealer at its best settings"""

import itertools
import math
from functools import partial

import numpy as np

from simulator import read_problem, schedule, temperature_range
from tests.benchmarks.annealers import annealers
from tests.benchmarks.timing import median_seconds

# The best-known cut; schedules from and to these shares of the default hot temperature; sweeps.
GRAPHS = {
    "G1": (11624, ((1, 0.12), (0.7, 0.2)), (60, 70, 80, 100, 120, 150, 300, 600)),
    "G14": (3064, ((0.7, 0.06), (0.5, 0.06)), (700, 1000, 2000, 4000)),
    "G22": (13359, ((1, 0.06), (1, 0.12)), (170, 200, 230, 270, 320, 400, 600, 1000)),
}
TUNING_READS, TESTING_READS = 256, 768


def reads_needed(run, temperatures, energy, reads, seed):
    """ln(0.01) / ln(1 − p) for a success rate p, to the nearest whole read above."""
    rate = np.mean(run(temperatures, reads, seed) <= energy)
    return math.ceil(math.log(0.01) / math.log1p(-min(rate, 0.99))) if rate else None


def best_call(run, schedules, energy):
    """The schedule is chosen on one seed, and its success rate is measured again on another."""
    times = {}
    for name, temperatures in schedules.items():
        if reads := reads_needed(run, temperatures, energy, TUNING_READS, 1):
            times |= median_seconds({name: partial(run, temperatures, reads, 2)}, rounds=3)
    name = min(times, key=times.get)
    reads = reads_needed(run, schedules[name], energy, TESTING_READS, 3)
    return f"{reads} reads of {name}", partial(run, schedules[name], reads, 4)


def measure(data, only=tuple(GRAPHS)):
    for graph in only:
        best, ranges, lengths = GRAPHS[graph]
        network = read_problem(data / f"gset/{graph}.txt").network
        hot = temperature_range(network)[0]
        energy = -network.sparse_weights.sum() / 2 - 2 * 0.998 * best
        schedules = {
            f"{sweeps} sweeps, T from {hot * first:.2f} to {hot * last:.2f}": schedule(
                "geometric", hot * first, hot * last, sweeps
            )
            for (first, last), sweeps in itertools.product(ranges, lengths)
        }
        peers, ours = annealers(network)
        chosen = {who: best_call(run, schedules, energy) for who, run in (peers | ours).items()}
        seconds = median_seconds({who: call for who, (_, call) in chosen.items()}, rounds=9)
        fastest = min(seconds[who] for who in peers)
        print(graph)
        for who, (settings, _) in chosen.items():
            ratio = fastest / seconds[who]
            print(
                f"  {who:<16}{1000 * seconds[who]:7.1f} ms {ratio:5.1f}×   {settings}", flush=True
            )
