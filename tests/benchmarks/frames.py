"""Frames a second in every scene, and the time from a press of Space to the paused picture"""

import threading
import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QMetaObject, Qt
from PySide6.QtWidgets import QApplication

from tests.benchmarks.screen import (
    bundled_scene,
    frame_rate,
    full_window,
    open_and_wait,
    seconds_until,
    wait,
)

SCENES = ("shifter", "digit-filters", "build-a-stack", "gan-digits")  # some that run flat out
LEAST_SPEED = 200  # steps a second, so that every frame has something new


def pause_seconds(window):
    """The press comes from another thread, so that it also waits for a frame under way."""
    pressed = []

    def press():
        pressed.append(time.perf_counter())
        QMetaObject.invokeMethod(window.transport.play, "trigger", Qt.QueuedConnection)

    threading.Timer(0.05, press).start()
    seconds_until(lambda: pressed and not window.tab.shown.playing)
    QApplication.processEvents()
    return time.perf_counter() - pressed[0]


def one_round(window, scene):
    window.tab.set_pace(window.tab.grain, max(scene.speed, LEAST_SPEED))
    window.tab.runner.run_steps(10**9)
    seconds_until(lambda: window.tab.shown.playing)
    wait(0.2)
    return frame_rate(window, 1), pause_seconds(window)


def figures(window, name):
    open_and_wait(window, scene := bundled_scene(name))
    rate, pause = one_round(window, scene)
    return {"frames a second": rate, "pause, ms": 1000 * pause}


def watch(window, name, scene):
    open_and_wait(window, scene)
    rates, pauses = zip(*(one_round(window, scene) for _ in range(3)), strict=True)
    print(f"{name:<26}{np.median(rates):4.0f} frames  {1000 * max(pauses):4.0f} ms", flush=True)


def large_scenes(data):
    from simulator.boltzmann.patterns import as_patterns
    from simulator.runs.data_scenes import scene_of
    from tests.support import scene_from_file

    patterns = as_patterns(np.random.default_rng(0).integers(0, 2, (8, 96)))
    yield (
        "128 units learning",
        scene_of(patterns, "dense").varied({"hidden": 32, "repeats": 2}),
    )
    yield "G22 annealing", scene_from_file(data / "gset/G22.txt")
    yield "256 × 256 lattice", bundled_scene("ising").varied({"side": 256})
    yield (
        "all of MNIST",
        scene_from_file(data / "mnist/train-images-idx3-ubyte.gz").varied({"hidden": "500"}),
    )


def measure(data, only=()):
    from simulator.runs.scenes import bundled_scenes

    with full_window() as window:
        for name, scene in (*bundled_scenes().items(), *large_scenes(data)):
            if not only or name in only or scene.tab in only:
                watch(window, name, scene)
        watch(window, "MNIST with AIS on show", replace(scene, panels=("likelihood",)))
