"""Annealing beside dwave-samplers and OpenJij: 64 reads of 1,000 sweeps, one schedule, one rule"""

from functools import partial

from simulator import Network, read_problem, schedule, temperature_range
from tests.benchmarks.annealers import annealers
from tests.benchmarks.timing import median_seconds
from tests.support import random_network

READS, SWEEPS = 64, 1000


def compare(name, network):
    temperatures = schedule("geometric", *temperature_range(network), SWEEPS)
    peers, ours = annealers(network)
    runs = {who: partial(run, temperatures, READS, 1) for who, run in (peers | ours).items()}
    seconds = median_seconds(runs, rounds=5)
    fastest = min(seconds[who] for who in peers)
    print(name)
    for who, run in runs.items():
        energies = run()
        print(
            f"  {who:<16}{seconds[who]:7.3f} s {fastest / seconds[who]:6.1f}×   mean energy "
            f"{energies.mean():.0f} ± {energies.std(ddof=1) / READS**0.5:.0f}",
            flush=True,
        )


def measure(data):
    compare("dense 512", Network(random_network(512, spread=1).weights))
    for name in ("G1", "G11", "G22"):
        compare(name, read_problem(data / f"gset/{name}.txt").network)
