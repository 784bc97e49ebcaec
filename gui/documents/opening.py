"""Opening files, drops and pasted cells."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QMenu, QWidget

from gui.documents.document import Document, FileStamp, document_of, stamp_of
from gui.documents.preview import Preview, Reading
from gui.preferences import Preferences
from gui.runtime.file_jobs import Jobs
from gui.widgets import dialogs
from gui.widgets.controls import action
from simulator.errors import InputError
from simulator.files.data_source import Source
from simulator.files.formats.base import Content
from simulator.files.read_options import ReadOptions, settings_named_in
from simulator.files.tables.rows_with_gaps import Cues
from simulator.lessons import lesson_files
from simulator.lessons.decks import PICTURE_SUFFIXES
from simulator.lessons.schema import Lesson
from simulator.lessons.slides import is_deck_file
from simulator.runs.opening import Opened, open_source, read_cues, read_data
from simulator.runs.scenes import Scene

_ReadingT = TypeVar("_ReadingT", bound=Reading)
_ONE_AT_A_TIME = "Open one file at a time, or several images together."


class Opener:
    """Reads what the user opens, drops or pastes, in the background. A scene goes to `load`, after
    the preview if it has anything to correct, a lesson goes to `teach`, and a PDF or a picture
    that is meant for slides goes to `open_slides`."""

    def __init__(
        self,
        window: QWidget,
        jobs: Jobs,
        preferences: Preferences,
        load: Callable[[Scene, Document], None],
        teach: Callable[[Lesson], None],
        open_slides: Callable[[Path], None],
    ) -> None:
        self._window = window
        self._jobs = jobs
        self._preferences = preferences
        self._load = load
        self._teach = teach
        self._open_slides = open_slides
        self.recent = QMenu("Open &recent", window)
        self.recent.aboutToShow.connect(self._list_recent)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in map(Path, self._preferences.values.recent):
            text = f"{path.name}  ({path.parent.name})".replace("&", "&&")
            self.recent.addAction(action(self.recent, text, partial(self.open, [path])))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)

    def ask_to_open(self, use: str = "", folder: bool = False) -> None:
        dialogs.choose_files(self._window, self._preferences, folder, partial(self.open, use=use))

    def ask_for_data(self, use: str, then: Callable[[Content], None]) -> None:
        """Let the user choose a file, and hand what it holds to `then` instead of opening a scene.
        `use` is what it is for; see `ReadOptions.use`. `then` may refuse it with an InputError."""
        self._ask_and_read(ReadOptions.checked({"use": use or "auto"}), read_data, then)

    def ask_for_cues(self, width: int, then: Callable[[Cues], None]) -> None:
        """The same for rows of `width` bits, which may have gaps."""
        self._ask_and_read(ReadOptions(), partial(read_cues, width=width), then)

    def _ask_and_read(
        self,
        options: ReadOptions,
        read: Callable[[Source], _ReadingT],
        then: Callable[[_ReadingT], None],
    ) -> None:
        from simulator.files.formats.registry import can_read_together

        def use(data: _ReadingT) -> None:
            try:
                then(data)
            except InputError as error:
                self._jobs.complain(error)

        def start(paths: Sequence[Path]) -> None:
            if len(paths) > 1 and not can_read_together(paths):
                self._jobs.complain(InputError(_ONE_AT_A_TIME))
                return
            source = Source(paths, options)
            review = partial(self._review, source, read, use)
            self._jobs.start(f"Reading {source.title}", partial(read, source), review, review)

        dialogs.choose_files(self._window, self._preferences, False, start)

    def take(self, offered: QMimeData | None) -> None:
        """Opens what was dropped or pasted."""
        urls = offered.urls() if offered else []
        if paths := [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]:
            self.open(paths)
        elif offered and offered.text().strip() and not urls:
            self._read(Source(pasted=offered.text()))
        else:
            self._jobs.complain(InputError("Copy some cells, or a file on this computer, first."))

    def open(self, paths: Sequence[Path], use: str = "") -> None:
        from simulator.files.formats.registry import can_read_together

        if len(paths) > 1 and not can_read_together(paths):
            self._jobs.complain(InputError(_ONE_AT_A_TIME))
        elif is_deck_file(paths[0]):
            self._preferences.used(paths[0])
            self._open_slides(paths[0])
        elif lesson_files.is_lesson_file(paths[0]):
            self._preferences.used(paths[0])
            read = partial(lesson_files.read_lesson, paths[0])
            self._jobs.start(f"Checking {paths[0].name}", read, self._teach)
        else:
            self._read(Source(paths, ReadOptions.checked({"use": use or "auto"})))

    def _read(self, source: Source) -> None:
        stamp: FileStamp | None = None

        def read() -> Opened:
            nonlocal stamp
            if source.paths:  # before the reading, so that a change during it counts as a later one
                stamp = stamp_of(source.paths[0])
            return open_source(source)

        def review(outcome: Opened | InputError) -> None:
            self._review(source, open_source, partial(self._use, source.paths, stamp), outcome)

        self._jobs.start(f"Reading {source.title}", read, review, review)

    def _review(
        self,
        source: Source,
        read: Callable[[Source], _ReadingT],
        use: Callable[[_ReadingT], None],
        outcome: _ReadingT | InputError,
    ) -> None:
        advice = str(outcome) if isinstance(outcome, InputError) else ""
        suffixes = [path.suffix.lower() for path in source.paths]
        may_be_slide = (
            read is open_source and len(suffixes) == 1 and suffixes[0] in PICTURE_SUFFIXES
        )
        if source.corrections or source.notes or settings_named_in(advice) or may_be_slide:
            preview = Preview(self._window, self._jobs, source, use, read)
            if may_be_slide:
                preview.offer_as_slide(partial(self._open_slides, source.paths[0]))
            preview.show_outcome(outcome)
            preview.open()
        elif isinstance(outcome, InputError):
            self._jobs.complain(outcome)
        else:
            use(outcome)

    def _use(self, paths: Sequence[Path], stamp: FileStamp | None, opened: Opened) -> None:
        if len(paths) == 1:
            self._preferences.used(paths[0])
        self._load(opened.scene, document_of(opened.scene, stamp))
