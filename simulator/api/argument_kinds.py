"""What each kind of argument may be, and the words that say what to pass instead.

Only the type is judged here. Sizes and values are for the function itself to check.
"""

import numbers
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from simulator.boltzmann.coding import Coding
from simulator.boltzmann.learn_to_end import Learned
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.problem import Problem
from simulator.deep.examples import Examples
from simulator.deep.rbm import Rbm
from simulator.deep.stack import Stack
from simulator.errors import InputError
from simulator.gan.generator import Generator
from simulator.gan.targets import Target
from simulator.runs.scenes import Scene


class Kind(NamedTuple):
    """`wanted` completes "x must be ...". `from_file` and `from_array` say how to get one."""

    accepts: Callable[[Any], bool]
    wanted: str
    from_file: str = ""
    from_array: str = ""

    def refusal(self, name: str, value: object) -> InputError:
        advice = ""
        if isinstance(value, str | os.PathLike):
            advice = self.from_file
        elif isinstance(value, Learned | Problem) and self.accepts(value.network):
            advice = "pass its .network"
        elif _is_array(value):
            advice = self.from_array
        plain = value is None or isinstance(value, str | numbers.Number)
        found = f"{value!r:.40}" if plain else type(value).__name__
        message = f"{name} must be {self.wanted}, not {found}"
        return InputError(f"{message}; {advice}" if advice else message)


def _is_array(value: object) -> bool:
    if isinstance(value, str | bytes | np.generic):
        return False
    return hasattr(value, "__array__") or isinstance(value, Sequence)


def _holds_numbers(value: Any) -> bool:
    try:
        return np.asarray(value).dtype.kind in "biuf" or (
            _is_array(value) and not np.isnan(np.asarray(value, float)).any()
        )
    except (TypeError, ValueError, OverflowError):
        return False


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) or (_holds_numbers(value) and np.ndim(value) == 0)


def _is_clamp(value: Any) -> bool:
    return isinstance(value, Mapping) and all(map(_is_number, value.values()))


def _are_labels(value: Any) -> bool:
    if not _is_array(value):
        return False
    cells = value if isinstance(value, np.ndarray) else np.array(value, object)
    plain = (str, bytes, numbers.Real, np.bool_)
    return cells.dtype != object or all(isinstance(cell, plain) for cell in cells.flat)


def _list_of(kind: type) -> Callable[[Any], bool]:
    return lambda value: (
        _is_array(value) and np.iterable(value) and all(isinstance(item, kind) for item in value)
    )


def _one_of(*kinds: type) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, kinds)


def _rows_or(*kinds: type) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, kinds) or _is_array(value)


_MATRIX = "Network(weights) makes one from a matrix"
_MODEL_FILE = "read_model(path) reads one from a file"
_TABLE = "rows of numbers, a DataFrame"

NETWORK = Kind(_one_of(Network), "a Network", _MODEL_FILE, _MATRIX)
NETWORK_OR_RBM = Kind(_one_of(Network, Rbm), "a Network or an Rbm", _MODEL_FILE, _MATRIX)
MODEL = Kind(_one_of(Network, Rbm, Stack), "a Network, an Rbm or a Stack", _MODEL_FILE, _MATRIX)
STACK = Kind(_one_of(Stack), "a Stack, such as train_stack returns or Stack((rbm,))", _MODEL_FILE)
GENERATOR = Kind(_one_of(Generator), "a Generator, such as train_gan returns", _MODEL_FILE)
CODING = Kind(_one_of(Coding), "the .coding of another model, or of Patterns")
LAYERS = Kind(_list_of(Rbm), "a tuple of Rbm, lowest first")
SCENE = Kind(
    _one_of(str, os.PathLike, Network, Rbm, Stack, Scene),
    "a scene's name, a file's path, a Network, an Rbm or a Stack",
    from_array=_MATRIX,
)

PATTERNS = Kind(_rows_or(Patterns), f"{_TABLE} or Patterns", "read_patterns(path) reads a file")
EXAMPLES = Kind(_rows_or(Examples), f"{_TABLE} or Examples", "read_examples(path) reads a file")
DATA = Kind(_rows_or(Patterns, Examples), f"{_TABLE}, Patterns or Examples", EXAMPLES.from_file)
POINTS = Kind(_rows_or(Examples, Target), f"{_TABLE} or Examples")
CUES = Kind(_is_array, "rows of numbers or a DataFrame, with NaN for a gap")
LABELS = Kind(_are_labels, "a list, an array or a Series with a number or a text for each example")

NUMBER = Kind(_is_number, "a number")
NUMBERS = Kind(_holds_numbers, "an array of numbers, or lists of them of equal length")
WHOLE_NUMBER = Kind(_one_of(numbers.Integral), "a whole number")
SIZES = Kind(
    lambda value: isinstance(value, numbers.Integral | str) or _list_of(numbers.Integral)(value),
    "a layer's size, or a list of sizes",
)
FLAG = Kind(_one_of(numbers.Integral, np.bool_), "True or False")
TEXT = Kind(_one_of(str), "a text")
NAMES = Kind(lambda value: isinstance(value, str) or _list_of(str)(value), "a list of texts")
LABEL = Kind(_one_of(str, numbers.Real), "one of the labels, as a text or a number")
PATH = Kind(_one_of(str, os.PathLike), "a file's path")
PATH_OR_COLUMN = Kind(
    _one_of(str, os.PathLike, int),
    "a file's path or a column's number",
    from_array="as_examples(examples, labels) adds a list of them",
)
CLAMP = Kind(_is_clamp, "a dict from a unit's name or index to its value, such as {0: 1}")
FUNCTION = Kind(callable, "a function, which is called with the fraction done")

# These names mean the same wherever they appear.
USUAL: Mapping[str, Kind] = {
    "clamp": CLAMP,
    "coding": CODING,
    "examples": EXAMPLES,
    "labels": LABELS,
    "model": MODEL,
    "network": NETWORK_OR_RBM,
    "path": PATH,
    "patterns": PATTERNS,
    "progress": FUNCTION,
    "seed": WHOLE_NUMBER,
    "temperature": NUMBER,
}
