"""Choosing the data: bundled, downloaded or from a file."""

import logging
import threading
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QProgressBar, QPushButton, QWidget

from gui.theme import px
from gui.widgets.controls import MenuButton, action, column, label, row
from gui.widgets.notice_bar import Notice
from simulator.deep.examples import Dataset
from simulator.errors import InputError
from simulator.files import download
from simulator.files.bundled import digit_set


class _CancelledError(Exception):
    pass


class Download(threading.Thread):
    """A daemon, so that a stalled connection cannot hold up closing the window."""

    def __init__(self, source: download.RemoteDataset) -> None:
        super().__init__(name="download", daemon=True)
        self._source = source
        self.done = 0.0
        self.cancelled = False
        self.result: Dataset | Notice | None = None

    def _report(self, done: float) -> None:
        if self.cancelled:
            raise _CancelledError
        self.done = done

    def run(self) -> None:
        try:
            self.result = download.fetch(self._source, self._report)
        except InputError as error:
            self.result = Notice(str(error), is_error=True)
        except _CancelledError:
            pass
        except Exception as error:
            logging.getLogger(__name__).exception("A download failed")
            self.result = Notice(f"The download failed ({error!r}).", is_error=True)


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
        deliver: Callable[[Dataset | Notice], None],
        open_file: Callable[[], None],
    ) -> None:
        super().__init__(owner, "Data", "Choose other data, and start over", "database-outline")
        self._deliver = deliver
        self.download: Download | None = None
        self.dialog: DownloadDialog | None = None
        menu = self.menu()
        for small, side in ((False, 28), (True, 14)):
            text = f"Bundled digits, {side} × {side}"
            menu.addAction(action(menu, text, partial(self._choose_digits, small)))
        for name, source in download.SOURCES.items():
            text = f"All of {source.title} (a {source.megabytes:.0f} MB download)"
            menu.addAction(action(menu, text, partial(self._fetch, name)))
        menu.addAction(action(menu, "Open IDX, CSV or NumPy data…", open_file))

    def _choose_digits(self, small: bool) -> None:
        self._deliver(digit_set(small))

    def _fetch(self, name: str) -> None:
        self.cancel()
        self.download = Download(download.SOURCES[name])
        self.dialog = DownloadDialog(self, download.SOURCES[name])
        self.dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.dialog.rejected.connect(self.cancel)
        self.dialog.open()
        self.download.start()

    def cancel(self) -> None:
        dialog = self.dialog
        self.dialog = None
        if self.download:
            self.download.cancelled = True
            self.download = None
        if dialog:
            dialog.accept()

    def poll(self) -> None:
        if not (self.download and self.dialog):
            return
        self.dialog.bar.setValue(min(100, round(100 * self.download.done)))
        if not self.download.is_alive():
            result = self.download.result
            self.cancel()
            if result:
                self._deliver(result)
