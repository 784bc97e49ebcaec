"""Boltzmann Studio's entry point: opens the window, or runs a command."""

import gc
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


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
    with _starting_up():
        from gui.runtime.system_library_check import require_qt
        from simulator.cli.parser import PROGRAM, parse
        from simulator.errors import InputError
    try:
        options = parse(sys.argv[1:] if arguments is None else arguments)
        # Our matrix products are small; BLAS threads would only fight ours for the cores.
        with threadpool_limits(1, user_api="blas"):
            if options.command in (None, "shot"):
                with _starting_up():
                    require_qt(with_display=options.command is None)
                    from gui.app import open_window, take_shot

                    if options.command is None:
                        return open_window(options)
                options.perform = take_shot
            options.perform(options).print(options.json)
            for note in options.notes:
                print(f"{PROGRAM}: {note}", file=sys.stderr)
        sys.stdout.flush()
    except InputError as error:
        print(f"{PROGRAM}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


if __name__ == "__main__":
    sys.exit(main())
