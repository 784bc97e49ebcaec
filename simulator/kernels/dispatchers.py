"""Numba's side of `jit`: its options, its cache, and the parts of compiling that we can spare.

Left alone, Numba would copy each kernel into every kernel that calls it and optimise it there
again, optimise the wrappers for Python, make a wrapper for C around every function, and make
machine code for helpers that are only ever inlined. That is half of all its work.
"""

import gc
import hashlib
import inspect
import pickle
import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numba
from numba.core import caching, codegen, compiler, serialize
from numba.core.registry import cpu_target

from simulator.kernels import cache, simd_intrinsics

# Reordering sums lets loops vectorise. The other fast-math flags would drop NaN and infinity.
_REORDERING = {"reassoc", "contract"}
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


class _SortedFlags(set[str]):
    """Numba spells out a kernel's flags in its symbol, and a set's order differs by process."""

    def __repr__(self) -> str:
        return repr(sorted(self))

    def copy(self) -> "_SortedFlags":
        return _SortedFlags(self)


class _Definitions:
    """An LLVM module, less the functions that it only declares."""

    def __init__(self, module: Any) -> None:
        self.functions = [each for each in module.functions if not each.is_declaration]


class _Callee(NamedTuple):
    """One signature of a kernel, which other kernels call by its `symbol`."""

    kernel: str  # module:name
    arguments: tuple[Any, ...]
    symbol: str

    def load(self) -> bool:
        """Whether the symbol is now defined. If the cache lacks it, it is compiled again."""
        dispatcher = pkgutil.resolve_name(self.kernel).dispatcher
        dispatcher.compile(self.arguments)
        return bool(dispatcher.overloads[self.arguments].fndesc.mangled_name == self.symbol)


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    def __init__(self, generator: Any, name: str) -> None:
        super().__init__(generator, name)
        self.callees: set[_Callee] = set()
        self._only_inlined = True  # until it gets a wrapper for Python

    def add_linking_library(self, library: Any) -> None:
        if callee := getattr(library, "as_callee", None):
            self.callees.add(callee)
        else:
            self.callees |= getattr(library, "callees", set())
            super().add_linking_library(library)

    def add_ir_module(self, module: Any) -> None:
        if module.name == "wrapper":
            self._only_inlined = False
            for function in module.functions:
                if function.name.startswith("_ZN7cpython"):
                    function.attributes.add("noinline")
                    function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """Numba builds a whole pipeline of passes for each function, even one without a body."""
        module.data_layout = self._codegen._data_layout
        super()._optimize_functions(_Definitions(module))

    def _finalize_specific(self) -> None:
        if self._only_inlined:
            self._finalized = True
            self._get_module_for_linking()  # keeps a copy for the callers
            for function in _Definitions(self._final_module).functions:
                function.linkage = "available_externally"  # of which no machine code is made
        super()._finalize_specific()


class _Compiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        generator = self.state.targetctx.codegen()
        usual, collecting = generator._library_class, gc.isenabled()
        generator._library_class = _Library  # also for what Numba compiles on the way, as np.empty
        gc.disable()  # compiling makes millions of objects, and keeps most until it is done
        try:
            return super().compile_extra(function)
        finally:
            generator._library_class = usual
            if collecting:
                gc.enable()

    def _compile_bytecode(self) -> Any:
        self.state.func_id.unique_id = 0  # so that a symbol is the same in every process
        return super()._compile_bytecode()


class _Cache(caching.NullCache):  # type: ignore[misc]
    """Keeps a dispatcher's results in our `cache`."""

    def __init__(self, function: Callable[..., Any], name: str) -> None:
        self._name = name
        self._kernel = f"{function.__module__}:{function.__qualname__}"
        # Its own file may lie outside the kernels' package, as the graph's does.
        self._source = hashlib.sha256(Path(inspect.getfile(function)).read_bytes()).hexdigest()

    def _variant(self, signature: Any, generator: Any) -> str:
        versions = sys.implementation.cache_tag, numba.__version__, self._source
        return str((versions, generator.magic_tuple(), [str(kind) for kind in signature]))

    def load_overload(self, signature: Any, context: Any) -> Any:
        content = cache.load(self._name, self._variant(signature, context.codegen()))
        context.refresh()
        if content is None:
            return None
        callees, parts = pickle.loads(content)
        if not all(callee.load() for callee in callees):
            return None
        return self._offered(compiler.CompileResult._rebuild(context, *parts))

    def save_overload(self, signature: Any, result: Any) -> None:
        self._offered(result)
        if not result.library.has_dynamic_globals:  # which are addresses in this process
            parts = result._replace(type_annotation="")._reduce()  # it takes long to write out
            content = serialize.dumps((result.library.callees, parts))
            cache.save(self._name, self._variant(signature, result.codegen), content)

    def _offered(self, result: Any) -> Any:
        """Lets other kernels call it."""
        symbol = result.fndesc.mangled_name
        result.library.as_callee = _Callee(self._kernel, tuple(result.signature.args), symbol)
        return result


def _cached(function: Callable[..., Any], name: str, **options: Any) -> Any:
    dispatcher = numba.njit(function, pipeline_class=_Compiler, **_OPTIONS, **options)
    dispatcher._cache = _Cache(function, name)
    return dispatcher


def for_kernel(function: Callable[..., Any], name: str) -> Any:
    return _cached(
        function, name, nogil=True, fastmath=_SortedFlags(_REORDERING), forceinline=False
    )


def for_helper_in_python(function: Callable[..., Any], name: str) -> Any:
    return _cached(function, name)


def for_helper(function: Callable[..., Any]) -> Any:
    options = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
    return numba.njit(function, pipeline_class=_Compiler, **options)


def type_of_intrinsic(name: str) -> Any:
    return cpu_target.typing_context.resolve_value_type(getattr(simd_intrinsics, name))
