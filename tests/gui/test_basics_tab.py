import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt


def at(plane, x, y):
    return QPoint(*plane.pixel_map().to_screen(np.array([x, y])).round().astype(int).tolist())


def test_the_worked_tables_come_out_on_screen_and_can_be_edited(open_scene):
    user = open_scene("two-variables")
    view = user.tab.view
    user.press(Qt.Key_Right)
    direct = view.intervals.lines[0]
    assert (f"{direct.draw:.4f}", direct.outcomes[direct.hit(direct.draw)]) == ("0.5500", "(1, 0)")
    results = [line.split(" = ")[-1].strip() for line in user.formula.splitlines()]
    assert results == ["0.4", "0.8", "1/3", "0.75"]
    user.enter(view.joint.cells[0], "0,6")
    assert view.warning.isVisible()
    assert "sum to 1.5" in view.warning.text()
    view.rescale.trigger()
    user.settle()
    assert not view.warning.isVisible()
    assert [cell.text() for cell in view.joint.cells] == ["2/5", "1/5", "4/15", "2/15"]
    user.enter(view.joint.cells[1], "half")
    assert "a fraction such as 1/6" in user.notice
    assert view.joint.cells[1].text() == "1/5"
    user.choose(user.tab.sidebar.choice, "Generative or discriminative")
    view = user.tab.view
    assert view.joint.sums[0] == ["1/2", "1/2"]
    assert view.conditionals[1].texts == [["1", "0"], ["1/3", "2/3"]]


def test_planes_follow_the_mouse(open_scene):
    user = open_scene("kl-divergence")
    plane = user.tab.view.plane
    user.drag(plane, at(plane, 1, 0.285), at(plane, -1, 0.57))
    assert max(user.snapshot.values) < 0.002
    user.choose(user.tab.sidebar.choice, "Gibbs on a Gaussian")
    plane = user.tab.view.plane
    user.click(plane, at(plane, 2, -3))
    assert user.snapshot.path.tolist() == [[2, -3]]
    user.press(Qt.Key_Right)
    assert "y = −3:  mean −2.7,  σ = 0.4359" in user.formula
    user.choose(user.tab.sidebar.choice, "Two ways to classify")
    plane = user.tab.view.planes[1]
    user.click(plane, at(plane, 2, 1))
    assert user.snapshot.parameters.x1 == 2


def test_em_on_drawn_points_and_after_a_collapse(open_scene):
    user = open_scene("em-collapse")
    user.tab.set_pace("step", 5000)
    user.tab.runner.step(60)  # a re-seeding depends on its tick, which fast play can overshoot
    user.settle()
    assert "collapsed" in user.tab.view.steps.narration
    user.press(Qt.Key_S)
    assert not user.snapshot.collapsed.any()
    user.press(Qt.Key_C)
    user.press(Qt.Key_Space)
    assert "no points" in user.notice
    plane = user.tab.view.plane
    user.drag(plane, at(plane, 0, 1), at(plane, 1, 1))
    assert user.snapshot.scatter.points.mean(axis=0) == pytest.approx([0.5, 1], abs=0.3)
