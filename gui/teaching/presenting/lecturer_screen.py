"""The window on the laptop, while the stage is on the projector."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QMainWindow, QWidget

from gui import theme
from gui.tabs.tab import ExperimentTab
from gui.teaching.lesson_player import LessonPlayer
from gui.teaching.presenting.early_answer import EarlyAnswer
from gui.teaching.presenting.laptop_look import LaptopLook, LaptopText
from gui.teaching.presenting.lecture_clock import LectureClock
from gui.teaching.presenting.mirror import Mirror
from gui.teaching.presenting.prompt_cards import NextCard, SettingsCard, TextCard, as_plain
from gui.teaching.presenting.screen_cover import ScreenCover
from gui.teaching.progress import LessonProgress
from gui.theme import px
from gui.widgets.controls import column, label, row

_LEAST_SIZE = (640, 400)


class LecturerScreen(QMainWindow):
    """`menus`, `top` and `bottom` are for the parts that it borrows from the projected window."""

    closed = Signal()  # by the user

    def __init__(
        self,
        projected: QWidget,
        cover: ScreenCover,
        player: LessonPlayer,
        look: LaptopLook,
        buttons: Sequence[QWidget | None],
    ) -> None:
        super().__init__()
        self.setWindowTitle("Boltzmann Studio: lecturer's screen")
        self.setWindowIcon(projected.windowIcon())
        # Its layout would ask for the size of parts that were last styled for the projector, and
        # a window manager puts a window that is too wide for the laptop there instead.
        self.setMinimumSize(*_LEAST_SIZE)
        self._cover = cover
        self._player = player
        self.mirror = Mirror(projected, cover, look)
        self.clock = LectureClock()
        self.position = label(style="title")
        self.position.setMinimumWidth(1)
        self.next = NextCard(look)
        self.notes = TextCard("Notes", LaptopText(look, 19))
        self.answer = TextCard("Answer", LaptopText(look, 16, "accent", bold=True))
        self.suggestion = TextCard("What to try", LaptopText(look, 15))
        self.settings = SettingsCard()
        self.early_answer = EarlyAnswer()
        self._shown: object = None
        self._place_seen = ""  # by the hall, which stays there while the projector is frozen
        self._lay_out(buttons)

    def _lay_out(self, buttons: Sequence[QWidget | None]) -> None:
        self.menus = row()
        self.top = row(None, gap=10)
        self.bottom = column()
        below = row(self.suggestion, self.settings)
        left = column(self.mirror, row(*buttons, gap=2), below)
        right = column(row(self.position, self.clock, gap=12), self.next, self.answer, self.notes)
        top = row(self.menus, self.top, gap=10)
        middle = row(left, right, gap=8)
        self._layout = column(top, middle, self.bottom)
        stretches = (
            (top, (0, 1)),
            (below, (1, 1)),
            (left, (7, 0, 2)),
            (right, (0, 6, 3, 9)),
            (middle, (5, 3)),
            (self._layout, (0, 1, 0)),
        )
        for layout, shares in stretches:
            for place, share in enumerate(shares):
                layout.setStretch(place, share)
        self._centre = QWidget()
        self._centre.setLayout(self._layout)
        self.setCentralWidget(self._centre)

    def restyle(self) -> None:
        self._layout.setContentsMargins(px(8), px(2), px(8), px(8))
        in_hand = theme.blend("card", "accent", 0.3).name()
        self._centre.setStyleSheet(f"QToolButton:checked {{ background: {in_hand}; }}")

    def follow(self, tab: ExperimentTab) -> None:
        """`tab` is the one in front."""
        player = self._player
        progress = player.progress if player.teaching_in(tab) else None
        self.early_answer.follow(progress, tab, player.opened_on)
        if progress:
            self._show_step(progress)
        else:
            self._show_scene(tab)
        if not self.settings.isHidden():
            self.settings.follow(tab)
        self.next.slide_view.poll()
        self.clock.refresh()
        self._warn(progress)

    def _show_step(self, progress: LessonProgress) -> None:
        values = self._player.values
        answer = self.early_answer.words(progress)
        if (progress, values, answer) == self._shown:
            return
        self._shown = progress, values, answer
        step = progress.step
        self.position.setText(f"{progress.position}   {step.topic}".strip())
        self.next.show_progress(progress, values)
        self.notes.show_text(step.speaker, values)
        self.answer.heading.setText("Answer" if progress.revealed else "Answer (not yet shown)")
        self.answer.show_text(answer, values)
        self.answer.setVisible(bool(answer))
        self.suggestion.show_text(step.try_, values)
        self.suggestion.setVisible(bool(step.try_))
        self.settings.setVisible(step.is_live)

    def _show_scene(self, tab: ExperimentTab) -> None:
        sidebar = tab.sidebar
        coming = sidebar.choice.itemText(sidebar.choice.currentIndex() + 1)
        if progress := self._player.progress:
            coming = f"Back to the lesson, at {progress.position}"
        notes = f"{sidebar.caption.text()}\n{sidebar.note.text()}"
        suggestion = sidebar.suggestion.text()
        if (tab, coming, notes, suggestion) == self._shown:
            return
        self._shown = tab, coming, notes, suggestion
        self.position.setText(tab.title)
        self.next.show_scene(coming)
        self.notes.show_text(as_plain(notes), {})
        self.answer.hide()
        self.suggestion.show_text(as_plain(suggestion), {})
        self.suggestion.setVisible(bool(suggestion))
        self.settings.show()

    def _warn(self, progress: LessonProgress | None) -> None:
        if not self._cover.frozen:
            self._place_seen = f" at {progress.position}" if progress else ""
        if self._cover.mode == "blank":
            self.mirror.warn("The projector is blank")
        elif self._cover.frozen:
            self.mirror.warn(f"The projector is frozen{self._place_seen}. Only you see this.")
        else:
            self.mirror.warn("")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Space always plays, so Return presses the button that has the focus."""
        focused = self.focusWidget()
        is_return = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_return and isinstance(focused, QAbstractButton):
            focused.animateClick()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()  # or Qt would quit, while the other window is hidden to be moved
        self.closed.emit()

    def shut_down(self) -> None:
        self.early_answer.shut_down()
        self.next.slide_view.shut_down()
