"""From a change of theme, text size or Present to the repainted window, with every tab visited"""

import statistics
import time

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication

from tests.benchmarks.screen import (
    TABS,
    bundled_scene,
    full_window,
    open_and_wait,
    seconds_until,
    wait,
)

SCENES = ("necker-cube", "encoder-4-2-4", "digit-filters", "gan-plane")
CHANGES = {  # in this order they leave the window as it was
    "theme": "Light or dark &theme",
    "Present": "&Present",
    "larger": "&Larger text",
    "theme, presenting": "Light or dark &theme",
    "smaller": "S&maller text",
    "leaving": "&Present",
}


def visit_tabs(window):
    for index in range(len(TABS)):
        window.tab_bar.setCurrentIndex(index)
        seconds_until(lambda: window.settled)


def milliseconds_of_changes(window, clock=time.perf_counter):
    items = {item.text(): item for item in window.findChildren(QAction) if item.shortcuts()}
    results = {}
    for change, text in CHANGES.items():
        wait(0.3)
        began = clock()
        items[text].trigger()
        QApplication.processEvents()
        QApplication.processEvents()
        results[f"{change}, ms"] = 1000 * (clock() - began)
    return results


def figures(window, name):
    visit_tabs(window)
    open_and_wait(window, bundled_scene(name))
    return milliseconds_of_changes(window)


def report(window, name, clock):
    seconds_until(lambda: window.settled)
    rounds = [milliseconds_of_changes(window, clock) for _ in range(3)]
    medians = (f"{key} {statistics.median(each[key] for each in rounds):.0f}" for key in rounds[0])
    print(f"{name:<16}{'; '.join(medians)}".replace(", ms", ""), flush=True)


def measure(_data, only=SCENES, clock=time.perf_counter):
    """On a busy machine, `clock` may be `time.thread_time`."""
    from simulator.lessons.lesson_files import bundled_lesson

    with full_window() as window:
        visit_tabs(window)
        print("Milliseconds:")
        for name in only:
            open_and_wait(window, bundled_scene(name))
            report(window, name, clock)
        lesson = bundled_lesson("lecture-a")
        window.lesson_player.begin(lesson)
        live = [place for place, step in enumerate(lesson.steps) if step.is_live]
        window.lesson_player.go_to(live[len(live) // 2])
        report(window, "a lesson", clock)
        window.author.edit_anew(lesson, is_saved=True)
        report(window, "the editor", clock)
