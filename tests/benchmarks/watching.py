"""Training in the window: how soon there is something to see, and how smoothly it is drawn."""

import time

from PySide6.QtWidgets import QApplication

from gui.app import TABS, keep_responsive
from gui.shell.window import MainWindow
from simulator.experiments.scenes import bundled_scene, bundled_scenes
from tests.benchmarks.drawing import frame_rate, open_and_wait, wait


def seconds_until(condition):
    began = time.perf_counter()
    while not condition():
        wait(0.005)
    return time.perf_counter() - began


def watch_stacks(window):
    open_and_wait(window, bundled_scene("digit-filters"))
    tab = window.tab
    tab.runner.play()
    wait(5)
    tab.runner.pause()
    pause = seconds_until(lambda: not tab.shown.playing)
    print(f"digit-filters: {tab.snapshot.clock} after 5 s; paused in {1000 * pause:.0f} ms")
    open_and_wait(window, bundled_scene("build-a-stack"))
    tab.runner.play()
    good = seconds_until(
        lambda: (
            tab.snapshot.stack.classifier and tab.snapshot.monitors[-1].curves.rows[-1, 1] >= 0.96
        )
    )
    ended = good + seconds_until(lambda: tab.shown.verdict)
    print(f"build-a-stack: 96% after {good:.0f} s; after {ended:.0f} s, {tab.shown.verdict}")


def measure(_data):
    print("platform:", (QApplication.instance() or QApplication([])).platformName())
    for size in ((1280, 720), (1920, 1080)):
        window = MainWindow(TABS, bundled_scene("gan-plane"), "light", size)
        keep_responsive(window)
        window.show()
        for name in ("gan-plane", "gan-collapse", "gan-grid", "digit-filters"):
            rate = frame_rate(window, bundled_scene(name), 5)
            print(f"{size[0]}×{size[1]}, {name}: {rate:.0f} frames a second", flush=True)
        for side in (256, 512):
            rate = frame_rate(window, bundled_scene("ising").varied({"side": side}), 5)
            sweeps = window.tab.snapshot.tick / 5
            print(f"lattice of {side}: {rate:.0f} frames and {sweeps:.0f} sweeps a second")
        small = [s for s in bundled_scenes().values() if s.tab in ("memory", "basics")]
        print(", ".join(f"{scene.name} {frame_rate(window, scene, 1):.0f}" for scene in small))
        if size[0] == 1280:
            watch_stacks(window)
        window.close()
