"""What a recall works on: its settings, its memories and its cues."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from simulator.arrays import Bools, Ints
from simulator.boltzmann import hopfield
from simulator.boltzmann.gibbs_sampler import Order
from simulator.boltzmann.learning_parameters import NOTATION_LABELS, ORDER_FIELD
from simulator.boltzmann.network import Notation
from simulator.errors import InputError
from simulator.experiments.memory.cues import MOST_CUES
from simulator.experiments.memory.memories import (
    Damage,
    Memories,
    glyphs_named,
    numbered,
    random_patterns,
)
from simulator.experiments.memory.storage import StorageParameters
from simulator.kernels.random import Stream, generator
from simulator.parameters import FormField


class RecallParameters(StorageParameters, Damage):
    noise: Annotated[
        float, Field(ge=0, le=1), replace(Damage.shown("noise"), slider=(0, 1, 0.01))
    ] = 0.0
    cue: Annotated[
        Annotated[int, Field(ge=1, le=MOST_CUES)] | None,
        FormField(
            "Cue number",
            "Which of the file's cues to start from; without a file, which memory. Blank: the "
            "picture that was last clicked or drawn.",
        ),
    ] = None
    update: Annotated[
        Literal["single", "together"],
        FormField(
            "Update",
            "One neuron at a time never raises the energy at T = 0. All at once, it can cycle.",
            {"single": "One at a time", "together": "All at once"},
            restarts=True,
        ),
    ] = "single"
    temperature: Annotated[
        float,
        Field(ge=0, le=1000),
        FormField("Temperature", "Above 0, this is a Boltzmann machine.", slider=(0, 1.5, 0.01)),
    ] = 0.0
    order: Annotated[Order, replace(ORDER_FIELD, when={"update": ("single",)})] = "sequential"
    states: Annotated[
        Notation,
        FormField(
            "States",
            "The values of off and on.",
            NOTATION_LABELS,
            when={"storage": ("hebb", "storkey", "pseudo-inverse")},
            restarts=True,
        ),
    ] = "pm1"

    @property
    def notation(self) -> Notation:
        """The states that the net has."""
        return "01" if self.is_sparse else self.states


@dataclass(frozen=True, eq=False)
class RecallSetup:
    """What is stored, and the picture that the cue is made from.

    `strokes` (N,) is what the user has painted over the cue: 0 or 1, and −1 where nothing.
    `unstored` are the patterns that were taken out, and can be put back. `cues` (count, N) are
    those from a file: 0 or 1, and −1 for a gap.
    """

    memories: Memories
    source: Bools
    strokes: Ints | None = None
    unstored: Memories | None = None
    cues: Ints | None = None

    @property
    def painted(self) -> Ints:
        return np.full(self.memories.size, -1) if self.strokes is None else self.strokes

    @property
    def spare(self) -> Memories:
        """`unstored`, even if there are none."""
        return self.unstored or numbered(self.memories.on[:0], self.memories.shape)

    def picture(self, number: int | None) -> Ints:
        """What the cue of that number is made from, (N,): 0 or 1, and −1 for a gap."""
        if number is None:
            return self.source.astype(np.int64)
        rows = self.memories.on if self.cues is None else self.cues
        if number > len(rows):
            which = "stored memories" if self.cues is None else "file's cues"
            raise InputError(f"cue: there is no number {number}; the {which} end at {len(rows)}")
        return np.asarray(rows[number - 1], np.int64)

    def cued(self, number: int | None) -> Bools:
        """The patterns (count, N) that the cue stands for: the one that it was made from, or else
        the memories nearest to it before noise and hiding. Gaps do not count."""
        strokes = self.painted
        picture = strokes if (strokes >= 0).all() else self.picture(number)
        if (self.spare.on == picture).all(axis=1).any():
            return picture[None] > 0
        matches = (self.memories.on == picture).sum(axis=1)
        return np.asarray(self.memories.on[matches == matches.max(initial=0)])


def glyph_setup(stored: Sequence[str], cue: Sequence[str]) -> RecallSetup:
    """The cue is the majority of the glyphs that it names."""
    return RecallSetup(glyphs_named(stored), hopfield.blend(glyphs_named(cue).on))


def sparse_setup(count: int, side: int, activity: float) -> RecallSetup:
    """Random square pictures, the same in every run; the cue is the first."""
    on = random_patterns(generator(0, Stream.WEIGHTS), count, side * side, activity)
    return RecallSetup(numbered(on, (side, side)), on[0])
