"""The monkey's 50,000 actions on two cores: half in one window, half in windows closed mid-run"""

import multiprocessing
import resource
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from threadpoolctl import threadpool_limits

from gui.runtime import quick_imports
from gui.runtime.memory_and_gil import keep_responsive

ACTIONS = 50_000
SHORT_SESSIONS = 5


def session(seed, actions):
    """In a process of its own. Seed 0 keeps one window, and odd seeds are on a small laptop."""
    # As in main.py, before the rest: Qt's hook would keep the source of every module, some 50 MB.
    quick_imports.defer_numpy_extras()
    quick_imports.remove_qt_import_hook()
    quick_imports.import_pyqtgraph()
    from gui.app import unseen_application
    from tests.monkey import SMALL_LAPTOP
    from tests.monkey_lecturer import LecturingMonkey

    keep_responsive(unseen_application())
    size = SMALL_LAPTOP if seed % 2 else (1280, 720)
    with tempfile.TemporaryDirectory() as home, threadpool_limits(1, user_api="blas"):
        monkey = LecturingMonkey(seed, Path(home), closes=seed > 0, size=size, hasty=True)
        began = time.perf_counter()
        monkey.run(actions)
    rate = actions / (time.perf_counter() - began)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10  # on Linux
    print(
        f"seed {seed}: {actions:,} actions at {rate:.0f} a second; {len(monkey.faults)} faults; "
        f"at most {peak} MB; longest stall {monkey.longest_stall}",
        flush=True,
    )
    return len(monkey.faults), peak, monkey.reached


def measure(_data, actions=ACTIONS):
    shares = [actions // 2] + [actions // 2 // SHORT_SESSIONS] * SHORT_SESSIONS
    with ProcessPoolExecutor(
        2, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        faults, peaks, reached = zip(*pool.map(session, range(len(shares)), shares), strict=True)
    total = Counter()
    for counts in reached:
        total.update(counts)
    print(f"{sum(shares):,} actions: {sum(faults)} faults, at most {max(peaks)} MB")
    print("actions made in each state:", dict(total))


if __name__ == "__main__":
    measure(None, *map(int, sys.argv[1:]))
