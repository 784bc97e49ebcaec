"""Boltzmann Studio's entry point: opens the window, or runs a command."""

import _thread
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NoReturn

_INTERRUPTED = 130
_TIDYING_SECONDS = 1.0
_LIBRARY_SETTINGS = {
    # Our matrix products are small; BLAS threads would only fight ours for the cores.
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYDANTIC_DISABLE_PLUGINS": "__all__",  # it would search every installed package for them
}


class _CtrlC:
    """Ends the program quietly, wherever the signal lands.

    A KeyboardInterrupt lets a command delete its partial output. But compiled code may turn it into
    another error, as Numba does, or print it and go on, as LLVM's and Qt's callbacks do. So once
    Ctrl+C is `pressed` no error is shown, and it is raised again until the command has stopped.
    """

    def __init__(self) -> None:
        self.pressed = False
        self.working = False  # till then there is nothing to tidy, and Qt's import could abort
        self._raised_at = 0.0

    def __call__(self, *_: object) -> None:
        if not self.working:
            self.leave()
        if not self.pressed:
            self.pressed = True
            sys.excepthook = lambda *_: None
            sys.unraisablehook = lambda _: None
            threading.excepthook = lambda _: None
            threading.Thread(target=self._insist, daemon=True).start()
        elif sys.exception() and time.monotonic() - self._raised_at < _TIDYING_SECONDS:
            return
        self._raised_at = time.monotonic()
        raise KeyboardInterrupt

    def _insist(self) -> None:
        while True:
            time.sleep(0.1)
            _thread.interrupt_main()

    def leave(self) -> NoReturn:
        """Without waiting for other threads, which may be compiling."""
        os._exit(_INTERRUPTED)


@contextmanager
def _starting_up() -> Iterator[None]:
    """Imports make many objects and no garbage, so looking for it would only delay the window."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def main(arguments: Sequence[str] | None = None) -> int:
    """Without `arguments` this is the program itself, and so takes charge of Ctrl+C."""
    ctrl_c = _CtrlC()
    # A job in the background is started with the signal ignored.
    if arguments is not None or signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        return _perform(sys.argv[1:] if arguments is None else arguments, ctrl_c)
    signal.signal(signal.SIGINT, ctrl_c)
    try:
        return _perform(sys.argv[1:], ctrl_c)
    finally:
        ctrl_c.working = False
        if ctrl_c.pressed:
            ctrl_c.leave()
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # all is done; Python is only shutting down


@contextmanager
def _environment(**values: str) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)


def _perform(arguments: Sequence[str], ctrl_c: _CtrlC) -> int:
    with _environment(BOLTZMANN_STUDIO_DEFER_API="1"):
        from simulator.cli.parser import PROGRAM, parse
        from simulator.errors import InputError
    try:
        options = parse(arguments)
        with _environment(**_LIBRARY_SETTINGS), ExitStack() as limits:
            with _starting_up():
                if "numpy" in sys.modules:  # a script has called us, too late for those settings
                    from threadpoolctl import threadpool_limits

                    limits.enter_context(threadpool_limits(1, user_api="blas"))
                from pkgutil import resolve_name

                from gui.runtime import quick_imports

                quick_imports.defer_numpy_extras()
                if options.command in (None, "shot", "handout"):
                    from gui.runtime.system_library_check import require_qt

                    require_qt(with_display=options.command is None)
                    quick_imports.remove_qt_import_hook()
                    quick_imports.import_pyqtgraph()
                perform = resolve_name(options.perform)
                ctrl_c.working = True
                if options.command is None:
                    return int(perform(options))
            perform(options).print(options.json)
            for note in options.notes:
                print(f"{PROGRAM}: {note}", file=sys.stderr)
        sys.stdout.flush()
    except InputError as error:
        if not ctrl_c.pressed:
            print(f"{PROGRAM}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


if __name__ == "__main__":
    sys.exit(main())
