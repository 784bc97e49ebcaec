"""Numba's side of `jit`: its options, its cache, and the parts of compiling that we can spare.

None of this changes the code that a kernel runs. Left alone, Numba would also make a wrapper for C
around every function, and one for Python around each helper that is only ever inlined.
"""

import gc
import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, codegen, compiler, serialize
from numba.core.registry import cpu_target

from simulator.kernels import cache, simd_intrinsics

# Reordering sums lets loops vectorise. The other fast-math flags would drop NaN and infinity.
_REORDERING = {"reassoc", "contract"}
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


class _Definitions:
    """An LLVM module, less the functions that it only declares."""

    def __init__(self, module: Any) -> None:
        self.functions = [each for each in module.functions if not each.is_declaration]


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Numba builds a whole pipeline of passes for each function, even one without a body."""
        module.data_layout = self._codegen._data_layout
        super()._optimize_functions(_Definitions(module))


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        library = _Library(self.state.targetctx.codegen(), function.__qualname__)
        library.enable_object_caching()
        self.state.library = library
        collecting = gc.isenabled()
        gc.disable()  # compiling makes millions of objects, and keeps most until it is done
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


class _Cache(caching.NullCache):  # type: ignore[misc]
    """Keeps a dispatcher's results in our `cache`."""

    def __init__(self, function: Callable[..., Any], name: str) -> None:
        self._name = name
        # Its own file may lie outside the kernels' package, as the graph's does.
        self._source = hashlib.sha256(Path(inspect.getfile(function)).read_bytes()).hexdigest()

    def _variant(self, signature: Any, generator: Any) -> str:
        versions = sys.implementation.cache_tag, numba.__version__, self._source
        return str((versions, generator.magic_tuple(), [str(kind) for kind in signature]))

    def load_overload(self, signature: Any, context: Any) -> Any:
        content = cache.load(self._name, self._variant(signature, context.codegen()))
        context.refresh()
        return content and compiler.CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # which are addresses in this process
            variant = self._variant(signature, result.codegen)
            cache.save(self._name, variant, serialize.dumps(result._reduce()))


def _cached(function: Callable[..., Any], name: str, **options: Any) -> Any:
    dispatcher = numba.njit(function, pipeline_class=_Compiler, **_OPTIONS, **options)
    dispatcher._cache = _Cache(function, name)
    return dispatcher


def for_kernel(function: Callable[..., Any], name: str) -> Any:
    return _cached(function, name, nogil=True, fastmath=_REORDERING)


def for_helper_in_python(function: Callable[..., Any], name: str) -> Any:
    return _cached(function, name)


def for_helper(function: Callable[..., Any]) -> Any:
    options = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
    return numba.njit(function, pipeline_class=_Compiler, **options)


def type_of_intrinsic(name: str) -> Any:
    return cpu_target.typing_context.resolve_value_type(getattr(simd_intrinsics, name))
