"""A perceptron's descent in place, for batches that nobody will look at."""

from functools import partial

from simulator.arrays import Array, Singles
from simulator.deep.base_trainer import RUNAWAY
from simulator.deep.mlp import Perceptron, PerceptronOptimiser
from simulator.deep.split_products import (
    forward_in_parts,
    forward_splits_exactly,
    gradient_splits_exactly,
    part_of_gradient,
    parts_of,
)
from simulator.deep.team import Team
from simulator.deep.units import read_only
from simulator.kernels import mlp as kernels

LEAST_SHARE = 100_000  # parameters; fewer are stepped sooner than a helper wakes
_LEAST_EXAMPLES = 25  # in a share of the forward pass, since each reads all the weights


class WorkingDescent:
    """Makes the steps of `PerceptronOptimiser` to the bit, on its own copy of one that has begun.

    Threads share the forward pass by examples. While the slopes go on down, helpers find and
    apply the gradients of the layers above, and the lowest layer is shared by its inputs.
    """

    def __init__(self, start: PerceptronOptimiser, decay: float, team: Team) -> None:
        assert start.moments is not None
        assert start.optimiser is not None
        self._parameters = start.net.parameters.copy()
        self._moments = start.moments.copy()
        self._optimiser = start.optimiser
        self._steps = start.steps
        self._decay = decay
        self._team = team
        self.net = start.net._replace(parameters=read_only(self._parameters))
        self.diverged = False

    def result(self) -> PerceptronOptimiser:
        return PerceptronOptimiser(self.net, self._moments, self._optimiser, self._steps)

    def _shares(self, net: Perceptron) -> int:
        return min(self._team.size, len(net.parameters) // LEAST_SHARE)

    def forward(self, inputs: Singles) -> Singles:
        shares = min(self._shares(self.net), len(inputs) // _LEAST_EXAMPLES)
        if shares > 1 and forward_splits_exactly(self.net.sizes, len(inputs), shares):
            return forward_in_parts(self.net, inputs, shares, self._team)
        return self.net.forward(inputs)

    def step(self, activity: Singles, slopes: Array, rate: float) -> None:
        """From the `net`'s activity for a batch, and ∂L/∂outputs (B, outputs)."""
        self._steps += 1
        sizes = self.net.sizes
        batch = len(slopes)
        end = len(self._parameters)
        for depth in reversed(range(len(sizes) - 1)):
            inputs, outputs = sizes[depth : depth + 2]
            start = end - (inputs + 1) * outputs
            layer = Perceptron((inputs, outputs), self.net.parameters[start:end])
            own = activity[batch * sum(sizes[:depth]) : batch * sum(sizes[: depth + 2])]
            learn = partial(self._learn, layer, own, slopes, start, rate)
            if depth:  # through the weights as they are before the step
                slopes = layer.backward(own, slopes, to_inputs=True)
                kernels.pass_back(slopes, own[: len(slopes)], self.net.for_kernels[2])
                slopes = slopes.reshape(batch, inputs)
            shares = 1 if depth else min(self._shares(layer), inputs)
            if shares > 1 and gradient_splits_exactly(layer.sizes, batch, shares):
                for units in parts_of(inputs, shares):
                    self._team.offer(partial(learn, units))
            elif depth and self._shares(layer):
                self._team.offer(partial(learn, slice(0, inputs)))
            else:
                learn(slice(0, inputs))
            end = start
        self._team.catch_up()

    def _learn(
        self,
        layer: Perceptron,
        activity: Singles,
        slopes: Array,
        start: int,
        rate: float,
        units: slice,
    ) -> None:
        """Step the weights from some input `units` of the layer whose parameters `start` there."""
        gradient = part_of_gradient(layer, activity, slopes, self._decay, units)
        first = start + units.start * layer.sizes[1]
        part = slice(first, first + len(gradient))
        state = self._parameters[part], self._moments[0, part], self._moments[1, part]
        if kernels.descend_in_place(*state, gradient, *self._optimiser, rate, self._steps, RUNAWAY):
            self.diverged = True
