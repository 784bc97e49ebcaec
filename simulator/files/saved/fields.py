"""Reading the values of a saved file, each checked for its type, range and shape."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, NoReturn, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from simulator.errors import InputError
from simulator.parameters import Parameters

# Text, numbers, None and arrays, in nested dicts and lists: all that a file can hold.
Packed = dict[str, Any]
ANY = None  # in a shape: a side of any length
IDENTITY = "id"  # the key of a number that tells one object from another, and means nothing else

_LARGEST = 2**62
_Value = TypeVar("_Value")
_Word = TypeVar("_Word", bound=str)
_Scalar = TypeVar("_Scalar", bound=np.generic)
_Parameters = TypeVar("_Parameters", bound=Parameters)
_Key = str | int


class DamagedError(InputError):
    """A saved file has a value that its schema does not allow."""


def pack_optional(value: _Value | None, pack: Callable[[_Value], Any]) -> Any:
    return None if value is None else pack(value)


class Fields:
    """One dict or list in a saved file. A fault is reported with the path that leads to it."""

    def __init__(self, values: Any, path: str = "", memo: dict[Any, Any] | None = None) -> None:
        self._values: Any = dict(enumerate(values)) if isinstance(values, list) else values
        self._path = path
        self._memo = {} if memo is None else memo  # shared by all parts of the file
        if not isinstance(self._values, dict):
            self.refuse("", "a table or a list")

    def _place(self, key: _Key) -> str:
        return f"{self._path}/{key!s:.40}".strip("/")

    def refuse(self, key: _Key, wanted: str) -> NoReturn:
        raise DamagedError(f"the file is damaged: {self._place(key)} must be {wanted}")

    def keys(self) -> list[Any]:
        return list(self._values)

    def has(self, key: _Key) -> bool:
        return self._values.get(key) is not None

    def value(self, key: _Key) -> Any:
        """Unchecked, for the caller to validate."""
        if key not in self._values:
            raise DamagedError(f"the file is damaged: {self._place(key)} is missing")
        return self._values[key]

    def part(self, key: _Key) -> "Fields":
        return Fields(self.value(key), self._place(key), self._memo)

    def changed(self, change: Callable[[Any], Any]) -> "Fields":
        """This part, once `change` has rewritten its values."""
        return Fields(change(self._values), self._path, self._memo)

    def items(self, key: _Key, least: int = 0, most: int = _LARGEST) -> "Fields":
        """A list, whose entries are then read by their numbers."""
        values = self.value(key)
        if not isinstance(values, list) or not least <= len(values) <= most:
            self.refuse(key, f"a list of {_spelled_range(least, most)} entries")
        return self.part(key)

    def parts(self, key: _Key, least: int = 0, most: int = _LARGEST) -> list["Fields"]:
        items = self.items(key, least, most)
        return [items.part(place) for place in items.keys()]  # noqa: SIM118 (not a dict)

    def each(
        self,
        key: _Key,
        read: Callable[["Fields", int], _Value],
        least: int = 0,
        most: int = _LARGEST,
    ) -> tuple[_Value, ...]:
        """A list, read entry by entry, as in `each("names", Fields.text)`."""
        items = self.items(key, least, most)
        return tuple(read(items, place) for place in items.keys())  # noqa: SIM118 (not a dict)

    def optional(self, key: _Key, read: Callable[..., _Value], *more: Any) -> _Value | None:
        """`read(part, *more)`, or None where the file has no such part."""
        return read(self.part(key), *more) if self.has(key) else None

    def flag(self, key: _Key) -> bool:
        if not isinstance(value := self.value(key), bool):
            self.refuse(key, "true or false")
        return value

    def integer(self, key: _Key, least: int = 0, most: int = _LARGEST) -> int:
        value = self.value(key)
        if type(value) is not int or not least <= value <= most:
            self.refuse(key, f"a whole number, {_spelled_range(least, most)}")
        return value

    def number(self, key: _Key) -> float:
        if type(value := self.value(key)) not in (int, float):
            self.refuse(key, "a number")
        return float(value)

    def text(self, key: _Key) -> str:
        if not isinstance(value := self.value(key), str):
            self.refuse(key, "text")
        return value

    def choice(self, key: _Key, choices: Collection[_Word]) -> _Word:
        if (value := self.text(key)) not in choices:
            self.refuse(key, f"one of {', '.join(choices)}")
        return cast("_Word", value)

    def constant(self, key: _Key, kind: type[_Scalar], *shape: int | None) -> NDArray[_Scalar]:
        """A read-only array, which other parts of the file may share."""
        array = self.value(key)
        fits = (
            isinstance(array, np.ndarray)
            and np.issubdtype(array.dtype, kind)
            and array.dtype.isnative
            and array.ndim == len(shape)
            and all(side in (ANY, found) for side, found in zip(shape, array.shape, strict=True))
        )
        if not fits:
            sides = ", ".join("any" if side is ANY else str(side) for side in shape)
            found = f", not {array.dtype} {array.shape}" if isinstance(array, np.ndarray) else ""
            self.refuse(key, f"an array of {kind.__name__} ({sides}){found}")
        return cast("NDArray[_Scalar]", array)

    def array(self, key: _Key, kind: type[_Scalar], *shape: int | None) -> NDArray[_Scalar]:
        """A writable array. Kernels are compiled for one sort or the other, never for both."""
        return self.constant(key, kind, *shape).copy(order="K")

    def optional_array(
        self, key: _Key, kind: type[_Scalar], *shape: int | None
    ) -> NDArray[_Scalar] | None:
        return self.array(key, kind, *shape) if self.has(key) else None

    def indices(self, key: _Key, below: int, *shape: int | None) -> NDArray[np.int64]:
        array = self.array(key, np.int64, *shape)
        if array.size and not 0 <= array.min() <= array.max() < below:
            self.refuse(key, f"numbers from 0 to {below - 1}")
        return array

    def parameters(self, key: _Key, kind: type[_Parameters]) -> _Parameters:
        """A parameter that the file does not have takes its default."""
        part = self.part(key)
        if unknown := part._values.keys() - kind.model_fields.keys():
            raise InputError(
                f"the parameter {min(map(str, unknown))[:40]!r} is not known to this Boltzmann "
                "Studio; a newer version may have written the file"
            )
        try:
            return part.shared(lambda part: kind.checked(part._values), kind)
        except InputError as error:
            raise DamagedError(f"the file is damaged: {part._path}, {error}") from None

    def shared(self, read: Callable[["Fields"], _Value], label: object = None) -> _Value:
        """`read(self)`, made only once for all equal parts, as checkpoints share it in memory."""
        key = label or read, _contents(self._values)
        if key not in self._memo:
            self._memo[key] = read(self)
        return cast("_Value", self._memo[key])

    def identity(self) -> object:
        """The same object for all parts that were packed with the same IDENTITY."""
        return self._memo.setdefault((IDENTITY, self.integer(IDENTITY)), object())


def _contents(value: Any) -> object:
    """A key for a dict. Equal arrays in a file are one array, so identity will do for them."""
    if isinstance(value, np.ndarray):
        return "array", id(value)
    if isinstance(value, dict):
        return "table", *_contents_of_all(value.items())
    if isinstance(value, list | tuple):
        return "list", *_contents_of_all(value)
    return type(value), value


def _contents_of_all(values: Iterable[Any]) -> list[object]:
    return [_contents(value) for value in values]


def _spelled_range(least: int, most: int) -> str:
    if least == most:
        return f"exactly {least:,}"
    return f"{least:,} or more" if most == _LARGEST else f"{least:,} to {most:,}"
