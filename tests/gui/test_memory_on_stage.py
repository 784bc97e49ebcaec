"""The pieces of the Memory views that a lesson shows on their own."""

from PySide6.QtCore import QPoint

from simulator.lessons.schema import Lesson, Step


def staged(open_scene, scene, view):
    user = open_scene("three-units")
    step = Step(scene=scene, views=[view], actions=[{"play": True}])
    user.window.lesson_player.begin(Lesson(title="Memory", steps=[step]))
    user.settle()
    return user, user.tab.view.parts[view]


def test_a_repair_shows_nothing_of_the_hidden_half_before_its_run(open_scene):
    user, canvas = staged(open_scene, "repair-a-three", "repair")
    assert [picture.waiting for picture in canvas.large] == [False, True, True]
    user.window.lesson_player.click_to_end()
    user.settle()
    assert [picture.waiting for picture in canvas.large] == [False, False, False]


def test_the_cue_can_be_painted_on_the_stage(open_scene):
    user, canvas = staged(open_scene, "hopfield", "recall")
    before = user.snapshot.cue.copy()
    user.click(canvas, canvas.picture_boxes()[0].topLeft().toPoint() + QPoint(5, 5))
    assert (user.snapshot.cue != before).nonzero()[0].tolist() == [0]
