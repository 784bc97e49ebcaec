"""The window's commands that take more than one call on one of its parts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from PySide6.QtWidgets import QApplication, QWidget

from gui import theme
from gui.documents.closing import CloseGuard
from gui.documents.document_manager import DocumentManager
from gui.documents.exports import Exports
from gui.documents.film_recorder import FilmRecorder
from gui.documents.new_network_dialog import NewNetworkDialog
from gui.documents.opening import Opener
from gui.documents.saving import Saver
from gui.documents.undo import Direction
from gui.preferences import Preferences
from gui.runtime.file_jobs import Jobs
from gui.tabs.tab import ExperimentTab
from gui.teaching.editor.author import Author
from gui.teaching.gallery import SceneGallery
from gui.teaching.handout_dialog import HandoutDialog
from gui.teaching.lesson_player import LessonPlayer
from gui.teaching.pen.pen import Pen
from gui.teaching.presenting.overview import Overview
from gui.teaching.presenting.presenter import Presenter
from gui.widgets.dialogs import ask_for_text
from gui.widgets.help import KeysOverlay
from gui.widgets.notice_bar import NoticeBar
from simulator.lessons.lesson_files import bundled_lesson
from simulator.runs.scenes import Scene


@dataclass(frozen=True, kw_only=True)
class MenuHandlers:
    """All that an action can reach. The window hands over its parts, and is not imported."""

    window: QWidget
    tabs: Mapping[str, ExperimentTab]
    front_tab: Callable[[], ExperimentTab]
    show_tab: Callable[[str], None]
    load: Callable[[Scene], None]
    preferences: Preferences
    notices: NoticeBar
    jobs: Jobs
    documents: DocumentManager
    opener: Opener
    saver: Saver
    exports: Exports
    recorder: FilmRecorder
    close_guard: CloseGuard
    lesson_player: LessonPlayer
    author: Author
    presenter: Presenter
    pen: Pen
    keys: KeysOverlay
    overview: Overview
    apply_look: Callable[[], None]

    @property
    def tab(self) -> ExperimentTab:
        return self.front_tab()

    def new_network(self) -> None:
        with self.presenter.look_of_controls():
            NewNetworkDialog(self.window, self.load).open()

    def rename_run(self) -> None:
        documents = self.documents.tabs[self.tab.name]
        if documents.current:
            ask_for_text(self.window, "Rename this run", documents.current.name, documents.rename)

    def paste(self) -> None:
        self.opener.take(QApplication.clipboard().mimeData())

    def save(self, ask: bool = False) -> None:
        if self.author.previewing:
            self.author.save()
        else:
            self.saver.save_shown(self.tab.name, ask)

    def undo_or_redo(self, direction: Direction) -> None:
        if self.pen.takes(direction):
            self.pen.undo_or_redo(direction)
        else:
            self.documents.tabs[self.tab.name].request(direction)

    def maximise_stage(self) -> None:
        self.tab.panels.toggle_maximised(self.tab.panels.stage)

    def maximise_formula(self) -> None:
        self.tab.panels.toggle_maximised(self.tab.panels.formula)

    def maximise_side_panel(self, place: int) -> None:
        self.tab.panels.maximise_slot(place)

    def show_gallery(self) -> None:
        titles = {name: tab.title for name, tab in self.tabs.items()}
        with self.presenter.look_of_controls():
            SceneGallery(self.window, titles, self.load, self.lesson_player.begin).open()

    def teach_bundled(self, name: str) -> None:
        self.lesson_player.begin(bundled_lesson(name))

    def borrow_lesson(self) -> None:
        if self.lesson_player.progress:
            self.author.adopt(self.lesson_player.progress.lesson)
        else:
            self.jobs.say("Open a lesson first.")

    def make_handout(self) -> None:
        if lesson := self.pen.inked_lesson():
            parent = QApplication.activeWindow() or self.window
            HandoutDialog(parent, lesson, self.jobs, self.preferences).open()
        else:
            self.jobs.say("Open a lesson first.")

    def turn_page(self, way: int) -> None:
        """Go on (+1) or back (−1) in the lesson or, without one, among the tab's scenes."""
        sidebar = self.tab.sidebar
        if self.presenter.cover.mode == "blank":
            self.presenter.cover.switch("")
        elif self.lesson_player.progress and way > 0:
            self.lesson_player.onward()
        elif self.lesson_player.progress:
            self.lesson_player.back()
        elif 0 <= (place := sidebar.choice.currentIndex() + way) < sidebar.choice.count():
            self.notices.clear()
            sidebar.choose(place)

    def toggle_overview(self) -> None:
        if self.overview.isVisible():
            self.overview.hide()
        elif self.lesson_player.progress:
            self.overview.show_progress(self.lesson_player.progress)
        else:
            self.jobs.say("Open a lesson first.")

    def toggle_frozen(self) -> None:
        cover = self.presenter.cover
        if self.presenter.laptop:
            cover.set_frozen(not cover.frozen)
        else:
            self.jobs.say("Present on two screens to freeze the projector.")

    def swap_screens(self) -> None:
        if self.presenter.laptop:
            self.presenter.swap()
        else:
            self.jobs.say("Present on two screens to swap them.")

    def escape(self) -> None:
        """Close or leave one thing at a time, the most fleeting first."""
        if self.keys.isVisible():
            self.keys.hide()
        elif self.overview.isVisible():
            self.overview.hide()
        elif self.presenter.cover.mode:
            self.presenter.cover.switch("")
        elif self.pen.in_use:
            self.pen.escape()
        elif self.presenter.cover.frozen:
            self.presenter.cover.set_frozen(False)
        elif self.tab.panels.maximised or not self.presenter.on:
            self.notices.clear()
            self.tab.panels.toggle_maximised(None)
        else:
            self.presenter.toggle()

    def switch_theme(self) -> None:
        theme.look.name = "dark" if theme.look.name == "light" else "light"
        self.apply_look()
        self.preferences.values.theme = "dark" if theme.look.name == "dark" else "light"
