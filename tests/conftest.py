import contextlib
import gc
import gzip
import hashlib
import os
import subprocess
import sys
import sysconfig
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# A script's compiling helper outlives the test that happens to start it, which would pass for a
# leak; and the workers leave it no core.
os.environ["BOLTZMANN_STUDIO_COMPILE_AHEAD"] = "0"

import numpy as np
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from simulator.files import download
from simulator.kernels import cache
from tests.support import ROOT, idx_bytes

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

# dimod has no wheel for Windows on Arm, so the `test` extra leaves it out there.
collect_ignore = ["simulator/test_ocean.py"] if sysconfig.get_platform() == "win-arm64" else []

# Each of these files takes a few seconds at most, without the tests in it that are marked `slow`.
QUICK_FILES = (
    "test_structure.py",
    "gui/test_*_tab.py",
    "simulator/test_basics.py",
    "simulator/test_completion.py",
    "simulator/test_deep.py",
    "simulator/test_exact.py",
    "simulator/test_gan.py",
    "simulator/test_learning.py",
    "simulator/test_lessons.py",
    "simulator/test_markup.py",
    "simulator/test_memory.py",
    "simulator/test_network.py",
    "simulator/test_rbm.py",
    "simulator/test_sampling.py",
    "simulator/test_search.py",
    "simulator/test_slides.py",
    "simulator/test_sources.py",
    "simulator/test_stack_files.py",
    "simulator/test_timeline.py",
)


def pytest_sessionstart(session):
    """Before the whole suite, compile once what each worker would otherwise compile for itself."""
    if (
        session.config.args_source is pytest.Config.ArgsSource.TESTPATHS
        and not cache.cached_kernels()
    ):
        subprocess.run([sys.executable, ROOT / "main.py", "prepare"], check=False)


def pytest_itemcollected(item):
    if any(map(item.path.match, QUICK_FILES)) and not item.get_closest_marker("slow"):
        item.add_marker(pytest.mark.quick)


def pytest_addoption(parser):
    group = parser.getgroup("reference pictures")
    group.addoption(
        "--regenerate-pictures",
        action="store_true",
        help="replace the references of the picture tests that are run",
    )
    group.addoption(
        "--show-picture-differences",
        action="store_true",
        help="write the expected, actual and difference pictures of failures to build/pictures",
    )


@pytest.fixture(scope="session", autouse=True)
def _one_blas_thread():
    with threadpool_limits(1, user_api="blas"):
        yield


@pytest.fixture(scope="module", autouse=True)
def _survivors_frozen():
    """Or each full collection would visit all of Numba's and Qt's objects again."""
    yield
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def _no_motion_left_on():
    """The real program turns it on, and every picture would then differ."""
    yield
    if theme := sys.modules.get("gui.theme"):
        theme.look.motion = False


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A data set on loopback, in place of every real source. Its first mirror has no files."""
    rng = np.random.default_rng(0)
    parts = [rng.integers(0, 256, (300, 20, 20)), np.arange(300) % 2] * 2
    files = {n: gzip.compress(idx_bytes(p)) for n, p in zip(download.FILES, parts, strict=True)}
    gate = threading.Event()
    gate.set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            gate.wait(20)
            content = files.get(self.path.removeprefix("/"))
            with contextlib.suppress(ConnectionError):
                self.send_response(200 if content else 404)
                self.send_header("Content-Length", len(content or b""))
                self.end_headers()
                self.wfile.write(content or b"")

        def log_message(self, *_):
            pass

    http = HTTPServer(("127.0.0.1", 0), Handler)
    thread = threading.Thread(target=http.serve_forever, args=(0.01,))
    thread.start()

    def stop():
        gate.set()
        http.shutdown()
        http.server_close()
        thread.join()

    address = f"http://127.0.0.1:{http.server_port}/"
    checksums = tuple(hashlib.md5(content).hexdigest() for content in files.values())
    size = sum(map(len, files.values())) / 1e6
    source = download.RemoteDataset(
        "Clothes", (address + "gone/", address), checksums, size, ("hat", "shoe")
    )
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "SOURCES", {"clothes": source})
    monkeypatch.setattr(download, "cache_folder", lambda _: tmp_path / "cache")
    yield SimpleNamespace(source=source, files=files, stop=stop, gate=gate)
    stop()
