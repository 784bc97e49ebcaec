"""The editor: a bar of thumbnails and a pane of forms, around the window's own stage."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from gui.tabs.tab import ExperimentTab
from gui.teaching.editor.editor_input import EditorKeys
from gui.teaching.editor.history import LessonHistory
from gui.teaching.editor.lesson_bar import LessonBar
from gui.teaching.editor.live_preview import LivePreview
from gui.teaching.editor.recording import RecordingSession
from gui.teaching.editor.stage_room import StageRoom
from gui.teaching.editor.step_pane import StepPane
from gui.teaching.lesson_player import LessonPlayer
from gui.teaching.pen.pen import Pen
from simulator.errors import InputError
from simulator.lessons.revising import with_inserted, with_slide_apart, with_steps
from simulator.lessons.schema import Lesson, OverlongField, Step

_LOW_WINDOW = 620  # pixels
_FIELD_NAMES = {"text": "Caption", "try_": "Try", "speaker": "Private notes", "actions": "Clicks"}


def _warning_about(excess: OverlongField) -> str:
    if excess.step is not None:
        name = _FIELD_NAMES.get(excess.field, excess.field.capitalize())
        subject = f"“{name}” in step {excess.step + 1}"
    elif excess.field == "title":
        subject = "The lesson's title"
    else:
        subject = "The lesson"
    return (
        f"{subject} {excess.cause}. The draft keeps all of it, "
        "but the lesson cannot be saved until it is shorter."
    )


class LessonEditor:
    """Every change goes straight into the draft of `history`. The commands that read or write
    files are its owner's, and come in `file_commands`."""

    def __init__(
        self,
        history: LessonHistory,
        player: LessonPlayer,
        pen: Pen,
        front_tab: Callable[[], ExperimentTab],
        file_commands: Mapping[str, Callable[[], object]],
    ) -> None:
        self.history = history
        self._player = player
        self._pen = pen
        self._front_tab = front_tab
        self.preview = LivePreview(history, player, front_tab)
        self.recording = RecordingSession(history, self.preview, player, front_tab)
        self.pane = StepPane(history, self.preview, self.recording, player, front_tab)
        commands: dict[str, Callable[[], object]] = {
            "back": self.show_step,
            "desk": self.go_to_desk,
            "settings": self.poll,
            "add_words": lambda: self.insert(Lesson(title="", step=[Step(title="Title")])),
            "separate": self._separate,
            "duplicate": self._duplicate,
            "remove": self._remove,
            "undo": partial(self._restore, history.undo),
            "redo": partial(self._restore, history.redo),
            **file_commands,
        }
        self.bar = LessonBar(history, commands)
        self._fault = ""
        self._place = history.place
        self._photographed: Step | None = None
        self._room = StageRoom(player.stage)
        self._connect(commands)
        self._show_lesson()

    def _connect(self, commands: Mapping[str, Callable[[], object]]) -> None:
        history = self.history
        bar = self.bar
        history.changed.connect(self._show_lesson)
        self.recording.changed.connect(self._show_recording)
        self.recording.refused.connect(self.show_fault)
        bar.name.textEdited.connect(self._rename)
        bar.strip.chosen.connect(self.select)
        bar.strip.moved.connect(self._move)
        anywhere = {
            "Ctrl+Z": commands["undo"],
            "Ctrl+Shift+Z": commands["redo"],
            "Ctrl+Y": commands["redo"],
            "Ctrl+S": commands["save"],
        }
        EditorKeys(
            [self.pane, *self.pane.findChildren(QWidget), *bar.findChildren(QWidget)], anywhere
        )
        in_strip: dict[str, Callable[[], object]] = {
            "Left": lambda: self.select(history.place - 1),
            "Right": lambda: self.select(history.place + 1),
            "Home": lambda: self.select(0),
            "End": lambda: self.select(len(history.lesson.steps)),
            "Ctrl+Left": lambda: self._move(history.place, history.place - 1),
            "Ctrl+Right": lambda: self._move(history.place, history.place + 1),
            "Ctrl+D": self._duplicate,
            "Del": self._remove,
            "Backspace": self._remove,
        }
        EditorKeys([bar.strip], in_strip)

    @property
    def busy(self) -> bool:
        parts = self.preview, self.recording, self.pane.question, self.bar.strip.thumbnails
        return any(part.busy for part in parts)

    def show_fault(self, text: str) -> None:
        """It stays until the next change, or the next fault."""
        self._fault = text
        self._show_faults()

    def show_refusal(self, error: InputError) -> None:
        """Go to the step and the form that `check_lesson` names."""
        if named := re.match(r"step (\d+), (\w+)", str(error)):
            pane = self.pane
            forms = {
                "actions": pane.clicks,
                "derivation": pane.derivation,
                "question": pane.question,
            }
            pane.turn_to(forms.get(named[2], pane.words))
            if (place := int(named[1]) - 1) != self.history.place or not self.preview.on_show:
                self.select(place)
        self.show_fault(f"Not saved, and the draft is kept. The fault is in {error}")

    def _show_faults(self) -> None:
        excesses = list(self.history.lesson.excesses())
        nearest = [each for each in excesses if each.step == self.history.place] or excesses
        too_long = _warning_about(nearest[0]) if nearest else ""
        self.bar.show_fault("\n".join(filter(None, (self._fault, too_long, self.preview.fault))))
        self.bar.commands["save"].setEnabled(bool(self.history.step) and not excesses)

    def _show_lesson(self) -> None:
        history = self.history
        lesson = history.lesson
        if lesson.title != self.bar.name.text():
            self.bar.name.setText(lesson.title)
            self.bar.name.setCursorPosition(0)
        if history.place != self._place:
            self._place = history.place
            self.pane.clicks.forget_choice()
        commands = self.bar.commands
        for key in ("duplicate", "remove"):
            commands[key].setEnabled(history.step is not None)
        commands["undo"].setEnabled(history.can_undo)
        commands["redo"].setEnabled(history.can_redo)
        commands["renew"].setEnabled(any(step.slide for step in lesson.steps))
        self.show_fault("")

    def _show_recording(self) -> None:
        if self.recording.on:  # so that Space and the arrows work the model
            self._front_tab().setFocus()

    def select(self, place: int) -> None:
        self.recording.stop()
        self.history.select(place)
        self.show_step()

    def show_step(self) -> None:
        if self.bar.isHidden():  # a lecture is not to be disturbed
            return
        self.recording.stop()
        self.pane.clicks.put_tool_down()
        self.pane.show_step(afresh=True)
        self._show_faults()
        self.poll()

    def commit(self, revise: Callable[[Lesson], Lesson], place: int) -> None:
        """Change the steps, and show the one at `place`."""
        self.recording.stop()
        self.history.commit(revise(self.history.lesson), place)
        self.show_step()

    def insert(self, other: Lesson) -> None:
        """After the selected step. A new step of words or of a view is ready for its title."""
        place = self.history.next_place
        self.pane.turn_to(self.pane.words)
        self.commit(lambda lesson: with_inserted(lesson, place, other), place)
        title = self.pane.words.fields["title"].box
        if isinstance(title, QLineEdit) and title.text():
            title.setFocus()
            title.selectAll()

    def go_to_desk(self) -> None:
        self.recording.stop()
        self.preview.leave()
        self._front_tab().setFocus()

    def _rename(self, title: str) -> None:
        """The pen finds ink by the lesson's title, so the steps now take theirs along."""
        lesson = self.history.lesson
        is_current = self.preview.on_show and not self.preview.is_behind
        if is_current and (inked := self._pen.inked_lesson()):
            pairs = zip(lesson.steps, inked.steps, strict=True)
            lesson = with_steps(lesson, [s.model_copy(update={"ink": i.ink}) for s, i in pairs])
        self.history.commit(lesson.model_copy(update={"title": title}), source=self.bar.name)

    def _rearrange(self, order: list[int], place: int) -> None:
        self.commit(lambda lesson: with_steps(lesson, [lesson.steps[k] for k in order]), place)
        self.bar.strip.setFocus()

    def _order(self) -> list[int]:
        return list(range(len(self.history.lesson.steps)))

    def _move(self, source: int, target: int) -> None:
        order = self._order()
        if target != source and target in order:
            order.insert(target, order.pop(source))
            self._rearrange(order, target)

    def _duplicate(self) -> None:
        if self.history.step:
            place = self.history.place
            self._rearrange(sorted([*self._order(), place]), place + 1)

    def _separate(self) -> None:
        place = self.history.place
        self.commit(lambda lesson: with_slide_apart(lesson, place), place + 1)

    def _remove(self) -> None:
        if self.history.step:
            place = self.history.place
            self._rearrange([k for k in self._order() if k != place], place)

    def _restore(self, undo_or_redo: Callable[[], None]) -> None:
        self.recording.stop()
        undo_or_redo()
        self.pane.show_step()
        self._show_faults()

    def poll(self) -> None:
        if self.bar.isHidden():
            return
        self.recording.poll()
        if self.preview.is_behind and not self.recording.on:
            self.pane.follow_typing()
        self.preview.poll()
        self.pane.poll()
        self._show_whereabouts()
        self._photograph()
        if self.bar.strip.thumbnails.poll():
            self.bar.strip.viewport().update()

    def _show_whereabouts(self) -> None:
        """Away from the selected step, the desk has the forms' room, and in a low window the
        thumbnails' too."""
        step = self.history.step
        here = self.preview.on_show
        is_live = bool(step and step.is_live)
        self.pane.setVisible(bool(step and (here or self.preview.fault)))
        is_low = self.bar.window().height() < _LOW_WINDOW
        self.bar.strip.setVisible(not (is_low and self.pane.isHidden()))
        offered = {
            "add_view": is_live or not here,
            "beside": bool(step and step.slide and not (is_live or here)),
            "separate": bool(step and step.slide and is_live and here),
            "capture": is_live,
            "back": step is not None and not here,
            "settings": is_live and here,
        }
        for key, applies in offered.items():
            self.bar.buttons[key].setVisible(applies)
        wants_settings = self.bar.commands["settings"].isChecked()
        if here and self._player.on_stage:
            self._room.fit(self._front_tab(), with_sidebar=is_live and wants_settings)
        else:
            self._room.release()

    def _photograph(self) -> None:
        step = self.history.step
        progress = self._player.progress
        if not (step and step.is_live and progress and progress.clicks == 0):
            return
        tab = self._front_tab()
        thumbnails = self.bar.strip.thumbnails
        focus = self.pane.window().focusWidget() or tab  # typing is not held up for a picture
        is_new = step is not self._photographed and not self.pane.isAncestorOf(focus)
        is_new |= not thumbnails.has_photograph(self.history.lesson, step)
        if is_new and self.preview.at_rest and not (progress.ended or self.recording.on):
            self._photographed = step
            stage = self._player.stage if self._player.on_stage else tab.panels.stage
            thumbnails.photograph(self.history.lesson, step, stage)
            self.bar.strip.viewport().update()

    def put_away(self) -> None:
        """The lesson plays on from the step on show."""
        self.recording.stop()
        self.pane.clicks.put_tool_down()
        self.pane.hide()
        self.bar.hide()
        self._room.release()
        self.preview.hand_over()
