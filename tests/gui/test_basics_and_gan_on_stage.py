"""The parts of the Basics and GAN views, as a projected lesson hides and points at them."""

import pytest
from PySide6.QtCore import Qt

from gui.widgets.highlights import shapes_of
from simulator.lessons.schema import Lesson
from simulator.lessons.targets import ScreenTarget
from tests import legibility


def present(open_scene, **step):
    user = open_scene(step["scene"])
    user.window.lesson_player.begin(Lesson.model_validate({"title": "Parts", "step": [step]}))
    user.window.presenter.toggle(full_screen=False)
    user.settle()
    return user, user.window.lesson_player.stage


@pytest.mark.parametrize(
    ("scene", "view", "target", "words"),
    [
        ("two-variables", "intervals", "part X", "given Y"),
        ("ising", "stage", "part magnetisation", "magnetisation"),
        ("gan-plane", "stage", "part D", "D: 0"),
        ("gan-equilibrium", "formula", "part real", "real x"),
    ],
)
def test_a_hidden_part_has_no_words_until_it_is_revealed(open_scene, scene, view, target, words):
    click = {"reveal": target, "point": target}
    user, stage = present(open_scene, scene=scene, views=[view], hide=target, actions=[click])
    for shown in (False, True):
        writings = legibility.writings_on(stage)
        assert any(words in writing.text for writing in writings) == shown
        assert bool(shapes_of(stage, ScreenTarget.parse(target))) == shown
        assert legibility.faults_of(writings) == []
        if not shown:
            user.press(Qt.Key_PageDown)


def test_the_joint_table_can_be_typed_in_on_the_stage(open_scene):
    user, _ = present(open_scene, scene="two-variables", views=["joint"])
    table = user.tab.view.joint
    assert not any(cell.isVisible() for cell in table.cells)
    user.click(table, table.box(1, 0).center().toPoint())
    assert [cell.isVisible() for cell in table.cells] == [False, False, True, False]
    user.enter(table.cells[2], "1.4")
    assert table.texts[1] == ["0.7", "0.1"]
    assert not table.cells[2].isVisible()
    user.press(Qt.Key_Escape)
    assert all(cell.isVisible() for cell in table.cells)
