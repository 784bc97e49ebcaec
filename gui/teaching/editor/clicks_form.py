"""The form that records a step's clicks, and relabels, orders and removes them."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QListWidget, QMenu, QPushButton, QSizePolicy, QWidget

from gui.teaching.editor.editor_input import EditorKeys
from gui.teaching.editor.fields import StepForm, TextField
from gui.teaching.editor.history import LessonHistory
from gui.teaching.editor.recording import RecordingSession
from gui.teaching.editor.target_picker import TargetPicker
from gui.teaching.stage.lecture_stage import LectureStage
from gui.theme import px
from gui.widgets.controls import ActionButton, action, column, explain, label, row
from gui.widgets.dialogs import button
from simulator.lessons.click_recorder import description_of
from simulator.lessons.schema import Action, Step
from simulator.lessons.stage_contents import contents_of

_AT_FIRST = "hide at first"
_TOOLS = {
    "point": ("Point at", "A click that rings it."),
    "zoom": ("Zoom in on", "A click that magnifies it."),
    "dim": ("Dim", "A click that fades it, until it is revealed."),
    "hide": ("Hide", "A click that hides it, until it is revealed."),
    _AT_FIRST: ("Hide at first", "The step opens without it, until a click reveals it."),
}
_LONGEST_IN_LIST = 120
_MOST_HIDDEN = 50  # as in a lesson file


class ClicksForm(StepForm):
    click_chosen = Signal()

    def __init__(
        self, history: LessonHistory, recording: RecordingSession, stage: LectureStage
    ) -> None:
        super().__init__(history)
        self._recording = recording
        self._stage = stage
        self.picker = TargetPicker(stage)
        self.picker.picked.connect(self._use_tool)
        self.record = button("Record", self._toggle_recording)
        self.record.setObjectName("play")
        explain(self.record, "Record", "What you do to the model becomes this step's next clicks.")
        self.status = label("", "muted", wrap=True)
        self.hidden = label("", "muted", wrap=True)
        self.unhide = button("Show", lambda: history.change_step({"hide": []}))
        explain(self.unhide, "Show at first", "Open the step with nothing hidden.")
        self.list = QListWidget()
        self.list.setAccessibleName("Clicks")
        self.list.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._choose)
        head = row(self.record, self.status)
        head.setStretch(1, 1)
        hidden = row(self.hidden, self.unhide)
        hidden.setStretch(0, 1)
        layout = column(head, self._build_tools(), hidden, self.list, self._build_details())
        layout.setStretchFactor(self.list, 1)
        self.setLayout(layout)
        keys = {"Del": self.remove, "Ctrl+Up": self.up, "Ctrl+Down": self.down}
        EditorKeys([self.list], {key: each.click for key, each in keys.items()})
        recording.changed.connect(self._show_recording)
        self._show_recording()

    def _build_tools(self) -> QGridLayout:
        self.tools: dict[str, QPushButton] = {}
        for key, (name, tip) in _TOOLS.items():
            self.tools[key] = tool = button(name, partial(self._take_up, key))
            tool.setCheckable(True)
            explain(tool, name, f"{tip} Then click it on the stage, or drag over an area.")
        self.reveal = QPushButton("Reveal", autoDefault=False)
        explain(self.reveal, "Reveal", "A click that brings back what is hidden or dimmed.")
        self.reveal.setMenu(QMenu(self.reveal))
        grid = QGridLayout()
        grid.setSpacing(4)
        for place, tool in enumerate((*self.tools.values(), self.reveal)):
            tool.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            grid.addWidget(tool, *divmod(place, 3))
        return grid

    def _build_details(self) -> QWidget:
        self.say = TextField("Label", "For the lecturer", markup="plain", titled=False)
        self.caption = TextField("A new caption, from this click on", "", 2, titled=False)
        self.say.edited.connect(lambda text: self._reword(self.say, say=text))
        self.caption.edited.connect(lambda text: self._reword(self.caption, text=text or None))
        self.up = ActionButton(action(self, "Earlier", partial(self._move, -1)), "arrow-up")
        self.down = ActionButton(action(self, "Later", partial(self._move, 1)), "arrow-down")
        self.remove = ActionButton(action(self, "Remove the click", self._remove), "delete-outline")
        self._details = QWidget()
        buttons = row(self.say, self.up, self.down, self.remove, gap=2)
        self._details.setLayout(column(buttons, self.caption, gap=4))
        return self._details

    def restyle(self) -> None:
        self.list.setMinimumHeight(px(60))

    def heightForWidth(self, width: int) -> int:
        """Qt leaves the list out of this, and would squeeze the rest rather than scroll."""
        return super().heightForWidth(width) + self.list.minimumHeight()

    def fill(self, step: Step) -> None:
        self.list.blockSignals(True)
        chosen = len(step.actions) - 1 if self._recording.on else self.list.currentRow()
        self.list.clear()
        for place, click in enumerate(step.actions):
            self.list.addItem(_list_entry(place, click))
        self.list.setCurrentRow(min(chosen, len(step.actions) - 1))
        self.list.blockSignals(False)
        self.hidden.setText(f"Hidden at first: {', '.join(step.hide)}")
        for part in (self.hidden, self.unhide):
            part.setVisible(bool(step.hide))
        self._list_faded(step)
        self._show_details()

    def forget_choice(self) -> None:
        self.list.blockSignals(True)
        self.list.setCurrentRow(-1)
        self.list.blockSignals(False)
        self._show_details()

    def _list_faded(self, step: Step) -> None:
        menu = self.reveal.menu()
        menu.clear()
        for target in map(str, contents_of(step, len(step.script)).opacities):
            reveal = partial(self._append, Action(reveal=[target]))
            menu.addAction(action(menu, target.replace("&", "&&"), reveal))
        self.reveal.setEnabled(not menu.isEmpty())

    @property
    def _clicks(self) -> list[Action]:
        return list(self.history.step.actions) if self.history.step else []

    def _show_details(self) -> None:
        # The list is behind while the history tells of a change, and stays so without a step.
        place = self.list.currentRow() if self.list.currentRow() < len(self._clicks) else -1
        click = self._clicks[place] if place >= 0 else Action()
        self.say.set_text(click.say)
        self.caption.set_text(click.text or "")
        self._details.setEnabled(place >= 0 and not self._recording.on)
        self.up.setEnabled(place > 0)
        self.down.setEnabled(place < self.list.count() - 1)

    def _choose(self) -> None:
        place = self.list.currentRow()
        self._recording.stop()
        if self.list.currentRow() != place:  # the last clicks have just come in
            self.list.setCurrentRow(place)
        self._show_details()
        self.click_chosen.emit()

    def clicks_to_show(self, step: Step) -> int:
        return len(step.script) - len(step.actions) + self.list.currentRow() + 1

    def _reword(self, source: object, **changes: str | None) -> None:
        clicks = self._clicks
        place = self.list.currentRow()
        clicks[place] = clicks[place].model_copy(update=changes)
        self.list.item(place).setText(_list_entry(place, clicks[place]))
        self.change(source, actions=clicks)

    def _move(self, by: int) -> None:
        clicks = self._clicks
        place = self.list.currentRow()
        clicks.insert(place + by, clicks.pop(place))
        self._rearrange(clicks, place + by)

    def _remove(self) -> None:
        clicks = self._clicks
        place = self.list.currentRow()
        del clicks[place]
        self._rearrange(clicks, min(place, len(clicks) - 1))

    def _rearrange(self, clicks: Sequence[Action], chosen: int) -> None:
        self.forget_choice()
        self.history.change_step({"actions": clicks})
        self.list.setCurrentRow(chosen)

    def _toggle_recording(self) -> None:
        if self._recording.on:
            self._recording.stop()
        else:
            self._recording.start()

    @property
    def _tool(self) -> str:
        return next((key for key, tool in self.tools.items() if tool.isChecked()), "")

    def _take_up(self, key: str) -> None:
        for other, tool in self.tools.items():
            tool.setChecked(tool.isChecked() and other == key)
        if self._tool and not self._recording.on:
            self.list.setCurrentRow(self.list.count() - 1)
        self._show_recording()

    def put_tool_down(self) -> None:
        self._take_up("")

    def _use_tool(self, target: str) -> None:
        key = self._tool
        step = self.history.step
        self.put_tool_down()
        if step and key == _AT_FIRST and len(step.hide) >= _MOST_HIDDEN:
            self.status.setText(f"A step can hide {_MOST_HIDDEN} things at first.")
        elif step and key == _AT_FIRST:
            self.history.change_step({"hide": list(dict.fromkeys([*step.hide, target]))})
        elif key:
            self._append(Action.model_validate({key: target}))

    def _append(self, click: Action) -> None:
        if self._recording.on:
            self._recording.add(click)
        else:
            labelled = click.model_copy(update={"say": description_of(click)})
            self._rearrange([*self._clicks, labelled], self.list.count())
            self.list.setFocus()

    def _show_recording(self) -> None:
        recording = self._recording
        self.record.setText("■ Stop" if recording.on else "● Record")
        if self._tool:
            self.status.setText("Click it on the stage, or drag over an area.")
        elif recording.starting:
            self.status.setText("Replaying the clicks so far…")
        elif recording.on:
            self.status.setText("Recording. Step, play, clamp, edit, or open Settings.")
        else:
            self.status.setText("Turns what you do into the next clicks.")
        self._show_details()
        self.poll()

    def poll(self) -> None:
        if self._tool and self.isVisible():
            self._stage.magnifier.hide()  # or the mouse would not be where it seems
            self.picker.cover()
        else:
            self.picker.hide()


def _list_entry(place: int, click: Action) -> str:
    return f"{place + 1}   {(click.say or description_of(click))[:_LONGEST_IN_LIST]}"
