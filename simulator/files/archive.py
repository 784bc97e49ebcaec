"""A zip of JSON and arrays, with a format number and a checksum over all that is in it."""

import hashlib
import json
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from simulator.arrays import Array
from simulator.errors import InputError
from simulator.files import binary

_STATE = "state.json"
_MOST_TEXT = 2**28


def _checksum(state: bytes, arrays: Sequence[Array]) -> str:
    digest = hashlib.sha256(state)
    for array in arrays:
        digest.update(f"{array.dtype.str}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def write_archive(
    path: Path, manifest: dict[str, Any], state: object, arrays: Sequence[Array]
) -> None:
    text = json.dumps(state, allow_nan=False, separators=(",", ":")).encode()
    if len(text) > _MOST_TEXT or sum(array.nbytes for array in arrays) > binary.MOST_BYTES - 2**24:
        raise InputError(f"the file would exceed the limit of {binary.MOST_BYTES >> 30} GB")
    manifest = manifest | {"sha256": _checksum(text, arrays)}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(binary.MANIFEST, json.dumps(manifest, indent=1))
        archive.writestr(_STATE, text)
        for number, array in enumerate(arrays):
            with archive.open(f"arrays/{number}.npy", "w") as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_archive(path: Path, newest: int) -> tuple[dict[str, Any], Any, list[Array]]:
    """The manifest, the state and the arrays, of a file in any format up to `newest`."""
    try:
        with binary.reporting_damage(), binary.open_zip(path) as archive:
            manifest = json.loads(_member(archive, binary.MANIFEST))
            if manifest["format"] not in range(1, newest + 1):
                raise InputError(
                    f"format {str(manifest['format'])[:20]} is not known to this Boltzmann Studio, "
                    f"which reads up to format {newest}; a newer version may have written it"
                )
            text = _member(archive, _STATE)
        named = binary.read_arrays(path)
        arrays = [named[f"arrays/{number}"] for number in range(len(named))]
        if _checksum(text, arrays) != manifest["sha256"]:
            raise InputError("the file is damaged: it has changed since it was saved")
        return manifest, json.loads(text), arrays
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"the file is damaged: a part is missing or broken ({error!s:.80})"
        ) from None


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > _MOST_TEXT:
        raise InputError(f"{name} exceeds the limit of {_MOST_TEXT >> 20} MB")
    return archive.read(name)
