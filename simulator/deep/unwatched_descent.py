"""A perceptron's descent in place, for batches that nobody will look at."""

import itertools
from functools import partial

from simulator.arrays import Array, Singles
from simulator.deep.base_trainer import RUNAWAY
from simulator.deep.mlp import Perceptron, PerceptronOptimiser, with_decay
from simulator.deep.team import Team
from simulator.deep.units import read_only
from simulator.kernels import mlp as kernels

LEAST_SHARE = 100_000  # parameters; fewer are stepped sooner than a helper wakes


class WorkingDescent:
    """Makes the steps of `PerceptronOptimiser` to the bit, on its own copy of one that has begun.

    While the slopes go on down, helpers find and apply the gradients of the layers above. No matrix
    product is split, since BLAS might then round it differently.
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
            if depth and end - start >= LEAST_SHARE:
                self._team.offer(learn)
            else:
                learn(max(1, min(self._team.size, (end - start) // LEAST_SHARE)))
            end = start
        self._team.catch_up()

    def _learn(
        self,
        layer: Perceptron,
        activity: Singles,
        slopes: Array,
        start: int,
        rate: float,
        shares: int = 1,
    ) -> None:
        gradient = with_decay(layer, layer.backward(activity, slopes), self._decay)
        cuts = [len(gradient) * share // shares for share in range(shares + 1)]
        own, *others = (
            partial(self._apply, gradient[first:end], start + first, rate)
            for first, end in itertools.pairwise(cuts)
        )
        for job in others:
            self._team.offer(job)
        own()

    def _apply(self, gradient: Singles, start: int, rate: float) -> None:
        part = slice(start, start + len(gradient))
        state = self._parameters[part], self._moments[0, part], self._moments[1, part]
        if kernels.descend_in_place(*state, gradient, *self._optimiser, rate, self._steps, RUNAWAY):
            self.diverged = True
