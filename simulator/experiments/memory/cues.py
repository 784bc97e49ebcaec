"""Cues and patterns as text, so that an event can carry them and a script can write them."""

import re
from collections.abc import Sequence

import numpy as np

from simulator.arrays import Ints, frozen
from simulator.errors import InputError
from simulator.experiments.memory.memories import Memories, memories_of
from simulator.files.data_source import Source
from simulator.files.formats.base import Reader
from simulator.files.formats.registry import reader_for
from simulator.files.tables.rows_with_gaps import Cues

GAP = -1
MOST_CUES = 1000


def _codes(cues: Cues) -> Ints:
    if len(cues.values) > MOST_CUES:
        raise InputError(f"a Hopfield net takes up to {MOST_CUES:,} cues, not {len(cues.values):,}")
    return np.where(np.isnan(cues.values), GAP, cues.values > 0).astype(np.int64)


def rows_of(cues: Cues) -> tuple[str, ...]:
    """A row of 0, 1 and ? for each cue."""
    return tuple(map("".join, np.array(list("01?"))[_codes(cues)].tolist()))


def _reader_of(rows: Sequence[str]) -> Reader:
    if not any(row.strip() for row in rows):
        raise InputError("expected at least one row of 0/1 or ±1")
    lines = (",".join(row) if re.fullmatch("[01?]+", row) else row for row in rows)
    return reader_for(Source(pasted="\n".join(lines)))


def cues_in_text(rows: Sequence[str], width: int) -> Ints:
    """(rows, width) of 0, 1 and GAP, from lines such as a file of cues has."""
    return frozen(_codes(_reader_of(rows).cues(width)))


def memories_in_text(rows: Sequence[str]) -> Memories:
    return memories_of(_reader_of(rows).examples(bits=True))
