"""Keeps an error in a Python override of a Qt method from crashing the process.

Python 3.11 makes the exception object for an error raised in C, such as a division by zero, only
once something catches it. PySide6 6.12 reads the bare message as that object, and segfaults. So
each override catches its errors and raises them again, after which they reach `sys.excepthook`.
"""

import functools
import re
import sys
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QGraphicsItem

# Only what Qt calls by itself: a wrapper would hide from PySide how many arguments a slot takes.
_CALLED_BY_QT = re.compile(
    r"\w*[eE]vent(Filter)?|\w*[sS]izeHint|step(By|Enabled)|draw(Back|Fore)ground|paint"
    r"|boundingRect|shape|itemChange|(row|column)Count|data|setData|headerData|flags"
)


def _descendants(kind: type) -> Iterator[type]:
    children: list[type] = type.__subclasses__(kind)
    for child in children:
        yield child
        yield from _descendants(child)


def _catching(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def shielded(*arguments: Any, **keywords: Any) -> Any:
        try:
            return method(*arguments, **keywords)
        except BaseException:
            raise

    return shielded


def shield_overrides() -> None:
    """Covers the classes imported so far, pyqtgraph's too, and must precede their instances.

    It is called again whenever an experiment's view is imported.
    """
    if sys.version_info >= (3, 12):
        return
    for kind in {*_descendants(QObject), *_descendants(QGraphicsItem)}:
        for name, method in list(vars(kind).items()):
            bare = type(method) is FunctionType and not hasattr(method, "__wrapped__")
            if bare and _CALLED_BY_QT.fullmatch(name):
                setattr(kind, name, _catching(method))
