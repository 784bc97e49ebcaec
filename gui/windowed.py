"""The entry point for a shortcut or a double click, where nobody sees the standard streams and on
Windows there are none. What `main` would have printed as it gave up is shown in a message box."""

import ctypes
import io
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from typing import TextIO

import main as console

_TITLE = "Boltzmann Studio"
_COMPLAINT = "boltzmann-studio: "
_TASKBAR_ID = "BoltzmannStudio.Window"  # the installer gives its shortcut the same
_ERROR_ICON = 0x10  # MB_ICONERROR


class _Stream(io.TextIOBase):
    """Passes text on to a standard stream, if there is one, and remembers the last complaint."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream
        self.complaint = ""

    def write(self, text: str) -> int:
        if text.startswith(_COMPLAINT):
            self.complaint = text.removeprefix(_COMPLAINT)
        if self._stream:
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        if self._stream:
            self._stream.flush()


def _show(message: str, details: str = "") -> None:
    from gui.runtime.system_library_check import require_qt
    from simulator.errors import InputError

    try:
        require_qt(with_display=True)
    except InputError:  # perhaps the very thing to be said
        if sys.platform == "win32":
            ctypes.windll.user32.MessageBoxW(None, message, _TITLE, _ERROR_ICON)
        return
    from gui.runtime.failure_box import show_failure

    show_failure(_TITLE, message, details)


def main() -> int:
    if sys.platform == "win32":  # or the taskbar would show Python's icon
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(_TASKBAR_ID)
    errors = _Stream(sys.stderr)
    with redirect_stdout(_Stream(sys.stdout)), redirect_stderr(errors):
        try:
            status = console.main()
        except Exception as error:
            traceback.print_exc()
            _show(f"An unexpected error stopped the program: {error!r}", traceback.format_exc())
            return 1
        if status and errors.complaint:
            _show(errors.complaint)
    return status


if __name__ == "__main__":
    sys.exit(main())
