"""The `handout` command: a lesson as a PDF, drawn by a window that is never on screen."""

from argparse import Namespace
from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, QSizeF

from gui import theme
from gui.app import unseen_application
from gui.plots.vector_files import PdfPages
from gui.window.main_window import MainWindow
from gui.window.unattended import clicking_through
from simulator.cli.reporting import Report, progress_bar
from simulator.errors import InputError
from simulator.files.export.writing import replacing
from simulator.lessons.lesson_files import find_lesson
from simulator.lessons.schema import Lesson
from simulator.runs.scenes import OPENING_SCENE, TABS, bundled_scene


def write_handout(options: Namespace) -> Report:
    lesson = find_lesson(options.lesson)
    first, last = options.only or (1, len(lesson.steps))
    if last > len(lesson.steps):
        raise InputError(f"--only goes up to step {last}, but there are {len(lesson.steps)}")
    unseen_application()
    with replacing(options.out) as scratch, progress_bar("Playing the lesson") as progress:
        window = MainWindow(TABS, bundled_scene(OPENING_SCENE), options.theme, theme.HALL_SIZE)
        try:
            window.show()
            window.presenter.toggle(full_screen=False)
            contents, pages = _slides(window, lesson, range(first - 1, last), progress)
        finally:
            window.close()
        scratch.write_bytes(contents)
    return Report({"out": options.out, "pages": pages}, f"Wrote {pages} pages to {options.out}.")


def _slides(
    window: MainWindow, lesson: Lesson, places: Sequence[int], progress: Callable[[float], object]
) -> tuple[bytes, int]:
    """A page for each click. A point on it is a pixel of the screen, so that sizes compare."""
    size = QSize(*theme.HALL_SIZE)
    pages = PdfPages(size, QSizeF(size) / 72, lesson.title)
    try:
        for now in clicking_through(window, lesson, places):
            pages.add(window.lesson_player.stage.print_onto)
            progress(places.index(now.place) / len(places))
    finally:
        contents = pages.finish()
    return contents, pages.count
