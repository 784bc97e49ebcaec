"""The README, the scripts under .ci and the program's advice must agree on how to install."""

import re
import tomllib

from gui.runtime.system_library_check import DEBIAN_PACKAGES
from tests.support import ROOT


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def commands_for(system):
    """The one that opens the app, and the one that tests it."""
    block = re.search(rf"\*\*{system}\*\*.*?```\w+\n(.*?)```", text_of("README.md"), re.DOTALL)
    return block[1].splitlines()


def test_ci_ends_with_the_readmes_test_command():
    assert text_of(".ci/run").splitlines()[-1] == commands_for("Debian or Ubuntu")[1]


def test_the_readme_installs_the_libraries_that_the_program_asks_for():
    assert [DEBIAN_PACKAGES in line for line in commands_for("Debian or Ubuntu")] == [True, True]


def test_powershell_5_can_read_its_commands():
    assert ["&&" in line for line in commands_for("Windows")] == [False, False]


def test_every_extra_that_is_advised_exists_and_is_named_by_the_clones_path():
    extras = tomllib.loads(text_of("pyproject.toml"))["project"]["optional-dependencies"]
    patterns = ("*.md", "docs/*.md", "docs/*.ipynb", "simulator/**/*.py", "gui/**/*.py")
    texts = [text_of(path) for pattern in patterns for path in ROOT.glob(pattern)]
    advised = re.findall(r"pip install [-\w ]*?[\\\"']*([-.\w]+)\[([\w,]+)\]", "\n".join(texts))
    assert {package for package, _ in advised} == {"."}
    assert {name for _, names in advised for name in names.split(",")} <= set(extras)
