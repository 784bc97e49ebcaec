"""Compiles the kernels behind the window, most urgent first."""

import logging
import threading
from collections.abc import Callable

from numba.core import event

from gui.graph import edge_raster
from simulator.runs import precompile

_STEPS: dict[str, Callable[[], None]] = {
    "search": precompile.warm_up_search,
    "drawing": edge_raster.compile_kernels,
    "learning": precompile.warm_up_learning,
    "memory": precompile.warm_up_memory,
    "stack": precompile.warm_up_stack,
    "annealing": precompile.warm_up_annealing,
    "classifier": precompile.warm_up_classifier,
    "gan": precompile.warm_up_gan,
    "basics": precompile.warm_up_basics,
}
ready = {name: threading.Event() for name in _STEPS}
NOTHING_TO_COMPILE = threading.Event()
NOTHING_TO_COMPILE.set()


def ready_for_tab(name: str) -> threading.Event:
    """The event that is set once the tab's kernels are compiled.

    A step is optional. A kernel that no step covers is compiled by the first tick that needs it.
    """
    return ready.get(name, NOTHING_TO_COMPILE)


class _Abandoned(BaseException):
    """Not an Exception, which Numba would take for a fault in the kernel."""


class _Interrupter(event.Listener):  # type: ignore[misc]
    """Stops a closing compiler before its next function, since a whole step can take a minute."""

    def on_start(self, _event: object) -> None:
        if isinstance(thread := threading.current_thread(), Compiler) and thread.closing:
            raise _Abandoned

    def on_end(self, _event: object) -> None:
        pass


event.register("numba:compile", _Interrupter())


class Compiler(threading.Thread):
    def __init__(self, first: str) -> None:
        super().__init__(name="compiler", daemon=True)
        self._order = sorted(_STEPS, key=lambda name: name != first)
        self.closing = False

    def run(self) -> None:
        for name in self._order:
            if self.closing:
                return
            try:
                if not ready[name].is_set():
                    _STEPS[name]()
            except _Abandoned:
                return
            except Exception:  # the real run will meet the same fault, and report it in its tab
                logging.getLogger(__name__).exception("Could not compile the %s kernels", name)
            ready[name].set()

    def close(self) -> None:
        self.closing = True
        if self.is_alive():
            self.join()
