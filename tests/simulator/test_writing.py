import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from main import main
from simulator.cli import scene_commands
from simulator.errors import InputError
from simulator.files.export.writing import replacing, write_rows, writing_text
from simulator.runs.saving import read_saved
from tests.support import ROOT

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes")
WRITER = """
import sys
from simulator.files.export.writing import writing_text
with writing_text(sys.argv[1]) as file:
    print("writing", flush=True)
    file.write(input())
"""


def contents(folder):
    return {path.name: path.read_text("utf-8-sig") for path in folder.iterdir()}


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    return path


@pytest.fixture
def locked(monkeypatch):
    """Names that cannot be replaced, as on Windows once another program has opened them."""
    names = set()
    replace = Path.replace

    def refusing(source, target):
        if target.name in names:
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    return names


def assert_refused_before_any_work(path, cause):
    with pytest.raises(InputError, match=cause), replacing(path):
        pytest.fail("the work began")


def test_a_bad_target_is_refused_before_any_work(table, tmp_path):
    table.chmod(0o444)
    assert_refused_before_any_work(table, "table.csv: the file is read-only")
    assert_refused_before_any_work(tmp_path / "absent" / "a.csv", "no such file or directory")
    assert_refused_before_any_work(tmp_path, "a folder")
    assert contents(tmp_path) == {"table.csv": "old"}


def test_a_file_that_is_open_elsewhere_is_refused_before_any_work(table, monkeypatch):
    def refusing(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "open", refusing)
    assert_refused_before_any_work(table, "open in another program")


def test_results_for_a_locked_target_are_kept_beside_it(table, tmp_path, locked):
    locked.add(table.name)
    for number in (2, 3):
        with pytest.raises(InputError) as caught:
            write_rows(table, [[number]])
        assert str(caught.value).endswith(f"kept as {tmp_path / f'table ({number}).csv'}")
    expected = {"table.csv": "old", "table (2).csv": "2\n", "table (3).csv": "3\n"}
    assert contents(tmp_path) == expected


def test_a_target_made_read_only_during_the_work_is_respected(table, tmp_path):
    def rows():
        table.chmod(0o444)
        yield ["new"]

    with pytest.raises(InputError, match=r"read-only.*kept as"):
        write_rows(table, rows())
    assert contents(tmp_path) == {"table.csv": "old", "table (2).csv": "new\n"}


def test_a_result_that_cannot_even_be_renamed_is_named_and_never_swept(table, tmp_path, locked):
    locked.update({table.name, "table (2).csv"})
    with pytest.raises(InputError) as caught:
        write_rows(table, [["new"]])
    write_rows(tmp_path / "later.csv", [])
    kept = Path(str(caught.value).partition("kept as ")[2])
    assert contents(tmp_path) == {"table.csv": "old", kept.name: "new\n", "later.csv": ""}


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o755])
def test_permissions_are_kept_and_hold_while_writing(table, mode):
    table.chmod(mode)
    with replacing(table) as scratch:
        assert stat.S_IMODE(scratch.stat().st_mode) == mode
        scratch.write_text("new")
    assert stat.S_IMODE(table.stat().st_mode) == mode
    assert table.read_text() == "new"


def start_writer(path):
    command = [sys.executable, "-c", WRITER, str(path)]
    pipe = subprocess.PIPE
    writer = subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe, text=True)
    assert writer.stdout.readline() == "writing\n"
    return writer


def test_a_sweep_takes_only_what_a_dead_writer_left(tmp_path):
    own = {".0123456789ab.csv": "a", ".boltzmann-studio-notes.lock": "b", "x.part.csv": "c"}
    for name, text in own.items():
        (tmp_path / name).write_text(text)
    with start_writer(tmp_path / "slow.csv") as slow:
        before = set(tmp_path.iterdir())
        for path in before:
            os.utime(path, (0, 0))
        with start_writer(tmp_path / "killed.csv") as killed:
            killed.kill()
        assert set(tmp_path.iterdir()) > before
        write_rows(tmp_path / "later.csv", [])
        assert set(tmp_path.iterdir()) == before | {tmp_path / "later.csv"}
        slow.communicate("finished\n")
    assert contents(tmp_path) == own | {"slow.csv": "finished", "later.csv": ""}


def test_a_sweep_spares_this_programs_own_scratch_files(tmp_path):
    with writing_text(tmp_path / "outer.txt") as file:
        write_rows(tmp_path / "inner.csv", [])
        file.write("whole")
    assert contents(tmp_path) == {"outer.txt": "whole", "inner.csv": ""}


def run_into(folder, saved="run.bms", trace="run.csv"):
    outputs = ["--save", str(folder / saved), "--trace", str(folder / trace)]
    return main(["run", "three-units", "--steps", "5", *outputs])


@pytest.mark.parametrize("names", [{"run.bms"}, {"run.csv"}, {"run.bms", "run.csv"}])
def test_neither_output_of_a_run_is_lost_to_a_lock(tmp_path, locked, capsys, names):
    locked.update(names)
    assert run_into(tmp_path) == 2
    saved, trace = sorted(tmp_path.iterdir(), key=lambda path: path.suffix)
    assert read_saved(saved).steps == 5
    assert len(trace.read_text().splitlines()) == 6
    message = capsys.readouterr().err
    for name in names:
        assert f"kept as {tmp_path / name.replace('run', 'run (2)')}" in message


@pytest.mark.parametrize(("failing", "left"), [("as_cells", "run.bms"), ("fill_saved", "run.csv")])
def test_a_full_drive_under_one_output_spares_the_other(tmp_path, monkeypatch, failing, left):
    def fill_the_drive(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(scene_commands, failing, fill_the_drive)
    assert run_into(tmp_path) == 2
    (path,) = tmp_path.iterdir()
    assert path.name == left
    if left == "run.bms":
        assert read_saved(path).steps == 5


@pytest.mark.parametrize("trace", ["run.bms", "absent/run.csv"])
def test_a_run_with_a_bad_second_output_writes_nothing(tmp_path, trace):
    assert run_into(tmp_path, trace=trace) == 2
    assert contents(tmp_path) == {}
