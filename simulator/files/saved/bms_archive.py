"""A zip of JSON and arrays, with a format number and a checksum over all that is in it."""

import hashlib
import json
import math
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simulator.arrays import Array
from simulator.errors import InputError
from simulator.files.arrays import npy_and_idx
from simulator.files.saved.fields import Packed
from simulator.files.zip_files import open_zip, reporting_damage

MANIFEST = "experiment.json"  # the member that marks a saved experiment
_STATE = "state.json"
_MOST_TEXT = 2**28


class Archive(NamedTuple):
    """`content` is JSON, which refers to `arrays` by their places."""

    format: int
    content: Any
    arrays: list[Array]


def _checksum(text: bytes, arrays: Sequence[Array]) -> str:
    digest = hashlib.sha256(text)
    for array in arrays:
        digest.update(f"{array.dtype.str}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


class _ArrayCollector:
    """Turns packed values into JSON. An array that several checkpoints share is kept once."""

    def __init__(self) -> None:
        self.arrays: list[Array] = []
        self._by_identity: dict[int, int] = {}
        self._by_content: dict[tuple[str, bool], int] = {}

    def to_json(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return {"$array": self._place_of(value)}
        if isinstance(value, np.generic):
            return self.to_json(value.item())
        if isinstance(value, float) and not math.isfinite(value):
            return {"$float": str(value)}
        if isinstance(value, dict):
            return {key: self.to_json(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.to_json(item) for item in value]
        return value

    def _place_of(self, array: Array) -> int:
        if id(array) not in self._by_identity:
            # The layout counts, because sums over rows and over columns round differently.
            content = _checksum(b"", [array]), np.isfortran(array)
            if content not in self._by_content:
                self._by_content[content] = len(self.arrays)
                self.arrays.append(array)
            self._by_identity[id(array)] = self._by_content[content]
        return self._by_identity[id(array)]


def archive_of(version: int, packed: Packed) -> Archive:
    collector = _ArrayCollector()
    return Archive(version, collector.to_json(packed), collector.arrays)


def packed_in(archive: Archive) -> Any:
    """The reverse of `archive_of`: the content, with its arrays back in their places."""

    def restored(value: Any) -> Any:
        match value:
            case {"$array": int(place)}:
                return archive.arrays[place]
            case {"$float": str(text)}:
                return float(text)
            case dict():
                return {key: restored(item) for key, item in value.items()}
            case list():
                return [restored(item) for item in value]
        return value

    return restored(archive.content)


def write_archive(
    path: Path, archive: Archive, summary: dict[str, Any], compressed: bool = True
) -> None:
    """`summary` goes beside the format number, for whoever looks into the zip."""
    text = json.dumps(archive.content, allow_nan=False, separators=(",", ":")).encode()
    size = sum(array.nbytes for array in archive.arrays)
    if len(text) > _MOST_TEXT or size > npy_and_idx.MOST_BYTES - 2**24:
        raise InputError(f"the file would exceed the limit of {npy_and_idx.MOST_BYTES >> 30} GB")
    manifest = {"format": archive.format, **summary, "sha256": _checksum(text, archive.arrays)}
    method = zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED
    with zipfile.ZipFile(path, "w", method, compresslevel=1) as file:
        file.writestr(MANIFEST, json.dumps(manifest, indent=1))
        file.writestr(_STATE, text)
        for number, array in enumerate(archive.arrays):
            with file.open(f"arrays/{number}.npy", "w") as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_archive(path: Path, newest: int) -> Archive:
    """A file in any format up to `newest`."""
    try:
        with reporting_damage(), open_zip(path) as file:
            manifest = json.loads(_member(file, MANIFEST))
            if manifest["format"] not in range(1, newest + 1):
                raise InputError(
                    f"format {str(manifest['format'])[:20]} is not known to this Boltzmann Studio, "
                    f"which reads up to format {newest}; a newer version may have written it"
                )
            text = _member(file, _STATE)
            has_arrays = any(name.endswith(".npy") for name in file.namelist())
        named = npy_and_idx.read_arrays(path) if has_arrays else {}
        arrays = [named[f"arrays/{number}"] for number in range(len(named))]
        if _checksum(text, arrays) != manifest["sha256"]:
            raise InputError("the file is damaged: it has changed since it was saved")
        return Archive(int(manifest["format"]), json.loads(text), arrays)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"the file is damaged: a part is missing or broken ({error!s:.80})"
        ) from None


def _member(file: zipfile.ZipFile, name: str) -> bytes:
    if file.getinfo(name).file_size > _MOST_TEXT:
        raise InputError(f"{name} exceeds the limit of {_MOST_TEXT >> 20} MB")
    return file.read(name)
