"""The engine flat out with the window drawing, beside the same run without one"""

import math
import statistics
import time

from simulator.runs.scenes import bundled_scene
from tests.benchmarks.screen import frame_rate, full_window, open_and_wait, seconds_until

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


def measure(_data, only=SCENES):
    with full_window() as window:
        for name in only:
            shares, rates, scene = [], [], bundled_scene(name)
            for _ in range(3):
                ticks, seconds, rate = watched(window, scene)
                shares.append(headless_seconds(scene, ticks) / seconds)
                rates.append(rate)
            share, rate = statistics.median(shares), statistics.median(rates)
            print(f"{name:<18}{share:5.0%} of the speed, at {rate:.0f} frames a second", flush=True)
