"""MATLAB's .mat files: data with its labels, a weight matrix, or an RBM."""

import re
from functools import cached_property
from itertools import permutations

import numpy as np

from simulator.arrays import Array
from simulator.boltzmann.network import changed
from simulator.boltzmann.problem import Problem
from simulator.errors import InputError
from simulator.files.arrays.mat_variables import read_variables
from simulator.files.data_source import Source
from simulator.files.error_messages import quoted
from simulator.files.formats.array_format import ArrayReader
from simulator.files.formats.base import Content
from simulator.files.networks.weight_matrix import problem_in_array

_MOST_SEARCHED = 50  # lists, among which to look for an RBM's biases


class MatlabReader(ArrayReader):
    name = "a MATLAB file"

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return _is_version_4(source) or bool(re.match(rb"MATLAB \d\.\d MAT", source.signature))

    @cached_property
    def arrays(self) -> dict[str, Array]:
        """The variables, under the names that an npz file of the same content would have."""
        if _is_version_4(self.source):
            raise InputError("this is a MATLAB v4 file; save it again with save(name, '-v7')")
        variables = read_variables(self.source.paths[0])
        found = {name: value for name, value in variables.items() if value is not None}
        if "W0" in found:  # a stack under our own names
            return found
        kept = {name: value for name, value in found.items() if value.size > 1}
        if not kept:
            raise InputError("this MATLAB file holds no matrix of real numbers")
        names = None if self.options.form in ("points", "patterns") else self._rbm_names(kept)
        if others := [name for name in variables if name not in (names or kept)]:
            self.source.add_note(f"Variables left out: {_listed(others)}.")
        if names:
            return self._rbm(kept, *names)
        if len(kept) == 1:
            return {"": self._examples_first(next(iter(kept.values())), [])}
        lengths = [len(value) for value in kept.values() if value.ndim == 1]
        return {
            "W (a matrix)" if name == "W" else name: self._examples_first(value, lengths)
            for name, value in kept.items()
        }

    def problem(self) -> Problem:
        if (parts := self._weights_and_biases()) is None:
            return super().problem()
        self.offer_corrections()
        network = problem_in_array(parts[0], self.options, self.source.add_note).network
        self.source.add_note("The list beside the weights is read as the biases.")
        return Problem(changed(network, biases=network.biases + parts[1]))

    def guess_content(self) -> Content:
        return self.problem() if self._weights_and_biases() else super().guess_content()

    def _weights_and_biases(self) -> tuple[Array, Array] | None:
        """The file's two variables, if they are a symmetric matrix and a number for each row."""
        if len(self.arrays) != 2 or self.options.form not in ("auto", "weights"):
            return None
        biases, weights = sorted(self.arrays.values(), key=np.ndim)
        fits = biases.ndim == 1 and weights.shape == biases.shape * 2
        numeric = _is_numeric(biases) and _is_numeric(weights)
        return (weights, biases) if fits and numeric and np.allclose(weights, weights.T) else None

    def _rbm_names(self, variables: dict[str, Array]) -> tuple[str, str, str] | None:
        """The names of a matrix of weights, and of the biases of its rows and of its columns."""
        numeric = {name: value for name, value in variables.items() if _is_numeric(value)}
        lists = [name for name, value in numeric.items() if value.ndim == 1][:_MOST_SEARCHED]
        fitting: dict[frozenset[str], tuple[str, str, str]] = {}
        for name, matrix in numeric.items():
            if matrix.ndim == 2 and _may_be_weights(name, matrix):
                for rows, columns in permutations(lists, 2):
                    if matrix.shape == (len(numeric[rows]), len(numeric[columns])):
                        fitting.setdefault(frozenset((name, rows, columns)), (name, rows, columns))
        if len(fitting) > 1:
            raise InputError(
                f"several RBMs could be made of {_listed(sorted(set().union(*fitting)))}; save "
                "one matrix with its two biases, or name a stack's arrays W0, a0, b0, W1 and so on"
            )
        return next(iter(fitting.values()), None)

    def _rbm(
        self, variables: dict[str, Array], matrix: str, rows: str, columns: str
    ) -> dict[str, Array]:
        """The biases' names say which side is visible, and otherwise it is the rows."""
        self.offer_corrections()
        weights = variables[matrix]
        turned = _seems_visible(columns, rows) != (self.options.examples == "columns")
        visible, hidden = (columns, rows) if turned else (rows, columns)
        if len(weights) == weights.shape[1]:  # its shape does not pair it with the biases
            turned = self.options.examples == "columns"
        if turned:
            weights = weights.T
        other = "rows" if self.options.examples == "columns" else "columns"
        self.source.add_note(
            f"Read as an RBM with the weights {quoted(matrix)}, the visible biases "
            f"{quoted(visible)} and the hidden biases {quoted(hidden)}; to swap the layers, give "
            f"--read examples={other}."
        )
        return {"W": weights, "a": variables[visible], "b": variables[hidden]}

    def _examples_first(self, array: Array, label_counts: list[int]) -> Array:
        """MATLAB often counts examples along the last axis, as labels or square pictures show."""
        if array.ndim < 2 or len(array) in label_counts or self.options.examples == "columns":
            return array
        square_pictures = array.ndim == 3 and len(array) == array.shape[1] != array.shape[2]
        if array.shape[-1] not in label_counts and not square_pictures:
            return array
        self.source.add_note(f"The last dimension counts the examples: {array.shape[-1]:,}.")
        return np.moveaxis(array, -1, 0)


def _is_version_4(source: Source) -> bool:
    """Such a file opens with a small number for its type, where text has no zero bytes."""
    return source.suffix == ".mat" and source.signature[2:4] == b"\0\0"


def _listed(names: list[str]) -> str:
    return ", ".join(map(quoted, names[:8])) + (", …" if len(names) > 8 else "")


def _is_numeric(array: Array) -> bool:
    return array.dtype.kind in "biuf"


def _last_word(name: str) -> str:
    return name.rpartition(".")[2].lower()


def _may_be_weights(name: str, matrix: Array) -> bool:
    """Bits or grey levels, beside their labels and their means, have the shapes of an RBM too."""
    if re.match(r"w\d*$|.*weight|vishid", _last_word(name)):
        return True
    is_data = re.match(r"x$|.*(data|train|test)", _last_word(name))
    return (
        not is_data
        and not np.isin(matrix, (-1, 0, 1)).all()
        and (matrix.min() < 0 or (matrix.dtype.kind == "f" and bool((matrix % 1).any())))
    )


def _seems_visible(name: str, other: str) -> bool:
    """Whether `name` is likelier than `other` to name the visible biases."""
    words = _last_word(name), _last_word(other)
    first, second = (("v" in word) - ("h" in word) for word in words)
    return first > second or words in (("a", "b"), ("b", "c"))
