"""From the command to the window, on a first start and on later ones; and its cost at rest"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time


def report_on_start(began, rests):
    """Runs in the new process."""
    import main

    marks = {}

    def watch(window):
        from gui.runtime import compiler
        from tests.benchmarks.screen import seconds_until, wait

        seconds_until(lambda: window.tab.shown)
        marks["first picture"] = time.time() - began
        window.tab.runner.step()
        seconds_until(lambda: window.tab.snapshot.tick)
        marks["first step"] = time.time() - began
        seconds_until(lambda: all(event.is_set() for event in compiler.ready.values()))
        marks["all compiled"] = time.time() - began
        if rests:
            wait(3)
            used = time.process_time()
            wait(10)
            marks["% of a core at rest"] = 10 * (time.process_time() - used)
        window.close()

    with main._starting_up():
        from PySide6.QtCore import QTimer

        from gui.window.main_window import MainWindow

    show = MainWindow.show
    MainWindow.show = lambda window: (show(window), QTimer.singleShot(0, lambda: watch(window)))
    main.main([])
    print(json.dumps(marks))


def start(cache, rests=False):
    with tempfile.TemporaryDirectory() as home:
        places = {"NUMBA_CACHE_DIR": cache, "XDG_STATE_HOME": home, "XDG_CONFIG_HOME": home}
        places["PYTHONDONTWRITEBYTECODE"] = ""  # as on any ordinary machine
        command = [sys.executable, "-m", __name__, str(time.time()), str(int(rests))]
        return json.loads(subprocess.check_output(command, env=os.environ | places))


def measure(_data):
    with tempfile.TemporaryDirectory() as cache:
        first, later = start(cache, rests=True), [start(cache) for _ in range(7)]
    for name, value in first.items():
        usual = (
            f"; later {statistics.median(m[name] for m in later):.2f}" if name in later[0] else ""
        )
        print(f"{name}: {value:.2f} on the first start{usual}")


if __name__ == "__main__":
    report_on_start(float(sys.argv[1]), int(sys.argv[2]))
