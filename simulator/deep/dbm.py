"""A deep Boltzmann machine with two hidden layers (Salakhutdinov and Hinton, 2009).

E = −aᵀv − bᵀh¹ − cᵀh² − vᵀW¹h¹ − h¹ᵀW²h². Nothing links v to h², so this is an RBM between h¹
and the pair (v, h²). Its free phase and its update are therefore the RBM's; only the clamped
phase differs, because h² is not given.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from simulator.arrays import Array, Bytes, Floats, Singles
from simulator.deep.contrastive_divergence import LayerActivity
from simulator.deep.examples import Examples
from simulator.deep.parameters import StackParameters
from simulator.deep.rbm import Rbm, hidden_inputs, unchecked_rbm
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.deep.team import Team
from simulator.deep.units import Draws, logit, sigmoid
from simulator.special import entr

MEAN_FIELD_PASSES = 10


@dataclass(frozen=True, eq=False)
class MeanField:
    """One pass: h¹'s input from below (bias included) and from above, and both layers' means."""

    from_below: Singles
    from_above: Singles
    first: Singles
    second: Singles


@dataclass(frozen=True, eq=False)
class Dbm:
    """A deep Boltzmann machine, held as the RBM between h¹ and (v, h²).

    `folded` has the `pixels` visible units first, then h².
    """

    folded: Rbm
    pixels: int

    @property
    def lower(self) -> Rbm:
        rbm = self.folded
        split = self.pixels
        return unchecked_rbm(rbm.weights[:split], rbm.visible_biases[:split], rbm.hidden_biases)

    @property
    def upper(self) -> Rbm:
        rbm = self.folded
        split = self.pixels
        return unchecked_rbm(rbm.weights[split:].T, rbm.hidden_biases, rbm.visible_biases[split:])

    def mean_field(self, visible: Array, guess: Singles) -> Iterator[MeanField]:
        """μ¹ = σ(b + vW¹ + W²μ²), then μ² = σ(c + μ¹W²), over and over from μ² = `guess` (H²,)."""
        lower = self.lower
        upper = self.upper
        second = guess[None]
        from_below = hidden_inputs(lower, visible)
        while True:
            from_above = second @ upper.weights.T
            first = sigmoid(from_below + from_above)
            second = sigmoid(hidden_inputs(upper, first))
            yield MeanField(from_below, from_above, first, second)

    def bound(self, visible: Array, means: MeanField) -> Floats:
        """−⟨E⟩ + entropy under the means, (B,): at most ln P(v) + ln Z, and no pass lowers it."""
        first = means.first.astype(float)
        second = means.second.astype(float)
        upper = self.upper
        harmony = visible @ self.lower.visible_biases + second @ upper.hidden_biases
        harmony += (first * (means.from_below + second @ upper.weights.T)).sum(axis=1)
        return np.asarray(harmony + sum(entropy(layer) for layer in (first, second)))


def entropy(means: Array) -> Floats:
    """The entropy of independent 0/1 units with these means, for each row."""
    return np.asarray((entr(means) + entr(1 - means)).sum(axis=1, dtype=float))


class DbmTrainer(RbmTrainer):
    """Starts from a stack of two RBMs, or from a machine trained beforehand."""

    def __init__(
        self,
        examples: Examples,
        parameters: StackParameters,
        seed: int,
        layers: tuple[Rbm, ...],
        start: Rbm | None = None,
    ) -> None:
        lower, upper = layers
        super().__init__(examples, parameters, seed, (), lower, place=len(layers))
        pixels = self._typical_means()
        second = upper.hidden_means(lower.hidden_means(pixels))
        self.guess: Singles = second.mean(axis=0)
        # h¹ now hears from above too; taking off the usual amount leaves its mean input as it was.
        start = start or unchecked_rbm(
            np.vstack([lower.weights, upper.weights.T]),
            np.concatenate([lower.visible_biases, upper.hidden_biases]),
            lower.hidden_biases - upper.weights @ self.guess,
        )
        self.base = np.concatenate([self.base, logit(self.guess.clip(0.01, 0.99))])
        self._begin_at(start, np.hstack([pixels, second]))

    @property
    def machine(self) -> Dbm:
        return Dbm(self.rbm, self.examples.width)

    @property
    def planned_epochs(self) -> int:
        return self.parameters.tuning_epochs

    def _make_batches(self, count: int, team: Team) -> int:
        return 0  # the mean field is settled in Python

    def _first_rate(self) -> float:
        return self.parameters.tuning_rate

    def settled(self, data: Bytes) -> MeanField:
        passes = self.machine.mean_field(data, self.guess)
        return next(itertools.islice(passes, MEAN_FIELD_PASSES - 1, None))

    def _clamp(self, data: Bytes, draws: Draws) -> tuple[LayerActivity, Bytes]:
        means = self.settled(data)
        # Under the mean field h² is independent of h¹, so a draw of it leaves ρ⁺ unbiased.
        second = draws.sample_bernoulli(hidden_inputs(self.machine.upper, means.first))
        first = draws.sample_bernoulli(means.from_below + means.from_above)
        return LayerActivity(np.hstack([data, second]), means.first), first
