"""The command `prepare`. It is here because the graph has kernels too, but it needs no Qt."""

import time
from argparse import Namespace

from gui.runtime import compiler
from simulator.cli.reporting import Report, progress_bar


def prepare_kernels(_: Namespace) -> Report:
    began = time.perf_counter()
    with progress_bar("Compiling") as progress:
        for done, step in enumerate(compiler._STEPS.values(), 1):
            step()
            progress(done / len(compiler._STEPS))
    seconds = time.perf_counter() - began
    return Report({"seconds": seconds}, f"Every kernel is ready, after {seconds:.1f} s.")
