"""The `handout` command: a lesson as a PDF, drawn by a window that is never on screen."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from PySide6.QtCore import QSize, QSizeF

from gui import theme
from gui.app import unseen_application
from gui.plots.vector_files import PdfPages
from gui.teaching.printed_lesson import PrintedLesson
from gui.teaching.progress import LessonProgress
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
    if Path(options.out).suffix.lower() != ".pdf":
        raise InputError(f"{options.out}: a handout is a PDF, so its name must end in .pdf")
    if Path(options.out).resolve() == Path(options.lesson).resolve():
        raise InputError(f"{options.out}: that is the lesson's own file; choose another name")
    look = options.theme if options.slides else "light"
    unseen_application()
    with replacing(options.out) as scratch, progress_bar("Playing the lesson") as progress:
        window = MainWindow(TABS, bundled_scene(OPENING_SCENE), look, theme.HALL_SIZE)
        try:
            window.show()
            window.presenter.toggle(full_screen=False)
            window.setUpdatesEnabled(False)  # only the pages need painting
            clicks = _reported(window, lesson, range(first - 1, last), progress)
            if options.slides:
                contents, pages = _slides(window, lesson, clicks)
            else:
                contents, pages = _printed(window, lesson, clicks, options.answers)
        finally:
            window.close()
        scratch.write_bytes(contents)
    return Report({"out": options.out, "pages": pages}, f"Wrote {pages} pages to {options.out}.")


def _reported(
    window: MainWindow, lesson: Lesson, places: Sequence[int], progress: Callable[[float], object]
) -> Iterator[LessonProgress]:
    for click in clicking_through(window, lesson, places):
        progress(places.index(click.place) / len(places))
        yield click


def _slides(
    window: MainWindow, lesson: Lesson, clicks: Iterator[LessonProgress]
) -> tuple[bytes, int]:
    """A page for each click. A point on it is a pixel of the screen, so that sizes compare."""
    size = QSize(*theme.HALL_SIZE)
    pages = PdfPages(size, QSizeF(size) / 72, lesson.title)
    try:
        for _ in clicks:
            pages.add(window.lesson_player.stage.print_onto)
    finally:
        contents = pages.finish()
    return contents, pages.count


def _printed(
    window: MainWindow, lesson: Lesson, clicks: Iterator[LessonProgress], with_answers: bool
) -> tuple[bytes, int]:
    player = window.lesson_player
    pages = PrintedLesson(lesson, with_answers)
    try:
        for click in clicks:
            pages.take(click, player.stage, dict(player.values))
    finally:
        contents = pages.finish()
    return contents, pages.count
