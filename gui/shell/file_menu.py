"""Opening files, drops and pasted cells, and saving experiments."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QMenu, QWidget

from gui.shell import dialogs
from gui.shell.jobs import Jobs
from gui.shell.preferences import Preferences
from gui.shell.preview import Preview
from gui.shell.shelf import Work
from gui.views.controls import action
from simulator.errors import InputError
from simulator.experiments.opening import Opened, open_source
from simulator.experiments.saving import SUFFIX, write_saved
from simulator.experiments.scenes import Scene
from simulator.files.images import is_image
from simulator.files.reading import Reading
from simulator.files.source import Source
from simulator.lessons import files as lesson_files
from simulator.lessons.model import Lesson


class Files:
    def __init__(
        self,
        window: QWidget,
        jobs: Jobs,
        preferences: Preferences,
        load: Callable[[Scene], None],
        teach: Callable[[Lesson], None],
    ) -> None:
        self._window, self._jobs, self._preferences, self._load = window, jobs, preferences, load
        self._teach = teach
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

    def take(self, offered: QMimeData | None) -> None:
        """What was dropped or pasted."""
        urls = offered.urls() if offered else []
        if paths := [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]:
            self.open(paths)
        elif offered and offered.text().strip() and not urls:
            self._read(Source(pasted=offered.text()))
        else:
            self._jobs.complain(InputError("Copy some cells, or a file on this computer, first."))

    def open(self, paths: Sequence[Path], use: str = "") -> None:
        if len(paths) > 1 and not all(is_image(path) or path.is_dir() for path in paths):
            self._jobs.complain(InputError("Open one file at a time, or several images together."))
        elif paths[0].suffix.lower() == lesson_files.SUFFIX:
            self._preferences.used(paths[0])
            read = partial(lesson_files.read_lesson, paths[0])
            self._jobs.start(f"Checking {paths[0].name}", read, self._teach)
        else:
            self._read(Source(paths, Reading.checked({"use": use or "auto"})))

    def _read(self, source: Source) -> None:
        review = partial(self._review, source)
        self._jobs.start(f"Reading {source.title}", partial(open_source, source), review, review)

    def _review(self, source: Source, outcome: Opened | InputError) -> None:
        if source.correctable:
            preview = Preview(self._window, self._jobs, source, partial(self._use, source.paths))
            preview.show_outcome(outcome)
            preview.open()
        elif isinstance(outcome, Opened):
            self._use(source.paths, outcome)
        else:
            self._jobs.complain(outcome)

    def _use(self, paths: Sequence[Path], opened: Opened) -> None:
        if len(paths) == 1:
            self._preferences.used(paths[0])
        self._load(opened.scene)

    def save(
        self, work: Work, ask: bool = False, then: Callable[[Path, Scene], object] | None = None
    ) -> None:
        """To the file that it came from or last went to, if any, unless we are to `ask`."""
        if work.path and not ask:
            self._write(work, then, work.path)
        else:
            write = partial(self._write, work, then)
            dialogs.choose_target(self._window, self._preferences, work.title, SUFFIX, write)

    def _write(self, work: Work, then: Callable[[Path, Scene], object] | None, path: Path) -> None:
        captured = work.capture()

        def write() -> str:
            write_saved(captured.result().scene, path)
            return f"Saved {path.name}."

        def written(text: str) -> None:
            work.saved(captured.result(), path)
            self._preferences.used(path)
            self._jobs.say(text)
            if then:
                then(path, captured.result().scene)

        self._jobs.start(f"Saving {path.name}", write, written, must_finish=True)
