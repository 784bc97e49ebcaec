"""Faults that the monkey found, each in the fewest steps that show it."""

import time
import weakref
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from gui import theme
from gui.graph.act import Timing
from gui.graph.performer import Performer
from gui.graph.view import GraphView
from gui.teaching.editor.thumbnails import StepThumbnails
from gui.widgets.sprites import MOST_PIXELS, sprite
from simulator import InputError
from simulator.experiments.gan.digits import digits_target
from simulator.lessons.schema import Action, Lesson, Step
from simulator.runs.saving import read_saved, write_saved
from simulator.runs.scenes import bundled_scene
from tests.gui.own_lesson import open_form, press_button


def test_a_digit_gan_that_is_read_back_shares_the_bundled_digits(tmp_path):
    scene = bundled_scene("gan-trained")
    write_saved(replace(scene, recording=scene.timeline().recording()), tmp_path / "gan.bms")
    target = read_saved(tmp_path / "gan.bms").experiment().setup.target
    assert target.data is digits_target().data


def words(count):
    return Lesson(title="Words", step=[Step(title=f"Step {k}") for k in range(count)])


def test_the_only_step_can_be_removed_while_one_of_its_clicks_is_chosen(open_scene):
    user = open_scene("three-units")
    step = Step(title="One", scene="three-units", actions=[Action(step=1)])
    user.window.author.edit_anew(Lesson(title="Mine", step=[step]))
    user.settle()
    open_form(user, "Clicks").list.setCurrentRow(0)
    press_button(user, "remove")
    press_button(user, "undo")
    assert user.window.author.history.step == step


def test_the_overview_closes_when_another_lesson_begins(open_scene):
    user = open_scene("three-units")
    player = user.window.lesson_player
    player.begin(words(5))
    user.press(Qt.Key_J)
    player.go_to(1)
    assert user.window.overview.isVisible()
    player.begin(words(2))
    assert not user.window.overview.isVisible()
    player.card.steps.activated.emit(4)  # from a list that was open meanwhile
    assert player.progress.place == 0


def test_a_run_opens_again_after_its_speed_was_set_with_another_scenes_grain(open_scene, tmp_path):
    user = open_scene("kl-two-humps")
    grain = user.tab.grain
    user.transport.grain.insertItem(0, "neuron")  # as until it has followed a change of tab
    user.transport.grain.setCurrentIndex(0)
    user.transport.speed.moved.emit(0)
    user.pick_file(Qt.Key_S, tmp_path / "run.bms")
    assert read_saved(tmp_path / "run.bms").grain == grain


def test_a_drafts_step_with_a_damaged_state_is_reported_and_can_be_passed(open_scene):
    user = open_scene("three-units")
    broken = Step(title="Broken", state="kept", actions=[Action(step=1)])
    steps = [Step(title="First"), broken, Step(title="Last", scene="necker-cube")]
    player = user.window.lesson_player
    player.begin(Lesson(title="Mine", step=steps, states={"kept": "AAAA"}))
    user.press(Qt.Key_PageDown)
    assert "Step 2 cannot be shown" in user.notice
    for _ in range(2):
        user.press(Qt.Key_PageDown)
    assert (player.progress.place, user.tab.shown.scene.name) == (2, "necker-cube")


def test_a_stack_on_a_lessons_stage_can_go_back_to_an_earlier_kind_of_work(open_scene):
    user = open_scene("three-units")
    small = {"hidden": "20", "epochs": 1, "tuning_epochs": 1}
    clicks = [Action(grain="epoch", step=2), Action(reset=True)]
    step = Step(title="One", scene="build-a-stack", set=small, views=["stage"], actions=clicks)
    user.window.lesson_player.begin(Lesson(title="Mine", step=[step]))
    user.settle()
    before = user.tab.panels.shown_names
    user.press(Qt.Key_PageDown)
    assert user.tab.panels.shown_names != before
    user.press(Qt.Key_PageDown)
    assert user.tab.panels.shown_names == before


def test_no_edit_leaves_a_draft_that_cannot_be_opened(open_scene):
    user = open_scene("three-units")
    user.window.author.edit_anew(words(1))
    user.settle()
    history = user.window.author.history
    user.window.author.editor.pane._change_views(["graph"])  # from a menu of another step
    with pytest.raises(InputError, match="step 1: a step needs a scene"):
        history.change_step({"views": ["graph"]})
    assert (history.step.views, history.can_undo) == (None, False)


def test_hebbs_motion_stops_when_the_pair_that_meets_is_gone(open_scene, monkeypatch):
    user = open_scene("hebb")
    graph = user.tab.panels.widgets_on_show(GraphView)[0]
    before = graph.state
    user.press(Qt.Key_Right)
    performer = Performer(graph)
    monkeypatch.setattr(theme.look, "motion", True)
    performer.follow(None, before, Timing(0, 1, 10))
    performer.follow(before, graph.state, Timing(1, 1, 10))
    assert "meet" in performer.act.beats
    performer.follow(graph.state, replace(graph.state, pair=None), Timing(1, 1, 10))
    assert performer.act is None


def test_a_recordings_last_click_stays_in_its_step_when_the_page_is_turned(open_scene):
    user = open_scene("three-units")
    steps = [Step(title="Live", scene="three-units"), Step(title="Words")]
    user.window.author.edit_anew(Lesson(title="Mine", step=steps))
    user.window.author.editor.select(0)
    recording, history = user.window.author.editor.recording, user.window.author.history
    recording.start()
    user.settle()
    user.tab.runner.step()
    while not user.tab.runner.idle:  # the page is turned before the window polls again
        time.sleep(0.001)
    history.select(1)
    recording.stop()
    assert [len(step.actions) for step in history.lesson.steps] == [1, 0]


def test_large_sprites_are_reused_but_do_not_pile_up(qapp):
    def blank(_painter, _centre, _name):
        pass

    drawn = [weakref.ref(sprite(blank, 500, 1, name)) for name in range(100)]
    assert sprite(blank, 500, 1, 99) is drawn[-1]()
    assert sum(alive() is not None for alive in drawn) <= MOST_PIXELS / 500**2 + 1


def test_the_thumbnails_of_a_scenes_steps_share_its_picture(qapp):
    steps = [Step(scene="three-units", seed=seed) for seed in range(3)]
    lesson = Lesson(title="Seeds", step=steps)
    pictures = []
    for thumbnails in (StepThumbnails(), StepThumbnails()):
        pictures += [thumbnails.image_of(lesson, step) for step in steps]
        thumbnails.shut_down()
    assert not pictures[0].isNull()
    assert len({picture.cacheKey() for picture in pictures}) == 1
