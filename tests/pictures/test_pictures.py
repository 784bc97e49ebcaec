"""Every view and side panel, mid-run, against its reference picture.

Runs are kept short, since training magnifies another processor's rounding.
"""

from typing import NamedTuple

import pytest

from simulator.experiments.memory.repair import RepairExperiment
from simulator.experiments.registry import experiments
from simulator.runs.scenes import bundled_scene, bundled_scenes
from tests.pictures.camera import camera_on, scene_after
from tests.pictures.comparison import REFERENCES


class Case(NamedTuple):
    """A scene after some steps. Its strip, stage and formula are always compared."""

    scene: str
    steps: int
    grain: str | None = None  # by default, the scene's
    parameters: dict | None = None
    panels: tuple[str, ...] | None = None  # by default, all that are on offer


CASES = [
    # With more runs, the race's axes would depend on which of its partial results were drawn.
    Case("three-units", 601, parameters={"runs": 32}),
    Case("eight-queens", 40, panels=("trace",)),
    Case("encoder-4-2-4", 20),
    Case("shifter", 3, panels=("accuracy",)),
    Case("repair-a-three", 20),
    Case("hebb", 50),
    Case("hopfield", 150),
    Case("capacity", 12),
    Case("digit-filters", 50, parameters={"hidden": "32", "epochs": 1}),
    Case("restrict", 10),
    Case("contrastive-divergence", 4, panels=()),
    Case("draw-a-digit", 3, panels=()),
    Case("vanishing-gradients", 50, parameters={"tuning_epochs": 1}),
    Case("deep-machine", 1, panels=("mean-field",)),
    Case("gan-plane", 50, parameters={"rounds": 100}),
    Case("gan-equilibrium", 20, panels=()),
    Case("gan-trained", 1, panels=("classes", "neighbours")),
    Case("two-variables", 121),
    Case("metropolis-walk", 300),
    Case("ising", 45, parameters={"side": 32}),
    Case("bayes-table", 61),
    Case("two-classifiers", 20),
    Case("kl-two-humps", 10),
    Case("em", 5),
]
WINDOWS = {
    "dark": {"theme": "dark"},
    "presenting": {"presenting": True},
}


def pictures_of(case):
    with camera_on(scene_after(case.scene, case.steps, case.grain, case.parameters)) as camera:
        pictures = camera.middle()
        for name in camera.panel_names() if case.panels is None else case.panels:
            pictures[f"panel-{name}"] = camera.panel(name)
    return pictures


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.scene)
def test_a_view_and_its_panels(qtbot, check_pictures, case):
    check_pictures(case.scene, pictures_of(case))


@pytest.mark.parametrize("look", WINDOWS)
def test_the_whole_window(qtbot, check_pictures, look):
    with camera_on(scene_after("necker-cube", 200), **WINDOWS[look]) as camera:
        picture = camera.window()
    check_pictures(look, {"window": picture})


def test_every_experiment_is_pictured(qtbot, check_pictures):
    """One that has no line in CASES is pictured five steps into its first scene."""
    pictured = {type(bundled_scene(case.scene).experiment()) for case in CASES}
    pictured.add(RepairExperiment)  # opens only from a file, and has the view of "repair-a-three"
    for name, scene in bundled_scenes().items():
        kind = type(scene.experiment())
        if kind not in pictured:
            check_pictures(name, pictures_of(Case(name, 5)))
            pictured.add(kind)
    assert set(experiments()) - pictured == set()


def test_no_references_are_left_over():
    stored = {path.parent.name for path in REFERENCES.glob("*/*.png")}
    assert stored <= bundled_scenes().keys() | WINDOWS.keys()
