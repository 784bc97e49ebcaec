"""An epoch of fine-tuning on 10,000 digits

python -m tests.benchmarks.tuning_speed OTHER_CHECKOUT measures beside another checkout.
"""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).parents[2]
_EPOCHS = 4


def serve():
    """Runs in a new process, with whichever checkout is on its path: a timing for each line."""
    from threadpoolctl import threadpool_limits

    from simulator import bundled_digits, train_stack

    def seconds(**settings):
        began = time.perf_counter()
        train_stack(digits, epochs=1, **settings)
        return time.perf_counter() - began

    digits = bundled_digits()[0]
    threadpool_limits(1, user_api="blas")
    for settings in map(json.loads, sys.stdin):
        layers = seconds(then="stop", **settings)
        print((seconds(tuning_epochs=_EPOCHS, **settings) - layers) / _EPOCHS, flush=True)


def server_in(checkout):
    command = [sys.executable, "-P", __file__]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return subprocess.Popen(command, env=environment, text=True, **pipes)


def seconds_in(server, settings):
    print(json.dumps(settings), file=server.stdin, flush=True)
    return float(server.stdout.readline())


def compare(others):
    with contextlib.ExitStack() as stack:
        ours, *theirs = (stack.enter_context(server_in(each)) for each in (HERE, *others))
        contenders = {"ours": (ours, {}), "ours, 1 thread": (ours, {"threads": 1})}
        contenders |= {str(name): (each, {}) for name, each in zip(others, theirs, strict=True)}
        for server in (ours, *theirs):
            seconds_in(server, {"hidden": 8})  # loads the kernels
        for hidden in ([500], [500, 500, 2000]):
            times = {name: [] for name in contenders}
            for _ in range(5):
                for name, (server, settings) in contenders.items():
                    times[name].append(seconds_in(server, {"hidden": hidden, **settings}))
            print("784", *hidden, "10", sep="-")
            seconds = {name: statistics.median(values) for name, values in times.items()}
            for name, taken in seconds.items():
                print(f"  {name:<26}{taken:6.3f} s  {taken / seconds['ours']:5.2f} ×", flush=True)


def measure(_data):
    compare([])


if __name__ == "__main__":
    if sys.argv[1:]:
        compare([Path(sys.argv[1]).resolve()])
    else:
        serve()
