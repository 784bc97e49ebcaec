"""Run by `starting`, in a checkout's folder: opens its window and prints when each thing is there.

It imports nothing ahead of the program, whose own order of imports is part of what is timed.
"""

import json
import os
import sys
import time

began = float(sys.argv[1])
to_the_end = sys.argv[2] == "compiled"
marks = {}


def mark(name):
    marks[name] = time.time() - began


def wait(seconds=0.0, until=lambda: True):
    from PySide6.QtCore import QEventLoop, QTimer

    deadline = time.time() + seconds
    while time.time() < deadline or not until():
        loop = QEventLoop()
        QTimer.singleShot(max(5, round(1000 * (deadline - time.time()))), loop.quit)
        loop.exec()


def watch(*_):
    from PySide6.QtWidgets import QApplication

    window = next(each for each in QApplication.topLevelWidgets() if hasattr(each, "tabs"))
    compiler = window._compiler
    start = compiler.start

    def after_the_first_picture():  # which is when every version starts its compiler
        mark("first picture")
        marks["processor time to first picture"] = time.process_time()
        if not to_the_end:
            print(json.dumps(marks), flush=True)
            os._exit(0)
        start()

    compiler.start = after_the_first_picture
    wait(until=lambda: marks)
    tick = window.tab.snapshot.tick
    window.tab.runner.step()
    wait(until=lambda: window.tab.snapshot.tick > tick)
    mark("first step")
    wait(until=lambda: not compiler.is_alive())
    mark("every kernel ready")
    wait(2)
    used = time.process_time()
    wait(5)
    marks["% of a core at rest"] = 20 * (time.process_time() - used)
    print(json.dumps(marks), flush=True)
    os._exit(0)


def on_import(event, about):
    if event == "import" and about[0] == "pyqtgraph":  # by now the program has loaded Qt
        sys.modules["PySide6.QtWidgets"].QApplication.exec = watch


sys.addaudithook(on_import)
sys.path[0] = os.getcwd()  # noqa: PTH109
import main  # noqa: E402

main.main(sys.argv[3:])
