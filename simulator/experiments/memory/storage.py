"""The settings that make a Hopfield net of some patterns, for recall and for capacity alike."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from simulator.arrays import Bools, Floats
from simulator.boltzmann import hopfield
from simulator.boltzmann.hopfield_net import HopfieldNet, Ties
from simulator.parameters import FormField, Parameters

TIES_FIELD = FormField(
    "sign(0)",
    "What a neuron does at T = 0 when its input is exactly zero.",
    {"coin": "A fair coin", "plus": "+1 (on)", "minus": "−1 (off)", "keep": "Keep the state"},
    restarts=True,
)
_SPARSE = {"storage": ("sparse",)}


class StorageParameters(Parameters):
    storage: Annotated[
        Literal["hebb", "storkey", "pseudo-inverse", "sparse"],
        FormField(
            "Storage",
            "Hebb adds up the patterns; Storkey takes away what the net already predicts; the "
            "pseudo-inverse makes every pattern stable, but needs them all at once. Sparse is for "
            "0/1 patterns with few neurons on: it adds up (s_j − ρ)(s_i − ρ).",
            {
                "hebb": "Hebb",
                "storkey": "Storkey",
                "pseudo-inverse": "Pseudo-inverse",
                "sparse": "Sparse",
            },
            restarts=True,
        ),
    ] = "hebb"
    activity: Annotated[
        Annotated[float, Field(gt=0, lt=1)] | None,
        FormField(
            "Activity ρ",
            "The share of a pattern's neurons that are on. Blank: that of the memories, or 0.1 "
            "for random patterns.",
            when=_SPARSE,
            restarts=True,
        ),
    ] = None
    threshold: Annotated[
        Annotated[float, Field(ge=-1e6, le=1e6)] | None,
        FormField(
            "Threshold θ",
            "Every bias is −θ. Blank: Nρ(1 − ρ)(1 − 2ρ)/2, midway between the inputs that a "
            "memory gives to its on and its off neurons.",
            when=_SPARSE,
            restarts=True,
        ),
    ] = None
    self_weights: Annotated[
        Literal["zero", "keep"],
        FormField(
            "Self-weights",
            "Whether w_jj is set to zero, or keeps what the rule gives it. It holds a neuron as "
            "it is, right or wrong.",
            {"zero": "Zero", "keep": "Keep"},
            when={"storage": ("hebb", "pseudo-inverse", "sparse")},
            restarts=True,
        ),
    ] = "zero"
    ties: Annotated[Ties, TIES_FIELD] = "coin"

    @property
    def is_sparse(self) -> bool:
        return self.storage == "sparse"

    @property
    def has_self_weights(self) -> bool:
        return self.self_weights == "keep" and self.applies("self_weights")

    @property
    def suits_kernels(self) -> bool:
        """Whether a Boltzmann machine's kernels can run the net. They have no self-weights, toss a
        coin at a tie, and would miss the ties that rounding hides among sparse weights."""
        return self.ties == "coin" and not self.has_self_weights and not self.is_sparse

    def activity_of(self, on: Bools) -> float:
        """ρ for the patterns (P, N)."""
        return self.activity or (float(on.mean()) if len(on) else 0.5)

    def threshold_at(self, activity: float, neurons: int) -> float:
        midway = neurons * activity * (1 - activity) * (1 - 2 * activity) / 2
        return midway if self.threshold is None else self.threshold

    def net_of(self, on: Bools) -> HopfieldNet:
        """The net that stores the patterns (P, N). Its states are 0/1 if sparse, or else ±1."""
        if self.storage == "sparse":
            activity = self.activity_of(on)
            weights = hopfield.sparse_weights(on, activity)
            biases = np.full(on.shape[1], 0.0 - self.threshold_at(activity, on.shape[1]))
            network = hopfield.without_diagonal(weights, biases, "01")
        else:
            weights = hopfield.rule_weights(on, self.storage)
            network = hopfield.without_diagonal(weights)
        own = weights.diagonal().copy() if self.has_self_weights else np.zeros(len(weights))
        return HopfieldNet(network, own, self.ties)

    def overlaps(self, memories: Bools, on: Bools) -> Floats:
        """The overlap that suits the rule: 1 at a memory, and near 0 at an unrelated state."""
        measure = hopfield.sparse_overlaps if self.is_sparse else hopfield.overlaps
        return measure(memories, on)
