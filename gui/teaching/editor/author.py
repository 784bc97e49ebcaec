"""The user's own lesson: opening its editor, and bringing views, slides and lessons into it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtWidgets import QWidget

from gui.documents.exports import Exports
from gui.preferences import Preferences
from gui.runtime.file_jobs import Jobs
from gui.runtime.qt_error_shield import shield_overrides
from gui.tabs.tab import ExperimentTab
from gui.teaching.editor.draft_keeper import DraftKeeper, FoundDraft
from gui.teaching.editor.drafts import BLANK
from gui.teaching.editor.slide_intake import SlideIntake
from gui.teaching.lesson_player import LessonPlayer
from gui.teaching.pen.pen import Pen
from gui.theme.styling import restyle_all
from gui.widgets import dialogs
from gui.widgets.controls import column, row
from simulator.errors import InputError
from simulator.lessons import revising
from simulator.lessons.lesson_files import SUFFIX, read_draft, write_lesson
from simulator.lessons.schema import Lesson
from simulator.lessons.slides import is_deck_file
from simulator.lessons.staging import with_view

if TYPE_CHECKING:
    from gui.teaching.editor.lesson_editor import LessonEditor

_Result = TypeVar("_Result")


class Author:
    """The window puts `beside` next to its tabs, and `below` under its transport. The editor is
    built into those when it is first wanted, and is out of sight while the window presents."""

    def __init__(
        self,
        window: QWidget,
        jobs: Jobs,
        exports: Exports,
        preferences: Preferences,
        player: LessonPlayer,
        pen: Pen,
        front_tab: Callable[[], ExperimentTab],
    ) -> None:
        self._window = window
        self._jobs = jobs
        self._exports = exports
        self._preferences = preferences
        self._player = player
        self._pen = pen
        self._front_tab = front_tab
        self.keeper = DraftKeeper(jobs, preferences.home)
        self.keeper.failed.connect(self.complain)
        self.history = self.keeper.history
        self.beside = row()
        self.below = column()
        self._editor: LessonEditor | None = None
        self.is_open = False
        self._presenting = False
        self._slides = SlideIntake(window, jobs, player, self)

    @property
    def editor(self) -> LessonEditor:
        from gui.teaching.editor.editor_input import EditorDrops
        from gui.teaching.editor.lesson_editor import LessonEditor

        if self._editor is None:
            shield_overrides()  # the import has brought new widget classes
            commands: dict[str, Callable[[], object]] = {
                "add_view": self.add_view,
                "beside": self._capture_again,
                "capture": self._capture_again,
                "add_slides": partial(self._choose_files, "Add slides or pictures", self._take),
                "new": lambda: self.edit_anew(BLANK, is_saved=True),
                "open": partial(self._choose_files, "Open a lesson to edit", self._open_to_edit),
                "renew": partial(
                    self._choose_files, "Choose the new version", self._slides.renew_from
                ),
                "save": self.save,
                "done": self.close,
            }
            self._editor = editor = LessonEditor(
                self.history, self._player, self._pen, self._front_tab, commands
            )
            editor.bar.draft_chosen.connect(self._change_draft)
            EditorDrops([editor.bar, editor.pane], self._take)
            for part, layout in ((editor.pane, self.beside), (editor.bar, self.below)):
                part.hide()
                layout.addWidget(part)
                restyle_all(part)
        return self._editor

    @property
    def editing(self) -> bool:
        return self.is_open and not self._presenting

    @property
    def previewing(self) -> bool:
        """Whether the window shows a step that is being edited."""
        return self.editing and self.editor.preview.on_show

    @property
    def busy(self) -> bool:
        return self.editing and self.editor.busy

    def poll(self) -> None:
        if self.editing:
            self.editor.poll()

    def set_presenting(self, presenting: bool) -> None:
        if presenting == self._presenting:
            return
        self._presenting = presenting
        if self.is_open and presenting:
            self.editor.put_away()
        elif self.is_open:
            self.editor.bar.show()

    def close(self) -> None:
        self.is_open = False
        self.editor.put_away()
        self._front_tab().setFocus()
        self.keeper.keep()

    def open_editor(self) -> LessonEditor:
        editor = self.editor
        editor.recording.stop()
        self.is_open = True
        editor.bar.setVisible(self.editing)
        others = partial(self.keeper.store.others, self.history.draft)
        self._jobs.start("Listing the drafts", others, editor.bar.list_drafts)
        return editor

    def with_draft(
        self, title: str, work: Callable[[], _Result], then: Callable[[_Result], object]
    ) -> None:
        """Do `work` in the background, and `then` with the editor open on this window's draft."""

        def prepare() -> tuple[_Result, FoundDraft]:
            return work(), self.keeper.find()

        def go_on(prepared: tuple[_Result, FoundDraft]) -> None:
            result, found = prepared
            if not self.is_open:
                self.keeper.catch_up(found.draft)
            editor = self.open_editor()
            then(result)
            if found.fault:
                editor.show_fault(found.fault)
            self.keeper.keep()

        self._jobs.start(title, prepare, go_on, self.complain)

    def complain(self, error: InputError) -> None:
        self._jobs.complain(error)
        if self._editor:
            self._editor.show_fault(str(error))

    def _choose_files(self, title: str, then: Callable[[list[Path]], None]) -> None:
        dialogs.choose_files(self._window, self._preferences, False, then, title)

    def edit(self) -> None:
        self.with_draft("Opening my lesson", lambda: None, lambda _: self._show_selected())

    def _show_selected(self) -> None:
        progress = self._player.progress
        if progress and progress.lesson is self.history.lesson:
            self.history.select(progress.place)
        self.editor.show_step()
        self.editor.bar.strip.setFocus()

    def edit_lesson_on_show(self) -> None:
        """A lesson that is not the draft becomes another draft."""
        progress = self._player.progress
        if progress is None or progress.lesson is self.history.lesson or self.previewing:
            self.edit()
        else:
            self.edit_anew(progress.lesson, is_saved=True)
            self.editor.select(progress.place)

    def edit_anew(self, lesson: Lesson, is_saved: bool = False) -> None:
        self.editor.recording.stop()
        self.keeper.begin(lesson, is_saved)
        editor = self.open_editor()
        editor.select(0)
        editor.bar.strip.setFocus()
        if self._presenting:
            editor.preview.show(afresh=True)
            editor.preview.hand_over()

    def _change_draft(self, path: Path) -> None:
        def change(found: FoundDraft) -> None:
            self.editor.recording.stop()
            self.keeper.switch_to(found.draft)
            self.open_editor().show_step()
            self.editor.show_fault(found.fault)

        self._jobs.start("Opening the draft", partial(self.keeper.find, path), change)

    def teach(self, lesson: Lesson) -> None:
        """A lesson that was opened plays or, while the editor is open, is edited."""
        if self.editing:
            self.edit_anew(lesson, is_saved=True)
        else:
            self._player.begin(lesson)

    def _open_to_edit(self, paths: Sequence[Path]) -> None:
        """Its steps are not tried out, so that a faulty lesson can be mended."""
        if is_deck_file(paths[0]):
            self.open_slides(paths[0])
            return
        edit = partial(self.edit_anew, is_saved=True)
        self._jobs.start("Opening the lesson", partial(read_draft, paths[0]), edit, self.complain)

    def adopt(self, lesson: Lesson) -> None:
        """Append those of a lesson's steps that are not there yet; it may be the user's own."""

        def join(own: Lesson) -> Lesson:
            if not own.steps and own.title == BLANK.title:
                own = own.model_copy(update={"title": lesson.title})
            present = [(step, own.states.get(step.state)) for step in own.steps]
            new = [s for s in lesson.steps if (s, lesson.states.get(s.state)) not in present]
            return own.followed_by(new, lesson.states, lesson.decks)

        def add(_: None) -> None:
            self.editor.commit(join, len(self.history.lesson.steps))

        self.with_draft("Adding the steps", lambda: None, add)

    def add_view(self) -> None:
        def add(view: Lesson) -> None:
            self.editor.insert(view)
            if self._presenting:
                self._jobs.say(f"This view is now step {self.history.place + 1} of my lesson.")

        self._capture(add)

    def _capture_again(self) -> None:
        place = self.history.place
        step = self.history.step
        offered = self._front_tab().view_titles

        def replace_run(view: Lesson) -> None:
            if self.history.lesson.steps[place : place + 1] == [step]:
                revise = partial(revising.with_run_of, place=place, view=view, offered=offered)
                self.editor.commit(revise, place)
            else:
                self.complain(InputError("The step has changed meanwhile; capture it again."))

        self._capture(replace_run)

    def _capture(self, then: Callable[[Lesson], None]) -> None:
        tab = self._front_tab()
        progress = self._player.progress
        if not tab.shown:
            return
        if progress and self._player.teaching_in(tab) and not progress.step.is_live:
            if self.editing:
                self.editor.go_to_desk()
            self._jobs.say("Set up a scene here, or from File or Lessons, and then add its view.")
            return
        if self._editor:
            self._editor.recording.stop()
        captured = tab.capture()

        def view() -> Lesson:
            scene, effort = captured.result()
            return with_view(BLANK, scene, effort.seconds)

        self.with_draft("Adding the view", view, then)

    def open_slides(self, path: Path) -> None:
        """A PDF makes a new lesson, and a picture a step of the present one."""
        if is_deck_file(path):
            self._slides.open(path)
        else:
            self._slides.add([path])

    def _take(self, paths: Sequence[Path]) -> None:
        """Files that are given to the editor itself."""
        if str(paths[0]).lower().endswith(SUFFIX):
            self._open_to_edit(paths)
        else:
            self._slides.add(paths)

    def save(self) -> None:
        """The lesson is checked first, so that no file is written which would not open."""
        self.editor.recording.stop()
        lesson = self.history.lesson

        def write(path: Path) -> None:
            write_lesson(self._pen.with_ink(lesson), path)

        def ask(_: None) -> None:
            self.editor.show_fault("")
            self._exports.ask_and_write(lesson.title, SUFFIX, write, failed=self.complain)

        check = partial(revising.check_finished, lesson)
        self._jobs.start("Checking the lesson", check, ask, self.editor.show_refusal)

    def shut_down(self) -> None:
        if self._editor:
            self._editor.recording.stop()
            self._editor.bar.strip.thumbnails.shut_down()
        self.keeper.shut_down()
