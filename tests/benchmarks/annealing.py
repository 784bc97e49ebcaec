"""Annealing beside dwave-samplers and OpenJij: 64 reads of 1,000 sweeps, one schedule, one rule"""

from functools import partial

from dwave.samplers import SimulatedAnnealingSampler

from simulator import Network, read_problem, schedule, temperature_range
from tests.benchmarks.annealers import annealers, model_of
from tests.benchmarks.timing import median_seconds
from tests.support import random_network

READS, SWEEPS = 64, 1000


def dwave_range(network):
    """The temperatures that dwave-samplers would choose for itself."""
    hot, cold = (
        SimulatedAnnealingSampler().sample(model_of(network), num_sweeps=2).info["beta_range"]
    )
    return 1 / hot, 1 / cold


def compare(name, network, range_of=temperature_range):
    temperatures = schedule("geometric", *range_of(network), SWEEPS)
    peers, ours = annealers(network)
    runs = {who: partial(run, temperatures, READS, 1) for who, run in (peers | ours).items()}
    seconds = median_seconds(runs, rounds=9)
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
    compare("dense 512", dense := Network(random_network(512, spread=1).weights))
    compare("dense 512, over dwave-samplers' default range", dense, dwave_range)
    for name in ("G1", "G11", "G22"):
        compare(name, read_problem(data / f"gset/{name}.txt").network)
