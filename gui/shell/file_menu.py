"""Opening and saving. Files are read and written off the window's thread."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from gui.shell.runner import Notice
from simulator.boltzmann.network import Network
from simulator.deep.stack import Stack
from simulator.errors import InputError
from simulator.experiments.opening import scene_from_file
from simulator.experiments.scenes import Scene
from simulator.files.models import write_stack
from simulator.files.networks import write_network


class Files:
    def __init__(self, window: QWidget) -> None:
        self._window = window
        self._pool = ThreadPoolExecutor(1, "files")
        self._pending: list[Future[Scene | Notice]] = []
        self._folder = Path.cwd()

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def ask_to_open(self, use: str = "") -> None:
        dialog = self._dialog("Open a network, a model or data", lambda path: self.open(path, use))
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.open()

    def ask_to_save(self, model: Network | Stack) -> None:
        kind, suffix = ("stack", "npz") if isinstance(model, Stack) else ("network", "json")
        dialog = self._dialog(f"Save the {kind}", lambda path: self.save(model, path))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setNameFilter(f"{kind.capitalize()} (*.{suffix})")
        dialog.setDefaultSuffix(suffix)
        dialog.open()

    def _dialog(self, title: str, then: Callable[[Path], None]) -> QFileDialog:
        dialog = QFileDialog(self._window, title, str(self._folder))
        dialog.fileSelected.connect(lambda name: then(Path(name)))
        dialog.finished.connect(dialog.deleteLater)
        return dialog

    def open(self, path: Path, use: str = "") -> None:
        self._folder = path.parent
        self._pending.append(self._pool.submit(scene_from_file, path, use))

    def save(self, model: Network | Stack, path: Path) -> None:
        def write() -> Notice:
            if isinstance(model, Stack):
                write_stack(model, path)
                return Notice(f"Saved the stack as {path.name}.")
            write_network(model, path)
            return Notice(f"Saved the network as {path.name}.")

        self._folder = path.parent
        self._pending.append(self._pool.submit(write))

    def poll(self) -> Scene | Notice | None:
        """The next result, once it is ready."""
        if not (self._pending and self._pending[0].done()):
            return None
        try:
            return self._pending.pop(0).result()
        except InputError as error:
            return Notice(str(error), is_error=True)

    def close(self) -> None:
        self._pool.shutdown()
