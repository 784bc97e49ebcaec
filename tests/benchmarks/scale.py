"""Time and memory for each edge of a sparse random network, as it grows"""

import tracemalloc
from functools import partial

import numpy as np

from simulator import Network, Sampler, anneal
from simulator.boltzmann.network import Edges, symmetric_matrix
from tests.benchmarks.timing import median_seconds


def sparse_network(size, edges_each):
    random, count = np.random.default_rng(0), size * edges_each
    first = random.integers(0, size, count)
    second = (first + random.integers(1, size, count)) % size
    return Network(symmetric_matrix(Edges(first, second, random.choice([-1.0, 1], count)), size))


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measure(_data):
    for size in (1000, 10_000, 100_000):
        network, edges = sparse_network(size, 5), 5 * size
        works = {
            "annealing, 32 reads": partial(anneal, network, reads=32, sweeps=100, threads=1),
            "one chain": lambda network=network: Sampler(network).sample(100),
        }
        for name, seconds in median_seconds(works, rounds=5).items():
            print(
                f"{size:>7,} units, {name:<20}{1e9 * seconds / edges / 100:6.1f} ns an edge and "
                f"sweep, {peak_bytes(works[name]) / edges:5.0f} bytes an edge",
                flush=True,
            )
