"""Simulated annealing as a sampler for D-Wave's Ocean tools."""

import secrets
from typing import Any

import numpy as np
from scipy import sparse

from simulator.api.functions import anneal
from simulator.boltzmann.annealing import DEFAULT_READS, DEFAULT_SWEEPS
from simulator.boltzmann.network import Network, Notation
from simulator.errors import InputError, require_count

try:
    import dimod
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'simulator.ocean needs dimod: pip install ".[dimod]" in the clone',
        name=error.name,
    ) from error

__all__ = ["AnnealingSampler"]


class AnnealingSampler(dimod.Sampler):
    """`anneal` for a binary quadratic model, with any labels and either vartype."""

    @property
    def parameters(self) -> dict[str, list[str]]:
        return {"num_reads": [], "num_sweeps": [], "seed": []}

    @property
    def properties(self) -> dict[str, Any]:
        return {}

    def sample(
        self,
        bqm: dimod.BinaryQuadraticModel,
        *,
        num_reads: int = DEFAULT_READS,
        num_sweeps: int = DEFAULT_SWEEPS,
        seed: int | None = None,
        **unknown: Any,
    ) -> dimod.SampleSet:
        """A row for each read. Without a `seed` one is drawn; either way it is in `info`."""
        if not isinstance(bqm, dimod.BinaryQuadraticModel):
            raise InputError(
                f"sample takes a dimod.BinaryQuadraticModel; got {type(bqm).__name__}. "
                "For dictionaries, call sample_qubo or sample_ising"
            )
        self.remove_unknown_kwargs(**unknown)  # warns of them, as every sampler does
        seed = secrets.randbits(31) if seed is None else seed
        require_count("num_reads", num_reads, 1)
        require_count("num_sweeps", num_sweeps, 1)
        require_count("seed", seed, 0)
        labels = list(bqm.variables)
        states = np.empty((num_reads, 0), np.int8)
        if labels:
            states = anneal(_network_of(bqm), reads=num_reads, sweeps=num_sweeps, seed=seed).states
        return dimod.SampleSet.from_samples_bqm((states, labels), bqm, info={"seed": seed})


def _network_of(bqm: dimod.BinaryQuadraticModel) -> Network:
    """dimod minimises Σ hᵢxᵢ + Σ Jᵢⱼxᵢxⱼ, with each pair once. So b = −h and W = −J."""
    linear, (rows, columns, couplings), _ = bqm.to_numpy_vectors(list(bqm.variables))
    size = len(linear)
    half = sparse.coo_array((-couplings.astype(float), (rows, columns)), shape=(size, size))
    states: Notation = "pm1" if bqm.vartype is dimod.SPIN else "01"
    return Network(half + half.T, -linear.astype(float), states=states)
