"""Multilayer perceptrons and their optimisers."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simulator.arrays import Array, Ints, Singles, frozen
from simulator.deep.trainer import RUNAWAY
from simulator.deep.units import read_only
from simulator.errors import DivergedError
from simulator.kernels import perceptron as kernels

Layer = tuple[Singles, Singles]  # weights (inputs, outputs) and biases (outputs,)
_MEMORIES = 0.9, 0.999


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Sigmoid layers x ↦ σ(b + xW) under a linear one. `sizes` starts with the input's."""

    sizes: tuple[int, ...]
    parameters: Singles

    @staticmethod
    def of(layers: Sequence[Layer]) -> "Perceptron":
        sizes = (len(layers[0][0]), *(len(biases) for _, biases in layers))
        parts = [part.ravel() for layer in layers for part in layer]
        return Perceptron(sizes, frozen(np.concatenate(parts, dtype=np.float32)))

    @cached_property
    def _sizes(self) -> Ints:
        return np.array(self.sizes, np.int64)

    def layers(self, vector: Singles | None = None) -> list[Layer]:
        """The parameters, or a gradient with the same layout, as views layer by layer."""
        rest, layers = self.parameters if vector is None else vector, []
        for inputs, outputs in itertools.pairwise(self.sizes):
            block, rest = np.split(rest, [(inputs + 1) * outputs])
            layers.append((block[:-outputs].reshape(inputs, outputs), block[-outputs:]))
        return layers

    def forward(self, inputs: Singles) -> Singles:
        """Every layer's activity for a batch, in the form that `backward` and `outputs` take."""
        return kernels.forward(self.parameters, self._sizes, read_only(inputs))

    def outputs(self, activity: Singles) -> Singles:
        batch = len(activity) // sum(self.sizes)
        return activity[-batch * self.sizes[-1] :].reshape(batch, -1)

    def backward(self, activity: Singles, slopes: Array) -> Singles:
        """∂L/∂parameters, from ∂L/∂outputs (B, outputs)."""
        slopes = np.ascontiguousarray(slopes, np.float32)
        return kernels.backward(self.parameters, self._sizes, activity, slopes)


def random_layers(sizes: Sequence[int], noise: np.random.Generator) -> list[Layer]:
    """Normal weights of variance 2 / (inputs + outputs) (Glorot and Bengio), and zero biases."""
    return [
        (
            noise.standard_normal(shape, np.float32) * np.float32(np.sqrt(2 / sum(shape))),
            np.zeros(shape[1], np.float32),
        )
        for shape in itertools.pairwise(sizes)
    ]


@dataclass(frozen=True, eq=False)
class Descent:
    """A perceptron with its optimiser's memory."""

    net: Perceptron
    moments: Singles | None = None
    adaptive: bool = True
    count: int = 0

    def stepped(self, gradient: Singles, rate: float, adaptive: bool) -> "Descent":
        """One step of Adam if `adaptive`, else of SGD; a change between them starts afresh."""
        moments, count = self.moments, self.count + 1
        if moments is None or adaptive != self.adaptive:
            moments, count = np.zeros((2, len(gradient)), np.float32), 1
        parameters, moments, runaways = kernels.descend(
            self.net.parameters, gradient, moments, adaptive, rate, _MEMORIES, count, RUNAWAY
        )
        if runaways:
            raise DivergedError(
                f"Backpropagation diverged: the next update would take {runaways:,} weights beyond "
                f"±{RUNAWAY:,.0f}. The last good weights are kept; lower its rate to go on."
            )
        return Descent(replace(self.net, parameters=frozen(parameters)), moments, adaptive, count)
