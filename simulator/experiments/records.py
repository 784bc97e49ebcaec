"""An experiment's objects as plain JSON records and arrays, and back.

Only the kinds that assets/formats/saved.toml lists can be written or read, each with exactly its
listed fields. A file supplies values alone: it names no module, and nothing in it is run.
"""

import importlib
import math
import tomllib
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from simulator.arrays import Array
from simulator.boltzmann.network import Network
from simulator.files.bundled import ASSETS
from simulator.parameters import Parameters


class Kind(NamedTuple):
    name: str
    type: type
    fields: list[str]


@cache
def kinds() -> dict[str, Kind]:
    listed = tomllib.loads((ASSETS / "formats" / "saved.toml").read_text(encoding="utf-8"))
    found = {}
    for module, entries in listed.items():
        for name, fields in entries.items():
            home = importlib.import_module(f"simulator.{module}")
            found[name] = Kind(name, getattr(home, name.rpartition(":")[2]), fields.split())
    return found


def fields_of(thing: Any) -> dict[str, Any]:
    """Without those that are worked out on demand."""
    if isinstance(thing, tuple):
        return dict(zip(type(thing)._fields, thing, strict=True))  # type: ignore[attr-defined]
    held = dict(vars(thing)).items()
    return {k: v for k, v in held if not isinstance(getattr(type(thing), k, None), cached_property)}


class Packer:
    """Records come after those that they refer to. What is shared is written once."""

    def __init__(self) -> None:
        self.records: list[dict[str, Any]] = []
        self.arrays: list[Array] = []
        self._kinds = {kind.type: kind for kind in kinds().values()}
        self._places: dict[int, tuple[int, object]] = {}  # the object keeps its id from reuse

    def pack(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return {"scalar": [value.dtype.name, self.pack(value.item())]}
        if isinstance(value, float):
            return value if math.isfinite(value) else {"float": str(value)}
        if value is None or type(value) in (bool, int, str):
            return value
        if type(value) is list:
            return [self.pack(item) for item in value]
        if type(value) in (tuple, frozenset):
            return {type(value).__name__: [self.pack(item) for item in value]}
        if type(value) is range:
            return {"range": [value.start, value.stop, value.step]}
        if type(value) is dict:
            return {"map": [[self.pack(key), self.pack(item)] for key, item in value.items()]}
        if id(value) not in self._places:
            self.records.append(self._record(value))
            self._places[id(value)] = len(self.records) - 1, value
        return {"record": self._places[id(value)][0]}

    def _record(self, thing: Any) -> dict[str, Any]:
        if isinstance(thing, np.ndarray):
            self.arrays.append(thing)
            return {
                "kind": "array",
                "number": len(self.arrays) - 1,
                "fixed": not thing.flags.writeable,
            }
        if isinstance(thing, sparse.csr_array):
            return {"kind": "sparse", "rows": self.pack([thing.data, thing.indices, thing.indptr])}
        if type(thing) is object:
            return {"kind": "identity"}
        kind, fields = self._kinds[type(thing)], fields_of(thing)
        if set(fields) != set(kind.fields):
            raise TypeError(f"{kind.name} has changed, so the saved format needs a new version")
        return {
            "kind": kind.name,
            "fields": {name: self.pack(fields[name]) for name in kind.fields},
        }


class Unpacker:
    def __init__(self, records: list[dict[str, Any]], arrays: list[Array]) -> None:
        self._arrays = arrays
        self._things: list[object] = []
        for record in records:
            self._things.append(self._thing(record))

    def unpack(self, value: Any) -> Any:
        match value:
            case list(items):
                return [self.unpack(item) for item in items]
            case {"record": int(place)}:
                return self._things[place]
            case {"tuple": list(items)}:
                return tuple(self.unpack(items))
            case {"frozenset": list(items)}:
                return frozenset(self.unpack(items))
            case {"range": [int(start), int(stop), int(step)]}:
                return range(start, stop, step)
            case {"map": list(pairs)}:
                return dict(self.unpack(pairs))
            case {"float": str(text)}:
                return float(text)
            case {"scalar": [str(kind), number]} if np.dtype(kind).kind in "biuf":
                return np.dtype(kind).type(self.unpack(number))
            case dict():
                raise ValueError("a value of an unknown kind")
        return value

    def _thing(self, record: dict[str, Any]) -> object:
        if record["kind"] == "array":
            array = self._arrays[record["number"]]
            return array if record["fixed"] else array.copy(order="K")
        if record["kind"] == "sparse":
            values, columns, starts = self.unpack(record["rows"])
            matrix = sparse.csr_array((values, columns, starts), shape=(len(starts) - 1,) * 2)
            matrix.check_format(full_check=True)
            return matrix
        if record["kind"] == "identity":
            return object()
        kind = kinds()[record["kind"]]
        fields = {name: self.unpack(record["fields"][name]) for name in kind.fields}
        if kind.type is Network:
            del fields["size"]
            return Network(fields.pop("_matrix"), **fields)
        if issubclass(kind.type, Parameters):
            return kind.type.checked(fields)
        if issubclass(kind.type, tuple):
            return kind.type(**fields)
        thing: object = object.__new__(kind.type)
        vars(thing).update(fields)
        return thing
