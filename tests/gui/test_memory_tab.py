import numpy as np
from PySide6.QtCore import QPoint, Qt


def spot(canvas, picture, across=0.5, down=0.5):
    box = canvas.picture_boxes()[picture]
    return QPoint(round(box.left() + across * box.width()), round(box.top() + down * box.height()))


def test_recall_draw_store_and_forget(open_scene):
    user = open_scene("hopfield")
    view, canvas = user.tab.view, user.tab.view.canvas
    user.tab.set_pace("neuron", 5000)
    user.press(Qt.Key_Space)
    assert user.notice == "At rest in the memory “heart”."
    user.click(canvas, spot(canvas, 3))
    user.press(Qt.Key_Space)
    assert user.tab.view.steps.narration == "At rest in the memory “cross”."
    user.press(Qt.Key_C)
    user.drag(canvas, spot(canvas, 0, 0.05, 0.25), spot(canvas, 0, 0.95, 0.25))
    assert np.flatnonzero(user.snapshot.cue).tolist() == list(range(20, 30))
    user.press(Qt.Key_S)
    user.qtbot.mouseClick(canvas, Qt.RightButton, pos=spot(canvas, 2))
    user.settle()
    assert user.snapshot.memories.names == ("cross", "stairs", "note", "mine 1")
    view.patterns.menu().aboutToShow.emit()
    next(item for item in view.patterns.menu().actions() if item.text() == "moon").trigger()
    user.settle()
    slider = user.tab.sidebar.form.sliders["temperature"]
    user.click(slider)
    assert 0.7 < user.snapshot.parameters.temperature < 0.8
    user.choose(user.tab.sidebar.choice, "Hebb's rule")
    user.choose(user.tab.sidebar.choice, "A Hopfield net remembers (edited)")
    assert user.snapshot.memories.names[-2:] == ("mine 1", "moon")


def test_hebb_shows_its_sum_and_takes_edits(open_scene):
    user = open_scene("hebb")
    user.press(Qt.Key_Right)
    assert "(+1)(+1) / 9 = +0.1111" in user.formula
    grid = user.tab.view.patterns
    user.click(grid, grid.boxes()[0].topLeft().toPoint() + QPoint(5, 5))
    assert "(−1)(+1) / 9 = −0.1111" in user.formula


def test_erasing_a_three_sets_off_its_repair(open_scene):
    user = open_scene("repair-a-three", mask="none")
    canvas = user.tab.view.canvas
    user.tab.set_pace("step", 5000)
    user.drag(canvas, spot(canvas, 0, 0.1), spot(canvas, 0, 0.9))
    unknown = user.snapshot.cue.unknown.reshape(28, 28)
    assert unknown[12:16, 4:24].all()
    assert not unknown[:9].any()
    assert user.notice.startswith("Repaired")
    first = user.snapshot.cue.original
    user.press(Qt.Key_P)
    assert (user.snapshot.cue.original != first).any()
    user.press(Qt.Key_C)
    user.drag(canvas, spot(canvas, 0, 0.3, 0.2), spot(canvas, 0, 0.7, 0.2))
    assert user.snapshot.cue.original is None
    assert user.snapshot.repair.means[0, 5 * 28 + 14] > 0.99
