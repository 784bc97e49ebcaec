"""The one-step error of Hebb's rule, averaged over many nets, with and without self-weights."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field, field_validator

from simulator.arrays import Floats, Ints
from simulator.boltzmann.hopfield_net import Ties
from simulator.boltzmann.one_step_error import exact_error, flipped_bits, gaussian_error
from simulator.core.codec import Codec, Context
from simulator.core.experiment import Experiment
from simulator.core.snapshot import Snapshot
from simulator.core.step_schedule import StepSchedule, in_cycles_of
from simulator.experiments.memory.storage import TIES_FIELD
from simulator.files.saved.fields import Fields, Packed
from simulator.kernels.random import Stream, generator
from simulator.parameters import FormField, Parameters

VARIANTS = (False, True)  # whether there are self-weights, in each column of the results
_MOST_PATTERNS = 2000
_MOST_COUNTS = 30


def _counts_in(text: str) -> list[int]:
    return sorted({int(word) for word in re.findall(r"\d+", text)})


class OneStepParameters(Parameters):
    neurons: Annotated[
        int, Field(ge=2, le=1000), FormField("Neurons N", "The size of each net.", restarts=True)
    ] = 100
    patterns: Annotated[
        str,
        Field(coerce_numbers_to_str=True),
        FormField(
            "Patterns P",
            "The numbers of patterns to try, such as 12, 24, 48. Blank: each tenth of N.",
            restarts=True,
        ),
    ] = ""
    ties: Annotated[Ties, TIES_FIELD] = "plus"
    rounds: Annotated[
        int,
        Field(ge=1, le=100_000),
        FormField("Rounds", "Nets at each load, before play pauses."),
    ] = 200

    @field_validator("patterns")
    @classmethod
    def _lists_counts(cls, text: str) -> str:
        if not re.fullmatch(r"[\s,;]*([1-9]\d{0,6}([\s,;]+|$))*", text, re.ASCII):
            raise ValueError(f"expected numbers of patterns such as 12, 24; got {text[:40]!r}")
        counts = _counts_in(text)
        if len(counts) > _MOST_COUNTS or max(counts, default=1) > _MOST_PATTERNS:
            raise ValueError(f"give up to {_MOST_COUNTS} numbers, none above {_MOST_PATTERNS:,}")
        return text

    @property
    def counts(self) -> list[int]:
        """The numbers of patterns that are tried, rising."""
        tenths = {max(1, round(self.neurons * k / 10)) for k in range(1, 11)}
        return _counts_in(self.patterns) or sorted(tenths)

    def exact(self, counts: list[int]) -> Floats:
        """The binomial theory, (counts, 2)."""
        return np.array(
            [[exact_error(self.neurons, p, own, self.ties) for own in VARIANTS] for p in counts]
        )

    def gaussian(self, counts: list[int]) -> Floats:
        """The theory for large N, (counts, 2)."""
        return np.array(
            [[gaussian_error(p / self.neurons, own) for own in VARIANTS] for p in counts]
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class OneStepState:
    """For each load, the count of `nets`, and over those the sums (loads, 2) of their `flipped`
    bits and of the `squares` of those. `latest` (2,) is the last net's flipped bits."""

    nets: Ints
    flipped: Ints
    squares: Floats
    latest: Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class OneStepSnapshot(Snapshot, OneStepState):
    """Its results are (loads, 2): without self-weights, and with them."""

    parameters: OneStepParameters

    @property
    def loads(self) -> Floats:
        return np.asarray(np.array(self.parameters.counts) / self.parameters.neurons)

    @property
    def place(self) -> int:
        """Which load the latest net had."""
        return max(0, self.tick - 1) % len(self.nets)

    @property
    def bits(self) -> Ints:
        """How many are tested in one net of each load."""
        return np.asarray(np.array(self.parameters.counts) * self.parameters.neurons)

    @cached_property
    def errors(self) -> Floats:
        """The share of bits that flipped; NaN at a load that has not been tried."""
        return self.flipped / np.where(self.nets, self.nets * self.bits, np.nan)[:, None]

    @cached_property
    def standard_errors(self) -> Floats:
        """Of `errors`, from the spread between nets, since one net's bits are not independent.
        NaN before the second net."""
        nets = np.where(self.nets > 1, self.nets, np.nan)[:, None]
        variances = (self.squares / nets - (self.flipped / nets) ** 2).clip(0) / (nets - 1)
        return np.asarray(np.sqrt(variances) / self.bits[:, None])

    @cached_property
    def exact(self) -> Floats:
        return self.parameters.exact(self.parameters.counts)

    @property
    def agreement(self) -> tuple[int, int]:
        """How many points lie within two standard errors of the exact theory, and how many have
        such an error."""
        judged = self.standard_errors > 0
        close = np.abs(self.errors - self.exact) <= 2 * self.standard_errors
        return int((judged & close).sum()), int(judged.sum())


