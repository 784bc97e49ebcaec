"""Plots, tables and matrices in the hall: their targets, and what hiding them leaves."""

import pytest
from PySide6.QtCore import QPoint, Qt

from gui.widgets.highlights import shapes_of, target_under
from simulator.lessons.lesson_files import read_lesson
from simulator.lessons.targets import ScreenTarget
from tests import legibility


@pytest.fixture
def project(open_scene, tmp_path):
    """Opens a step that shows `views` of `scene`. Its one click hides `hidden`."""

    def project(scene, views, hidden, present=True):
        path = tmp_path / "lesson.toml"
        path.write_text(
            f'format = 2\ntitle = "Plots"\n[[step]]\ntitle = "Look"\nscene = "{scene}"\n'
            f"views = {views}\nactions = [{{ hide = {hidden} }}]"
        )
        user = open_scene(scene)
        user.window.lesson_player.begin(read_lesson(path), 0)
        if present:
            user.window.presenter.toggle(full_screen=False)
        user.settle()
        return user, user.window.lesson_player.stage

    return project


def texts_on(stage):
    writings = legibility.writings_on(stage)
    assert not legibility.faults_of(writings)
    return {writing.text.strip() for writing in writings}


def middle_of(stage, name):
    """Of the target's first piece; of a row, that of its first cell."""
    box = shapes_of(stage, ScreenTarget.parse(name))[0].toSubpathPolygons()[0].boundingRect()
    box.setWidth(min(box.width(), 3 * box.height()))
    return box.center().toPoint()


@pytest.mark.parametrize(
    ("scene", "views", "found", "hidden", "gone"),
    [
        (
            "three-units",
            ["distribution", "states"],
            ["bar 110", "curve exact", "cell 110 energy"],
            ["curve exact", "cell 110 energy", "part Z"],
            {"exact", "−1.8", "Z = 14.47"},
        ),
        (
            "three-units",
            ["matrix", "landscape"],
            ["edge 1 3", "cell 2 2", "cell 3 bias", "bar 101"],
            ["edge 1 3", "cell 3 bias", "bar 101", "curve neighbours"],
            {"−0.5", "−0.4", "+−+", "one flip away"},
        ),
        (
            "parity-visible",
            ["fit", "matrices"],
            ["curve remark", "edge v1 v3", "cell v2 bias"],
            ["curve limit", "part minus"],
            {"pairs alone: ln 2", "ρ⁻", "free"},
        ),
    ],
)
def test_targets_are_where_they_say_and_take_only_their_own_words_away(
    project, scene, views, found, hidden, gone
):
    user, stage = project(scene, views, hidden)
    for name in found:
        assert str(target_under(stage, middle_of(stage, name))) == name
    assert not shapes_of(stage, ScreenTarget.parse("bar 1101"))
    before = texts_on(stage)
    user.press(Qt.Key_PageDown)
    assert before - texts_on(stage) == gone


def test_the_halls_table_and_thermometer_can_be_touched(project):
    user, stage = project("three-units", ["strip", "states"], ["part Z"])
    table = user.tab.view.states.hall
    user.click(table, table.mapFrom(stage, middle_of(stage, "bar 101")))
    assert user.snapshot.state.tolist() == [1, -1, 1]
    strip = user.tab.view.temperature_strip.hall
    middle = strip.rect().center()
    user.drag(strip, middle, QPoint(1, middle.y()))
    assert user.snapshot.temperature == 0
    assert {"T = 0", "E = 2.4"} <= texts_on(stage)


def test_at_home_the_desks_tables_have_the_same_targets(project):
    user, stage = project("three-units", ["matrix", "states"], ["part Z"], present=False)
    view = user.tab.view
    for table, name, text in (
        (view.states.table, "cell 110 energy", "−1.8"),
        (view.matrix.table, "cell 3 bias", "−0.4"),
    ):
        assert table.indexAt(table.viewport().mapFrom(stage, middle_of(stage, name))).data() == text


def test_the_overlaps_under_the_memories_can_be_hidden(project):
    user, stage = project("hopfield", ["memories"], ["part captions"])
    assert any(text.startswith("m = ") for text in texts_on(stage))
    user.press(Qt.Key_PageDown)
    assert {text for text in texts_on(stage) if text.startswith(("m = ", "heart"))} == {"heart"}


def test_in_the_hall_each_racer_is_named_at_its_end_as_well_as_in_the_key(project, qtbot):
    user, stage = project("frustrated", ["race"], ["curve greedy"])

    def count(name):
        return sum(writing.text.strip() == name for writing in legibility.writings_on(stage))

    qtbot.waitUntil(lambda: count("greedy") == count("annealing") == 2, timeout=60_000)
    user.press(Qt.Key_PageDown)
    assert (count("greedy"), count("annealing")) == (0, 2)
