"""Ctrl+C, as a real signal to the real program."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support import ROOT, SAMPLES

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it cannot signal one process")

# Each of these has the signal arrive at one awkward place.
WHILE_IMPORTING = """
sys.addaudithook(lambda event, about: event == "import" and about[0] == "numpy" and press())
"""
IN_A_CALLBACK_OF_THE_COMPILER = """
from numba.core.codegen import JITCodeLibrary
JITCodeLibrary._object_compiled_hook = classmethod(lambda *_: press())
"""
AS_A_KERNEL_RETURNS = """
import numba, numpy
from simulator.deep.training_plan import TrainingPlan
kernel = numba.njit(lambda: (numpy.zeros(1), numpy.zeros(1)))
kernel()
class Pressing(dict):
    def __getitem__(self, key):
        press()
def advance(*_):
    numba.core.serialize._unpickled_memo = Pressing()
    kernel()
TrainingPlan.advance = advance
"""


def endless_training(out, preparation="", **environment):
    script = f"""
import signal, sys, main
signal.signal(signal.SIGINT, signal.default_int_handler)  # the tests may run in the background
pressed = []
def press():
    if not pressed:
        pressed.append(True)
        signal.raise_signal(signal.SIGINT)
{preparation}
sys.exit(main.main())
"""
    arguments = ["stack", SAMPLES / "thirteen-rows.csv", "--hidden", "900,900,900", "--out", out]
    return subprocess.Popen(
        [sys.executable, "-c", script, *arguments, "--epochs", "100000"],
        cwd=ROOT,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def assert_ends_quietly(process, folder):
    try:
        out, err = process.communicate(timeout=120)
    finally:
        process.kill()
    assert (process.returncode, out) == (130, "")
    assert [word for word in ("Traceback", "Error", "Interrupt") if word in err] == []
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"model.npz": "earlier"}


@pytest.fixture
def out(tmp_path):
    (tmp_path / "model.npz").write_text("earlier")
    return tmp_path / "model.npz"


def test_pressed_again_and_again_during_training(out):
    process = endless_training(out)
    while process.poll() is None and len(list(out.parent.iterdir())) == 1:
        time.sleep(0.01)
    time.sleep(0.3)
    for _ in range(5):
        process.send_signal(signal.SIGINT)
        time.sleep(0.002)
    assert_ends_quietly(process, out.parent)


@pytest.mark.parametrize(
    "place",
    [WHILE_IMPORTING, IN_A_CALLBACK_OF_THE_COMPILER, AS_A_KERNEL_RETURNS],
    ids=["importing", "compiling", "returning"],
)
def test_wherever_it_lands(out, tmp_path_factory, place):
    process = endless_training(out, place, NUMBA_CACHE_DIR=str(tmp_path_factory.mktemp("kernels")))
    assert_ends_quietly(process, out.parent)
