"""Libraries that are slow to import, and so are imported when they are first used."""

import importlib
import threading
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = ["library", "sparse", "special"]

# SciPy's parts import each other, so two threads that began at two of them could each be handed
# the other's half-made module.
_one_at_a_time = threading.RLock()


def library(name: str) -> ModuleType:
    """Imports another project's module, from any thread."""
    with _one_at_a_time:
        return importlib.import_module(name)


class _Deferred:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, member: str) -> object:
        if member.startswith("__"):  # as tools ask that walk through a module's globals
            raise AttributeError(member)
        value = getattr(library(self._name), member)
        setattr(self, member, value)
        return value


if TYPE_CHECKING:
    from scipy import sparse, special
else:
    sparse = _Deferred("scipy.sparse")
    special = _Deferred("scipy.special")
