"""Showing a model or a run as a picture in a notebook.

The window's own views draw it, so Qt is loaded only once a picture is asked for.
"""

import importlib
from types import ModuleType


def drawing_module() -> ModuleType:
    """`gui.notebook`; or an InputError that names what Qt lacks on this system."""
    importlib.import_module("gui.runtime.system_library_check").require_qt(with_display=False)
    return importlib.import_module("gui.notebook")


class ShownInNotebook:
    def _repr_png_(self) -> bytes:
        png: bytes = drawing_module().png_of(self)
        return png
