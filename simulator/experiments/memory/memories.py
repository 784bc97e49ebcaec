"""Patterns to be remembered, the bundled glyphs, and ways of damaging a picture."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from simulator.arrays import Bools, frozen
from simulator.deep.examples import Examples
from simulator.errors import InputError
from simulator.files.bundled import ASSETS
from simulator.files.saved.fields import ANY, Fields, Packed
from simulator.files.saved.models import unpack_shape
from simulator.kernels.random import Stream, generator
from simulator.parameters import FormField, Parameters

MOST_NEURONS = 1024
MOST_MEMORIES = 200


@dataclass(frozen=True, eq=False)
class Memories:
    """Named patterns for a Hopfield net.

    `on` is (P, N); `shape` lays the N neurons out as a picture.
    """

    names: tuple[str, ...]
    on: Bools
    shape: tuple[int, int]

    def __post_init__(self) -> None:
        count, size = self.on.shape
        if not 2 <= size <= MOST_NEURONS or count > MOST_MEMORIES:
            raise InputError(
                f"a Hopfield net here stores up to {MOST_MEMORIES} patterns of 2 to "
                f"{MOST_NEURONS:,} bits; this would be {count:,} of {size:,}"
            )

    def __len__(self) -> int:
        return len(self.names)

    @property
    def size(self) -> int:
        return int(self.on.shape[1])

    def adding(self, name: str, on: Bools) -> "Memories":
        if len(on) != self.size:
            raise InputError(
                f"“{name}” has {len(on):,} pixels, but this net has {self.size:,} neurons. "
                "Every pattern must be of the same size."
            )
        return Memories((*self.names, name), frozen(np.vstack([self.on, on])), self.shape)

    def without(self, name: str) -> "Memories":
        kept = np.array([other != name for other in self.names], bool)
        names = tuple(other for other in self.names if other != name)
        return Memories(names, frozen(self.on[kept]), self.shape)


def pack_memories(memories: Memories) -> Packed:
    return {"names": memories.names, "on": memories.on, "shape": memories.shape}


def unpack_memories(saved: Fields) -> Memories:
    names = saved.each("names", Fields.text)
    on = saved.constant("on", np.bool, len(names), ANY)
    return Memories(names, on, unpack_shape(saved, "shape", on.shape[1]))


def drawn(pictures: dict[str, str]) -> Memories:
    """Memories from pictures in text, with a word for each row and # for on."""
    grids = np.array([[list(row) for row in text.split()] for text in pictures.values()]) == "#"
    return Memories(tuple(pictures), frozen(grids.reshape(len(grids), -1)), grids.shape[1:])


def memories_of(examples: Examples) -> Memories:
    """The examples as memories, named by their labels if those all differ, or else by number."""
    labelled = examples.labels is not None and len(examples.classes) == len(examples)
    names = np.asarray(examples.labels if labelled else np.arange(len(examples)) + 1)
    return Memories(
        tuple(names.astype(str).tolist()), frozen(examples.levels > 127), examples.shape
    )


def numbered(on: Bools, shape: tuple[int, int]) -> Memories:
    """The patterns (P, N) as memories named 1 to P."""
    return Memories(tuple(str(k + 1) for k in range(len(on))), frozen(on), shape)


def random_patterns(noise: np.random.Generator, count: int, size: int, activity: float) -> Bools:
    """(count, size), each with exactly that share of its neurons on, or the nearest to it."""
    active = np.arange(size) < np.clip(round(activity * size), 1, size - 1)
    return np.asarray(noise.permuted(np.tile(active, (count, 1)), axis=1))


@cache
def glyphs() -> Memories:
    return drawn(tomllib.loads((ASSETS / "glyphs" / "glyphs.toml").read_text(encoding="utf-8")))


def glyphs_named(names: Sequence[str]) -> Memories:
    rows = [glyphs().names.index(name) for name in names]
    return Memories(tuple(names), frozen(glyphs().on[rows]), glyphs().shape)


Mask = Literal["none", "bottom", "top", "left", "right", "middle", "random"]


class Damage(Parameters):
    """The parameters that say how a picture is damaged."""

    mask: Annotated[
        Mask,
        FormField(
            "Hide",
            "The part of the picture that is lost.",
            {
                "none": "Nothing",
                "bottom": "Bottom half",
                "top": "Top half",
                "left": "Left half",
                "right": "Right half",
                "middle": "The middle",
                "random": "Random half",
            },
        ),
    ] = "none"
    noise: Annotated[
        float,
        Field(ge=0, le=0.5),
        FormField("Noise", "The share of pixels that are flipped.", slider=(0, 0.5, 0.01)),
    ] = 0.0

    def differs_from(self, old: "Damage") -> bool:
        return (self.mask, self.noise) != (old.mask, old.noise)

    def done_to(self, on: Bools, shape: tuple[int, int], *path: int) -> tuple[Bools, Bools]:
        """The picture as it is seen, blank where it is hidden, and which pixels those are.
        `path` is the seed, and then anything that tells one picture's noise from another's."""
        size = len(on)
        noise = generator(path[0], Stream.PROBE, *path[1:])
        flipped = noise.permutation(size) < round(self.noise * size)
        rows, columns = np.divmod(np.arange(size), shape[1])
        down, across = (rows + 0.5) / shape[0] - 0.5, (columns + 0.5) / shape[1] - 0.5
        hidden = {
            "none": np.zeros(size, bool),
            "bottom": down > 0,
            "top": down < 0,
            "left": across < 0,
            "right": across > 0,
            "middle": np.maximum(np.abs(down), np.abs(across)) < 0.24,
            "random": noise.permutation(size) < size // 2,
        }[self.mask]
        return (on ^ flipped) & ~hidden, hidden
