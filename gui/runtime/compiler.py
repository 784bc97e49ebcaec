"""Gets the kernels ready behind the window, most urgent first.

A thread loads them from the cache. What is not there, other processes compile, so that the window
has no GIL to fight for; the thread itself compiles only what they could not.
"""

import gc
import importlib
import logging
import threading
import time
from collections.abc import Callable

from gui.graph import edge_raster
from simulator.deferred import library
from simulator.errors import InputError
from simulator.kernels import cache, jit
from simulator.runs import precompile
from simulator.runs.compile_pool import CompilePool, core_count

_STEPS: dict[str, Callable[[], None]] = {"drawing": edge_raster.compile_kernels, **precompile.STEPS}
# The steps that some of a tab's scenes need as well as its own.
_FOLLOWERS = {"search": ("annealing",), "stack": ("classifier",)}
_LATER_MODULES = ("simulator.runs.run", "simulator.lessons.network_quantities")
_LATER_LIBRARIES = ("scipy.special", "scipy.optimize")
_MOST_PROCESSES = 4  # of about 300 MB each
_POLL_SECONDS = 0.03

ready = {name: threading.Event() for name in _STEPS}
NOTHING_TO_COMPILE = threading.Event()
NOTHING_TO_COMPILE.set()


def ready_for_tab(name: str) -> threading.Event:
    """The event that is set once the tab's kernels are compiled.

    A step is optional. A kernel that no step covers is compiled by the first tick that needs it.
    """
    return ready.get(name, NOTHING_TO_COMPILE)


def share_done() -> float:
    compiled = jit.compiled_kernels()
    return sum(compiled.values()) / len(compiled)


class Compiler(threading.Thread):
    """`first` is the name of the tab that is open."""

    def __init__(self, first: str) -> None:
        super().__init__(name="compiler", daemon=True)
        self._pool = CompilePool(_STEPS, min(core_count(), _MOST_PROCESSES))
        self._order = list(_STEPS)
        self._urgent: list[str] = []
        self.closing = False
        self.share: float | None = None  # of the kernels that are done, while any are compiling
        self.failed: list[str] = []
        self.prefer(first)
        cache.on_first_compile.append(self._wait_for_pool)

    def prefer(self, tab: str) -> None:
        """Put this tab's kernels before all others."""
        urgent = [name for name in (tab, "drawing", *_FOLLOWERS.get(tab, ())) if name in _STEPS]
        if urgent != self._urgent:
            self._urgent = urgent
            self._order = list(dict.fromkeys([*urgent, *_STEPS]))
            self._pool.set_order(self._order)

    @property
    def status(self) -> str:
        share = self.share
        return "Getting ready…" if share is None else f"Compiling, this once only: {share:.0%}"

    def run(self) -> None:
        if not cache.cached_kernels():
            self._hand_over(self._order)
        while not self.closing and (left := [n for n in self._order if not ready[n].is_set()]):
            if self._pool.given:
                self.share = share_done()
            if name := next((name for name in left if not self._pool.holds(name)), None):
                self._load(name)
            else:
                self._wait_for_any(left)
        self.share = None
        self._import_the_rest()

    def _import_the_rest(self) -> None:
        """What the first picture did without, so that no later click has to wait for it."""
        for module in _LATER_MODULES:
            if not self.closing:
                importlib.import_module(module)
        for module in _LATER_LIBRARIES:
            if not self.closing:
                library(module)
        if not gc.isenabled():  # the window collects on a timer, and need not visit all this
            gc.freeze()

    def _wait_for_any(self, names: list[str]) -> None:
        """Or for half a second, after which the progress is due again."""
        deadline = time.monotonic() + 0.5
        while all(map(self._pool.holds, names)) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)

    def _load(self, name: str) -> None:
        in_place = name in self._pool.given
        try:
            with cache.refusing(lambda: self.closing or not in_place):
                _STEPS[name]()
        except cache.NotCached:
            self._hand_over([name])
            return
        except Exception:  # the real run will meet the same fault, and report it in its tab
            logging.getLogger(__name__).exception("Could not compile the %s kernels", name)
            self.failed.append(name)
        ready[name].set()

    def _hand_over(self, names: list[str]) -> None:
        self._pool.add(name for name in names if not ready[name].is_set())

    def _wait_for_pool(self, arrived: Callable[[], bool]) -> None:
        """A scene's first snapshot may need a kernel, which a process should compile too."""
        if threading.current_thread() in (self, threading.main_thread()):
            return
        self._hand_over(self._urgent if cache.cached_kernels() else self._order)
        while any(map(self._pool.holds, self._urgent)) and not arrived():
            self.share = share_done()
            time.sleep(0.1)
        if self.closing:  # or the waiting thread would now compile it, and hold up the exit
            raise InputError("the window was closed while its kernels were being compiled")

    def close(self) -> None:
        self.closing = True
        self._pool.close()
        if self._wait_for_pool in cache.on_first_compile:
            cache.on_first_compile.remove(self._wait_for_pool)
        if self.is_alive():
            self.join()
