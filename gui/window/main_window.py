"""The main window: it joins the tabs, documents and teaching, and polls them for each frame."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
    QResizeEvent,
    QSessionManager,
)
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QMainWindow,
    QStackedWidget,
    QWidget,
)

from gui import theme
from gui.documents import folders
from gui.documents.autosave import Autosaver
from gui.documents.closing import CloseGuard
from gui.documents.document import Document
from gui.documents.document_manager import DocumentManager
from gui.documents.exports import Exports
from gui.documents.film_recorder import FilmRecorder
from gui.documents.opening import Opener
from gui.documents.recovery import Recovery
from gui.documents.saving import Saver
from gui.documents.undo import Direction
from gui.preferences import Preferences
from gui.runtime import compiler
from gui.runtime.file_jobs import Jobs
from gui.runtime.frame import Frame
from gui.runtime.poll_timer import PollTimer
from gui.tabs.panel import Panel
from gui.tabs.tab import ExperimentTab
from gui.teaching.editor.author import Author
from gui.teaching.lesson_player import LessonPlayer
from gui.teaching.pen.pen import Pen
from gui.teaching.presenting.overview import Overview
from gui.teaching.presenting.presenter import Presenter
from gui.theme import px
from gui.theme.restyling import rearranging
from gui.theme.styling import apply_main_look, choose_look
from gui.widgets.controls import ActionButton, column
from gui.widgets.help import KeysOverlay, application_icon
from gui.widgets.notice_bar import Notice, NoticeBar
from gui.window.header import Header
from gui.window.menu_handlers import MenuHandlers
from gui.window.menus_and_keys import Actions
from gui.window.placement import LEAST_SIZE
from gui.window.second_screen import SecondScreen
from gui.window.transport import Transport
from gui.window.window_look import WindowLook, scale_for
from simulator.runs.scenes import Scene


class MainWindow(QMainWindow):
    def __init__(
        self,
        tab_titles: Mapping[str, str],
        scene: Scene,
        theme_name: str = "light",
        size: tuple[int, int] = (1280, 720),
        preferences: Preferences | None = None,
    ) -> None:
        super().__init__()
        self.setWindowTitle("Boltzmann Studio")
        self.setWindowIcon(application_icon())
        theme.look.bold = False
        theme.look.hall = False
        choose_look(theme_name, scale_for(*size))  # widgets are built faster without a style sheet
        self.tabs = {name: ExperimentTab(name, title) for name, title in tab_titles.items()}
        self._stack = QStackedWidget()
        self.transport = Transport(lambda: self.tab)
        self.notices = NoticeBar()
        self._build_services(preferences or Preferences())
        buttons = [
            ActionButton(self.menus.gallery, "school-outline", "Lessons"),
            ActionButton(self.menus.present, "presentation", "Present"),
        ]
        signs = [self.jobs, self.recorder.badge]
        self.header = Header(self.menus.sidebar.action, self.notices, signs, buttons)
        self.second_screen = SecondScreen(
            self, self.commands, self.menus, [self.notices, *signs], self.transport
        )
        self.tab_bar = self.header.tab_bar
        self._header_state = tuple[object, ...]()
        self.author.beside.insertWidget(0, self._stack, 1)
        self._layout = column(self.header, self.author.beside, self.transport, self.author.below)
        self._layout.setStretch(1, 1)
        centre = QWidget(focusPolicy=Qt.FocusPolicy.ClickFocus)
        centre.setLayout(self._layout)
        self.setCentralWidget(centre)
        for tab in self.tabs.values():
            self._stack.addWidget(tab)
            self.tab_bar.addTab(tab.title)
        self.setAcceptDrops(True)
        self.setMinimumSize(*LEAST_SIZE)
        self.resize(*size)
        self.tabs[scene.tab].build()
        apply_main_look(self, theme_name, theme.look.scale)
        centre.setFocus()
        self.tab_bar.currentChanged.connect(self._switch_tab)
        self._compiler = compiler.Compiler(scene.tab)
        self.load(scene)
        self._switch_tab(self.tab_bar.currentIndex())
        self.poll_timer = PollTimer(
            self,
            self.poll,
            lambda: self.settled,
            lambda: self.tab.scheduler.missed_frame,
            lambda: self.tab.seconds_until_poll(),
        )
        self._resizer = QTimer(self, interval=120, singleShot=True)
        self._resizer.timeout.connect(self._follow_size)

    def _build_services(self, preferences: Preferences) -> None:
        self.preferences = preferences
        self.jobs = Jobs(self.notices.post)
        self.lesson_player = LessonPlayer(self.tabs, lambda: self.tab, self.load, self.jobs)
        self.presenter = Presenter(self, preferences, self._rearrange)
        self.pen = Pen(
            self,
            self.lesson_player,
            lambda: self.tab,
            lambda: self.presenter.on,
            self.jobs,
            preferences.home,
        )
        self._look = WindowLook(self, self.presenter, self.lesson_player)
        self.keys = KeysOverlay(self)
        self.overview = Overview(self, self.lesson_player)
        self._build_documents()
        self.exports = Exports(self, self.jobs, self.saver, preferences, lambda: self.tab)
        self.recorder = FilmRecorder(self, self.exports, lambda: self.tab.shown, lambda: self.tab)
        self.close_guard = CloseGuard(
            self, self.documents, self.saver, self.autosaver, self.recorder
        )
        self.author = Author(
            self,
            self.jobs,
            self.exports,
            preferences,
            self.lesson_player,
            self.pen,
            lambda: self.tab,
        )
        self.commands = MenuHandlers(
            window=self,
            tabs=self.tabs,
            front_tab=lambda: self.tab,
            show_tab=self._show_tab,
            load=self.load,
            preferences=preferences,
            notices=self.notices,
            jobs=self.jobs,
            documents=self.documents,
            opener=self.opener,
            saver=self.saver,
            exports=self.exports,
            recorder=self.recorder,
            close_guard=self.close_guard,
            lesson_player=self.lesson_player,
            author=self.author,
            presenter=self.presenter,
            pen=self.pen,
            keys=self.keys,
            overview=self.overview,
            apply_look=self._apply_look,
        )
        self.menus = Actions(self.commands, self.menuBar(), self.transport.menu_actions)
        for tab in self.tabs.values():
            tab.open_requested.connect(self.opener.ask_to_open)
            tab.data_requested.connect(self.opener.ask_for_data)
            tab.cues_requested.connect(self.opener.ask_for_cues)
            tab.offer_undo(self.menus.undo, self.menus.redo)
            tab.built.connect(partial(self._connect_panels, tab))

    def _connect_panels(self, tab: ExperimentTab) -> None:
        tab.sidebar.document_chosen.connect(self.documents.tabs[tab.name].choose)
        tab.sidebar.choice.activated.connect(self.notices.clear)
        tab.sidebar.offer_transfers(self.menus.machine.train, self.menus.machine.send_to)
        for panel in tab.findChildren(Panel):
            panel.export_requested.connect(partial(self.exports.of_panel, panel))
        tab.panels.fold_sidebar(not self.menus.sidebar.action.isChecked())
        if self.presenter.bare:
            tab.panels.set_bare(True)

    def _build_documents(self) -> None:
        home = self.preferences.home
        folder = folders.new_folder(home) if home else None
        self.documents = DocumentManager(
            self.tabs, self.notices, folder / "older" if folder else None
        )
        self.opener = Opener(
            self,
            self.jobs,
            self.preferences,
            self.load,
            lambda lesson: self.author.teach(lesson),
            lambda path: self.author.open_slides(path),
        )
        self.saver = Saver(self, self.documents, self.jobs, self.preferences)
        self.autosaver = Autosaver(self, self.documents, self.jobs, folder)
        self.recovery = Recovery(
            self, self.documents, self.autosaver, self.jobs, home, self._show_tab
        )
        self._may_close = False
        self._closed = False
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.commitDataRequest.connect(self.commit_data, Qt.ConnectionType.DirectConnection)

    @property
    def tab(self) -> ExperimentTab:
        return list(self.tabs.values())[self._stack.currentIndex()]

    @property
    def settled(self) -> bool:
        return self.tab.settled and not (
            self.jobs.pending
            or self.tab.runner.notices
            or self.lesson_player.busy
            or self.author.busy
            or self.documents.busy
            or self.autosaver.busy
        )

    def restyle(self) -> None:
        if self.centralWidget():
            margin = 0 if self._look.shows_stage_alone else px(8)
            self._layout.setContentsMargins(margin, 0, margin, margin)

    def load(self, scene: Scene, document: Document | None = None) -> None:
        self.notices.clear()
        self.tabs[scene.tab].load(scene, document)
        self._show_tab(scene.tab)

    def _show_tab(self, name: str) -> None:
        self.tab_bar.setCurrentIndex(list(self.tabs).index(name))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasUrls() or event.mimeData().hasText():
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would empty the source's cells
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.opener.take(event.mimeData())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Space always plays, so Return presses the button that has the focus."""
        focused = self.focusWidget()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(
            focused, QAbstractButton
        ):
            focused.animateClick()
        else:
            super().keyPressEvent(event)

    @rearranging()
    def _rearrange(self) -> None:
        self.author.set_presenting(self.presenter.on)
        bare = self.presenter.bare
        theme.look.bold = self.presenter.on
        self.second_screen.rearrange()
        if not self.presenter.laptop:
            for part in (self.menuBar(), self.transport):
                part.setVisible(not bare)
        for tab in self.tabs.values():
            if tab.is_built:
                tab.panels.set_bare(bare)
        self.lesson_player.set_projecting(bare)
        self._apply_look()

    @rearranging()
    def _apply_look(self) -> None:
        self.restyle()
        self._show_header()
        self._look.apply()

    def _show_header(self) -> None:
        """Above a lesson's stage it appears only for a notice, and with two screens not at all."""
        tab = self.tab
        bare = self.presenter.bare
        alone = self._look.shows_stage_alone
        status = tab.shown.snapshot.clock if tab.shown and bare and not alone else ""
        # The other tabs' kernels are news only at a user's desk, and not in a picture of it.
        at_desk = self.preferences.home is not None and not bare
        waits = not tab.runner.compiled.is_set() or (at_desk and self._compiler.share is not None)
        compiling = waits and not self.presenter.laptop
        self.header.compiling.setText(self._compiler.status)
        notice = None if self.presenter.laptop else self.notices.notice
        state = bare, "" if alone else tab.title, status, compiling, notice is None
        if state != self._header_state:
            self._header_state = state
            self.header.show_state(*state)
            self.header.setVisible(not alone or notice is not None)

    def _switch_tab(self, index: int) -> None:
        if index != self._stack.currentIndex():
            self.tab.leave()
            self.notices.clear()
        list(self.tabs.values())[index].build()
        self._stack.setCurrentIndex(index)
        if not self.tab.requested:
            self.tab.load(self.tab.scenes[0])
        self.menus.offer_edits(self.tab.edit_actions)
        if centre := self.centralWidget():
            centre.setFocus()
        self.tab.redraw()

    def poll(self) -> None:
        self.documents.poll()  # first, so that a fault in drawing cannot hold up an autosave
        self.autosaver.poll()
        tab = self.tab
        before = self.tab.shown
        tab.poll()
        self._show_documents()
        self._compiler.prefer(tab.name)
        if tab.shown and self._compiler.ident is None:
            # Only once the first picture is up, since compiling slows everything else down.
            self.repaint()
            self._compiler.start()
        if tab.transport_due:
            with self.presenter.look_of_controls():
                self.transport.refresh()
        self.menus.offer_edits(self.tab.edit_actions)
        self._show_notices(before)
        self.jobs.poll()
        self.lesson_player.poll()
        self.author.poll()
        if self._look.hall_changed:
            self._apply_look()
        self._show_header()
        self.pen.poll()
        self.second_screen.poll()

    def _show_notices(self, before: Frame | None) -> None:
        """`before` is the frame that was on show until this poll."""
        tab = self.tab
        if before and tab.shown and self.notices.notice:
            moved_on = tab.shown.playing and not before.playing
            rewound = tab.shown.snapshot.tick < before.snapshot.tick
            if moved_on or rewound or tab.shown.scene is not before.scene:
                self.notices.expire()
        verdict = tab.shown.verdict if tab.shown else ""
        is_news = verdict and not (before and before.verdict is verdict)
        # In a lesson, a verdict could give an answer away.
        if is_news and not self.lesson_player.teaching_in(tab):
            self.notices.post(Notice(verdict))
        while tab.runner.notices:
            self.notices.post(tab.runner.notices.popleft())

    def _show_documents(self) -> None:
        documents = self.documents.tabs[self.tab.name]
        documents.refresh()
        for way, item in ((Direction.UNDO, self.menus.undo), (Direction.REDO, self.menus.redo)):
            item.setEnabled(self.pen.can(way) if self.pen.takes(way) else documents.can(way))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resizer.start()

    def _follow_size(self) -> None:
        if self._look.scale != theme.look.scale:
            self._apply_look()
        self.tab.redraw()

    def commit_data(self, manager: QSessionManager) -> None:
        if not self._closed:
            self.close_guard.commit_data(manager)

    def close(self) -> bool:
        """Close without a question. Whatever is unsaved stays autosaved, for the next start.

        Qt does not come this way, so the close button and a quit from the system do ask.
        """
        self._may_close = True
        return super().close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._closed:
            return
        if not self._may_close and self.close_guard.has_questions():
            event.ignore()
            self.close_guard.ask_and_close()
            return
        self._closed = True
        self.autosaver.autosave_now(self.close_guard.discarded)
        self.poll_timer.stop()
        self._resizer.stop()
        if not self.presenter.on:
            self.preferences.values.geometry = bytes(self.saveGeometry().toBase64().data()).decode()
        self.preferences.write()
        for dialog in self.findChildren(QDialog):
            dialog.reject()
        self.hide()
        self._compiler.close()  # first, since a runner may be waiting for its processes
        self.pen.shut_down()
        self.second_screen.shut_down()
        self.overview.tiles.shut_down()
        self.lesson_player.shut_down()
        self.recorder.shut_down()
        self.author.shut_down()
        self.jobs.shut_down()
        self.documents.shut_down()
        self.autosaver.shut_down()
        self.recovery.shut_down()
        for tab in self.tabs.values():
            tab.shut_down()
        theme.look.hall = False
