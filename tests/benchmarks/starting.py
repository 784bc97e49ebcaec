"""Starting: help, the first picture, and compiling for the window and for a script

python -m tests.benchmarks.starting OTHER_CHECKOUT [PART ...] measures beside another checkout.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parents[2]
USES_EACH_TAB = """
from simulator import Run
for scene in "necker-cube", "parity-hidden", "hopfield", "digit-filters", "gan-plane", "ising":
    Run(scene).step(2)
"""


def run(checkout, scratch, *arguments):
    """The seconds that Python takes, and its output, for a new user with no compiled kernels."""
    with tempfile.TemporaryDirectory() as home:
        places = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME"), home)
        bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": scratch}
        settings = {"QT_QPA_PLATFORM": "offscreen"} | os.environ | places | bytecode
        settings["PYTHONPATH"] = str(checkout)
        began = time.time()
        command = [sys.executable, *(str(began) if word == "NOW" else word for word in arguments)]
        output = subprocess.check_output(command, cwd=checkout, env=settings)
        return time.time() - began, output


def window(checkout, scratch, until, *options):
    script = str(Path(__file__).with_name("first_picture.py"))
    return json.loads(run(checkout, scratch, script, "NOW", until, *options)[1])


def help_texts(checkout, scratch):
    commands = "--help", "score --help"
    return {words: run(checkout, scratch, "main.py", *words.split())[0] for words in commands}


def pictures(checkout, scratch):
    starts = {"the tour": (), "a scene": ("--scene", "necker-cube")}
    return {
        f"{name}, on {start}": value
        for start, options in starts.items()
        for name, value in window(checkout, scratch, "picture", *options).items()
    }


def first_start(checkout, scratch):
    marks = window(checkout, scratch, "compiled")
    return {name: value for name, value in marks.items() if "picture" not in name}


def first_script(checkout, scratch):
    return {"a script's first use of the tabs": run(checkout, scratch, "-c", USES_EACH_TAB)[0]}


# Each with its number of rounds. Compiling takes a minute or two for each pair.
PARTS = {
    "help": (help_texts, 5),
    "picture": (pictures, 9),
    "window": (first_start, 3),
    "script": (first_script, 1),
}


def compare(checkouts, parts):
    with tempfile.TemporaryDirectory() as scratch:
        for checkout in checkouts:  # writes the bytecode, as installing does
            run(checkout, scratch, "-c", "import simulator, numba.np.linalg, scipy.linalg")
            window(checkout, scratch, "picture")
            help_texts(checkout, scratch)
        for part in parts:
            work, count = PARTS[part]
            rounds = [[work(each, scratch) for each in checkouts] for _ in range(count)]
            for name in rounds[0][0]:
                ours, *others = (
                    statistics.median(figures[name] for figures in column)
                    for column in zip(*rounds, strict=True)
                )
                beside = "".join(f" against {other:.2f}: {other / ours:.2f}×" for other in others)
                print(f"{name}: {ours:.2f}{beside}", flush=True)


def measure(_data):
    compare([HERE], PARTS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the folder of another checkout")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: {', '.join(PARTS)}")
    options = parser.parse_args()
    compare([HERE, options.other.resolve()], options.parts or PARTS)
