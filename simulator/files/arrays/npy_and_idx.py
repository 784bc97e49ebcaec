"""Arrays in binary files: IDX (gzipped or not), npy and npz. Sizes are checked before memory is
taken, and nothing is ever unpickled."""

import gzip
import math
import tokenize
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from simulator.arrays import Array, frozen
from simulator.errors import InputError
from simulator.files.progress import report
from simulator.files.zip_files import ZIP_SIGNATURE, open_zip, reporting_damage

MOST_BYTES = 2**31
_CHUNK = 1 << 22
_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
_GZIP = b"\x1f\x8b"
_NPY = b"\x93NUMPY"
_BAD_HEADER = (ValueError, SyntaxError, TypeError, tokenize.TokenError)


def is_npy_or_idx(signature: bytes) -> bool:
    """Whether a file's first bytes are those of npy, of IDX, or of gzip, which may hold IDX."""
    return signature.startswith((_GZIP, _NPY)) or _is_idx(signature)


def read_arrays(path: Path) -> dict[str, Array]:
    """The arrays in a file, by name. A file with a single array names it ""."""
    with path.open("rb") as file, reporting_damage():
        start = file.read(6)
        file.seek(0)
        if start.startswith(ZIP_SIGNATURE):
            return _read_npz(file)
        if start.startswith(_NPY):
            return {"": _read_npy(file)}
        source = gzip.GzipFile(fileobj=file) if start.startswith(_GZIP) else file
        return {"": _read_idx(cast("IO[bytes]", source))}


def _is_idx(start: bytes) -> bool:
    return len(start) >= 4 and start[:2] == b"\0\0" and start[2] in _IDX_TYPES and 0 < start[3] < 5


def _read_idx(file: IO[bytes]) -> Array:
    start = file.read(4)
    if not _is_idx(start):
        raise InputError("this is not an IDX file; of compressed files, only IDX and npz are read")
    shape = _read_values(file, (start[3],), np.dtype(">u4"))
    values = _read_values(file, tuple(shape.tolist()), np.dtype(_IDX_TYPES[start[2]]))
    if file.read(1):
        raise InputError(f"there are more values than the header's {_shape_text(values.shape)}")
    return values


def _read_npy(file: IO[bytes]) -> Array:
    try:
        is_version_1 = np.lib.format.read_magic(file) == (1, 0)
        read_header = (
            np.lib.format.read_array_header_1_0
            if is_version_1
            else np.lib.format.read_array_header_2_0
        )
        shape, fortran_order, dtype = read_header(file)
    except _BAD_HEADER:
        raise InputError("the array's header is damaged") from None
    if dtype.kind not in "biufUS" or not dtype.itemsize or min(shape, default=0) < 0:
        raise InputError("only arrays of real numbers or text are read, never pickled objects")
    if fortran_order:
        return _read_values(file, shape[::-1], dtype).T
    return _read_values(file, shape, dtype)


def _read_npz(file: IO[bytes]) -> dict[str, Array]:
    archive = open_zip(file)
    members = [item for item in archive.infolist() if item.filename.endswith(".npy")]
    if not members:
        raise InputError("this zip file holds no NumPy arrays")
    if sum(item.file_size for item in members) > MOST_BYTES:
        raise InputError(f"the arrays are larger than the limit of {MOST_BYTES >> 30} GB")
    arrays = {}
    for item in members:
        try:
            with archive.open(item) as member:
                arrays[item.filename.removesuffix(".npy")] = _read_npy(member)
        except (RuntimeError, ValueError) as error:  # our own, or a locked or misnamed member
            raise InputError(f"{item.filename[:40]}: {error}") from None
    return arrays


def _read_values(file: IO[bytes], shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    if math.prod(max(1, side) for side in shape) * dtype.itemsize > MOST_BYTES:
        raise InputError(f"{_shape_text(shape)} values exceed the limit of {MOST_BYTES >> 30} GB")
    size = math.prod(shape) * dtype.itemsize
    content = bytearray()
    while len(content) < size:
        if not (chunk := file.read(min(_CHUNK, size - len(content)))):
            raise InputError(f"the file is cut short: it should hold {_shape_text(shape)} values")
        content += chunk
        report(len(content) / size)
    return frozen(np.frombuffer(content, dtype).reshape(shape))


def _shape_text(shape: tuple[int, ...]) -> str:
    return " × ".join(f"{side:,}" for side in shape) or "1"
