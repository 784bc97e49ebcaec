"""Starts Qt, for the window or for a picture of it."""

import gc
import logging
import os
import signal
import sys
import time
from argparse import Namespace
from types import TracebackType

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from gui.shell import compiler
from gui.shell.runner import Notice
from gui.shell.window import MainWindow
from gui.tabs.basics.tab import BasicsTab
from gui.tabs.gan.tab import GanTab
from gui.tabs.learning.tab import LearningTab
from gui.tabs.memory.tab import MemoryTab
from gui.tabs.search.tab import SearchTab
from gui.tabs.stack.tab import StackTab
from simulator.cli.commands import chosen_scene
from simulator.cli.reporting import Report
from simulator.errors import InputError, require_choice
from simulator.experiments.opening import find_scene
from simulator.experiments.scenes import OPENING_SCENE, bundled_scene
from simulator.files.writing import replacing

TABS = (SearchTab, LearningTab, MemoryTab, StackTab, GanTab, BasicsTab)


def _application() -> QApplication:
    existing = QApplication.instance()
    return existing if isinstance(existing, QApplication) else QApplication(["Boltzmann Studio"])


def open_window(options: Namespace) -> int:
    scene = (
        find_scene(options.file) if options.file else bundled_scene(options.scene or OPENING_SCENE)
    )
    application = _application()
    dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    room = application.primaryScreen().availableSize()
    size = min(1280, room.width()), min(720, room.height())
    window = MainWindow(TABS, scene, options.theme or ("dark" if dark else "light"), size)

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        logging.getLogger(__name__).error("Unexpected error", exc_info=(kind, error, trace))
        window.notices.post(Notice(f"Something went wrong ({error!r}). Your work is kept.", True))

    sys.excepthook = report
    signal.signal(signal.SIGINT, lambda *_: window.close())
    keep_responsive(window)
    window.show()
    return application.exec()


def keep_responsive(window: MainWindow) -> None:
    # The window gives up the GIL on many Qt calls, and waits this long to get it back from a
    # thread that is running Python, as Numba's compiler does.
    sys.setswitchinterval(0.0002)
    # A collection that happened to start in a worker could destroy Qt objects from there.
    gc.disable()
    gc.freeze()
    collector = QTimer(window, interval=1000)

    def collect() -> None:
        young, _, aged = gc.get_count()
        if young > 700:
            gc.collect(2 if aged > 120 else 1)

    collector.timeout.connect(collect)
    collector.start()


def take_shot(options: Namespace) -> Report:
    scene = chosen_scene(options)
    grains = scene.experiment().grains
    require_choice("--grain", options.grain or scene.grain, grains)
    if QApplication.instance() is None:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = _application()
    with replacing(options.out) as scratch:
        window = MainWindow(TABS, scene, options.theme, options.size)
        try:
            window.show()
            _settle(application, window)
            window.tab.set_pace(options.grain or scene.grain, scene.speed)
            window.tab.runner.step(options.steps)
            _settle(application, window)
            if not window.grab().save(str(scratch), "PNG"):
                raise InputError(f"{options.out}: the picture could not be written")
        finally:
            window.close()
    return Report({"out": options.out}, f"Wrote {options.out}.")


def _settle(application: QApplication, window: MainWindow) -> None:
    drawable = compiler.ready["drawing"], window.tab.runner.compiled
    while not (window.settled and all(event.is_set() for event in drawable)):
        application.processEvents()
        time.sleep(0.005)
    window.tab.redraw()
    window.poll()
    application.processEvents()
