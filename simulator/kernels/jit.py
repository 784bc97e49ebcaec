"""The one way that kernels are compiled and cached."""

import contextlib
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Reordering sums lets loops vectorise. The other fast-math flags would drop NaN and infinity.
_REORDERING = {"reassoc", "contract"}


def _hash_of_sources() -> str:
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


ENGINE_VERSION = _hash_of_sources()
_CACHE_BASE = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("boltzmann-studio")
# Numba misses edits to a callee in another file, so the folder is keyed by all sources.
_CACHE_FOLDER = str(Path(_CACHE_BASE) / f"kernels-{ENGINE_VERSION}")


def kernel(function: _Function) -> _Function:
    """Compile on first use, release the GIL while running, and cache on disk where possible."""
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath=_REORDERING)(function)
    # The setting is global; put it back so that a notebook's own kernels are left alone.
    previous = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = _CACHE_FOLDER
    with contextlib.suppress(RuntimeError, OSError):  # nowhere to write: compile each time
        compiled.enable_caching()
    numba.config.CACHE_DIR = previous
    return cast("_Function", compiled)


def inlined(function: _Function) -> _Function:
    """A helper for kernels, merged into each caller so that the caller's loop can vectorise."""
    return cast("_Function", numba.njit(error_model="numpy", forceinline=True)(function))
