"""Reading a pandas DataFrame as the same table in a file is read, by the same reader.

pandas is never imported here: whoever has a DataFrame has imported it already.
"""

import functools
import numbers
import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import numpy as np

from simulator.api.argument_kinds import LABELS
from simulator.arrays import Array
from simulator.boltzmann.coding import Coding
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.problem import Problem
from simulator.deep.examples import Examples, as_examples
from simulator.deep.stack import Stack
from simulator.errors import InputError, warn_caller
from simulator.files.data_source import Source
from simulator.files.error_messages import naming
from simulator.files.formats.base import Reader
from simulator.files.formats.coded_table import CodedTableReader, coded_by
from simulator.files.formats.registry import reader_for
from simulator.files.read_functions import ReadingNote
from simulator.files.read_options import ReadOptions, as_keywords
from simulator.gan.targets import MOST_COLUMNS
from simulator.runs.run import Run

Arguments = Mapping[str, Any]
# From the name of an argument that came from pandas, and all the arguments, to their replacements.
Conversion = Callable[[str, Arguments], Arguments]
_Content = TypeVar("_Content")
_Function = TypeVar("_Function", bound=Callable[..., Any])
_MODEL_ARGUMENTS = ("self", "model", "network", "start")
_NAME = "the DataFrame, as CSV"  # which is what the lines in a message count


def is_pandas(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def coding_in(model: object) -> Coding | None:
    model = model.model if isinstance(model, Run) else model
    return model.coding if isinstance(model, Network | Stack) else None


def _has_names(axis: Any) -> bool:
    """Whole numbers are only what pandas puts in place of names."""
    return not all(isinstance(name, numbers.Integral) for name in axis)


def read_frame(
    table: Any,
    read: Callable[[Reader], _Content],
    settings: Arguments | None = None,
    index: bool = False,
) -> _Content:
    """Without `settings`, the caller takes none, so advice says which functions do."""
    frame = table.to_frame() if table.ndim == 1 else table
    if frame.empty:
        raise InputError("the DataFrame is empty")
    if frame.columns.nlevels > 1:
        raise InputError("the DataFrame has several rows of headings; give each column one name")
    named = _has_names(frame.columns)
    text = frame.to_csv(index=index, header=named, na_rep="NaN", lineterminator="\n")
    known = {"separator": "comma", "decimal": "point", "header": "yes" if named else "no"}
    source = Source(options=ReadOptions.checked({**known, **(settings or {})}), pasted=text)
    if frame.index.name is not None and not index:
        source.add_note(f"The index {frame.index.name!r} is left out; reset_index() keeps it.")

    def worded(message: str) -> str:
        if settings is None and "--read" in message:
            message += " (read_patterns, read_examples and read_problem take a DataFrame too)"
        return as_keywords(message)

    try:
        with naming(_NAME):
            content = read(reader_for(source))
    except InputError as error:
        raise InputError(worded(str(error))) from None
    for note in source.notes:
        warn_caller(f"{_NAME}: {worded(note)}", ReadingNote)
    return content


def _labels_of(table: Any, count: int) -> Array:
    if table.ndim == 2:
        return read_frame(table, lambda reader: reader.labels(count))
    for row in np.flatnonzero(table.isna())[:1]:
        raise InputError(f"labels: example {row + 1} has none")
    return np.array(table.tolist())


def _rows_as(read: Callable[[Reader, Arguments], object]) -> Conversion:
    """Columns become bits as they did for any model that the call concerns."""

    def convert(name: str, arguments: Arguments) -> Arguments:
        codings = (coding_in(arguments.get(role)) for role in _MODEL_ARGUMENTS)
        coding = next(filter(None, codings), None)
        frame = arguments[name]
        return {name: read_frame(frame, lambda plain: read(coded_by(plain, coding), arguments))}

    return convert


def _whole_examples(reader: Reader, _: Arguments) -> Examples:
    if isinstance(reader, CodedTableReader):
        reader.require_no_gaps("a model is tested on whole rows; `complete` fills them")
    return reader.examples()


def _gan_data(reader: Reader, arguments: Arguments) -> object:
    labelled = arguments.get("labels") is not None
    return reader.examples() if labelled else reader.gan_target(MOST_COLUMNS)


def _new_data(reader: Reader, arguments: Arguments) -> object:
    return reader.training_examples() if arguments["self"]._learns_in_stack else reader.patterns()


to_patterns = _rows_as(lambda reader, _: reader.patterns())
to_examples = _rows_as(_whole_examples)
to_training_examples = _rows_as(lambda reader, _: reader.training_examples())
to_gan_data = _rows_as(_gan_data)
to_new_data = _rows_as(_new_data)


def to_cues(name: str, arguments: Arguments) -> Arguments:
    """A Series is one row here, as `frame.loc[k]` gives it."""
    table = arguments[name]
    model = arguments["model"]
    if coding_in(model):
        return {}  # it is answered as a frame
    width = model.sizes[0] if isinstance(model, Stack) else model.visible
    frame = table.to_frame().T if table.ndim == 1 else table
    return {name: read_frame(frame, lambda reader: reader.cues(width).values)}


def to_labels(name: str, arguments: Arguments) -> Arguments:
    return {name: _labels_of(arguments[name], len(arguments[name]))}


def to_weights(name: str, arguments: Arguments) -> Arguments:
    """The frame's names, and any column of biases, serve unless others are given."""
    frame = arguments[name]
    if frame.ndim == 1 or not _has_names(frame.columns):
        return {}
    network = _problem_in(frame, {"form": "weights"}).network
    own = {"biases": network.biases, "names": network.names}
    return {name: network.weights} | {k: v for k, v in own.items() if arguments.get(k) is None}


def _problem_in(frame: Any, settings: Arguments) -> Problem:
    """A square table's index names its units."""
    return read_frame(frame, lambda reader: reader.problem(), settings, _has_names(frame.index))


def frame_problem(frame: Any, **settings: Any) -> Problem:
    return _problem_in(frame, settings)


def frame_patterns(frame: Any, **settings: Any) -> Patterns:
    return read_frame(frame, lambda reader: reader.patterns(), settings)


def frame_examples(frame: Any, labels: Any = None, **settings: Any) -> Examples:
    if isinstance(labels, numbers.Integral):
        return read_frame(frame, lambda reader: reader.examples(), settings | {"labels": labels})
    if is_pandas(labels):
        labels = _labels_of(labels, len(labels))
    elif labels is not None and not LABELS.accepts(labels):
        raise LABELS.refusal("labels", labels)
    return as_examples(read_frame(frame, lambda reader: reader.examples(), settings), labels)


def or_frame(read_file: _Function, read_table: Callable[..., object]) -> _Function:
    """`read_file`, which now takes a DataFrame in place of its path."""

    @functools.wraps(read_file)
    def read(path: Any, *arguments: Any, **settings: Any) -> Any:
        return (read_table if is_pandas(path) else read_file)(path, *arguments, **settings)

    return cast("_Function", read)
