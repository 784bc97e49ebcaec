"""What a saved file brings back into the window."""

import numpy as np
from PySide6.QtCore import QPoint, Qt

from simulator import Run
from simulator.boltzmann.gibbs_sampler import Chain

CTRL = Qt.ControlModifier


def likelihood_points(plot):
    curve = plot.curve("ln P(v)")
    return dict(zip(curve.x, curve.y, strict=True))


def pinned_rows(user):
    return [r[:3] for r in user.tab.panels.slots[0].view.sheet() if r[0].startswith("pinned")]


def test_a_pinned_run_is_autosaved_and_saved(open_scene, tmp_path):
    user = open_scene("hopfield", home=tmp_path / "home")
    user.press(Qt.Key_G)
    user.press(Qt.Key_Right)
    user.press(Qt.Key_P, CTRL)
    pinned = pinned_rows(user)
    assert len(pinned) > 10
    assert [bool(scene.results.pinned) for scene in user.autosave()] == [True]
    user.press(Qt.Key_N)
    user.pick_file(Qt.Key_S, tmp_path / "mine.bms")
    later = open_scene(tmp_path / "mine.bms")
    assert (later.snapshot.tick, pinned_rows(later)) == (0, pinned)


def test_the_likelihood_curve_outlasts_a_rewind_a_restart_and_saving(open_scene, tmp_path):
    user = open_scene("true-likelihood")
    user.choose(user.transport.grain, "epoch")
    for _ in range(2):
        user.press(Qt.Key_Right)
    plot = user.tab.view.likelihood
    curve = likelihood_points(plot)
    assert {0, 1, 2} <= curve.keys()
    user.press(Qt.Key_N)
    user.undo()
    assert likelihood_points(plot) == curve
    user.click(user.transport.timeline, QPoint(0, 5))
    user.pick_file(Qt.Key_S, tmp_path / "mine.bms")
    later = open_scene(tmp_path / "mine.bms")
    later.tab.runner.seek(later.tab.shown.end)
    later.settle()
    plot = later.tab.view.likelihood
    assert likelihood_points(plot) == curve


def test_back_under_another_sampler_keeps_the_saved_state_and_says_so(
    open_scene, tmp_path, monkeypatch
):
    run = Run("max-cut")
    run.step(20)
    run.save(tmp_path / "mine.bms")
    advance = Chain.advance
    monkeypatch.setattr(
        Chain, "advance", lambda chain, ticks, heat, keep: advance(chain, ticks, 3 * heat, keep)
    )
    user = open_scene(tmp_path / "mine.bms")
    saved = user.snapshot
    user.press(Qt.Key_Left)
    assert "the timeline starts at the saved state" in user.notice
    assert np.array_equal(user.snapshot.trace, saved.trace)
    assert not user.transport.timeline.isEnabled()
    for key in (Qt.Key_Right, Qt.Key_Left):
        user.press(key)
    assert (user.snapshot.tick, user.snapshot.energy) == (saved.tick, saved.energy)
