"""Another Python process that compiles kernels into the shared cache, a step at a time.

It is not one of `multiprocessing`'s, which would run the user's script again on Windows and macOS.
"""

import contextlib
import gc
import os
import pkgutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from simulator.kernels import cache

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_ALIVE = b"."
_DONE = b"!"
_HEARTBEAT_SECONDS = 0.2


def can_start() -> bool:
    """Whether such a process would be of any use. An embedding program is no Python to start."""
    is_python = Path(sys.executable or "").name.lower().startswith("python")
    return is_python and not getattr(sys, "frozen", False) and cache.is_writable()


class CompileProcess:
    """Raises OSError if the system will not start one."""

    def __init__(self) -> None:
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.BELOW_NORMAL_PRIORITY_CLASS
        settings = {
            "BOLTZMANN_STUDIO_DEFER_API": "1",
            "NUMBA_CACHE_DIR": str(cache.FOLDER.parent),
            "OPENBLAS_NUM_THREADS": "1",
        }
        self._process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, str(Path(__file__).parents[2]), *map(str, sys.path)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # whoever then runs the step meets the fault, and reports it
            env=os.environ | settings,
            creationflags=flags,
        )

    def compile(self, step: Callable[[], None]) -> bool:
        """Runs a module's function there, and waits. False if the process ended instead."""
        orders, answers = self._process.stdin, self._process.stdout
        assert orders
        assert answers
        with contextlib.suppress(OSError):
            orders.write(f"{step.__module__}:{step.__qualname__}\n".encode())
            while answer := answers.read(1):
                if answer == _DONE:
                    return True
        return False

    def kill(self) -> None:
        """From any thread. The kernels that it has finished are kept."""
        self._process.kill()

    def close(self) -> None:
        with contextlib.suppress(OSError), self._process:
            self.kill()


def serve() -> None:
    """The process's own side."""
    if sys.platform != "win32":
        os.nice(2)  # the window comes first
    answers = os.dup(1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # so that nothing that is printed passes for one
    threading.Thread(target=_end_with_parent, args=(answers,), daemon=True).start()
    gc.set_threshold(100_000)
    for line in os.fdopen(0):
        pkgutil.resolve_name(line.strip())()
        os.write(answers, _DONE)


def _end_with_parent(answers: int) -> None:
    """By writing, since on Windows a thread that waits to read would block the loading of DLLs."""
    with contextlib.suppress(OSError):
        while True:
            os.write(answers, _ALIVE)
            time.sleep(_HEARTBEAT_SECONDS)
    os._exit(0)
