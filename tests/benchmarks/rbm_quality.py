"""`stack` and `score` with their defaults, on all of MNIST. Takes about twenty minutes."""

import json
import os
import subprocess
import sys
import tempfile
import time

from simulator.files.download import FILES
from tests.support import ROOT


def command(title, *arguments):
    """In a process of its own, so that its peak memory can be read."""
    began, words = time.perf_counter(), [sys.executable, ROOT / "main.py", *arguments, "--json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        result, usage = json.load(process.stdout), os.wait4(process.pid, 0)[2]
    cost = f"{time.perf_counter() - began:.0f} s in all, {usage.ru_maxrss / 1024:.0f} MB"
    print(f"{title}: {result} ({cost})", flush=True)


def measure(data):
    images, labels, test, test_labels = (data / "mnist" / name for name in FILES)
    command("The published RBM", "score", data / "rbm-weights" / "mnistvh_CD25.npz", test)
    with tempfile.TemporaryDirectory() as folder:
        model = f"{folder}/model.npz"
        for hidden in ("20", "500"):
            command(f"{hidden} hidden", "stack", images, "--hidden", hidden, "--out", model)
            command("  scored", "score", model, test)
        command(
            "500-500-2000, fine-tuned",
            *("stack", images, "--hidden", "500,500,2000", "--out", model, "--labels", labels),
            *("--test", test, "--test-labels", test_labels),
        )
