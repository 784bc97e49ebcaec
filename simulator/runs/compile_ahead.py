"""While a script compiles its first kernel, a second process compiles what it may want next."""

import atexit
import multiprocessing
import os
from collections.abc import Callable

from simulator.kernels import cache
from simulator.runs import precompile
from simulator.runs.compile_pool import CompilePool, core_count

# Scripts tend to follow the tabs' order, so the two meet in the middle.
_ORDER = ("gan", "stack", "basics", "classifier", "annealing", "memory", "learning", "search")
_pool = CompilePool({name: precompile.STEPS[name] for name in _ORDER}, size=1)


def _start(_arrived: Callable[[], bool]) -> None:
    refused = os.environ.get("BOLTZMANN_STUDIO_COMPILE_AHEAD") == "0"
    cores_are_taken = core_count() < 2 or multiprocessing.parent_process()
    if not (refused or cores_are_taken):
        _pool.add(_ORDER)


def help_scripts_compile() -> None:
    cache.on_first_compile.insert(0, _start)  # beneath any window's
    atexit.register(_pool.close)
