"""Follows docs/adding-an-experiment.md in a copy of the source tree."""

import re
import shutil
import subprocess
import sys

import pytest

from gui.tabs.view_lookup import view_class_of
from simulator.experiments.basics.ising import IsingExperiment
from simulator.experiments.registry import experiments
from tests.support import ROOT

PAGE = ROOT / "docs" / "adding-an-experiment.md"
BLOCK = re.compile(r"^`([^`\n]+)`\n\n```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# Numba's cache goes by path, so the copy would compile every kernel, none of which a coin needs.
PYTEST_WITHOUT_COMPILING = """
import sys
import pytest
from gui.runtime import compiler

for step in compiler.ready.values():
    step.set()
sys.exit(pytest.main(sys.argv[1:]))
"""


def copy_source_tree(target):
    for folder in ("assets", "gui", "simulator", "tests"):
        shutil.copytree(ROOT / folder, target / folder, ignore=shutil.ignore_patterns("samples"))
    shutil.copy(ROOT / "pyproject.toml", target)


def patched(text, diff):
    for hunk in diff.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        old = "".join(line[1:] for line in lines if not line.startswith("+"))
        new = "".join(line[1:] for line in lines)
        assert text.count(old) == 1
        text = text.replace(old, new)
    return text


def test_the_pages_example_works_with_four_new_files_and_one_registration(tmp_path):
    copy_source_tree(tmp_path)
    created = []
    edited = []
    for name, language, code in BLOCK.findall(PAGE.read_text(encoding="utf-8")):
        path = tmp_path / name
        if language == "diff":
            edited.append(name)
            path.write_text(patched(path.read_text(encoding="utf-8"), code), encoding="utf-8")
        else:
            assert not path.exists()
            created.append(name)
            path.write_text(code, encoding="utf-8")
    assert len(created) <= 4
    assert edited == ["simulator/experiments/registry.py"]
    (test,) = (name for name in created if name.startswith("tests/"))
    command = [sys.executable, "-c", PYTEST_WITHOUT_COMPILING, "-n0", "-q", test]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "2 passed" in run.stdout


@pytest.mark.parametrize("experiment", list(experiments()))
def test_every_registered_experiment_has_a_view(experiment):
    assert issubclass(experiment, view_class_of(experiment).experiment)


def test_an_experiment_without_a_view_is_told_where_to_put_one():
    module = {"__module__": "simulator.experiments.dice.experiment"}
    dice = type("DiceExperiment", IsingExperiment.__bases__, module)
    with pytest.raises(LookupError, match=r"gui\.experiments\.dice\.view needs .* DiceExperiment"):
        view_class_of(dice)


VIEWS_COME_LATE = """
import sys
from gui.app import qt_application
from gui.tabs.view_lookup import view_class_of
from simulator.experiments.search.experiment import SearchExperiment

qt_application()
assert not [name for name in sys.modules if name.startswith("gui.experiments.search")]
view_class_of(SearchExperiment)
model = type(sys.modules["gui.experiments.weight_table"].WeightTable().model)
assert hasattr(model.setData, "__wrapped__") or sys.version_info >= (3, 12)
"""


def test_a_view_is_imported_when_first_needed_and_its_overrides_are_shielded():
    command = [sys.executable, "-c", VIEWS_COME_LATE]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert run.returncode == 0, run.stderr
