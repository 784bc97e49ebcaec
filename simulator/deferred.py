"""Libraries that are slow to import, and so are imported when they are first used."""

import functools
import importlib
import threading
from collections.abc import Callable
from types import ModuleType
from typing import Any

# SciPy's parts import each other, so two threads that began at two of them could each be handed
# the other's half-made module.
_one_at_a_time = threading.RLock()


def library(name: str) -> ModuleType:
    """Imports another project's module, from any thread."""
    with _one_at_a_time:
        return importlib.import_module(name)


def deferred_function(module: str, name: str) -> Callable[..., Any]:
    found = functools.cache(lambda: getattr(library(module), name))
    return lambda *arguments, **keywords: found()(*arguments, **keywords)


class DeferredModule:
    """Stands for a module, which is imported when one of its members is first read."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, member: str) -> Any:
        if member.startswith("__"):  # as tools ask that walk through a module's globals
            raise AttributeError(member)
        return getattr(library(self._name), member)
