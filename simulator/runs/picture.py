"""A panel of a run, as a picture for a notebook or a file."""

import os
from pathlib import Path

from simulator.errors import InputError, require_choice
from simulator.files.export.writing import replacing
from simulator.notebook import drawing_module
from simulator.runs.scenes import Scene


class PanelPicture:
    """The panel as it was when the picture was asked for. `png` holds the bytes of a PNG file."""

    def __init__(self, scene: Scene, panel: str) -> None:
        self._scene = scene
        self._panel = panel
        self.png = self._drawn(".png")

    def __repr__(self) -> str:
        return f"<Picture of the panel {self._panel!r} of {self._scene.title!r}>"

    def _repr_png_(self) -> bytes:
        return self.png

    def save(self, path: str | Path) -> None:
        """Write a .png, .svg or .pdf file."""
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"path must be a file's path; got {type(path).__name__}")
        suffix = Path(path).suffix.lower()
        require_choice("a picture's suffix", suffix, (".png", ".svg", ".pdf"))
        with replacing(path) as scratch:
            scratch.write_bytes(self.png if suffix == ".png" else self._drawn(suffix))

    def _drawn(self, suffix: str) -> bytes:
        contents: bytes = drawing_module().picture_of(self._scene, self._panel, suffix)
        return contents
