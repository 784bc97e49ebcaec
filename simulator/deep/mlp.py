"""Multilayer perceptrons and their optimisers."""

import itertools
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from simulator.arrays import Array, Ints, Singles, frozen
from simulator.deep.base_trainer import RUNAWAY
from simulator.errors import DivergedError
from simulator.kernels import mlp as kernels

Layer = tuple[Singles, Singles]  # weights (inputs, outputs) and biases (outputs,)
Activation = Literal["sigmoid", "tanh", "relu", "leaky"]
_CODES = {
    "sigmoid": kernels.SIGMOID,
    "tanh": kernels.TANH,
    "relu": kernels.RELU,
    "leaky": kernels.LEAKY,
}


@cache
def _as_array(sizes: tuple[int, ...]) -> Ints:
    return np.array(sizes, np.int64)


class Perceptron(NamedTuple):
    """Layers x ↦ f(b + xW) under a linear one. `sizes` starts with the input's."""

    sizes: tuple[int, ...]
    parameters: Singles
    activation: Activation = "sigmoid"

    @staticmethod
    def of(layers: Sequence[Layer], activation: Activation = "sigmoid") -> "Perceptron":
        sizes = (len(layers[0][0]), *(len(biases) for _, biases in layers))
        parts = [part.ravel() for layer in layers for part in layer]
        return Perceptron(sizes, frozen(np.concatenate(parts, dtype=np.float32)), activation)

    def having(self, parameters: Singles) -> "Perceptron":
        return Perceptron(self.sizes, frozen(parameters), self.activation)

    @property
    def for_kernels(self) -> tuple[Singles, Ints, int]:
        return self.parameters, _as_array(self.sizes), _CODES[self.activation]

    def layers(self, vector: Singles | None = None) -> list[Layer]:
        """The parameters, or a gradient with the same layout, as views layer by layer."""
        rest = self.parameters if vector is None else vector
        layers = []
        for inputs, outputs in itertools.pairwise(self.sizes):
            block, rest = np.split(rest, [(inputs + 1) * outputs])
            layers.append((block[:-outputs].reshape(inputs, outputs), block[-outputs:]))
        return layers

    def forward(self, inputs: Singles) -> Singles:
        """Every layer's activity for a batch, in the form that `backward` and `outputs` take."""
        return kernels.forward(*self.for_kernels, np.require(inputs, np.float32, ["C", "W"]))

    def outputs_for(self, inputs: Singles) -> Singles:
        """The last layer alone, (B, outputs), which spares `forward`'s copy of the inputs."""
        below = np.require(inputs, np.float32, ["C", "W"])
        rest = self.parameters
        for depth, width in enumerate(self.sizes[1:], 2):
            above = np.empty((len(below), width), np.float32)
            code = kernels.LINEAR if depth == len(self.sizes) else _CODES[self.activation]
            kernels.forward_layer(rest, code, below, above)
            rest, below = rest[(below.shape[1] + 1) * width :], above
        return below

    def outputs(self, activity: Singles) -> Singles:
        batch = len(activity) // sum(self.sizes)
        return activity[-batch * self.sizes[-1] :].reshape(batch, -1)

    def backward(self, activity: Singles, slopes: Array, to_inputs: bool = False) -> Singles:
        """∂L/∂parameters, or else ∂L/∂inputs, flattened. `slopes` is ∂L/∂outputs (B, outputs)."""
        slopes = np.ascontiguousarray(slopes, np.float32)
        return kernels.backward(*self.for_kernels, activity, slopes, to_inputs)


def with_decay(net: Perceptron, gradient: Singles, decay: float) -> Singles:
    """The gradient of L + ½ λ Σ w², from that of L. The biases go free."""
    if not decay:
        return gradient
    pull = np.float32(decay) * net.parameters
    for _, biases in net.layers(pull):
        biases[:] = 0
    return gradient + pull


def random_layers(sizes: Sequence[int], noise: np.random.Generator, gain: float = 1) -> list[Layer]:
    """Normal weights of variance 2 / (inputs + outputs) (Glorot and Bengio), and zero biases."""
    return [
        (
            noise.standard_normal(shape, np.float32) * np.float32(gain * np.sqrt(2 / sum(shape))),
            np.zeros(shape[1], np.float32),
        )
        for shape in itertools.pairwise(sizes)
    ]


class Optimiser(NamedTuple):
    """Adam if `adaptive`, else SGD. `memories` are Adam's β₁ and β₂; β₁ is SGD's momentum."""

    adaptive: bool
    memories: tuple[float, float] = (0.9, 0.999)


class PerceptronOptimiser(NamedTuple):
    """A perceptron with its optimiser's memory."""

    net: Perceptron
    moments: Singles | None = None
    optimiser: Optimiser | None = None
    steps: int = 0

    def stepped(
        self, gradient: Singles, rate: float, optimiser: Optimiser
    ) -> "PerceptronOptimiser":
        """Another optimiser than last time starts afresh."""
        moments = self.moments
        steps = self.steps + 1
        if moments is None or optimiser != self.optimiser:
            moments = np.zeros((2, len(gradient)), np.float32)
            steps = 1
        parameters, moments, runaways = kernels.descend(
            self.net.parameters, gradient, moments, *optimiser, rate, steps, RUNAWAY
        )
        if runaways:
            raise DivergedError(
                f"Backpropagation diverged: the next update would take {runaways:,} weights beyond "
                f"±{RUNAWAY:,.0f}. The last good weights are kept; lower the rate to go on."
            )
        return PerceptronOptimiser(self.net.having(parameters), moments, optimiser, steps)
