"""Saving a run, opening it, and one step back in it, beside a replay from its start"""

import tempfile
import time
from pathlib import Path

from simulator import Run
from simulator.runs.opening import find_scene
from tests.support import drain

SECONDS = 10
SCENES = ("max-cut", "encoder-8-3-8", "digit-filters", "gan-plane", "gan-digits")


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def measure_scene(name, path):
    run = Run(name)
    run.step(2)  # compiles
    began = time.perf_counter()
    steps = 1
    while time.perf_counter() - began < SECONDS:
        _, seconds = timed(lambda steps=steps: run.step(steps))
        steps *= 2 if seconds < 0.2 else 1
    replay = time.perf_counter() - began
    _, saving = timed(lambda: run.save(path))
    scene, opening = timed(lambda: find_scene(path))
    timeline = scene.timeline()
    _, back = timed(lambda: drain(timeline.stepping_back(scene.grain)))
    assert not timeline.notes
    print(
        f"{name}: {path.stat().st_size / 1e6:.1f} MB, saved in {saving:.2f} s, opened in "
        f"{opening:.2f} s; back in {1000 * back:.0f} ms, 1/{replay / back:.0f} of a replay"
    )


def measure(_data):
    with tempfile.TemporaryDirectory() as folder:
        for name in SCENES:
            measure_scene(name, Path(folder) / "run.bms")
