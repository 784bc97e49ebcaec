"""From a press of Page Down to the picture, for every click of both lectures"""

import math
import statistics
import time

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui import theme
from simulator.lessons.lesson_files import bundled_lesson
from tests.benchmarks.screen import full_window, seconds_until, wait


def seconds_to_answer(window):
    """Until the next click's words, views and numbers are painted; a run has then begun."""
    player = window.lesson_player
    before, frame = player.progress, window.tab.shown
    script = before.step.script[before.clicks : before.clicks + 1]
    moves = script and (script[0].step or script[0].run or script[0].play or script[0].edit)

    def answered():
        shown = player.progress is not before and player.stage.progress is player.progress
        begun = not moves or window.tab.shown is not frame
        return shown and begun and (window.tab.playing or not player.busy)

    began = time.perf_counter()
    QTest.keyClick(window, Qt.Key_PageDown)
    seconds_until(answered)
    QApplication.processEvents()
    return time.perf_counter() - began


def measure(_data):
    with full_window() as window:
        theme.look.motion = True
        window.activateWindow()
        window.presenter.toggle(full_screen=False)
        player = window.lesson_player
        for name in ("lecture-a", "lecture-b"):
            player.begin(bundled_lesson(name))
            wait(5)  # on the title page
            seconds = {}
            while not (progress := player.progress).ended:
                if window.tab.playing:
                    window.tab.set_pace(window.tab.grain, math.inf)
                    seconds_until(lambda: window.settled)
                last = progress.step.script[: progress.clicks][-1:]
                has_run = last and (last[0].run or last[0].play)
                wait(0.7 if has_run else 0.15)  # a press just after a run is ignored
                seconds[f"{progress.place + 1}.{progress.clicks}"] = seconds_to_answer(window)
                seconds_until(lambda: window.settled or window.tab.playing)
            slow = {click: round(1000 * s) for click, s in seconds.items() if s > 0.15}
            print(
                f"{name}: {len(seconds)} clicks, median "
                f"{1000 * statistics.median(seconds.values()):.0f} ms, slowest "
                f"{1000 * max(seconds.values()):.0f} ms; over 150 ms, from step.click: {slow}"
            )
