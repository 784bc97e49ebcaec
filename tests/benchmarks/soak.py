"""Thirty minutes flat out, a run in each tab growing throughout: memory and the cost of a frame"""

import math
import threading
import time
from pathlib import Path

from simulator.runs.scenes import bundled_scene
from tests.benchmarks.screen import frame_rate, full_window, open_and_wait, seconds_until, wait

SCENES = ("max-cut", "encoder-4-2-4", "hopfield", "digit-filters", "gan-plane", "ising")
LAPS, VISIT_SECONDS = 10, 30


def megabytes_in_use():
    """On Linux."""
    return int(Path("/proc/self/statm").read_text().split()[1]) >> 8


def visit(window, place):
    window.tab_bar.setCurrentIndex(place)
    window.tab.set_pace(window.tab.grain, math.inf)
    window.tab.runner.run_steps(10**12)
    wait(1)
    worked = time.thread_time()
    frames = frame_rate(window, VISIT_SECONDS - 1) * (VISIT_SECONDS - 1)
    assert window.tab.shown.playing, window.notices.notice
    return 1000 * (time.thread_time() - worked) / frames


def measure(_data):
    threads = set(threading.enumerate())
    with full_window() as window:
        for name in SCENES:
            open_and_wait(window, bundled_scene(name))
        print("milliseconds of the window's thread to a frame in", ", ".join(SCENES))
        for lap in range(LAPS):
            costs = " ".join(f"{visit(window, place):5.1f}" for place in range(len(SCENES)))
            minutes = (lap + 1) * len(SCENES) * VISIT_SECONDS // 60
            print(f"{minutes:2} min: {costs}; {megabytes_in_use()} MB", flush=True)
        window.tab.runner.pause()
        seconds_until(lambda: window.settled)
        print(", ".join(tab.snapshot.clock for tab in window.tabs.values()))
    print("threads left:", set(threading.enumerate()) - threads or "none")
