"""Completing a DataFrame in its own terms, for a model that remembers how columns became bits."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from simulator.api.data_frames import coding_in, is_pandas, read_frame
from simulator.boltzmann.coding import GAP, Coding
from simulator.boltzmann.network import Network
from simulator.deep.coded_answers import doubts, fill_levels
from simulator.deep.stack import Stack
from simulator.errors import warn_caller
from simulator.files.formats.base import Reader
from simulator.files.formats.coded_table import CodedTable, CodedTableReader, coded_by
from simulator.files.tables.named_columns import number_in

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _filled(
    model: Network | Stack,
    coding: Coding,
    frame: Any,
    seed: int = 0,
    progress: Callable[[float], object] | None = None,
) -> Any:
    def read(reader: Reader) -> CodedTable:
        return cast("CodedTableReader", coded_by(reader, coding)).coded_cues()

    cues = read_frame(frame, read)
    result = fill_levels(model, coding, cues.levels, seed, progress or (lambda _: None))
    answers = coding.likeliest_levels(result.probabilities)
    filled = frame.copy()
    for k in np.flatnonzero((cues.levels == GAP).any(axis=0)):
        column = frame.iloc[:, cues.places[k]].astype(object)
        values = _in_kind_of(column.dropna().tolist(), coding.columns[k].values)
        gaps = cues.levels[:, k] == GAP
        column.iloc[gaps] = [values[level] for level in answers[gaps, k]]
        filled.isetitem(cues.places[k], column.infer_objects())
    for doubt in doubts(coding, result):
        warn_caller(doubt)
    return filled


def _in_kind_of(known: list[object], values: tuple[str, ...]) -> list[object]:
    """A coding keeps its values as text, but the column may hold numbers or truth values."""
    if any(isinstance(cell, str) for cell in known):
        return list(values)
    if {value.lower() for value in values} <= {"true", "false"}:
        return [value.lower() == "true" for value in values]
    numbers = [number_in(value) for value in values]
    return list(values if None in numbers else numbers)


def or_filled_frame(complete: _Function) -> _Function:
    """`complete`, which now fills a DataFrame's gaps where the model has a coding."""

    @functools.wraps(complete)
    def answer(model: Any, rows: Any, **keywords: Any) -> Any:
        if not (is_pandas(rows) and (coding := coding_in(model))):
            return complete(model, rows, **keywords)
        if rows.ndim == 1:
            return _filled(model, coding, rows.to_frame().T, **keywords).iloc[0]
        return _filled(model, coding, rows, **keywords)

    return cast("_Function", answer)
