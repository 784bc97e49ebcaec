"""Work that libraries do at import and that the program has no use for."""

import builtins
import sys
from functools import partial
from types import ModuleType
from typing import Any

from simulator.deferred import DeferredModule

_NUMPY_EXTRAS = ("f2py", "testing", "polynomial")
_OPTIONAL_PARTS = ("graphicsItems.", "widgets.", "imageview")  # of pyqtgraph
_USED_PARTS = ("AxisItem", "GraphicsView", "GraphicsWidget", "TargetItem", "ViewBox")


def defer_numpy_extras() -> None:
    """SciPy's import reads every name in NumPy, and so would load even its Fortran compiler."""
    import numpy

    for name in _NUMPY_EXTRAS:
        vars(numpy).setdefault(name, DeferredModule(f"numpy.{name}"))


def remove_qt_import_hook() -> None:
    """PySide reads the source of each module imported after it, for `from __feature__ import`."""
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)


def import_pyqtgraph() -> None:
    """It copies every name in Qt into modules of its own, which has PySide build every class.
    Here it finds no names to copy, and its modules look each one up when it is needed.
    Of its hundred items and widgets, the package gets only those that the window uses."""
    from PySide6 import QtCore, QtGui, QtWidgets

    if "pyqtgraph" in sys.modules:
        return
    originals = QtCore, QtGui, QtWidgets
    for original in originals:
        copy = ModuleType(original.__name__.replace("PySide6", "pyqtgraph.Qt"))
        vars(copy)["__getattr__"] = partial(getattr, original)
        sys.modules[copy.__name__] = copy
        vars(original)["__dir__"] = list
    plain_import = builtins.__import__

    def choosy_import(name: str, *rest: Any, **named: Any) -> ModuleType:
        match rest:
            case {"__name__": "pyqtgraph"}, _, ("*",), _ if _is_unused(name):
                return ModuleType(name)
        return plain_import(name, *rest, **named)

    builtins.__import__ = choosy_import
    try:
        import pyqtgraph  # noqa: F401
    finally:
        builtins.__import__ = plain_import
        for original in originals:
            del vars(original)["__dir__"]


def _is_unused(part: str) -> bool:
    return part.startswith(_OPTIONAL_PARTS) and part.rpartition(".")[2] not in _USED_PARTS
