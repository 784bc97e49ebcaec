"""From a click to the picture of a lesson's next step"""

import statistics
import time

from PySide6.QtWidgets import QApplication

from simulator.lessons.lesson_files import bundled_lesson
from tests.benchmarks.screen import full_window, seconds_until, wait


def measure(_data):
    with full_window() as window:
        window.presenter.toggle(full_screen=False)
        for name in ("lecture-a", "lecture-b"):
            window.lesson_player.begin(lesson := bundled_lesson(name))
            seconds = {}
            for place, step in list(enumerate(lesson.steps))[1:]:
                seconds_until(lambda: window.settled)
                wait(1.5)  # a very brisk lecturer
                began = time.perf_counter()
                window.lesson_player.go_to(place)
                seconds_until(lambda: window.tab.arrived)
                QApplication.processEvents()
                seconds[step.title] = time.perf_counter() - began
            slow = {title: round(1000 * s) for title, s in seconds.items() if s > 0.3}
            print(
                f"{name}: median {1000 * statistics.median(seconds.values()):.0f} ms, "
                f"slowest {1000 * max(seconds.values()):.0f} ms; over 300 ms: {slow}"
            )
