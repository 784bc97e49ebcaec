"""Frames a second while steps are acted out, and the time to paint one, at the desk and on stage"""

import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
from PySide6.QtCore import QEvent, QObject

from gui import theme
from simulator.lessons.lesson_files import find_lesson
from simulator.runs.scenes import bundled_scene
from tests.benchmarks.screen import full_window, open_and_wait, seconds_until, wait

CASES = (  # a scene, its grain, and what is beside the graph on the stage
    ("three-units", "neuron", "sigmoid"),
    ("eight-queens", "neuron", "picture"),
    ("parity-hidden", "phase", "formula"),
    ("encoder-8-3-8", "epoch", "patterns"),
    ("small-rbm", "pass", "chains"),
    ("hebb", "edge", "formula"),
    ("restrict", "", "formula"),
)
STEPS = 3


class FrameTimer(QObject):
    """Times each repainting of the window, with its flush, while the graph is in motion."""

    def __init__(self, motion):
        super().__init__()
        self.motion, self.paints = motion, []

    def eventFilter(self, window, event):  # noqa: N802
        if event.type() != QEvent.UpdateRequest or not self.motion.running:
            return False
        began = time.perf_counter()
        window.event(event)
        self.paints.append((began, time.perf_counter() - began))
        return True


def watch(window, name, grain):
    tab = window.tab
    timer, rates = FrameTimer(tab.view.graph.motion), []
    paints = timer.paints
    tab.set_pace(grain or tab.grain, 1)
    window.installEventFilter(timer)
    for _ in range(STEPS):
        first, tick = len(paints), tab.snapshot.tick
        tab.runner.step()
        seconds_until(lambda tick=tick: tab.snapshot.tick > tick and window.settled)
        wait(timer.motion.seconds)
        if len(times := [began for began, _ in paints[first:]]) > 1:
            rates.append((len(times) - 1) / (times[-1] - times[0]))
    window.removeEventFilter(timer)
    median, slow = 1000 * np.percentile([seconds for _, seconds in paints], [50, 95])
    print(
        f"{name:<22}{np.median(rates):4.0f} frames  {median:4.1f} ms a paint, 95% in {slow:4.1f}",
        flush=True,
    )


def lesson_of_cases(folder):
    steps = [
        f'[[step]]\ntitle = "{scene}"\ntext = "Watch one step."\nscene = "{scene}"\n'
        f'views = ["graph", "{beside}"]'
        for scene, _, beside in CASES
    ]
    path = Path(folder) / "motion.toml"
    path.write_text("\n".join(['format = 2\ntitle = "Motion"', *steps]))
    return find_lesson(str(path))


def measure(_data):
    with (
        mock.patch.object(theme.look, "motion", True),
        full_window() as window,
        tempfile.TemporaryDirectory() as folder,
    ):
        for scene, grain, _ in CASES:
            open_and_wait(window, bundled_scene(scene))
            watch(window, f"desk  {scene}", grain)
        window.presenter.toggle(full_screen=False)
        window.lesson_player.begin(lesson_of_cases(folder), prepare_ahead=False)
        for place, (scene, grain, _) in enumerate(CASES):
            window.lesson_player.go_to(place)
            seconds_until(lambda: window.settled)
            watch(window, f"stage {scene}", grain)
