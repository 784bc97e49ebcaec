"""A picture's trip up a stack and back down, a layer a step."""

from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import Array, Bytes, Floats, Singles
from simulator.deep.rbm import hidden_inputs, visible_inputs
from simulator.deep.stack import Stack, label_count, label_energies, reader_of, without_labels
from simulator.deep.units import Draws
from simulator.special import softmax


@dataclass(frozen=True, eq=False)
class LayerPass:
    """One layer's units, each (n,): the input z (with `biases` in it), σ(z) and the state."""

    biases: Singles
    inputs: Singles
    probabilities: Singles
    states: Bytes


@dataclass(frozen=True, eq=False)
class RoundTrip:
    """A picture's way up the stack and back down.

    `stops` runs up through the hidden layers and then down, to end on the pixels.
    `label_probabilities` is the stack's reading of the picture, once it is at the top.
    """

    stack: Stack
    picture: Singles
    stops: tuple[LayerPass, ...] = ()
    label_probabilities: Floats | None = None
    trip: int = 1

    @property
    def length(self) -> int:
        return 2 * len(self.stack.layers)

    def stepped(self, draws: Draws) -> "RoundTrip":
        """The trip one layer on. After its last, the picture that came down sets off again."""
        if len(self.stops) == self.length:
            return RoundTrip(self.stack, self.stops[-1].probabilities, trip=self.trip + 1).stepped(
                draws
            )
        place = len(self.stops)
        depth = len(self.stack.layers)
        reading = self.label_probabilities
        states: Array = (self.stops[-1].states if self.stops else self.picture)[None]
        if place < depth:
            rbm = self.stack.layers[place]
            if place == depth - 1:
                reading = self._reading(states)
            if (labels := label_count(self.stack, place)) and reading is not None:
                label = np.eye(labels, dtype=states.dtype)[reading.argmax()]
                states = np.hstack([states, label[None]])
            biases = rbm.hidden_biases
            inputs = hidden_inputs(rbm, states)
        else:
            rbm = without_labels(self.stack, self.length - 1 - place)
            biases = rbm.visible_biases
            inputs = visible_inputs(rbm, states)
        probabilities = inputs.copy()
        drawn = draws.sample_bernoulli(probabilities)
        stop = LayerPass(biases, inputs[0], probabilities[0], drawn[0])
        return replace(self, stops=(*self.stops, stop), label_probabilities=reading)

    def _reading(self, below_top: Array) -> Floats | None:
        if self.stack.joined:
            return np.asarray(softmax(-label_energies(self.stack, below_top)[0]))
        if self.stack.classifier is None:
            return None
        return np.asarray(reader_of(self.stack).probabilities(self.picture[None])[0])
