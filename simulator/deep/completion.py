"""Filling in missing values with a trained model."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Array, Bools, Floats, Singles
from simulator.boltzmann.chain import Sampler
from simulator.boltzmann.exact import Exact
from simulator.boltzmann.network import Network, as_values
from simulator.deep.rbm import Rbm, hidden_inputs, rbm_of, visible_inputs
from simulator.deep.stack import Stack, without_labels
from simulator.deep.units import Draws
from simulator.errors import InputError
from simulator.kernels.random import Stream, stream_key

_CERTAIN = 1e20  # evidence that no input outweighs
_LEAST_CHAINS, _ROWS_AT_ONCE = 32, 20
_COOLING, _MEASURED = 60, 90  # Gibbs steps
_MOST_ENUMERATED = 16


def complete(
    model: Network | Rbm | Stack,
    rows: ArrayLike,
    *,
    seed: int = 0,
    progress: Callable[[float], object] | None = None,
) -> Floats:
    """P(on | the row's known values) for every cell of `rows`, in which NaN is unknown and any
    positive value is on. A stack answers with its lowest RBM."""
    model = without_labels(model, 0) if isinstance(model, Stack) else model
    try:
        cues = np.array(rows, dtype=float, ndmin=2)
    except (TypeError, ValueError):
        raise InputError("rows must hold numbers or NaN, and be of equal length") from None
    if cues.ndim != 2 or cues.shape[1] != model.visible:
        raise InputError(f"expected rows of {model.visible:,} values; got shape {cues.shape}")
    known, chances = ~np.isnan(cues), (cues > 0).astype(float)
    if isinstance(model, Network) and model.size > _MOST_ENUMERATED:
        model = rbm_of(model) or model
    gapped = np.flatnonzero(~known.all(axis=1))
    stride = _ROWS_AT_ONCE if isinstance(model, Rbm) else 1
    for first in range(0, len(gapped), stride):
        block = gapped[first : first + stride]
        on, given, key = cues[block] > 0, known[block], stream_key(seed, Stream.PROBE, first)
        if isinstance(model, Rbm):
            means: Array = _rbm_means(model, on, given, key)
        else:
            means = _network_means(model, on[0], given[0], int(key) >> 2)[None]
        chances[block] = np.where(given, on, means)
        if progress:
            progress((first + len(block)) / len(gapped))
    return chances


def _rbm_means(rbm: Rbm, on: Bools, known: Bools, key: np.uint64) -> Singles:
    """Several chains for each row, since one would stay with the first reading that it found.
    The mean is of P(v | h), which is less noisy than v."""
    chains = max(_LEAST_CHAINS, _ROWS_AT_ONCE * _LEAST_CHAINS // len(on))
    evidence = np.repeat(known * np.where(on, _CERTAIN, -_CERTAIN), chains, axis=0).astype("f")
    visible, total = Draws(key).fire(evidence + rbm.visible_biases), np.zeros_like(evidence)
    for step in range(1, _COOLING + _MEASURED + 1):
        draws, inputs = Draws(key, step), hidden_inputs(rbm, visible)
        inputs *= min(1, 0.5 + 0.5 * step / _COOLING)
        chances = visible_inputs(rbm, draws.fire(inputs))
        chances += evidence
        visible = draws.fire(chances)
        if step > _COOLING:
            total += chances
    return np.asarray(total.reshape(len(on), chains, -1).mean(axis=1) / _MEASURED)


def _network_means(network: Network, on: Bools, known: Bools, seed: int) -> Floats:
    values = as_values(on, network.states)
    clamp = {int(unit): values[unit] for unit in np.flatnonzero(known)}
    if network.size - len(clamp) <= _MOST_ENUMERATED:
        return Exact(network, clamp=clamp).marginals[: network.visible]
    samples = []
    for run in range(_LEAST_CHAINS):
        sampler = Sampler(network, seed=seed + run, clamp=clamp)
        for temperature in np.geomspace(5, 1, 10):
            sampler.sample(_COOLING // 10, temperature)
        samples.append(sampler.sample(_MEASURED)[:, : network.visible] > 0)
    return np.asarray(np.vstack(samples).mean(axis=0))
