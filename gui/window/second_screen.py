"""Opens the lecturer's screen whenever there is a laptop beside the projector, and lends it all
that the hall must not see."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QActionEvent
from PySide6.QtWidgets import QBoxLayout, QMainWindow, QWidget

from gui import theme
from gui.teaching.presenting.dialog_mover import DialogMover
from gui.teaching.presenting.lecturer_screen import LecturerScreen
from gui.teaching.presenting.screens import Display
from gui.theme.styling import apply_look, restyle_all
from gui.widgets.controls import ActionButton, action
from gui.window.menu_handlers import MenuHandlers
from gui.window.menus_and_keys import Actions
from gui.window.window_look import scale_for


class _Loan:
    """A widget in another window's layout, while a stand-in keeps its place."""

    def __init__(self, widget: QWidget, borrower: QBoxLayout, stretch: int = 0) -> None:
        self._widget = widget
        self._stand_in = QWidget(widget.parentWidget(), visible=False)
        is_hidden = widget.isHidden()
        self._exchange(widget, self._stand_in)
        borrower.addWidget(widget, stretch)
        widget.setHidden(is_hidden)

    def _exchange(self, old: QWidget, new: QWidget) -> None:
        owner = self._stand_in.parentWidget()
        layout = owner.layout() if owner else None
        assert layout
        layout.replaceWidget(old, new)

    def give_back(self) -> None:
        is_hidden = self._widget.isHidden()
        self._exchange(self._stand_in, self._widget)
        self._widget.setHidden(is_hidden)
        self._stand_in.deleteLater()
        restyle_all(self._widget)


class SecondScreen(QObject):
    """`messages` are the header's notice bar and signs of progress. The lecturer's screen is built
    when it is first needed."""

    def __init__(
        self,
        window: QMainWindow,
        commands: MenuHandlers,
        menus: Actions,
        messages: Sequence[QWidget],
        transport: QWidget,
    ) -> None:
        super().__init__(window)
        self._window = window
        self._commands = commands
        self._presenter = commands.presenter
        self._menus = menus
        self._menu_bar = window.menuBar()
        self._messages = messages
        self._transport = transport
        self._look = commands.presenter.laptop_look
        self._built: tuple[LecturerScreen, DialogMover] | None = None
        self._display: Display | None = None
        self._loans: list[_Loan] = []
        self._styled: object = None
        self._view: object = None

    @property
    def lecturer_screen(self) -> LecturerScreen | None:
        """While it is open."""
        return self._built[0] if self._built and self._display else None

    def _build(self) -> tuple[LecturerScreen, DialogMover]:
        menus = self._menus
        presenter = self._presenter
        pen = self._commands.pen.actions
        stop = action(self._window, "Stop presenting", presenter.stop, tip="Stop presenting (Esc)")
        buttons = [
            ActionButton(menus.back, "chevron-left", "Back"),
            ActionButton(menus.onward, "chevron-right", "Next"),
            ActionButton(menus.overview, "view-grid-outline", "Overview"),
            None,
            ActionButton(pen.draw, "pencil"),
            ActionButton(pen.highlight, "marker"),
            ActionButton(pen.erase, "eraser"),
            ActionButton(pen.zoom, "magnify-plus-outline"),
            None,
            ActionButton(menus.blank, "monitor-off", "Blank"),
            ActionButton(menus.freeze, "snowflake", "Freeze"),
            ActionButton(menus.swap, "swap-horizontal", "Swap"),
            ActionButton(stop, "close", "End"),
        ]
        player = self._commands.lesson_player
        screen = LecturerScreen(self._window, presenter.cover, player, self._look, buttons)
        screen.closed.connect(presenter.stop, Qt.ConnectionType.QueuedConnection)
        return screen, DialogMover(self._window, screen, self._look)

    def rearrange(self) -> None:
        """Open, move or close the lecturer's screen, to suit the presenter's."""
        display = self._presenter.laptop
        if display == self._display:
            return
        if self._built is None:
            with self._look.applied():
                self._built = self._build()
        screen, dialogs = self._built
        if display is None:
            dialogs.stop()
            screen.hide()
            screen.early_answer.rest()
            self._take_back(screen)
        elif self._display is None:
            self._lend(screen)
        self._display = display
        if display:
            self._look.scale = scale_for(display.geometry.width(), display.geometry.height())
            self.restyle()
            self._presenter.screens.put(screen, display, Qt.WindowState.WindowMaximized)
            dialogs.start(display.geometry)
            screen.activateWindow()
            screen.mirror.setFocus()

    def _lend(self, screen: LecturerScreen) -> None:
        notices, *signs = self._messages
        screen.menus.addWidget(self._menu_bar)
        self._menu_bar.show()
        self._transport.show()
        self._loans = [
            _Loan(notices, screen.top, stretch=1000),
            *(_Loan(sign, screen.top) for sign in signs),
            _Loan(self._transport, screen.bottom),
        ]
        self._move_overlays(screen)
        screen.addActions(self._window.actions())
        self._window.installEventFilter(self)
        self._styled = None

    def _take_back(self, screen: LecturerScreen) -> None:
        self._window.removeEventFilter(self)
        for item in screen.actions():
            screen.removeAction(item)
        self._move_overlays(self._window)
        for loan in self._loans:
            loan.give_back()
        self._loans = []
        self._window.setMenuBar(self._menu_bar)

    def _move_overlays(self, window: QWidget) -> None:
        for overlay in (self._commands.keys, self._commands.overview):
            overlay.hide()
            overlay.setParent(window)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Each view brings keys of its own, which must work in both windows."""
        if isinstance(event, QActionEvent) and (screen := self.lecturer_screen):
            if event.type() == QEvent.Type.ActionAdded:
                screen.addAction(event.action())
            elif event.type() == QEvent.Type.ActionRemoved:
                screen.removeAction(event.action())
        return False

    def restyle(self) -> None:
        style = theme.look.name, self._look.scale
        if (screen := self.lecturer_screen) and style != self._styled:
            self._styled = style
            with self._look.applied():
                apply_look(screen, *style)

    def poll(self) -> None:
        if self._built is None:
            return
        screen, dialogs = self._built
        tab = self._commands.tab
        if self._presenter.on:
            screen.clock.keep_running()
        if self._display is None:
            return
        self.restyle()
        with self._look.applied():
            screen.follow(tab)
        if tab.view is not self._view:
            self._view = tab.view
            dialogs.watch_menus(tab)

    def shut_down(self) -> None:
        self._presenter.shut_down()
        self.rearrange()
        if self._built:
            self._built[0].shut_down()
            self._built[0].deleteLater()
