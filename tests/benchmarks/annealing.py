"""Annealing beside dwave-samplers: 64 reads of 1,000 sweeps, one schedule, one update rule"""

from functools import partial

import dimod
from dwave.samplers import SimulatedAnnealingSampler

from simulator import Network, anneal, read_problem, schedule, temperature_range
from simulator.boltzmann.network import edges_of
from tests.benchmarks.timing import median_seconds
from tests.support import random_network

READS, SWEEPS = 64, 1000


def compare(name, network, rule):
    temperatures, edges = (
        schedule("geometric", *temperature_range(network), SWEEPS),
        edges_of(network),
    )
    quadratic = (edges.first, edges.second, -edges.weights)
    model = dimod.BQM.from_numpy_vectors(-network.biases, quadratic, 0, "SPIN")
    peer = partial(
        SimulatedAnnealingSampler().sample,
        model,
        num_reads=READS,
        beta_schedule_type="custom",
        beta_schedule=1 / temperatures,
        proposal_acceptance_criteria=rule.capitalize(),
        seed=1,
    )
    ours = partial(anneal, network, reads=READS, temperatures=temperatures, rule=rule, quench=False)
    contenders = {"peer": peer, "one": partial(ours, threads=1), "all": ours}
    seconds = median_seconds(contenders, rounds=5)
    print(
        f"{name}, {rule}: peer {seconds['peer']:.2f} s; "
        f"one thread {seconds['one']:.3f} s ({seconds['peer'] / seconds['one']:.1f}×); "
        f"all threads {seconds['all']:.3f} s ({seconds['peer'] / seconds['all']:.1f}×); "
        f"mean energy {ours().energies.mean():.0f}, peer {peer().record.energy.mean():.0f}",
        flush=True,
    )


def measure(data):
    dense = Network(random_network(512, spread=1).weights)
    for name, network in (("dense 512", dense), ("G1", read_problem(data / "gset/G1.txt").network)):
        for rule in ("metropolis", "gibbs"):
            compare(name, network, rule)
