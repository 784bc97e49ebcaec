"""Reading CSV files of 784 grey levels a row, beside NumPy's bare parser; and in the window"""

import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from gui.app import TABS, keep_responsive
from gui.shell.preview import Preview
from gui.shell.window import MainWindow
from simulator import bundled_digits, read_examples
from simulator.experiments.scenes import bundled_scene
from tests.benchmarks.drawing import open_and_wait, wait
from tests.benchmarks.timing import median_seconds


def in_the_window(path):
    QApplication.instance() or QApplication([])
    window = MainWindow(TABS, scene := bundled_scene("three-units"))
    keep_responsive(window)
    window.show()
    open_and_wait(window, scene)
    beats, shares, clock = [time.perf_counter()], set(), QTimer(window, interval=5)
    clock.timeout.connect(
        lambda: (beats.append(time.perf_counter()), shares.add(window.jobs.bar.value()))
    )
    clock.start()
    window.files.open([path])
    while not window.findChild(Preview):
        wait(0.05)
    print(
        f"window: ready after {beats[-1] - beats[0]:.1f} s and {len(shares)} marks of progress; "
        f"longest stall {1000 * np.diff(beats).max():.0f} ms"
    )
    window.close()


def measure(_data):
    lines = [",".join(map(str, row)) + "\n" for row in bundled_digits()[0].levels.tolist()]
    with tempfile.TemporaryDirectory() as folder:
        for count in (6000, 60_000):
            (path := Path(folder) / f"{count}.csv").write_text("".join((6 * lines)[:count]))
            peer = partial(np.loadtxt, path, np.float32, delimiter=",")
            seconds = median_seconds({"ours": partial(read_examples, path), "peer": peer}, rounds=3)
            tracemalloc.start()
            read_examples(path)
            peak = tracemalloc.get_traced_memory()[1] >> 20
            tracemalloc.stop()
            ratio = seconds["ours"] / seconds["peer"]
            print(f"{count:,} rows: {seconds['ours']:.2f} s ({ratio:.1f}× loadtxt's), {peak} MB")
        in_the_window(path)
