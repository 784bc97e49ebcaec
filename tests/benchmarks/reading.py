"""Reading CSV files of 784 grey levels a row, beside NumPy's bare parser; and in the window"""

import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer

from gui.documents.preview import Preview
from simulator import bundled_digits, read_examples
from tests.benchmarks.screen import full_window, wait
from tests.benchmarks.timing import median_seconds


def in_the_window(window, path):
    beats, shares, clock = [time.perf_counter()], set(), QTimer(window, interval=5)
    clock.timeout.connect(
        lambda: (beats.append(time.perf_counter()), shares.add(window.jobs.bar.value()))
    )
    clock.start()
    window.opener.open([path])
    while not window.findChild(Preview):
        wait(0.05)
    print(
        f"window: ready after {beats[-1] - beats[0]:.1f} s and {len(shares)} marks of progress; "
        f"longest stall {1000 * np.diff(beats).max():.0f} ms"
    )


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
        with full_window() as window:
            in_the_window(window, path)
