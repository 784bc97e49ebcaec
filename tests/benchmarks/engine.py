"""The engine flat out with the window drawing, beside the same run without one"""

import math
import statistics
import time

from tests.benchmarks.screen import (
    bundled_scene,
    frame_rate,
    full_window,
    open_and_wait,
    seconds_until,
)

SCENES = (
    "max-cut",
    "encoder-4-2-4",
    "shifter",
    "digit-filters",
    "gan-plane",
    "gan-digits",
    "ising",
)


def watched(window, scene):
    open_and_wait(window, scene)
    tab, first = window.tab, window.tab.snapshot.tick
    tab.set_pace(scene.grain, math.inf)
    began = time.perf_counter()
    tab.runner.run_steps(10**12)
    rate = frame_rate(window, 2)
    tab.runner.pause()
    seconds = time.perf_counter() - began
    seconds_until(lambda: window.settled)
    return tab.snapshot.tick - first, seconds, rate


def headless_seconds(scene, ticks):
    experiment = scene.timeline().experiment
    began = time.perf_counter()
    experiment.advance(ticks)
    return time.perf_counter() - began


def figures(window, name):
    scene = bundled_scene(name)
    ticks, seconds, rate = watched(window, scene)
    share = headless_seconds(scene, ticks) / seconds
    return {"% of the speed": 100 * share, "frames a second": rate}


def measure(_data, only=SCENES):
    with full_window() as window:
        for name in only:
            rounds = [figures(window, name).values() for _ in range(3)]
            share, rate = map(statistics.median, zip(*rounds, strict=True))
            print(f"{name:<18}{share:4.0f}% of the speed, {rate:.0f} frames a second", flush=True)
