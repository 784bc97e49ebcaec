"""The window's look and scale: at the desk, when presenting, and when a lesson is projected."""

import math

from PySide6.QtWidgets import QWidget

from gui import theme
from gui.teaching.lesson_player import LessonPlayer
from gui.teaching.presenting.presenter import Presenter
from gui.theme.restyling import main_look
from gui.theme.styling import apply_look, apply_main_look
from simulator.lessons.stage_contents import suits_hall


def scale_for(width: int, height: int) -> float:
    """Text grows with the window, so that a full projector screen reads from the back row."""
    ratio = min(width / 1280, height / 720)
    return max(0.85, math.floor(20 * ratio**0.8 + 0.5) / 20)


class WindowLook:
    def __init__(self, window: QWidget, presenter: Presenter, lesson_player: LessonPlayer) -> None:
        self._window = window
        self._presenter = presenter
        self._lesson_player = lesson_player
        self._hall = (False, False)

    @property
    def shows_stage_alone(self) -> bool:
        return self._presenter.bare and self._lesson_player.on_stage

    def _wanted_hall(self) -> tuple[bool, bool]:
        """Whether a lesson's stage fills the window, and whether it does so in the hall's type."""
        progress = self._lesson_player.progress
        alone = self.shows_stage_alone
        return alone, bool(alone and progress and suits_hall(progress.lesson))

    @property
    def hall_changed(self) -> bool:
        return self._wanted_hall() != self._hall

    @property
    def scale(self) -> float:
        """The one that the window should have."""
        presenter = self._presenter
        size = presenter.window_size
        width, height = size.width(), size.height()
        if theme.look.hall:
            larger = presenter.magnification_of_lessons
            return theme.hall_scale(larger * width, larger * height)
        return round(scale_for(width, height) * presenter.magnification, 2)

    def apply(self) -> None:
        """While the stage is all that shows, the rest follows only the theme."""
        stage = self._lesson_player.stage
        self._hall = alone, theme.look.hall = self._wanted_hall()
        stage.magnification = self._presenter.magnification_of_lessons
        name = theme.look.name
        if alone:
            with main_look():
                if theme.look.name != name:
                    apply_main_look(self._window, name, theme.look.scale, stage)
            apply_look(stage, name, self.scale)
        else:
            stage.setStyleSheet("")
            apply_main_look(self._window, name, self.scale)
