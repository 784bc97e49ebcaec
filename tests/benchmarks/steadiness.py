"""The monkey's 50,000 actions"""

import resource
import tempfile
import time
from pathlib import Path

from tests.benchmarks.screen import application
from tests.monkey import Monkey


def measure(_data, actions=50_000, seed=1):
    application()
    with tempfile.TemporaryDirectory() as home:
        monkey, began = Monkey(seed, Path(home)), time.perf_counter()
        monkey.run(actions)
    print(*monkey.faults, sep="\n\n")
    print(f"{dict(monkey.made)} in {(time.perf_counter() - began) / 60:.0f} minutes")
    print(f"{len(monkey.faults)} faults; longest stall {monkey.longest_stall}")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")
