"""The one way that kernels are declared. Numba is imported only when the first is called."""

import functools
import importlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

from simulator.deferred import library
from simulator.kernels import cache

_Function = TypeVar("_Function", bound=Callable[..., Any])

ENGINE_VERSION = cache.ENGINE_VERSION
_kernels: list["_Kernel"] = []


def _dispatchers() -> ModuleType:
    library("scipy.linalg")  # Numba would import it later, perhaps beside another thread
    library("numba")
    from simulator.kernels import dispatchers

    return dispatchers


class _Kernel:
    """Stands for Numba's dispatcher, in Python and in other kernels."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"

    @functools.cached_property
    def dispatcher(self) -> Any:
        return _dispatchers().for_kernel(self.function, self.name)

    @property
    def _numba_type_(self) -> Any:
        return self.dispatcher._numba_type_

    @property
    def is_loaded(self) -> bool:
        return "dispatcher" in vars(self) and bool(self.dispatcher.overloads)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.dispatcher(*arguments, **keywords)


class _Helper(_Kernel):
    """Kernels call a form of it that has no wrapper for Python, and so compiles sooner."""

    @functools.cached_property
    def dispatcher(self) -> Any:
        return _dispatchers().for_helper_in_python(self.function, self.name)

    @functools.cached_property
    def _in_kernels(self) -> Any:
        return _dispatchers().for_helper(self.function)

    @property
    def _numba_type_(self) -> Any:
        return self._in_kernels._numba_type_


class Intrinsic:
    """Stands for the function of this name in `simd_intrinsics`, which only kernels can call."""

    def __init__(self, name: str) -> None:
        self._name = name

    @property
    def _numba_type_(self) -> Any:
        return _dispatchers().type_of_intrinsic(self._name)

    def __call__(self, *_: Any) -> Any:
        raise TypeError(f"only a kernel can call {self._name}")


def kernel(function: _Function) -> _Function:
    """Compile on first use, release the GIL while running, and cache on disk where possible."""
    _kernels.append(declared := _Kernel(function))
    return cast("_Function", declared)


def inlined(function: _Function) -> _Function:
    """A helper for kernels, merged into each caller so that the caller's loop can vectorise."""
    return cast("_Function", _Helper(function))


@functools.cache
def _modules_with_kernels() -> list[str]:
    sources = Path(__file__).parent.glob("*.py")
    return [f"{__package__}.{each.stem}" for each in sources if b"\n@kernel" in each.read_bytes()]


def compiled_kernels() -> dict[str, bool]:
    """For each kernel, whether some signature of it is in memory or on disk."""
    for module in _modules_with_kernels():
        importlib.import_module(module)
    on_disk = cache.cached_kernels()
    return {each.name: each.name in on_disk or each.is_loaded for each in _kernels}
