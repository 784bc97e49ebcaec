"""The monkey's 50,000 actions: half in one window, and half in windows closed mid-run"""

import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QTimer

from gui.app import qt_application
from gui.runtime.memory_and_gil import keep_responsive
from tests.benchmarks.soak import megabytes_in_use
from tests.monkey import Monkey

LONG_SEED = 0  # it goes first, as a user's process holds one window in all its life


def measure(_data, seeds=range(6)):
    keep_responsive(qt_application())
    for seed in map(int, seeds):
        long, megabytes = seed == LONG_SEED, []
        watch = QTimer(interval=60_000)
        watch.timeout.connect(lambda seen=megabytes: seen.append(megabytes_in_use()))
        watch.start()
        with tempfile.TemporaryDirectory() as home:
            monkey, began = Monkey(seed, Path(home), closes=not long), time.perf_counter()
            monkey.run(25_000 if long else 5000)
        watch.stop()
        print(
            f"seed {seed}: {len(monkey.faults)} faults in {time.perf_counter() - began:.0f} s; "
            f"longest stall {monkey.longest_stall}",
            *[f"MB in use, minute by minute: {megabytes}"] * long,
            sep="\n",
            flush=True,
        )
