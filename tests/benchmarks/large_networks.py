"""Opening 1,000,000 sparse and 5,000 dense units in the window: the longest stall, and memory"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

HERE = Path(__file__).parents[2]


def write_sparse(path, size=1_000_000, edges_each=2):
    random, count = np.random.default_rng(0), size * edges_each
    first = random.integers(0, size, count)
    second = (first + random.integers(1, size, count)) % size
    terms = np.column_stack([first + 1, second + 1, random.choice([-1, 1], count)]).tolist()
    path.write_text(f"{size} {count}\n" + "".join(f"{i} {j} {w}\n" for i, j, w in terms))


def write_dense(path, size=5000):
    upper = np.triu(np.random.default_rng(0).standard_normal((size, size)), 1)
    np.save(path, upper + upper.T)


def peak_megabytes():
    """Linux's own count begins afresh with the program, where `getrusage` has the parent's."""
    status = Path("/proc/self/status")
    if status.exists():
        return int(status.read_text().split("VmHWM:")[1].split()[0]) >> 10
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 20


def report_on_opening(path, home):
    """Runs in the new process."""
    from PySide6.QtCore import QTimer
    from PySide6.QtGui import QAction

    from gui.app import qt_application
    from gui.documents.preview import Preview
    from gui.preferences import Preferences
    from gui.runtime import compiler
    from gui.runtime.memory_and_gil import keep_responsive
    from gui.window.main_window import MainWindow
    from simulator.core.events import SetParameters
    from simulator.runs.scenes import OPENING_SCENE, TABS, bundled_scene
    from tests.benchmarks.screen import seconds_until, wait

    def open_file():
        before = window.tab.shown.scene
        window.opener.open([path])
        while window.tab.shown is None or window.tab.shown.scene is before:
            if (preview := window.findChild(Preview)) and preview.isVisible():
                assert preview.opened, preview.fault.text()
                wait(0.2)
                preview.accept()
            wait(0.05)

    def step():
        window.tab.runner.step()
        seconds_until(lambda: window.tab.snapshot.tick)

    def play():
        window.tab.runner.play()
        wait(3)

    def change_theme():
        next(each for each in window.findChildren(QAction) if "dark" in each.text()).trigger()

    def autosave():
        window.tab.runner.apply(SetParameters({"rule": "metropolis"}))
        wait(1)
        window.autosaver.autosave()
        seconds_until(lambda: not window.autosaver.busy)
        assert list(home.rglob("*.bms"))

    qt_application()
    window = MainWindow(
        TABS, bundled_scene(OPENING_SCENE), "light", (1920, 1080), Preferences(home)
    )
    keep_responsive(window)
    window.show()
    seconds_until(lambda: window.settled and all(e.is_set() for e in compiler.ready.values()))
    beats, results, clock = [], {}, QTimer(window, interval=5)
    clock.timeout.connect(lambda: beats.append(time.perf_counter()))
    clock.start()
    for work in (open_file, step, play, window.tab.runner.pause, change_theme, autosave):
        beats[:] = [time.perf_counter()]
        work()
        wait(0.5)
        results[work.__name__] = [np.diff(beats).max(), beats[-1] - beats[0], peak_megabytes()]
    print(json.dumps(results), flush=True)
    os._exit(0)  # without waiting for the race


def opened(path):
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", __spec__.name, str(path), home]
        return json.loads(subprocess.check_output(command, cwd=HERE))


def measure(_data):
    with tempfile.TemporaryDirectory() as folder:
        for name, write in (("sparse.txt", write_sparse), ("dense.npy", write_dense)):
            write(path := Path(folder) / name)
            results = opened(path)
            stalls = ", ".join(f"{work} {1000 * r[0]:.0f}" for work, r in results.items())
            print(
                f"{name}: open after {results['open_file'][1]:.1f} s, "
                f"{results['autosave'][2]:,} MB at the peak; longest stalls in ms: {stalls}",
                flush=True,
            )


if __name__ == "__main__":
    report_on_opening(*map(Path, sys.argv[1:]))
