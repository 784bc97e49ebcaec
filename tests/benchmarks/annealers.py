"""The annealers under comparison, each as f(temperatures, reads, seed) → final energies."""

import dimod
import numpy as np
import openjij
from dwave.samplers import SimulatedAnnealingSampler

from simulator import anneal
from simulator.boltzmann.network import edges_of


def model_of(network):
    edges = edges_of(network)
    quadratic = (edges.first, edges.second, -edges.weights)
    return dimod.BQM.from_numpy_vectors(-network.biases, quadratic, 0, "SPIN")


def annealers(network, rule="metropolis"):
    """Building the peers' model is not timed. Nobody ends with a descent."""
    model = model_of(network)
    sparse = model.num_interactions < network.size**2 / 8
    jij_model = openjij.BinaryQuadraticModel(
        dict(model.linear), dict(model.quadratic), "SPIN", sparse=sparse
    )

    def dwave(temperatures, reads, seed):
        return (
            SimulatedAnnealingSampler()
            .sample(
                model,
                num_reads=reads,
                beta_schedule_type="custom",
                beta_schedule=1 / temperatures,
                proposal_acceptance_criteria=rule.capitalize(),
                seed=seed,
            )
            .record.energy
        )

    def jij(temperatures, reads, _seed):  # with a seed, all its reads would be the same
        steps = [[float(beta), 1] for beta in 1 / temperatures]
        found = openjij.SASampler().sample(
            jij_model, schedule=steps, num_reads=reads, sparse=sparse
        )
        return np.asarray(found.record.energy)

    def ours(threads):
        return lambda temperatures, reads, seed: (
            anneal(
                network,
                reads=reads,
                temperatures=temperatures,
                rule=rule,
                quench=False,
                seed=seed,
                threads=threads,
            ).energies
        )

    peers = {"dwave-samplers": dwave, **({"OpenJij": jij} if rule == "metropolis" else {})}
    return peers, {"one thread": ours(1), "all threads": ours(None)}
