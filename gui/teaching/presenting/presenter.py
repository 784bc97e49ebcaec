"""Takes the window into presenting and out again, and keeps it on the projector meanwhile."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt, QTimer
from PySide6.QtWidgets import QWidget

from gui.preferences import USUAL_TEXT_SCALE, Preferences
from gui.teaching.presenting.laptop_look import LaptopLook
from gui.teaching.presenting.screen_cover import ScreenCover
from gui.teaching.presenting.screens import Display, Screens

_SMALLEST = 1.0
_LARGEST = 1.6
_NOTCH = 0.05
_SETTLING_MILLISECONDS = 400  # for which a system may report states that are already past


class Presenter(QObject):
    """`rearrange` is called whenever the window must look different.

    `projector` is the screen that the window fills, and `laptop` the lecturer's, if there are two.
    """

    def __init__(
        self, window: QWidget, preferences: Preferences, rearrange: Callable[[], None]
    ) -> None:
        super().__init__(window)
        self._window = window
        self._preferences = preferences
        self._rearrange = rearrange
        self.on = False
        self._controls = False
        self._swapped = False  # not kept: in another room it could put the notes on the wall
        self._desk_geometry = QRect()
        self._desk_size = QSize()  # even if it was maximised
        self._going_back = False
        self._desk_state = Qt.WindowState.WindowNoState
        self._desk_minimum = QSize()
        self._must_put_back = False  # after another screen, or one too small for the desk
        self.projector: Display | None = None
        self.laptop: Display | None = None
        self.laptop_look = LaptopLook()
        self.cover = ScreenCover(window)
        self.screens = Screens(self)
        self.screens.changed.connect(self._follow_screens)
        self._settling = QTimer(self, interval=_SETTLING_MILLISECONDS, singleShot=True)
        self._settling.timeout.connect(self._check_window)
        self._just_placed = False

    @property
    def bare(self) -> bool:
        """Whether the controls are tucked away."""
        return self.on and not self._controls

    @property
    def settling(self) -> bool:
        """Whether the window has only just been moved, or changed its state."""
        return self._settling.isActive()

    @property
    def window_size(self) -> QSize:
        """That which the window has or is about to have, since its own lags behind."""
        if self.projector:
            return self.projector.geometry.size()
        return self._desk_size if self._going_back else self._window.size()

    @property
    def magnification(self) -> float:
        return self._preferences.values.text_scale if self.bare else 1.0

    @property
    def magnification_of_lessons(self) -> float:
        """Their stage is made for the hall, and so starts from 1."""
        return self.magnification / USUAL_TEXT_SCALE if self.bare else 1.0

    def look_of_controls(self) -> AbstractContextManager[None]:
        """For building or changing what the laptop shows, when there are two screens."""
        return self.laptop_look.applied() if self.laptop else nullcontext()

    def toggle(self, full_screen: bool = True) -> None:
        """Without `full_screen` the window only takes on the look, as for a picture of it."""
        self.on = not self.on
        self._controls = False
        self.cover.switch("")
        if self.on and full_screen:
            self._desk_geometry = self._window.normalGeometry()
            self._desk_size = self._window.size()
            self._desk_state = self._window.windowState() & Qt.WindowState.WindowMaximized
            self._desk_minimum = self._window.minimumSize()
            self._must_put_back = False
            self._window.installEventFilter(self)
            self._place()
        elif self.projector:
            self._go_back()
        else:
            self._rearrange()

    def stop(self) -> None:
        if self.on:
            self.toggle()

    def toggle_controls(self) -> None:
        self._controls = not self._controls
        self._rearrange()

    def magnify(self, notches: int) -> None:
        scale = self._preferences.values.text_scale + _NOTCH * notches
        self._preferences.values.text_scale = round(min(max(scale, _SMALLEST), _LARGEST), 2)
        self._rearrange()

    def swap(self) -> None:
        self._swapped = not self._swapped
        self._place()

    def _wanted_screens(self) -> tuple[Display | None, Display | None]:
        """The projector and the laptop. There is no screen at all while a lid is shut."""
        displays = self.screens.distinct()
        if len(displays) < 2:
            return next(iter(displays), self.projector), None
        primary, other = displays[:2]
        return (primary, other) if self._swapped else (other, primary)

    def _follow_screens(self) -> None:
        if self.projector and self._wanted_screens() != (self.projector, self.laptop):
            self._place()

    def _place(self) -> None:
        self.projector, self.laptop = self._wanted_screens()
        if self.laptop is None:
            self.cover.set_frozen(False)
        self._fill_projector()
        self._rearrange()
        self._just_placed = True
        self._settling.start()

    def _fill_projector(self) -> None:
        if self.projector:
            room = self.projector.geometry
            minimum = self._desk_minimum.boundedTo(room.size())
            has_moved = not room.contains(self._desk_geometry.center())
            self._must_put_back |= has_moved or minimum != self._desk_minimum
            self._window.setMinimumSize(minimum)
            self.screens.put(self._window, self.projector, Qt.WindowState.WindowFullScreen)

    def _go_back(self) -> None:
        window = self._window
        window.removeEventFilter(self)
        self._settling.stop()
        self.projector = None
        self.laptop = None
        self.cover.set_frozen(False)
        window.setMinimumSize(self._desk_minimum)
        if self._must_put_back:
            self.screens.move(window, self._desk_geometry)
        window.setWindowState(self._desk_state)
        window.show()
        self._going_back = True
        try:
            self._rearrange()
        finally:
            self._going_back = False
        window.activateWindow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowStateChange:
            self._settling.start()
        return False

    def _check_window(self) -> None:
        """If the system has left full screen, the controls must come back. But just after screens
        have changed, that was not the lecturer's wish."""
        window = self._window
        just_placed = self._just_placed
        self._just_placed = False
        if self.projector is None or window.isMinimized() or not window.isVisible():
            return
        if just_placed:
            self._fill_projector()
        elif not window.isFullScreen():
            self.stop()

    def shut_down(self) -> None:
        self._settling.stop()
        self.projector = None
        self.laptop = None
