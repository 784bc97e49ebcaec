"""Showing a model as a picture in a notebook."""

import importlib


class ShownInNotebook:
    """The window's own views draw the picture, so Qt is loaded only once one is asked for."""

    def _repr_png_(self) -> bytes:
        png: bytes = importlib.import_module("gui.notebook").png_of(self)
        return png
