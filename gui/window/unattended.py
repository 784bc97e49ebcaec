"""Driving a window that nobody watches, for pictures of it."""

import time
from collections.abc import Iterable, Iterator

from PySide6.QtWidgets import QApplication

from gui.runtime import compiler
from gui.teaching.progress import LessonProgress
from gui.window.main_window import MainWindow
from simulator.errors import InputError
from simulator.lessons.schema import Lesson

_LOOK_SECONDS = 0.003
_MOST_LOOKS = 100  # between polls, one of which must start the compiler


def settle(window: MainWindow) -> None:
    """Run the event loop until the window shows its final picture."""
    drawable = compiler.ready["drawing"], window.tab.runner.compiled
    for _ in range(2):  # drawing may start work in the background, such as the race
        window.poll()
        while not (window.settled and all(event.is_set() for event in drawable)):
            _wait_for_run(window)
            QApplication.processEvents()
            window.poll()
        QApplication.processEvents()
        window.tab.redraw()
    window.poll()
    QApplication.processEvents()


def _wait_for_run(window: MainWindow) -> None:
    """Frames on the way would be drawn for nobody."""
    time.sleep(_LOOK_SECONDS)
    for _ in range(_MOST_LOOKS):
        if window.tab.runner.idle:
            return
        time.sleep(_LOOK_SECONDS)


def clicking_through(
    window: MainWindow, lesson: Lesson, places: Iterable[int]
) -> Iterator[LessonProgress]:
    """Yields whenever the stage shows one of these steps as it opens, or a click's result."""
    player = window.lesson_player
    for place in places:
        if player.progress and player.progress.lesson is lesson:
            player.go_to(place)
        else:
            player.begin(lesson, place, prepare_ahead=False)
        step = lesson.steps[place]
        for click in range(step.clicks + 1):
            if click:
                player.click_to_end()
            settle(window)
            notice = window.notices.notice
            if notice and notice.is_error:
                where = "" if notice.text.startswith("Step") else f"step {place + 1}: "
                raise InputError(where + notice.text)
            if notice:
                window.notices.clear()
                settle(window)
            assert player.progress
            yield player.progress
