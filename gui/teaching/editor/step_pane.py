"""The pane beside the stage, with the selected step's forms."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QStackedWidget, QTabBar

from gui.tabs.tab import ExperimentTab
from gui.teaching.editor.clicks_form import ClicksForm
from gui.teaching.editor.derivation_form import DerivationForm
from gui.teaching.editor.fields import StepForm
from gui.teaching.editor.history import LessonHistory
from gui.teaching.editor.live_preview import LivePreview
from gui.teaching.editor.question_form import QuestionForm
from gui.teaching.editor.recording import RecordingSession
from gui.teaching.editor.view_chooser import ViewChooser
from gui.teaching.editor.words_form import WordsForm
from gui.teaching.lesson_player import LessonPlayer
from gui.theme import px
from gui.widgets.controls import column, styled
from simulator.lessons.revising import with_views_from
from simulator.lessons.schema import Action
from simulator.lessons.stage_contents import contents_of


class StepPane(QFrame):
    def __init__(
        self,
        history: LessonHistory,
        preview: LivePreview,
        recording: RecordingSession,
        player: LessonPlayer,
        front_tab: Callable[[], ExperimentTab],
    ) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._history = history
        self._preview = preview
        self._recording = recording
        self._player = player
        self._front_tab = front_tab
        self.words = WordsForm(history)
        self.clicks = ClicksForm(history, recording, player.stage)
        self.derivation = DerivationForm(history)
        self.question = QuestionForm(history)
        self.forms: dict[str, StepForm] = {
            "Words": self.words,
            "Clicks": self.clicks,
            "Derivation": self.derivation,
            "Question": self.question,
        }
        self.views = ViewChooser()
        self.views.chosen.connect(self._change_views)
        self._build_pages()
        self.clicks.click_chosen.connect(self.show_step)
        self._layout = column(self.tabs, self.views, self._pages)
        self.setLayout(self._layout)

    def _build_pages(self) -> None:
        self.tabs = QTabBar(drawBase=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Forms")
        self._pages = QStackedWidget()
        for title, form in self.forms.items():
            scroller = QScrollArea(widgetResizable=True)
            scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            scroller.setWidget(styled(form, "plain"))
            form.setAutoFillBackground(False)
            self._pages.addWidget(scroller)
            self.tabs.addTab(title)
            form.refresh()
        self.tabs.currentChanged.connect(self._turn_to)

    def restyle(self) -> None:
        self.setFixedWidth(px(320))
        self._layout.setContentsMargins(px(10), px(2), px(6), px(8))
        self.tabs.setStyleSheet(f"QTabBar::tab {{ padding: {px(5)}px 0; font-size: {px(13)}px; }}")
        for form in self.forms.values():
            form.setContentsMargins(0, 0, px(4), 0)

    @property
    def form(self) -> StepForm:
        return list(self.forms.values())[self.tabs.currentIndex()]

    def turn_to(self, form: StepForm) -> None:
        self.tabs.setCurrentIndex(list(self.forms.values()).index(form))

    def _turn_to(self, place: int) -> None:
        self._recording.stop()
        self.clicks.put_tool_down()
        self._pages.setCurrentIndex(place)
        self.show_step()

    def show_step(self, afresh: bool = False) -> None:
        """Have the stage show what the open form is about."""
        step = self._history.step
        self._preview.show(self.form.clicks_to_show(step) if step else 0, afresh)

    def follow_typing(self) -> None:
        """A new point or line is shown at once. Other changes leave the clicks as they are."""
        step = self._history.step
        progress = self._player.progress
        if step and progress and len(step.script) != len(progress.step.script):
            self.show_step()

    def _change_views(self, views: list[str]) -> None:
        step = self._history.step
        progress = self._player.progress
        if self._recording.on:
            self._recording.add(Action(views=views))
        elif step and step.is_live and progress:  # another may have come while the menu was open
            self._history.change_step(with_views_from(step, progress.clicks, views))

    def poll(self) -> None:
        step = self._history.step
        progress = self._player.progress
        tab = self._front_tab()
        is_live = bool(step and step.is_live)
        at_rest = is_live and self._preview.at_rest
        self.views.setVisible(is_live)
        if at_rest and progress:
            self.views.show_views(
                contents_of(progress.step, progress.clicks).views, tab.view_titles
            )
        self.question.follow(tab if at_rest and self.form is self.question else None)
        self.clicks.poll()
