"""Starts Qt, for the window or for a picture of it."""

import os
import signal
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtWidgets import QApplication

from gui import theme
from gui.plots import printing
from gui.preferences import Preferences
from gui.runtime.application import Application
from gui.runtime.memory_and_gil import keep_responsive, share_one_heap
from gui.runtime.qt_error_shield import shield_overrides
from gui.window.errors import faults_reported
from gui.window.main_window import MainWindow
from gui.window.placement import place_on_screen
from gui.window.unattended import settle
from simulator.cli.reporting import Report, progress_bar
from simulator.errors import require_choice, require_count
from simulator.files.export import films
from simulator.files.export.writing import replacing
from simulator.files.progress import listening
from simulator.lessons import lesson_files
from simulator.lessons.slides import is_deck_file
from simulator.lessons.staging import scene_of_step
from simulator.runs.opening import find_scene
from simulator.runs.scenes import OPENING_SCENE, TABS, bundled_scene


def qt_application() -> QApplication:
    share_one_heap()
    shield_overrides()
    existing = QApplication.instance()
    return existing if isinstance(existing, QApplication) else Application()


def unseen_application() -> QApplication:
    """For a command that draws without a display."""
    if QApplication.instance() is None:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    return qt_application()


def open_window(options: Namespace) -> int:
    preferences = Preferences.of_user()
    scene = bundled_scene(options.scene or OPENING_SCENE)
    is_lesson = lesson_files.is_lesson_file(options.file or "")
    wanted = options.file if is_lesson else options.lesson
    if not (
        options.file or options.scene or wanted or options.present or preferences.values.toured
    ):
        wanted = "tour"
        preferences.values.toured = True
    lesson = lesson_files.find_lesson(wanted) if wanted else None
    assumed: list[str] = []  # by the reader of a file that is named on the command line
    if lesson and lesson.steps[0].is_live:
        scene = replace(scene_of_step(lesson, lesson.steps[0]), preparation=None)
    elif options.file and not lesson:
        from simulator.cli.input_files import read_options_of  # and with it, every reader

        with progress_bar("Reading") as progress, listening(progress):
            scene = find_scene(
                options.file,
                read_options_of(options),
                lambda source, _: assumed.extend(source.notes),
            )
        if Path(options.file).exists():
            preferences.used(Path(options.file))
    application = qt_application()
    dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    room = application.primaryScreen().availableSize()
    size = min(1280, room.width()), min(720, room.height())
    look = options.theme or preferences.values.theme or ("dark" if dark else "light")
    theme.look.motion = preferences.values.motion
    window = MainWindow(TABS, scene, look, size, preferences)
    restored = window.restoreGeometry(QByteArray.fromBase64(preferences.values.geometry.encode()))
    screen = application.screenAt(window.geometry().center()) or application.primaryScreen()
    place_on_screen(window, screen.availableGeometry(), restored)

    _close_on_signals(window)
    keep_responsive(window)
    if lesson and is_deck_file(wanted or ""):
        window.author.open_slides(Path(wanted))
    elif lesson:
        window.lesson_player.begin(lesson)
    window.show()
    if options.present:
        window.presenter.toggle()
    if assumed:
        window.jobs.say(" ".join(assumed), lasting=True)
    window.recovery.offer()
    if isinstance(application, Application):
        application.open_files_with(window.opener.open)
    with faults_reported(window):
        return application.exec()


def _close_on_signals(window: MainWindow) -> None:
    """Nobody may be there to answer a question, so unsaved work is left for recovery."""

    def close_soon(*_: object) -> None:
        QTimer.singleShot(0, window.close)  # a handler can run in the middle of anything

    signal.signal(signal.SIGINT, close_soon)
    signal.signal(signal.SIGTERM, close_soon)
    # Windows has no SIGHUP, and under nohup it is meant to be ignored.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, close_soon)


def take_shot(options: Namespace) -> Report:
    from simulator.cli.scene_commands import chosen_scene

    scene = chosen_scene(options)
    suffix = Path(options.out).suffix.lower()
    grain = options.grain or scene.grain
    require_choice("--grain", grain, scene.experiment().grains)
    require_count("--frames", options.frames, 2, films.MOST_FRAMES)
    if suffix == ".mp4":
        films.require_video()
    unseen_application()
    with replacing(options.out) as scratch:
        window = MainWindow(TABS, scene, options.theme, options.size)

        def advance(steps: int) -> None:
            window.tab.runner.step(steps)
            settle(window)

        try:
            window.show()
            if options.present:
                window.presenter.toggle(full_screen=False)
            settle(window)
            window.tab.set_pace(grain, scene.speed)
            if suffix in (".gif", ".mp4"):
                film = films.Film()
                marks = np.linspace(0, options.steps, options.frames).round()
                for steps in np.diff(marks, prepend=0):
                    advance(int(steps))
                    film.add(*printing.frame_of(window))
                film.write(scratch)
            else:
                advance(options.steps)
                scratch.write_bytes(printing.picture_of(window, suffix, window.width()))
        finally:
            window.close()
    return Report({"out": options.out}, f"Wrote {options.out}.")
