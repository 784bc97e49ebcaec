"""Sampling a deep belief net: Gibbs steps in the top RBM, then one pass down."""

from dataclasses import dataclass

import numpy as np

from simulator.arrays import Bytes, Ints, Singles
from simulator.deep.rbm import hidden_inputs
from simulator.deep.stack import Stack, label_count, pixels_under, without_labels
from simulator.deep.tempering import tempered_visible_inputs
from simulator.deep.units import Draws

WARMING_STEPS = 100


@dataclass(frozen=True, eq=False)
class Dreams:
    """Chains in the top RBM. With joined labels, chain c has label c (round and round) clamped.

    They start from independent units, with biases `base`, and climb the tempering ladder for
    `WARMING_STEPS`: a cold start would stick in whichever valley it met first.
    """

    stack: Stack
    base: Singles
    probabilities: Singles  # of the top RBM's visible units, without the labels
    visible: Bytes  # with the labels
    hidden: Bytes
    steps: int = 0

    @staticmethod
    def begin(stack: Stack, base: Singles, count: int, draws: Draws) -> "Dreams":
        probabilities = np.tile(base, (count, 1))
        hidden = np.zeros((count, stack.layers[-1].hidden), np.uint8)
        return _with_labels(
            stack, base, probabilities, draws.sample_bernoulli(probabilities), hidden, 0
        )

    @property
    def beta(self) -> float:
        return min(1.0, 0.5 + 0.5 * self.steps / WARMING_STEPS)

    @property
    def asked(self) -> Ints | None:
        """The class that each chain is held to."""
        labels = label_count(self.stack, len(self.stack.layers) - 1)
        return np.arange(len(self.visible)) % labels if labels else None

    def stepped(self, draws: Draws) -> "Dreams":
        top = self.stack.layers[-1]
        beta = self.beta
        hidden = draws.sample_bernoulli(beta * hidden_inputs(top, self.visible))
        probabilities = tempered_visible_inputs(top, self.base, hidden, beta)
        visible = draws.sample_bernoulli(probabilities)
        return _with_labels(self.stack, self.base, probabilities, visible, hidden, self.steps + 1)

    def pixels(self) -> Singles:
        return pixels_under(self.stack.layers[:-1], self.probabilities)


def _with_labels(
    stack: Stack, base: Singles, probabilities: Singles, visible: Bytes, hidden: Bytes, steps: int
) -> Dreams:
    own = without_labels(stack, len(stack.layers) - 1).visible
    dreams = Dreams(stack, base, probabilities[:, :own], visible, hidden, steps)
    if dreams.asked is not None:
        visible[:, own:] = np.eye(len(stack.classes), dtype=np.uint8)[dreams.asked]
    return dreams
