"""The variables of a MATLAB file (-v6 or -v7), through SciPy.

SciPy's compiled reader trusts a file's tags: a wrong one takes all the memory or ends the process.
So they are checked first.
"""

import math
import struct
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import loadmat

from simulator.arrays import Array
from simulator.errors import InputError
from simulator.files.arrays.npy_and_idx import MOST_BYTES

_HEADER_BYTES = 128
_VALUE_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_MATRIX, _COMPRESSED = 14, 15
_SPARSE_CLASS, _OPAQUE_CLASS = 5, 17
_PLAIN_CLASSES = range(4, 16)  # text, sparse and numbers, which hold no other variables
_COMPLEX_FLAG = 0x800
_DEEPEST = 32
_TOO_LARGE = f"the arrays are larger than the limit of {MOST_BYTES >> 30} GB"


def read_variables(path: Path) -> dict[str, Array | None]:
    """Each variable by name, with a struct's fields as "name.field", and rows and columns as lists.
    One that holds neither real numbers nor texts is None."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(_TOO_LARGE)
    try:
        _check_file(path.read_bytes())
        with warnings.catch_warnings(action="ignore"):
            loaded = loadmat(str(path), appendmat=False)
        found = [
            pair
            for name, value in loaded.items()
            if not name.startswith("__")
            for pair in _flattened(name, value)
        ]
        thin: list[Any] = [value for _, value in found if sparse.issparse(value)]
        if sum(math.prod(matrix.shape) * matrix.dtype.itemsize for matrix in thin) > MOST_BYTES:
            raise InputError(_TOO_LARGE)
        return {name: _as_array(value) for name, value in found}
    except InputError:
        raise
    except Exception:  # SciPy reports damage with errors of every kind
        raise InputError("this MATLAB file is damaged or cut short") from None


def _check_file(content: bytes) -> None:
    order = {b"IM": "<", b"MI": ">"}[content[_HEADER_BYTES - 2 : _HEADER_BYTES]]
    elements = list(_elements(memoryview(content)[_HEADER_BYTES:], order))
    sizes = [
        8 + struct.unpack_from(order + "I", zlib.decompressobj().decompress(body[:4096], 8), 4)[0]
        if kind == _COMPRESSED
        else len(body)
        for kind, body in elements
    ]
    if sum(sizes) > MOST_BYTES:
        raise InputError(_TOO_LARGE)
    for (kind, body), size in zip(elements, sizes, strict=True):
        if kind == _COMPRESSED:
            unpacked = zlib.decompressobj().decompress(body, size)
            _check_matrix(next(_elements(memoryview(unpacked), order))[1], order, 0)
        else:
            _check_matrix(body, order, 0)


def _elements(content: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """The type and the bytes of each tagged element."""
    position = 0
    while position < len(content):
        kind, size = struct.unpack_from(order + "II", content, position)
        if kind >> 16:  # up to four bytes share the tag's eight
            kind, size, start, end = kind & 0xFFFF, kind >> 16, position + 4, position + 8
        else:
            start = position + 8
            end = start + size + (0 if kind == _COMPRESSED else -size % 8)
        if start + size > min(end, len(content)):
            raise ValueError("an element overruns its place")
        yield kind, content[start : start + size]
        position = end


def _check_matrix(content: memoryview, order: str, depth: int) -> None:
    if not content:
        return
    parts = list(_elements(content, order))
    flags, _ = struct.unpack(order + "II", parts[0][1])
    array_class = flags & 0xFF
    values = [kind for kind, _ in parts if kind != _MATRIX]
    if depth > _DEEPEST or not _VALUE_TYPES.issuperset(values):
        raise ValueError("an element is of no known type")
    expected = (6 if array_class == _SPARSE_CLASS else 4) + bool(flags & _COMPLEX_FLAG)
    if array_class in _PLAIN_CLASSES and not len(values) == len(parts) == expected:
        raise ValueError("an array lacks some of its parts")
    if array_class not in (_SPARSE_CLASS, _OPAQUE_CLASS):
        shape = np.frombuffer(parts[1][1], order + "u4").tolist()
        if len(shape) < 2 or math.prod(shape) > len(content):
            raise ValueError("an array announces more values than it holds")
    for kind, body in parts:
        if kind == _MATRIX:
            _check_matrix(body, order, depth + 1)


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if type(value) is np.ndarray and value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            yield from _flattened(f"{name}.{field}", value.flat[0][field])
    else:
        yield name, value


def _as_array(value: Any) -> Array | None:
    if sparse.issparse(value):
        columns: Any = value
        columns.check_format(full_check=True)
        if (np.diff(columns.indptr) < 0).any():  # which that check misses in an empty matrix
            raise ValueError("the columns overlap")
        value = columns.toarray()
    if not isinstance(value, np.ndarray) or not value.size:
        return None
    if value.dtype.kind == "O" and all(_is_one_text(cell) for cell in value.flat):
        value = np.array([cell.item() for cell in value.flat]).reshape(value.shape)
    if value.dtype.kind not in "biufU":
        return None
    array: Array = np.char.rstrip(value) if value.dtype.kind == "U" else value
    return array.ravel() if array.ndim == 2 and 1 in array.shape else array


def _is_one_text(cell: Any) -> bool:
    return isinstance(cell, np.ndarray) and cell.dtype.kind == "U" and cell.size == 1
