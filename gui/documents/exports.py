"""Getting results out: pictures, numbers, step traces, models, films and scripts."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QWidget

from gui.documents.figure import Figure, FigureParameters
from gui.documents.picture_dialog import PictureDialog
from gui.documents.saving import Saver
from gui.plots import printing
from gui.preferences import Preferences
from gui.runtime.file_jobs import Jobs
from gui.runtime.runner import Captured
from gui.tabs.panel import Panel
from gui.tabs.tab import ExperimentTab
from gui.widgets import dialogs
from gui.widgets.copyable_numbers import sheet_of
from simulator.deep.stack import Stack
from simulator.errors import InputError
from simulator.files.export.writing import replacing, write_rows
from simulator.files.networks.network_json import write_network
from simulator.files.progress import report
from simulator.runs.scenes import Scene
from simulator.runs.scripting import replay_of, script_of
from simulator.runs.tracing import MOST_REPLAYED, Cells, replayed


class Exports:
    def __init__(
        self,
        window: QWidget,
        jobs: Jobs,
        saver: Saver,
        preferences: Preferences,
        tab: Callable[[], ExperimentTab],
    ) -> None:
        self._window = window
        self._jobs = jobs
        self._saver = saver
        self._tab = tab
        self._preferences = preferences
        self._picture = FigureParameters()

    def ask_and_write(
        self,
        name: str,
        suffix: str,
        write: Callable[[Path], object],
        then: Callable[[str], object] | None = None,
        failed: Callable[[InputError], object] | None = None,
    ) -> None:
        """`write` runs off the window's thread, and may return a remark.

        `then` takes the news of success, and `failed` the error; by default each is a notice.
        """

        def work(path: Path) -> str:
            return f"Saved {path.name}. {write(path) or ''}".strip()

        def start(path: Path) -> None:
            title = f"Saving {path.name}"
            self._jobs.start(title, partial(work, path), then, failed, must_finish=True)

        parent = QApplication.activeWindow() or self._window
        dialogs.choose_target(parent, self._preferences, name, suffix, start)

    def say(self, text: str) -> None:
        self._jobs.say(text)

    def of_panel(self, panel: Panel, what: str) -> None:
        if what == "copy":
            QApplication.clipboard().setImage(printing.image_of(panel, 2 * panel.width()))
            self._jobs.say("The picture is on the clipboard.")
        elif what == "picture":
            dialog = PictureDialog(panel, self._picture, self._tab().redraw)
            dialog.accepted.connect(lambda: self._save_picture(dialog.figure))
            dialog.open()
        elif rows := sheet_of(panel):
            self.ask_and_write(panel.caption, ".csv", partial(write_rows, rows=rows))
        else:
            self._jobs.say("This panel has no numbers to save.")

    def _save_picture(self, figure: Figure | None) -> None:
        assert figure
        self._picture = figure.settings
        content = figure.contents()

        def write(path: Path) -> None:
            with replacing(path) as scratch:
                scratch.write_bytes(content)

        self.ask_and_write(figure.title or "figure", figure.settings.format, write)

    def save_model(self) -> None:
        from simulator.files.arrays.gan_npz import write_generator
        from simulator.files.arrays.stack_npz import write_stack

        tab = self._tab()
        if tab.shown and (generator := tab.shown.snapshot.generator()):
            self.ask_and_write(tab.shown.scene.title, ".npz", partial(write_generator, generator))
        elif tab.shown is None or (model := tab.shown.snapshot.machine()) is None:
            self._jobs.say("This scene has no model to export. File > Save keeps all of it.")
        elif isinstance(model, Stack):
            self.ask_and_write(tab.shown.scene.title, ".npz", partial(write_stack, model))
        else:
            self.ask_and_write(tab.shown.scene.title, ".json", partial(write_network, model))

    def save_trace(self) -> None:
        if (tab := self._tab()).shown is None or not tab.shown.snapshot.tick:
            self._jobs.say("There are no steps yet. Play or step first.")
            return
        write = partial(_write_trace, tab.capture(), tab.grain)
        self.ask_and_write(f"{tab.shown.scene.title} steps", ".csv", write)

    def copy_script(self) -> None:
        if (tab := self._tab()).shown is None:
            return

        def copy(script: str) -> None:
            QApplication.clipboard().setText(script)
            self._jobs.say("A script that repeats this run is on the clipboard.")

        def copy_replay(path: Path, scene: Scene) -> None:
            assert scene.recording
            copy(replay_of(path, scene.recording))

        def compose(captured: Captured) -> None:
            assert captured.scene.recording
            if script := script_of(captured.scene, captured.scene.recording):
                copy(script)
                return
            question = (
                "This run has data or edits that a short script cannot spell out. "
                "Save the experiment, and the script will replay that file."
            )
            save = partial(self._saver.save_shown, tab.name, then=copy_replay)
            dialogs.ask(self._window, question, {"Save…": save, "Cancel": lambda: None})

        self._jobs.start("Writing the script", tab.capture().result, compose)


def _write_trace(captured: "Future[Captured]", grain: str, path: Path) -> str:
    recording = captured.result().scene.recording
    count = -1
    assert recording

    def rows() -> Iterator[Cells]:
        nonlocal count
        for share, cells in replayed(recording, grain):
            report(share)
            if cells:
                count += 1
                yield cells

    write_rows(path, rows())
    which = "the first " if count == MOST_REPLAYED else ""
    return f"It has {which}{count:,} steps, by {grain}."
