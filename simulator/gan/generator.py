"""A trained G by itself: all that is needed to make samples, without D or the data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from simulator.arrays import Array, Floats, Ints, Singles, finite
from simulator.deep.generating import place_of_class
from simulator.deep.mlp import Perceptron
from simulator.deep.units import sigmoid
from simulator.errors import require_count
from simulator.gan.parameters import NOISE_KINDS, NoiseKind
from simulator.kernels.gan_turn import draw_inputs
from simulator.kernels.random import Stream, stream_key, uniforms
from simulator.learning_outcome import Outcome

FARTHEST = 1e6
MOST_SAMPLES = 10**7
_MOST_VALUES = 10**9
_SAMPLES_AT_ONCE = 10_000


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Generator:
    """A trained G, which answers in the units of the examples that it learned.

    `net` takes `noise_size` values of noise and then its codes, of which one is on. If there are
    `classes`, the codes are the labels, and `shares` says how common each is in the data.
    Points are net(z) × scale + centre. Pictures have a `shape`, and are σ(net(z)).
    """

    net: Perceptron
    noise: NoiseKind
    noise_size: int
    centre: Floats
    scale: Floats
    names: tuple[str, ...] = ()
    shape: tuple[int, int] | None = None
    classes: tuple[str, ...] = ()
    shares: Floats = field(default_factory=lambda: np.zeros(0))
    # Of the training, if that has just ended; a file keeps neither.
    outcome: Outcome | None = None
    history: Mapping[str, Floats] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Generator of {self.description}>"

    @property
    def width(self) -> int:
        return self.net.sizes[-1]

    @property
    def codes(self) -> int:
        return self.net.sizes[0] - self.noise_size

    @property
    def description(self) -> str:
        if self.shape is None:
            return f"points of {self.width} {'number' if self.width == 1 else 'numbers'}"
        classes = f", in {len(self.classes)} classes" if self.classes else ""
        return f"pictures {self.shape[1]} wide and {self.shape[0]} high{classes}"

    def inputs(self, count: int, key: np.uint64) -> Singles:
        """Random inputs, (count, noise_size + codes). Labels are as common as in the data."""
        inputs = draw_inputs(NOISE_KINDS[self.noise], count, self.noise_size, self.codes, key)
        if not self.classes:
            return inputs
        draws = uniforms(key, 1, count) * self.shares.sum()
        return self.labelled(inputs, np.searchsorted(self.shares.cumsum()[:-1], draws, "right"))

    def labelled(self, inputs: Array, labels: Ints | int) -> Singles:
        """The same noise, and so the same styles, with these places in `classes` as the labels."""
        changed = np.array(inputs, np.float32)
        changed[:, self.noise_size :] = 0
        changed[np.arange(len(changed)), self.noise_size + labels] = math.sqrt(self.codes)
        return changed

    def outputs(self, inputs: Array) -> Singles:
        """G(z), on the players' scale, and finite however wild the weights."""
        made = self.net.outputs_for(inputs)
        made = finite(made).clip(-FARTHEST, FARTHEST)
        return sigmoid(made) if self.shape else made

    def in_own_units(self, outputs: Array) -> Floats:
        return np.asarray(outputs * self.scale + self.centre)

    def sample(self, count: int, seed: int = 0, label: str | int | None = None) -> Floats:
        """`count` new points or pictures, one a row; all of the class `label`, if one is given.

        The same seed with another label gives the same styles.
        """
        require_count("count", count, 1, most_samples(self.width))
        asked = None if label is None else place_of_class(label, self.classes)
        samples = np.empty((count, self.width))
        for first in range(0, count, _SAMPLES_AT_ONCE):
            key = stream_key(seed, Stream.PROBE, first)
            inputs = self.inputs(min(_SAMPLES_AT_ONCE, count - first), key)
            if asked is not None:
                inputs = self.labelled(inputs, asked)
            samples[first : first + len(inputs)] = self.in_own_units(self.outputs(inputs))
        return samples


def most_samples(width: int) -> int:
    """How many rows of this width may be asked for at once."""
    return min(MOST_SAMPLES, _MOST_VALUES // width)