class OneStepCodec(Codec[None, OneStepParameters, OneStepState]):
    def pack_state(self, state: OneStepState) -> Packed:
        return {
            "nets": state.nets,
            "flipped": state.flipped,
            "squares": state.squares,
            "latest": state.latest,
        }

    def unpack_state(
        self, saved: Fields, context: Context[None, OneStepParameters]
    ) -> OneStepState:
        loads = len(context.parameters.counts)
        return OneStepState(
            nets=saved.array("nets", np.int64, loads),
            flipped=saved.array("flipped", np.int64, loads, 2),
            squares=saved.array("squares", np.float64, loads, 2),
            latest=saved.array("latest", np.int64, 2),
        )


class OneStepExperiment(Experiment[None, OneStepParameters, OneStepState]):
    """A tick stores fresh random patterns, and tries one update on every bit of each of them."""

    name = "one-step"
    grains = ("net", "round")
    parameter_type = OneStepParameters
    codec = OneStepCodec()

    @property
    def step_schedule(self) -> StepSchedule:
        return in_cycles_of(len(self.state.nets), "round")

    def first(self) -> OneStepState:
        loads = len(self.parameters.counts)
        return OneStepState(
            nets=np.zeros(loads, np.int64),
            flipped=np.zeros((loads, 2), np.int64),
            squares=np.zeros((loads, 2)),
            latest=np.zeros(2, np.int64),
        )

    def after(self, ticks: int) -> OneStepState:
        counts = self.parameters.counts
        nets = self.state.nets.copy()
        flipped = self.state.flipped.copy()
        squares = self.state.squares.copy()
        latest = self.state.latest
        for tick in range(self.tick, self.tick + ticks):
            place = tick % len(counts)
            noise = generator(self.seed, Stream.WEIGHTS, tick)
            bits, draws = noise.random((2, counts[place], self.parameters.neurons))
            latest = np.array(flipped_bits(bits < 0.5, self.parameters.ties, draws), np.int64)
            nets[place] += 1
            flipped[place] += latest
            squares[place] += latest**2
        return OneStepState(nets=nets, flipped=flipped, squares=squares, latest=latest)

    def ticks_to_finish(self) -> int | None:
        return max(0, self.parameters.rounds * len(self.state.nets) - self.tick) or None

    def verdict(self) -> str:
        close, judged = self.snapshot().agreement
        if not judged:
            return "The nets so far show no spread, so there are no error bars yet."
        return f"{close} of {judged} points lie within two standard errors of the exact theory."

    def metrics(self) -> dict[str, float]:
        """At the heaviest load that has been tried."""
        now = self.snapshot()
        place = max(0, int(np.count_nonzero(now.nets)) - 1)
        error, error_self = np.nan_to_num(now.errors[place]).tolist()
        theory, theory_self = now.exact[place].tolist()
        return {
            "error": error,
            "error_self_weights": error_self,
            "theory": theory,
            "theory_self_weights": theory_self,
            "load": float(now.loads[place]),
        }

    def snapshot(self) -> OneStepSnapshot:
        return self.make_snapshot(OneStepSnapshot, **vars(self.state))
