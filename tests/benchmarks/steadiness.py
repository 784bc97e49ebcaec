"""The monkey's 50,000 actions, as ten seeds of 5,000"""

import tempfile
import time
from pathlib import Path

from gui.app import keep_responsive
from tests.benchmarks.screen import application
from tests.benchmarks.soak import megabytes_in_use
from tests.monkey import Monkey


def measure(_data, seeds=range(1, 11)):
    keep_responsive(application())
    for seed in seeds:
        with tempfile.TemporaryDirectory() as home:
            monkey, began = Monkey(int(seed), Path(home)), time.perf_counter()
            monkey.run(5000)
        print(
            *monkey.faults,
            f"seed {seed}: {len(monkey.faults)} faults in {time.perf_counter() - began:.0f} s; "
            f"{megabytes_in_use()} MB in use; longest stall {monkey.longest_stall}",
            sep="\n\n",
            flush=True,
        )
