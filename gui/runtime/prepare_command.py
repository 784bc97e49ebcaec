"""The command `prepare`. It is here because the graph has kernels too, but it needs no Qt."""

import time
from argparse import Namespace

from gui.runtime.compiler import Compiler
from simulator.cli.reporting import Report, progress_bar
from simulator.errors import InputError
from simulator.kernels import cache


def prepare_kernels(_: Namespace) -> Report:
    began = time.perf_counter()
    if not cache.is_writable():
        raise InputError(
            f"{cache.FOLDER}: compiled kernels cannot be written here; "
            "set NUMBA_CACHE_DIR to a folder of your own"
        )
    compiler = Compiler("search")
    try:
        with progress_bar("Compiling") as progress:
            compiler.start()
            while compiler.is_alive():
                compiler.join(0.1)
                if (share := compiler.share) is not None:
                    progress(share)
    finally:
        compiler.close()
    if compiler.failed:
        raise InputError(f"could not compile the kernels for: {', '.join(compiler.failed)}")
    seconds = time.perf_counter() - began
    return Report({"seconds": seconds}, f"Every kernel is ready, after {seconds:.1f} s.")
