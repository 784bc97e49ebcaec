"""Choosing the data: bundled, downloaded or from a file."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QMenu, QProgressBar, QPushButton, QWidget

from gui.runtime.background_task import BackgroundTask
from gui.theme import px
from gui.widgets.controls import MenuButton, action, column, label, row
from gui.widgets.notice_bar import Notice
from simulator.deep.examples import Dataset
from simulator.files import download
from simulator.files.bundled import digit_set
from simulator.files.progress import report


class DownloadDialog(QDialog):
    def __init__(self, parent: QWidget, source: download.RemoteDataset) -> None:
        super().__init__(parent)
        self.setWindowTitle(source.title)
        self.bar = QProgressBar()
        self.cancel = QPushButton("Cancel")
        self.bar.setTextVisible(False)
        self.cancel.clicked.connect(self.reject)
        text = f"Fetching {source.title} ({source.megabytes:.0f} MB). It is kept for next time."
        layout = column(label(text), self.bar, row(None, self.cancel), gap=12)
        layout.setContentsMargins(px(18), px(16), px(18), px(14))
        self.setLayout(layout)


class DataButton(MenuButton):
    def __init__(
        self,
        owner: QWidget,
        deliver: Callable[[Dataset | Notice, bool], None],
        open_file: Callable[[bool], None],
    ) -> None:
        """Both callbacks are told whether the model keeps its weights."""
        super().__init__(owner, "Data", "Choose other data", "database-outline")
        self._deliver = deliver
        self.download: BackgroundTask[Dataset] | None = None
        self.dialog: DownloadDialog | None = None
        self._keeps_weights = False  # once the download arrives
        menu = self.menu()
        self._list_sources(menu, keep=False)
        menu.addAction(action(menu, "Open IDX, CSV or NumPy data…", partial(open_file, False)))
        menu.addSeparator()
        self.learn_on = menu.addMenu("Keep the weights, and learn on from")
        self._list_sources(self.learn_on, keep=True)
        self.learn_on.addAction(action(menu, "A file of bits…", partial(open_file, True)))

    def _list_sources(self, menu: QMenu, keep: bool) -> None:
        for small, side in ((False, 28), (True, 14)):
            text = f"Bundled digits, {side} × {side}"
            menu.addAction(action(menu, text, partial(self._choose_digits, small, keep)))
        for name, source in download.SOURCES.items():
            text = f"All of {source.title} (a {source.megabytes:.0f} MB download)"
            menu.addAction(action(menu, text, partial(self._fetch, name, keep)))

    def _choose_digits(self, small: bool, keep: bool) -> None:
        self._deliver(digit_set(small), keep)

    def _fetch(self, name: str, keep: bool) -> None:
        self.cancel()
        self._keeps_weights = keep
        fetch = partial(download.fetch, download.SOURCES[name], report)
        # A daemon, so that a stalled connection cannot hold up closing the window.
        self.download = BackgroundTask("The download", fetch, daemon=True)
        self.dialog = DownloadDialog(self, download.SOURCES[name])
        self.dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.dialog.rejected.connect(self.cancel)
        self.dialog.open()
        self.download.start()

    def cancel(self) -> None:
        dialog = self.dialog
        self.dialog = None
        if self.download:
            self.download.cancel()
            self.download = None
        if dialog:
            dialog.accept()

    def poll(self) -> None:
        if not (self.download and self.dialog):
            return
        task = self.download
        self.dialog.bar.setValue(min(100, round(100 * task.progress)))
        if not task.done:
            return
        task.wait()
        self.cancel()
        if task.result:
            self._deliver(task.result, self._keeps_weights)
        elif task.error:
            self._deliver(Notice(str(task.error), is_error=True), self._keeps_weights)
