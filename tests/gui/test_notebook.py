"""Pictures and histories for a notebook, and the example notebook."""

import io
import json
import os
import re
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from threadpoolctl import ThreadpoolController

from gui import theme
from simulator import InputError, Network, Rbm, Run, Stack
from simulator.core import twins
from tests.support import ROOT


def pixels_of(shown):
    return np.asarray(Image.open(io.BytesIO(shown._repr_png_())).convert("RGB"), int)


def blueness(model):
    """Positive weights are drawn in blue, and negative ones in orange."""
    pixels = pixels_of(model)
    return (pixels[..., 2] - pixels[..., 0]).sum()


@pytest.mark.parametrize(
    "model_with",
    [
        lambda weight: Network([[0, weight], [weight, 0]]),
        lambda weight: Rbm(np.full((3, 2), weight), np.zeros(3), np.zeros(2)),
        lambda weight: Stack((Rbm(np.full((36, 4), weight), np.zeros(36), np.zeros(4)),)),
    ],
    ids=["network", "rbm", "stack"],
)
def test_a_model_shows_its_own_weights(qapp, model_with):
    assert blueness(model_with(1.0)) > 0 > blueness(model_with(-1.0))


def test_a_picture_leaves_the_run_and_the_program_as_they_were(qapp, monkeypatch, tmp_path):
    monkeypatch.setattr(theme.look, "name", "dark")
    monkeypatch.setattr(theme.look, "scale", 1.5)
    run, unpictured = Run("three-units"), Run("three-units")
    run.step(30)
    look, palette = replace(theme.look), qapp.palette()
    threads, windows = set(threading.enumerate()), set(qapp.topLevelWidgets())
    picture = run.picture("race")
    assert (theme.look, qapp.palette()) == (look, palette)
    assert set(threading.enumerate()) <= threads
    assert set(qapp.topLevelWidgets()) <= windows
    run.step(30)
    unpictured.step(60)
    assert run.metrics == unpictured.metrics
    picture.save(tmp_path / "race.png")
    picture.save(tmp_path / "race.svg")
    assert (tmp_path / "race.png").read_bytes() == picture._repr_png_()
    assert "<svg" in (tmp_path / "race.svg").read_text(encoding="utf-8")
    with pytest.raises(InputError, match=r"\.png, \.svg, \.pdf"):
        picture.save(tmp_path / "race.jpg")
    with pytest.raises(InputError, match=r"stage, formula, .*race.*got 'rase'"):
        run.picture("rase")
    assert set(threading.enumerate()) <= threads


def test_the_history_is_the_metrics_after_each_step():
    run = Run("max-cut", seed=2)
    seen = [run.metrics]
    for step in range(12):
        if step == 5:
            run.set(rule="gibbs")
        run.step()
        seen.append(run.metrics)
        assert run.history["step"].tolist() == list(range(step + 2))
    for name in run.metrics:
        assert run.history[name].tolist() == [metrics[name] for metrics in seen]
    run.reset()
    assert run.history["step"].tolist() == [0]


def test_a_long_history_is_thinned_and_has_the_twin():
    run = Run("three-units")
    run.set_twin(temperature=9)
    run.step(2501, "sweep")
    history = run.history
    assert history["step"].tolist() == [*range(0, 2501, 2), 2501]
    assert history["total_variation"][-1] == run.metrics["total_variation"]
    assert history["twin_total_variation"][-1] == run.twin.metrics["total_variation"]


@pytest.mark.parametrize("wrong", [[[0, 1], [1, 0]], np.eye(2), 1.5, {"a": 1}, object()])
def test_a_wrong_type_is_an_input_error(qapp, wrong):
    run = Run("three-units")
    calls = [
        Run,
        lambda seed: Run("three-units", seed=seed),
        lambda value: Run("three-units", rule=value),
        run.step,
        lambda grain: run.step(1, grain),
        lambda value: run.set(rule=value),
        lambda value: run.set_twin(rule=value),
        run.edit,
        lambda name: run.edit("flip", name),
        run.reset,
        run.send_to,
        lambda rows: run.train_on([rows, "x"]),
        run.save,
    ]
    for call in calls:
        with pytest.raises(InputError):
            call(wrong)


@pytest.mark.slow
def test_the_example_runs_with_no_display_and_writes_nothing_of_its_own(tmp_path):
    cells = json.loads((ROOT / "docs" / "example.ipynb").read_text(encoding="utf-8"))["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    assert not any(cell["outputs"] for cell in code)
    script = "\n".join(
        [
            "import sys, simulator",
            "assert 'PySide6' not in sys.modules",
            *("".join(cell["source"]) for cell in code),
            "assert network._repr_png_().startswith(b'\\x89PNG')",
        ]
    )
    absent = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in absent}
    for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        environment[name] = str(tmp_path / "home")
    environment["PYTHONPATH"] = str(ROOT)
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True
    )
    assert (result.returncode, result.stderr.decode()) == (0, "")
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["distribution.svg"]


def test_the_page_about_notebooks_runs(qapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "notebooks.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert (tmp_path / "distribution.pdf").read_bytes().startswith(b"%PDF")


def test_stepping_and_replaying_use_one_blas_thread_and_restore_the_rest(monkeypatch):
    blas = ThreadpoolController().select(user_api="blas")
    seen = set()
    advance = twins.advance

    def watched(experiment, ticks):
        seen.update(library["num_threads"] for library in blas.info())
        advance(experiment, ticks)

    monkeypatch.setattr(twins, "advance", watched)
    with blas.limit(limits=2):
        before = blas.info()
        run = Run("three-units")
        run.step(3)
        assert len(run.history["step"]) == 4
        assert (seen - {1}, blas.info()) == (set(), before)
