"""What each way of starting imports, by the modules' names; and `--version`."""

import json
import os
import pickle
import re
import subprocess
import sys
import tomllib
from typing import get_args

import numpy as np
import pytest

import main
import simulator
from simulator.boltzmann import annealing, gibbs_sampler, network
from simulator.cli import engine_values
from simulator.deep.parameters import Method
from simulator.deep.scoring import ScoringBudget
from simulator.experiments.gan.digits import TARGET_NAMES
from simulator.files.read_options import ReadOptions
from tests.support import ROOT


def last_line_of(script, *arguments, **environment):
    """What a script, in a process of its own, prints last, as JSON."""
    command = [sys.executable, "-c", script, *map(str, arguments)]
    run = subprocess.run(
        command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True, timeout=200
    )
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout.splitlines()[-1])


def test_help_and_the_version_import_no_library():
    script = """
import contextlib, json, sys
before = set(sys.modules)
import main
with contextlib.suppress(SystemExit):
    main.main(["--version"])
from simulator.cli.parser import _COMMANDS
for command in ([], *([name] for name in _COMMANDS)):
    with contextlib.suppress(SystemExit):
        main.main([*command, "--help"])
print(json.dumps([name.partition(".")[0] for name in set(sys.modules) - before]))
"""
    assert set(last_line_of(script)) - sys.stdlib_module_names == {"main", "simulator"}


def test_help_shows_the_engines_own_choices_and_defaults():
    shown = {name: value for name, value in vars(engine_values).items() if name.isupper()}
    assert shown == {
        "RULES": get_args(gibbs_sampler.Rule),
        "ORDERS": get_args(gibbs_sampler.Order),
        "NOTATIONS": get_args(network.Notation),
        "METHODS": get_args(Method),
        "READS": annealing.DEFAULT_READS,
        "SWEEPS": annealing.DEFAULT_SWEEPS,
        "AIS_CHAINS": ScoringBudget().chains,
        "AIS_STEPS": ScoringBudget().steps,
        "TARGETS": TARGET_NAMES,
        "READ_KEYS": tuple(ReadOptions.model_fields),
    }


def test_the_version_is_the_packages(capsys):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    with pytest.raises(SystemExit, match="0"):
        main.main(["--version"])
    assert capsys.readouterr().out == f"boltzmann-studio {project['version']}\n"


def test_the_columns_of_scenes_fit_their_contents(capsys):
    main.main(["scenes", "--json"])
    scenes = json.loads(capsys.readouterr().out)["scenes"]
    main.main(["scenes"])
    lines = capsys.readouterr().out.splitlines()
    tab = max(len(scene["name"]) for scene in scenes) + 2
    title = tab + max(len(scene["tab"]) for scene in scenes) + 2
    columns = [[line[:tab].rstrip(), line[tab:title].rstrip(), line[title:]] for line in lines]
    assert columns == [list(scene.values()) for scene in scenes]


def test_the_api_is_whole_and_guarded_where_the_program_has_deferred_it():
    script = """
import json, pickle, sys, simulator
deferred = "numpy" not in sys.modules
listed = set(dir(simulator)) >= set(simulator.__all__)
from simulator import *
try:
    Sampler("a text")
except InputError as error:
    refusal = str(error)
same = pickle.loads(pickle.dumps(anneal)) is simulator.anneal
print(json.dumps([deferred, listed, same, hasattr(simulator, "other"), refusal]))
"""
    *facts, refusal = last_line_of(script, BOLTZMANN_STUDIO_DEFER_API="1")
    assert facts == [True, True, True, False]
    assert refusal.startswith("network must be a Network or an Rbm")


def test_a_model_is_guarded_in_a_script_that_only_unpickles_it(tmp_path):
    stack = simulator.Stack((simulator.Rbm(np.ones((2, 1)), [0, 0], [0]),))
    (tmp_path / "stack").write_bytes(pickle.dumps(stack))
    script = """
import json, pickle, sys
try:
    pickle.load(open(sys.argv[1], "rb")).features("rows.csv")
except ValueError as error:
    print(json.dumps(str(error)))
"""
    assert "read_examples(path) reads a file" in last_line_of(script, tmp_path / "stack")


def test_the_first_picture_needs_no_compiler_reader_or_other_tab(tmp_path):
    script = """
import json, os, sys, threading, main
def start(thread, really=threading.Thread.start):
    if thread.name == "compiler":  # which starts once the first picture is up
        print(json.dumps(list(sys.modules)), flush=True)
        os._exit(0)
    really(thread)
threading.Thread.start = start
main.main([])
"""
    imported = set(last_line_of(script, XDG_STATE_HOME=str(tmp_path)))
    assert {"gui.experiments.search.view", "pyqtgraph"} <= imported
    libraries = {"numba", "scipy.special", "scipy.io", "chardet", "PIL", "qtpy", "numpy.f2py"}
    experiments = {
        f"simulator.experiments.{tab}.experiment" for tab in ("learning", "stack", "gan")
    }
    others = {"simulator.files.formats.registry", "gui.teaching.editor.lesson_editor"}
    assert imported & (libraries | experiments | others) == set()


def test_the_pared_down_pyqtgraph_has_all_that_the_window_uses():
    script = """
import json
from gui.runtime.quick_imports import import_pyqtgraph
import_pyqtgraph()
import pyqtgraph
print(json.dumps(dir(pyqtgraph)))
"""
    sources = "".join(path.read_text("utf-8") for path in (ROOT / "gui").rglob("*.py"))
    used, there = set(re.findall(r"\bpg\.(\w+)", sources)), set(last_line_of(script))
    assert "ViewBox" in used
    assert used <= there
    assert "ImageView" not in there
