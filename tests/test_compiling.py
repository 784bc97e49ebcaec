"""The cache of kernels, the processes that fill it, and `prepare`."""

import json
import os
import queue
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import main
from gui.runtime import compiler
from simulator.errors import InputError
from simulator.kernels import cache, jit
from simulator.runs import compile_ahead, compile_pool
from simulator.runs.compile_pool import CompilePool
from simulator.runs.compile_process import CompileProcess
from simulator.runs.scenes import TABS
from tests.support import ROOT


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "FOLDER", tmp_path / "kernels")
    monkeypatch.setattr(cache, "on_first_compile", [])


@pytest.fixture
def unwritable_cache(empty_cache):
    cache.FOLDER.write_text("a file, where the folder should be")


def compile_only(monkeypatch, step):
    monkeypatch.setattr(compiler, "_STEPS", {"only": step})
    monkeypatch.setattr(compiler, "ready", {"only": threading.Event()})
    return compiler.Compiler("only")


def test_prepare_reaches_every_kernel(capsys):
    assert main.main(["prepare", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["seconds"] > 0
    compiled = jit.compiled_kernels()
    assert "chain.advance_chain" in compiled
    assert [name for name, done in compiled.items() if not done and "<" not in name] == []


def test_prepare_says_where_it_cannot_write(unwritable_cache, capsys):
    assert main.main(["prepare"]) == 2
    assert f"{cache.FOLDER}: compiled kernels cannot be written" in capsys.readouterr().err


def test_a_damaged_entry_is_compiled_again(empty_cache):
    cache.save("kernel", "variant", b"code")
    assert (cache.load("kernel", "variant"), cache.load("kernel", "other")) == (b"code", None)
    (file,) = cache.FOLDER.iterdir()
    file.write_bytes(file.read_bytes()[:-1])
    assert cache.load("kernel", "variant") is None


def test_without_a_cache_kernels_compile_in_place_until_closing(unwritable_cache, monkeypatch):
    made = []

    def step():
        made.append(jit.kernel(lambda: 1)())
        worker.closing = True
        made.append(jit.kernel(lambda: 2)())

    worker = compile_only(monkeypatch, step)
    worker.start()
    worker.join()
    worker.close()
    assert (made, compiler.ready["only"].is_set()) == ([1], False)


def test_a_runner_that_waits_for_a_kernel_gives_up_at_closing(unwritable_cache, monkeypatch):
    worker = compile_only(monkeypatch, print)
    worker.closing = True
    with ThreadPoolExecutor() as runner, pytest.raises(InputError, match="was closed"):
        runner.submit(cache.load, "kernel", "variant").result()


@pytest.fixture
def helper(empty_cache, monkeypatch):
    """A script's pool, on two cores. It only notes the steps that it is given."""
    pool = CompilePool({}, 1)
    monkeypatch.setattr(compile_pool, "can_start", lambda: False)
    monkeypatch.setattr(compile_ahead, "_pool", pool)
    monkeypatch.setattr(compile_ahead, "core_count", lambda: 2)
    compile_ahead.help_scripts_compile()
    return pool


@pytest.mark.parametrize(("cores", "tabs"), [(2, set(TABS)), (1, set())])
def test_a_scripts_first_kernel_hands_the_tabs_to_a_spare_core(helper, monkeypatch, cores, tabs):
    monkeypatch.delenv("BOLTZMANN_STUDIO_COMPILE_AHEAD")
    monkeypatch.setattr(compile_ahead, "core_count", lambda: cores)
    assert not helper.given
    cache.load("kernel", "variant")
    assert helper.given & set(TABS) == tabs


def test_the_suites_own_first_kernel_starts_no_helper(helper):
    cache.load("kernel", "variant")
    assert not helper.given


def test_closing_waits_for_a_thread_that_is_still_ending_its_process(empty_cache, monkeypatch):
    ending, ended = threading.Event(), threading.Event()

    class SlowToEnd:
        def compile(self, _step):
            return True

        def close(self):
            ending.set()
            time.sleep(0.1)
            ended.set()

    monkeypatch.setattr(compile_pool, "CompileProcess", SlowToEnd)
    pool = CompilePool({"only": print}, 1)
    pool.add(["only"])
    assert ending.wait(60)
    pool.close()
    assert ended.is_set()


def test_a_newly_urgent_step_takes_the_place_of_the_least_urgent(empty_cache, monkeypatch):
    started = queue.SimpleQueue()

    class Endless:
        def __init__(self):
            self.killed = threading.Event()
            self.kill = self.close = self.killed.set

        def compile(self, step):
            started.put((step, self))
            return not self.killed.wait(30)

    monkeypatch.setattr(compile_pool, "CompileProcess", Endless)
    pool = CompilePool({name: name for name in "abcd"}, size=2)
    pool.add("abcd")
    running = dict(started.get(timeout=30) for _ in range(2))
    assert set(running) == {"a", "b"}
    pool.set_order("dabc")
    assert started.get(timeout=30)[0] == "d"
    assert [running[name].killed.is_set() for name in "ab"] == [False, True]
    assert pool.holds("b")
    pool.close()
    assert not any(map(pool.holds, "abcd"))


def test_a_process_says_whether_its_step_succeeded():
    process = CompileProcess()
    assert process.compile(threading.active_count)
    assert not process.compile(json.loads)  # which needs an argument
    process.close()


def test_a_process_ends_in_mid_step_when_nobody_listens():
    program = "from simulator.runs.compile_process import serve; serve()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], cwd=ROOT, **pipes) as process:
        process.stdin.write(b"builtins:input\n")  # a step that never ends
        process.stdin.flush()
        process.stdout.close()
        assert process.wait(100) == 0


def test_a_cached_kernel_finds_the_one_that_it_calls_even_if_that_was_lost(tmp_path):
    (tmp_path / "own.py").write_text("""
from simulator.kernels.jit import inlined, kernel
@kernel
def inner(x): return x + 1
@inlined
def between(x): return 2 * inner(x)
@kernel
def outer(x): return between(x) + 5
""")
    settings = {"NUMBA_CACHE_DIR": str(tmp_path)}

    def result_and_hits(hash_seed):
        settings["PYTHONHASHSEED"] = hash_seed  # the order of a set must not reach a symbol
        script = "from own import *; print(outer(3), len(outer.dispatcher.stats.cache_hits))"
        command = [sys.executable, "-c", script]
        environment = os.environ | settings | {"PYTHONPATH": str(ROOT)}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert result_and_hits("1") == ["13", "0"]
    next(tmp_path.rglob("own.inner-*")).unlink()
    assert result_and_hits("2") == ["13", "1"]
