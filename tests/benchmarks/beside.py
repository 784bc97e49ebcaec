"""Runs a benchmark of the window here and in another checkout, by turns, and prints the ratios.

python -m tests.benchmarks.beside OTHER_CHECKOUT {engine,frames,restyling} [SCENE ...]

Each side has a process and a window of its own, and runs this checkout's `figures`. So those
modules import nothing at the top but `screen`, which every checkout has.
"""

import argparse
import json
import os
import runpy
import statistics
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

ROUNDS = 5


def serve(module):
    """Runs in each checkout: answers each scene's name with a line of figures."""
    from tests.benchmarks.screen import full_window

    figures = runpy.run_path(module)["figures"]
    with full_window() as window:
        print("ready", flush=True)
        for name in sys.stdin:
            window.raise_()
            print(json.dumps(figures(window, name.strip())), flush=True)


def start(checkout, module):
    settings = {"PYTHONPATH": str(checkout), "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", __file__, str(module)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    side = subprocess.Popen(command, cwd=checkout, env=os.environ | settings, **pipes)
    if "ready\n" not in side.stdout:
        sys.exit(f"The window of {checkout} did not open.")
    return side


def ask(side, name):
    print(name, file=side.stdin, flush=True)
    return json.loads(side.stdout.readline())


def compare(other, part, scenes):
    module = Path(__file__).with_name(f"{part}.py")
    with ExitStack() as stack:
        sides = [stack.enter_context(start(each, module)) for each in (module.parents[2], other)]
        for name in scenes or runpy.run_path(str(module))["SCENES"]:
            rounds = [[ask(side, name) for side in sides] for _ in range(ROUNDS)]
            for figure in rounds[0][0]:
                ours, theirs = (
                    statistics.median(turns[side][figure] for turns in rounds) for side in (0, 1)
                )
                ratio = f"{ours / theirs:.2f}×" if theirs else ""
                print(
                    f"{name:<18}{figure:<26}{ours:5.0f} against {theirs:5.0f}  {ratio}", flush=True
                )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the folder of another checkout")
    parser.add_argument("part", choices=("engine", "frames", "restyling"))
    parser.add_argument("scenes", nargs="*", metavar="SCENE")
    options = parser.parse_args()
    compare(options.other.resolve(), options.part, options.scenes)


if __name__ == "__main__":
    if __spec__:
        main()
    else:
        serve(sys.argv[1])
