"""Training sets for the Learning tab, and how each is drawn and judged."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from simulator.arrays import Floats, Ints, frozen
from simulator.boltzmann.completion import begin_completion, completion_plan
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import UNKNOWN, Patterns, as_patterns
from simulator.files.tables.patterns import parse_table

TaskKind = Literal["patterns", "encoder", "shifter"]
_SHIFTS = {"left": -1, "none": 0, "right": 1}
_SHIFTER_BITS = 8
_SHIFTER_DENSITY = 0.3


@dataclass(frozen=True, eq=False)
class LearningSetup:
    """The training patterns. `columns` is the width at which a pattern wraps into a picture.
    `start` is the user's own network, visible units first, if learning starts from one."""

    data: Patterns
    columns: int
    kind: TaskKind = "patterns"
    start: Network | None = None

    def first_cue(self) -> Ints:
        """A training pattern with the natural question left open: the shift, the second group, the
        lower rows of a picture, or else the last bit."""
        width = self.data.width
        rows = math.ceil(width / self.columns)
        known = self.columns * math.ceil(rows / 2) if rows > 1 else width - 1
        pattern = self.data.on[:, :known].any(axis=1).argmax()  # a blank cue shows little
        return np.where(np.arange(width) < known, self.data.marks[pattern], UNKNOWN)


def plain_task(data: Patterns, columns: int | None = None) -> LearningSetup:
    """Patterns of 9, 16, 25, … bits are taken for square pictures."""
    side = math.isqrt(data.width)
    natural = side if side > 2 and side**2 == data.width else min(data.width, 12 + side)
    group = data.coding.group_size if data.coding else None  # a row for each of a table's columns
    return LearningSetup(data, columns or group or natural)


def typed(rows: Sequence[str], columns: int | None = None) -> LearningSetup:
    return plain_task(as_patterns(*parse_table("\n".join(rows))), columns)


def parity(bits: int) -> LearningSetup:
    """Every pattern with an even number of bits on."""
    rows = [row for row in itertools.product((0, 1), repeat=bits) if sum(row) % 2 == 0]
    return LearningSetup(as_patterns(rows), bits)


def encoder(size: int) -> LearningSetup:
    """Two groups of `size` units, with the same single unit on in both."""
    names = tuple(f"{group}{k + 1}" for group in "ab" for k in range(size))
    return LearningSetup(as_patterns(np.tile(np.eye(size), 2), names), size, "encoder")


def bars_and_stripes(side: int) -> LearningSetup:
    """Pick rows or columns, then switch each on or off by a coin; blank and full count twice."""
    lines = itertools.product((0, 1), repeat=side)
    bars = np.array([np.tile(line, (side, 1)) for line in lines])
    return LearningSetup(
        as_patterns(np.vstack([bars, bars.transpose(0, 2, 1)]).reshape(-1, side**2)), side
    )


def shifter() -> LearningSetup:
    """Eight random bits, their copy shifted round by −1, 0 or +1, and which shift it was."""
    bits = np.array(list(itertools.product((False, True), repeat=_SHIFTER_BITS)))
    probabilities = np.where(bits, _SHIFTER_DENSITY, 1 - _SHIFTER_DENSITY).prod(axis=1)
    blocks = [
        np.hstack([bits, np.roll(bits, shift, axis=1), np.tile(label, (len(bits), 1))])
        for shift, label in zip(_SHIFTS.values(), np.eye(3, dtype=bool), strict=True)
    ]
    # Sparse, unambiguous patterns first, since the first few are the ones on show.
    on = np.stack(blocks, axis=1).reshape(-1, 19)
    shares = np.repeat(probabilities / 3, 3)
    order = np.argsort(np.abs(on[:, :_SHIFTER_BITS].sum(axis=1) - 2.4), kind="stable")
    names = (*(f"{group}{k + 1}" for group in "ab" for k in range(_SHIFTER_BITS)), "L", "N", "R")
    data = Patterns(frozen(on[order]), frozen(shares[order]), names)
    return LearningSetup(data, _SHIFTER_BITS, "shifter")


def shifter_accuracy(
    network: Network, parameters: LearningParameters, data: Patterns, key: np.uint64
) -> Floats:
    """The share of correct answers for patterns with 1 to 7 bits on, (7,).

    Both rows of every pattern are clamped and the net is annealed once, as in learning. An answer
    is correct if the right shift unit is then on more often than either of the others.
    """
    known = np.arange(data.width) < 2 * _SHIFTER_BITS
    plan = completion_plan(network.size, parameters, known, runs=len(data.on))
    phase = begin_completion(network, plan, data.on, key, 0)
    phase.advance(plan.length)
    votes = phase.run_means()[:, : data.width][:, ~known]
    truth = data.on[:, ~known]
    correct = votes[truth] > np.where(truth, -np.inf, votes).max(axis=1)
    bits_on: Ints = data.on[:, :_SHIFTER_BITS].sum(axis=1)
    return np.array([correct[bits_on == count].mean() for count in range(1, _SHIFTER_BITS)])


TASKS: dict[str, Callable[..., LearningSetup]] = {
    "typed": typed,
    "parity": parity,
    "encoder": encoder,
    "bars-and-stripes": bars_and_stripes,
    "shifter": shifter,
}
