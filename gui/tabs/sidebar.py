"""The column beside the stage: which scene, what it shows, its settings and what to try."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QMenu, QScrollArea, QWidget

from gui.theme import px
from gui.theme.styling import restyle_all
from gui.widgets.controls import (
    ActionButton,
    Choice,
    MenuButton,
    column,
    explain,
    label,
    row,
    styled,
)
from gui.widgets.parameter_form import ParameterForm
from simulator.core.snapshot import Snapshot
from simulator.parameters import Parameters
from simulator.runs.captions import captions_of
from simulator.runs.scenes import Scene


class Sidebar(QFrame):
    scene_chosen = Signal(object)
    document_chosen = Signal(str)  # its id
    parameter_edited = Signal(str, object)

    def __init__(self, scenes: list[Scene]) -> None:
        super().__init__()
        self.setObjectName("card")
        self.scenes = scenes  # the prepared ones, which come first in the list
        self._documents: Sequence[tuple[str, str]] = []
        self._current: tuple[str, str] | None = None
        self.choice = Choice()
        self.choice.setSizeAdjustPolicy(
            Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        explain(self.choice, "Scene", "Choose a prepared scene. Files that you open join the list.")
        self.choice.activated.connect(self.choose)
        self.choice.addItems([scene.title for scene in scenes])
        self.form = ParameterForm(Parameters)
        self._forms: dict[type[Parameters], ParameterForm] = {}
        self.caption = label("", "prose", wrap=True)
        self.suggestion = label("", "prose", wrap=True)
        self.note = label(style="aside", wrap=True)
        self._try_heading = label("What to try", "heading")
        content = styled(QWidget(), "plain")
        self._lesson_parts: tuple[QWidget, QWidget, QWidget] | None = None
        self._tips = tips = QWidget()
        tips.setLayout(column(self._try_heading, self.suggestion, gap=2))
        self._content = column(self.caption, self.form, tips, self.note, None, gap=10)
        content.setLayout(self._content)
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroller.setWidget(content)
        self.train = ActionButton(QAction("Train this", self), "chart-line", "Train this")
        self.send = MenuButton(self, "Send to", "Take this machine to another tab", "send-outline")
        self._transfers = QWidget(visible=False)
        self._transfers.setLayout(row(self.train, self.send, None))
        self._has_machine = False
        self._has_settings = True
        self._outer = column(self.choice, self._scroller, self._transfers, gap=8)
        self.setLayout(self._outer)

    def restyle(self) -> None:
        self.setFixedWidth(px(318 if self._lesson_parts else 262))
        self._outer.setContentsMargins(px(10), px(10), px(6), px(8))
        self._content.setContentsMargins(0, 0, px(4), 0)
        self._widen_list()

    def offer_transfers(self, train: QAction, destinations: QMenu) -> None:
        """Give the buttons their actions, which are the window's."""
        self.train.clicked.connect(train.trigger)
        self.train.setToolTip(train.toolTip())
        self.send.menu().addActions(destinations.actions())

    def describe(self, scene: Scene, snapshot: Snapshot) -> None:
        """Show the texts and buttons that suit the run as it now stands."""
        captions = captions_of(scene, snapshot)
        self.caption.setText(captions.caption)
        self.suggestion.setText(captions.suggestion)
        self.note.setText(captions.note)
        self._has_machine = snapshot.machine() is not None
        self.train.setVisible(scene.tab != "learning")
        self._show_own_parts()

    def show_lesson(
        self, parts: tuple[QWidget, QWidget, QWidget] | None, live: bool = True
    ) -> None:
        """Show a lesson's bar, card and button in place of the scene's own texts; or stop. A step
        that is not `live` has no settings."""
        self._has_settings = live
        self.form.setVisible(live)
        if parts == self._lesson_parts:
            return
        for part in self._lesson_parts or ():
            part.hide()
            self._outer.removeWidget(part)
            self._content.removeWidget(part)
        self._lesson_parts = parts
        if parts:
            self._outer.insertWidget(0, parts[0])
            self._content.insertWidget(0, parts[1])
            self._outer.addWidget(parts[2])
            for part in parts:
                part.show()
                restyle_all(part)
        self._show_own_parts()
        self.restyle()

    def _show_own_parts(self) -> None:
        for part in (self.choice, self.caption, self._tips):
            part.setVisible(self._lesson_parts is None)
        self._transfers.setVisible(self._lesson_parts is None and self._has_machine)
        self.note.setVisible(self._lesson_parts is None and bool(self.note.text()))

    def choose(self, place: int) -> None:
        self._current = None  # if the choice comes to nothing, the list must show that
        if place < len(self.scenes):
            self.scene_chosen.emit(self.scenes[place])
        else:
            self.document_chosen.emit(self._documents[place - len(self.scenes)][0])

    def show_documents(
        self, documents: Sequence[tuple[str, str]], current: tuple[str, str]
    ) -> None:
        """List `documents` below the scenes. They and the `current` one are ids with titles."""
        if (documents, current) == (self._documents, self._current):
            return
        if documents != self._documents:
            while self.choice.count() > len(self.scenes):
                self.choice.removeItem(len(self.scenes))
            self.choice.addItems([title for _, title in documents])
            self._widen_list()
        self._documents = documents
        self._current = current
        self.choice.setCurrentIndex(self.choice.findText(current[1]))

    def _widen_list(self) -> None:
        """Titles often differ only at their ends, so the open list must show those."""
        view = self.choice.view()
        view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        view.setMinimumWidth(min(view.sizeHintForColumn(0) + px(24), px(520)))

    def _show_form(self, kind: type[Parameters]) -> None:
        if kind not in self._forms:
            self._forms[kind] = form = ParameterForm(kind)
            form.edited.connect(self.parameter_edited)
            self._content.insertWidget(self._content.indexOf(self._tips), form)
            restyle_all(form)
        self.form.hide()
        self.form = self._forms[kind]
        self.form.setVisible(self._has_settings)

    def show_scene(self, scene: Scene, kind: type[Parameters]) -> None:
        self._show_form(kind)
        self.form.choose(scene.controls)
        self._scroller.verticalScrollBar().setValue(0)
