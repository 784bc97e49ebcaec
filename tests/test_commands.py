import csv
import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from PySide6.QtGui import QImage

import simulator
from main import main
from simulator import ExactFit, read_patterns, read_problem
from simulator.runs.scenes import TABS
from tests.support import (
    ROOT,
    SAMPLES,
    idx_bytes,
    plain_distribution,
    rbm_table,
    row_numbers,
    total_variation,
)

NETWORK = SAMPLES / "network-format-1.json"


@pytest.fixture
def run(capsys):
    def run(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_every_listed_scene_runs(run):
    scenes = run("scenes")["scenes"]
    assert {scene["tab"] for scene in scenes} == set(TABS)
    for scene in scenes:
        result = run("run", scene["name"], "--steps", 3)
        assert result["step"] == 3
        assert np.isfinite(list(result["metrics"].values())).all()


def test_a_saved_run_goes_on_as_if_never_stopped(run, tmp_path):
    run("run", "max-cut", "--steps", 12, "--seed", 4, "--save", saved := tmp_path / "run.bms")
    assert run("run", saved, "--steps", 9) == run("run", "max-cut", "--steps", 21, "--seed", 4)
    assert run("run", saved, "--steps", 9, "--seed", 5) == run(
        "run", "max-cut", "--steps", 9, "--seed", 5
    )
    run("shot", saved, "--steps", 4, "--frames", 3, "--out", tmp_path / "run.gif")
    assert Image.open(tmp_path / "run.gif").n_frames == 3


def test_sweep_and_corrections(run, tmp_path):
    arguments = SAMPLES / "not-symmetric.csv", "--read", "asymmetry=average"
    runs = run("sweep", *arguments, "--vary", "sweeps=2,90", "--out", tmp_path / "runs.csv")["runs"]
    assert len(runs) == len((tmp_path / "runs.csv").read_text().splitlines()) - 1 == 10
    assert runs[-1]["metrics"]["energy"] == pytest.approx(run("anneal", *arguments)["objective"])


def test_run_takes_settings_and_traces_the_same_run(run, tmp_path):
    arguments = ("run", "max-cut", "--steps", 20, "--set", "start=9", "--set", "end=9", "--seed", 4)
    plain, traced = run(*arguments), run(*arguments, "--trace", tmp_path / "trace.csv")
    rows = list(csv.DictReader((tmp_path / "trace.csv").read_text().splitlines()))
    assert plain == traced
    assert plain["metrics"]["temperature"] == pytest.approx(9)
    assert (len(rows), float(rows[-1]["cut"])) == (20, plain["metrics"]["cut"])


def test_run_takes_files(run):
    assert run("run", SAMPLES / "ring.gset", "--steps", 200)["metrics"]["cut"] == 4
    assert run("run", SAMPLES / "thirteen-rows.csv", "--steps", 5)["metrics"]["epoch"] == 5


def test_sample_writes_the_distribution(run, tmp_path):
    out = tmp_path / "states.csv"
    run("sample", NETWORK, "--sweeps", 30_000, "--temperature", 1.5, "--burn-in", 7, "--out", out)
    samples = np.loadtxt(out, delimiter=",", skiprows=1)
    assert (out.read_text().splitlines()[0], len(samples)) == ("a,b,h", 30_000)
    assert total_variation(samples, plain_distribution(read_problem(NETWORK).network, 1.5)) < 0.02


def test_names_stay_text_in_a_spreadsheet(run, tmp_path):
    (tmp_path / "n.json").write_text('{"weights": [[0, 0], [0, 0]], "names": ["=1+1", "a,b"]}')
    run("sample", tmp_path / "n.json", "--sweeps", 1, "--out", tmp_path / "s.csv")
    assert (tmp_path / "s.csv").read_text().splitlines()[0] == '\'=1+1,"a,b"'


def test_anneal_reports_the_objective_in_the_files_terms(run):
    lowest = run("anneal", SAMPLES / "named-topology.qubo", "--reads", 5)
    assert (lowest["state"], lowest["objective"], len(lowest["objectives"])) == ([0, 1, 1], -5, 5)
    highest = run("anneal", SAMPLES / "named-topology.qubo", "--maximize")
    assert (highest["state"], highest["objective"]) == ([1, 1, 0], 1)
    assert run("anneal", SAMPLES / "ring.gset", "--maximize")["objective"] == 4


def test_learn_writes_the_network_whose_kl_it_reports(run, tmp_path):
    data, out = SAMPLES / "thirteen-rows.csv", tmp_path / "model.json"
    kl = run("learn", data, "--hidden", 2, "--epochs", 200, "--out", out)["kl"]
    assert ExactFit(read_problem(out).network, read_patterns(data)).kl == pytest.approx(kl)
    assert kl < 0.2


def test_stack_writes_a_model_that_score_measures(run, tmp_path):
    data, out = SAMPLES / "thirteen-rows.csv", tmp_path / "model.npz"
    arguments = ("--hidden", "6,3", "--epochs", 800, "--batch", 10, "--method", "pt", "--k", 2)
    fields = run("stack", data, *arguments, "--set", "rate=1", "--out", out)
    assert set(fields) == {"seconds", "outcome", "verdict"}
    first, both = run("score", out, data, "--layers", 1), run("score", out, data)
    with np.load(out) as file:
        table = rbm_table(*(file[name].astype(float) for name in ("W0", "a0", "b0"))).sum(axis=1)
    rows = row_numbers(np.loadtxt(data, delimiter=","))
    assert first["log_likelihood"] == pytest.approx(np.log(table[rows] / table.sum()).mean(), 1e-5)
    assert first["log_likelihood"] > -np.log(16) + 0.1
    assert (first["method"], first["lower_bound"], both["lower_bound"]) == ("exact", False, True)


def test_stack_fine_tunes_with_labels(run, tmp_path):
    paths = [tmp_path / name for name in "abcd"]
    train, test = simulator.bundled_digits(small=True)
    parts = (train.levels, train.labels.astype(int), test.levels, test.labels.astype(int))
    for path, part in zip(paths, parts, strict=True):
        path.write_bytes(idx_bytes(part))
    result = run(
        *("stack", paths[0], "--labels", paths[1], "--test", paths[2], "--test-labels", paths[3]),
        *("--hidden", 60, "--epochs", 3, "--out", tmp_path / "model.npz"),
    )
    readings = simulator.read_model(tmp_path / "model.npz").classify(test)
    assert result["test_error"] == (readings != test.labels).mean() < 0.1


def test_gan_answers_in_the_files_own_units(run, tmp_path):
    rng, source, out = np.random.default_rng(0), tmp_path / "in.csv", tmp_path / "out.csv"
    mass = rng.choice([2e6, 8e6], 500) + rng.normal(0, 3e5, 500)
    points = np.column_stack([mass, 1e-4 * (mass > 5e6) + rng.normal(0, 1e-5, 500), [7] * 500])
    np.savetxt(source, points, delimiter=";", header="mass;=size;batch", comments="")
    result = run("gan", source, "--steps", 1500, "--samples", 1000, "--out", out)
    made = np.loadtxt(out, delimiter=",", skiprows=1)
    assert (out.read_text().splitlines()[0], result["steps"]) == ("mass,'=size,batch", 1500)
    assert (made.shape, set(made[:, 2])) == ((1000, 3), {7})
    heavy = made[:, 0] > 5e6
    assert made[heavy, :2].mean(axis=0) == pytest.approx([8e6, 1e-4], rel=0.06)
    assert 0.35 < heavy.mean() < 0.65


@pytest.mark.parametrize(("rows", "filled"), [("1,?\n,-1\n", "1,1\n-1,-1\n"), ("?,0\n", "0,0\n")])
def test_complete_answers_in_the_inputs_notation(run, tmp_path, rows, filled):
    (tmp_path / "n.json").write_text('{"weights": [[0, 2], [2, 0]]}')
    (tmp_path / "rows.csv").write_text(rows)
    run("complete", tmp_path / "n.json", tmp_path / "rows.csv", "--out", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == filled


def test_shot_draws_the_window(run, tmp_path, qapp):
    out = tmp_path / "window.png"
    run("shot", "max-cut", "--steps", 5, "--size", "1400x800", "--theme", "dark", "--out", out)
    image = QImage(str(out))
    assert (image.width(), image.height()) == (1400, 800)
    assert image.pixelColor(2, 400).lightness() < 60
    assert len({image.pixel(x, y) for x in range(0, 1400, 9) for y in range(0, 800, 9)}) > 100


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("learn {samples}/short-row.csv --hidden 1 --out {out}", "short-row.csv: line 3"),
        ("sample {samples}/absent.json --sweeps 5 --out {out}", "absent.json: no such file"),
        ("sample {network} --sweeps 5 --temperature nan --out {out}", "temperature"),
        ("sample {network} --sweeps 5 --out {out}/deeper", "deeper: no such file"),
        ("anneal {network} --reads 0", "--reads"),
        ("anneal {samples}", "directory"),
        ("run three-unit --steps 1", "did you mean 'three-units'"),
        ("run three-units --steps 1 --set temperature=-1", "temperature: must be greater"),
        ("run three-units --steps 1 --set temperature", "KEY=VALUE"),
        ("run three-units --steps 1 --grain epoch --trace {out}", "neuron, sweep"),
        ("run visible-only --steps 99 --set rate=999 --set decay=9 --trace {out}", "diverged"),
        ("shot three-units --size 5x5 --out {out}", "--size"),
        ("stack {samples}/short-row.csv --hidden 2 --out {out}", "short-row.csv: line 3"),
        ("stack {rows} --hidden 5,0 --out {out}", "1 to 10,000 units"),
        ("stack {rows} --hidden 5 --set rate=1e6 --out {out}", "diverged"),
        ("stack {rows} --hidden 5 --test {rows} --out {out}", "needs --labels"),
        ("stack {rows} --hidden 5 --set then=tune --out {out}", "needs labels"),
        ("score {network} {rows}", "4 values each, but the model has 2"),
        ("gan grid26 --out {out}", "did you mean 'grid25'"),
        ("gan ring8 --set g_rate=1e5 --out {out}", "diverged"),
        ("gan {network} --out {out}", "line"),
        ("--scene nothing", "no scene"),
    ],
)
def test_bad_input_gives_one_message_and_no_output(arguments, complaint, capsys, tmp_path):
    places = {"samples": SAMPLES, "network": NETWORK, "out": tmp_path / "out"}
    places["rows"] = SAMPLES / "thirteen-rows.csv"
    assert main([word.format(**places) for word in arguments.split()]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n"), list(tmp_path.iterdir())) == ("", 1, [])
    assert complaint in err


def test_commands_need_no_qt():
    code = "import main, sys; main.main(['scenes']); sys.exit('PySide6' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True).returncode == 0
    )


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_a_missing_display_is_explained():
    absent = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    bare = {name: value for name, value in os.environ.items() if name not in absent}
    result = subprocess.run([sys.executable, "main.py"], cwd=ROOT, env=bare, capture_output=True)
    assert (result.returncode, b"no display" in result.stderr) == (2, True)


def test_the_api_page_runs_and_names_the_whole_api(tmp_path):
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    script = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert [name for name in simulator.__all__ if f"`{name}" not in page] == []


def test_the_examples_of_the_readme_run(tmp_path, monkeypatch, capsys):
    (tmp_path / "G1.txt").write_text("3 2\n1 2 1\n2 3 1\n")
    rng = np.random.default_rng(0)
    np.savetxt(tmp_path / "patterns.csv", np.eye(3), "%d", ",")
    np.savetxt(tmp_path / "digits.csv", rng.integers(0, 256, (20, 16)), "%d", ",")
    np.savetxt(tmp_path / "points.csv", rng.normal(size=(50, 2)), delimiter=",")
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "README.md").read_text(encoding="utf-8")
    examples = [line.split() for line in re.findall(r"^boltzmann-studio (.+)", page, re.MULTILINE)]
    assert len(examples) == 5
    shorter = {"learn": ["--epochs", "5"], "stack": ["--epochs", "1"], "gan": ["--steps", "5"]}
    for words in examples:
        assert main(words + shorter.get(words[0], [])) == 0
        assert capsys.readouterr().out
        assert "--out" not in words or (tmp_path / words[-1]).stat().st_size
