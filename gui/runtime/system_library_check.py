"""Checks for what Qt needs from the system. Without it, Qt would abort with no advice."""

import ctypes
import os
import sys
from pathlib import Path

from simulator.errors import InputError

_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
)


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
    except (ImportError, OSError) as error:
        raise InputError(
            f"Qt needs a system library ({error}). "
            f"On Debian or Ubuntu: sudo apt install {_PACKAGES}"
        ) from None
