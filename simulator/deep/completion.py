"""Filling in missing values with a trained model."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Array, Bools, Bytes, Floats, Singles
from simulator.boltzmann.exact import Exact
from simulator.boltzmann.gibbs_sampler import Sampler
from simulator.boltzmann.network import Network, as_values
from simulator.deep.rbm import Rbm, hidden_inputs, rbm_of, visible_inputs
from simulator.deep.stack import Stack, without_labels
from simulator.deep.units import Draws, sigmoid
from simulator.errors import InputError
from simulator.kernels.random import Stream, stream_key

_CERTAIN = 1e20  # evidence that no input outweighs
_LEAST_CHAINS = 32
_ROWS_AT_ONCE = 20
STEPS = 150  # Gibbs steps in all
COOLING = 60  # the first of them
_MOST_ENUMERATED = 16
_MOST_DISAGREEMENT = 0.5  # the share of a gap's variance that lies between chains, not within them


class FilledRows(NamedTuple):
    """P(on) for each cell, its standard error, and whether its chains each kept to an answer of
    their own, all (rows, V). A known or enumerated cell has no error."""

    probabilities: Floats
    errors: Floats
    stuck: Bools

    @property
    def warnings(self) -> list[str]:
        warnings = []
        if close := np.sum(np.abs(self.probabilities - 0.5) < 2 * self.errors):
            warnings.append(
                f"In {close:,} of the gaps P(on) is within two standard errors of ½, so another "
                "seed may fill them the other way."
            )
        if stuck := self.stuck.sum():
            warnings.append(
                f"In {stuck:,} of the gaps the chains kept to different answers, so their vote "
                "may not be the model's."
            )
        return warnings


def complete(
    model: Network | Rbm | Stack,
    rows: ArrayLike,
    *,
    seed: int = 0,
    progress: Callable[[float], object] | None = None,
) -> Floats:
    """P(on | the row's known values) for every cell of `rows`, which hold 0/1 or ±1, and NaN where
    unknown. A stack answers with its lowest RBM."""
    return fill_rows(model, rows, seed=seed, progress=progress).probabilities


def fill_rows(
    model: Network | Rbm | Stack,
    rows: ArrayLike,
    *,
    seed: int = 0,
    progress: Callable[[float], object] | None = None,
) -> FilledRows:
    """As `complete`, with the errors of sampling."""
    model = without_labels(model, 0) if isinstance(model, Stack) else model
    try:
        cues = np.array(rows, dtype=float, ndmin=2)
    except (TypeError, ValueError):
        raise InputError("rows must hold numbers or NaN, and be of equal length") from None
    if cues.ndim != 2 or cues.shape[1] != model.visible:
        raise InputError(f"expected rows of {model.visible:,} values; got shape {cues.shape}")
    known = ~np.isnan(cues)
    if (odd := known & ~np.isin(cues, (0, 1, -1))).any():
        row, column = np.argwhere(odd)[0]
        raise InputError(
            f"row {row + 1}, column {column + 1}: expected 0, 1, −1 or NaN, "
            f"but found {cues[row, column]:g}"
        )
    probabilities = (cues > 0).astype(float)
    errors = np.zeros(cues.shape)
    stuck = np.zeros(cues.shape, bool)
    if isinstance(model, Network) and model.size > _MOST_ENUMERATED:
        model = rbm_of(model) or model
    gapped = np.flatnonzero(~known.all(axis=1))
    stride = _ROWS_AT_ONCE if isinstance(model, Rbm) else 1
    for first in range(0, len(gapped), stride):
        block = gapped[first : first + stride]
        on = cues[block] > 0
        given = known[block]
        key = stream_key(seed, Stream.PROBE, first)
        if isinstance(model, Rbm):
            by_chain: Array = _rbm_means(model, on, given, key)
        else:
            by_chain = _network_means(model, on[0], given[0], int(key) >> 2)[None]
        means = by_chain.mean(axis=1)
        probabilities[block] = np.where(given, on, means)
        if (chains := by_chain.shape[1]) > 1:
            between = by_chain.var(axis=1, ddof=1) * ~given
            errors[block] = np.sqrt(between / chains)
            # A lone dissenter on a near-certain cell would not change the vote.
            stuck[block] = between > _MOST_DISAGREEMENT * np.maximum(means * (1 - means), 0.1)
        if progress:
            progress((first + len(block)) / len(gapped))
    return FilledRows(probabilities, errors, stuck)


def evidence_of(on: Bools, known: Bools, noise: float = 0.0) -> Singles:
    """What seeing each pixel adds to its input: ±ln((1 − p)/p) if a share p of them is flipped,
    which is a clamp when p is 0. An unknown pixel adds nothing."""
    weight = math.log((1 - noise) / noise) if noise > 1e-300 else _CERTAIN
    return np.asarray(known * np.where(on, weight, -weight), np.float32)


@dataclass(frozen=True, eq=False)
class Repair:
    """Block Gibbs sampling of an RBM under `evidence`, with the hidden units cooling to T = 1.

    Each cue has several `chains`, since one would stay with the first reading that it found;
    arrays are (cues × chains, V). The mean is of P(v | h), which is less noisy than v.
    """

    evidence: Singles
    chains: int
    key: np.uint64
    visible: Bytes
    probabilities: Singles
    total: Singles
    step: int = 0
    measured: int = 0

    @classmethod
    def begin(cls, rbm: Rbm, evidence: Singles, chains: int, key: np.uint64) -> Self:
        evidence = np.repeat(evidence, chains, axis=0)
        probabilities = sigmoid(evidence + rbm.visible_biases)
        visible = (
            np.random.default_rng(int(key)).random(probabilities.shape) < probabilities
        ).astype(np.uint8)
        return cls(evidence, chains, key, visible, probabilities, np.zeros_like(probabilities))

    @property
    def temperature(self) -> float:
        return 1 / min(1, 0.5 + 0.5 * self.step / COOLING)

    def stepped(self, rbm: Rbm) -> Self:
        after = replace(self, step=self.step + 1)
        draws = Draws(self.key, after.step)
        inputs = hidden_inputs(rbm, self.visible)
        inputs /= after.temperature
        probabilities = visible_inputs(rbm, draws.sample_bernoulli(inputs))
        probabilities += self.evidence
        after = replace(
            after, visible=draws.sample_bernoulli(probabilities), probabilities=probabilities
        )
        if after.step <= COOLING:
            return after
        return replace(after, total=self.total + probabilities, measured=self.measured + 1)

    def forgetting(self) -> Self:
        """The same chains without their measurements, for when the weights have changed."""
        return replace(self, total=np.zeros_like(self.total), measured=0)

    @property
    def chain_means(self) -> Singles:
        return self.total / np.float32(self.measured) if self.measured else self.probabilities

    @property
    def means(self) -> Singles:
        """P(on) for each cue, (cues, V)."""
        by_cue = self.chain_means.reshape(-1, self.chains, self.total.shape[1])
        return np.asarray(by_cue.mean(axis=1))


def _rbm_means(rbm: Rbm, on: Bools, known: Bools, key: np.uint64) -> Singles:
    """Each chain's P(on), (rows, chains, V)."""
    chains = max(_LEAST_CHAINS, _ROWS_AT_ONCE * _LEAST_CHAINS // len(on))
    repair = Repair.begin(rbm, evidence_of(on, known), chains, key)
    while repair.step < STEPS:
        repair = repair.stepped(rbm)
    return repair.chain_means.reshape(len(on), chains, -1)


def _network_means(network: Network, on: Bools, known: Bools, seed: int) -> Floats:
    """Each chain's P(on), (chains, V); the exact answer is a single row."""
    values = as_values(on, network.states)
    clamp = {int(unit): values[unit] for unit in np.flatnonzero(known)}
    if network.size - len(clamp) <= _MOST_ENUMERATED:
        return Exact(network, clamp=clamp).marginals[None, : network.visible]
    samples = []
    for run in range(_LEAST_CHAINS):
        sampler = Sampler(network, seed=seed + run, clamp=clamp)
        for temperature in np.geomspace(5, 1, 10):
            sampler.sample(COOLING // 10, temperature)
        samples.append(sampler.sample(STEPS - COOLING)[:, : network.visible] > 0)
    return np.asarray(np.mean(samples, axis=1))
