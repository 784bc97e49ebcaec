"""Checks for what Qt needs from the system. Without it, Qt would abort with no advice."""

import ctypes
import os
import shutil
import sys
from pathlib import Path

from simulator.errors import InputError

DEBIAN_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
)
_ADVICE = {
    "win32": "Qt needs Windows 10 (1809) or later. Anaconda's libraries can hide the system's, so "
    "use a Python from python.org, outside any conda environment.",
    "darwin": "Qt needs macOS 14 or later. If you have that, install it again: "
    "pip install --force-reinstall PySide6-Essentials",
}


def _advice() -> str:
    if sys.platform in _ADVICE:
        return _ADVICE[sys.platform]
    if shutil.which("apt-get"):
        return f"Install Qt's libraries: sudo apt-get install {DEBIAN_PACKAGES}"
    return "Install the package that provides it, with your system's package manager."


def require_qt(with_display: bool) -> None:
    uses_x11 = (
        with_display
        and sys.platform == "linux"
        and os.environ.get("QT_QPA_PLATFORM", "xcb") == "xcb"
        and not os.environ.get("WAYLAND_DISPLAY")
    )
    if uses_x11 and not os.environ.get("DISPLAY"):
        raise InputError("there is no display for the window; the commands in --help need none")
    try:
        from PySide6 import QtCore, QtWidgets  # noqa: F401 (loading it is the check)

        if uses_x11:
            plugins = QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath)
            ctypes.CDLL(str(Path(plugins) / "platforms" / "libqxcb.so"))
    except ModuleNotFoundError as error:
        raise InputError(f"Qt is not installed ({error}). In the clone: pip install .") from None
    except (ImportError, OSError) as error:
        raise InputError(f"Qt needs a system library ({error}). {_advice()}") from None
