import re
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

from gui.experiments.stack.batch_view import correlation_tiles
from gui.widgets import time_left
from simulator import Rbm, as_examples, read_model
from simulator.deep.parameters import StackParameters
from simulator.deep.rbm_trainer import RbmTrainer


def formula(user):
    return [
        "".join(p.source for p in line if p.kind != "latex") for line in user.tab.view.lines.lines
    ]


def numbers(text):
    return [float(n.replace("−", "-")) for n in re.findall(r"−?\d+\.?\d*(?:e−?\d+)?", text)]


def current_step(user):
    return [step.name for step in user.tab.view.steps.steps if step.current]


def test_stepping_through_a_batch_shows_numbers_that_check_by_hand(open_scene):
    user = open_scene("contrastive-divergence", decay=0.01, momentum=0.5)
    view, seen = user.tab.view, []
    for _ in range(10):
        user.press(Qt.Key_Right)
        seen += current_step(user)
    assert seen == ["v⁰ data", "h⁰ up", "v¹ down", "h¹ up", "Δw"] * 2
    batch, passes = user.snapshot.active.contrast, view.on_stage["passes"]
    pixel, (_, pixels), (_, units) = int(batch.data[0].argmax()), *passes.places()[:2]
    row, column = np.array(divmod(pixel, 28)) + 0.5
    user.click(passes, (pixels.topLeft() + QPointF(column, row) * pixels.width() / 28).toPoint())
    user.click(passes, units.bottomRight().toPoint() - QPoint(4, 4))
    assert f"i = {pixel + 1} and hidden j = 36" in user.tab.panels.formula.title.text()
    (bias, total, probability), (plus, minus), change, details = (
        numbers(line.replace(" − ", " ")) for line in formula(user)
    )
    assert probability == pytest.approx(1 / (1 + np.exp(-bias - total)), rel=2e-3)
    assert plus == pytest.approx(batch.clamped.hidden[0, 35], rel=1e-3)
    rate, _, _, decay, weight, momentum, last, shown = details
    step = rate * (plus - minus - decay * weight) + momentum * last
    after = user.snapshot.active.rbm.weights[pixel, 35]
    assert [*change, shown] == pytest.approx([weight, after, step], rel=3e-3)
    assert after == pytest.approx(weight + step, abs=2e-5)


def test_a_unit_that_is_off_shows_no_correlation():
    trainer = RbmTrainer(
        as_examples([[1, 1]]),
        StackParameters(gradient="plain"),
        0,
        (),
        Rbm([[0], [0]], [0, 0], [-50]),
    )
    for _ in range(5):
        trainer.advance()
    plus, minus, step = correlation_tiles(trainer, 0)
    assert not np.any([plus.values, minus.values, step.values])
    assert (plus.limit, step.limit) == pytest.approx((0.01, 0.001))


def test_layers_are_added_resized_chosen_and_removed(open_scene):
    user = open_scene("build-a-stack", hidden="20", epochs=1, tuning_epochs=1)
    editor = user.tab.view.editor
    user.click(editor.buttons["add"])
    user.click(editor.diagram, editor.diagram.bars()[2].center().toPoint())
    user.enter(editor.units, "12")
    assert user.snapshot.parameters.sizes == (20, 12)
    user.enter(editor.units, "many")
    assert ("layer sizes" in user.notice, editor.units.text()) == (True, "12")
    user.enter(user.transport.count, "150")
    user.click(user.transport.run_button)
    assert [link.state for link in editor.diagram.links] == ["frozen", "50%", "waiting"]
    assert user.tab.view.on_stage["filters"].pictures.values.shape == (12, 784)
    user.press(Qt.Key_Space)
    assert "right on all 2,000 test examples" in user.notice
    assert [slot.name for slot in user.tab.panels.slots] == ["accuracy", "confusion"]
    counts = user.tab.panels.offered["confusion"].widget.counts
    assert f"{np.trace(counts) / 2000:.1%}" in user.notice
    assert f"{2000 - np.trace(counts):,} of 2,000" in user.tab.view.on_stage["misread"].remark
    user.click(editor.buttons["remove"])
    assert (user.snapshot.parameters.sizes, len(user.tab.panels.slots)) == ((12,), 3)


def test_a_drawn_stroke_goes_up_and_comes_back(open_scene):
    user = open_scene("draw-a-digit")
    view, pad = user.tab.view.round_trip, user.tab.view.round_trip.pad().toRect()
    reach = QPoint(0, pad.height() // 3)
    user.drag(view, pad.center() - reach, pad.center() + reach)
    assert ("read as 1" in user.notice, current_step(user)) == (True, ["↓ pixels"])
    round_trip = user.snapshot.round_trip
    assert np.corrcoef(round_trip.picture, round_trip.stops[-1].probabilities)[0, 1] > 0.7
    user.press(Qt.Key_C)
    assert not user.snapshot.round_trip.picture.any()
    user.click(user.tab.view.modes.buttons["dream"], settle=False)
    user.wait_until(lambda: user.snapshot.dreams and user.snapshot.dreams.steps)
    assert user.tab.view.on_stage["dreams"].captions == list("0123456789")
    user.press(Qt.Key_T)
    assert (user.tab.grain, user.transport.grain.count()) == ("batch", 3)


def test_a_stroke_is_dropped_if_the_data_changes_under_it(open_scene, qtbot):
    user = open_scene("draw-a-digit")
    view = user.tab.view
    qtbot.mousePress(view.round_trip, Qt.LeftButton, pos=view.round_trip.pad().center().toPoint())
    next(item for item in view.data.menu().actions() if "14" in item.text()).trigger()
    user.settle()
    qtbot.mouseRelease(view.round_trip, Qt.LeftButton)
    user.press(Qt.Key_W)
    assert not view.round_trip.grab().isNull()
    assert (len(user.snapshot.round_trip.picture), "needs" in user.notice) == (196, False)


def test_the_likelihood_follows_training_and_forgets_what_is_rewound(open_scene):
    user = open_scene("true-likelihood")
    plot = user.tab.view.likelihood
    user.choose(user.transport.grain, "epoch")
    user.enter(user.transport.count, "3")
    user.click(user.transport.run_button)
    assert plot.curve("ln P(v)").x[-1] == 3
    assert plot.curve("ln P(v)").y[-1] > plot.curve("ln P(v)").y[0] + 5
    user.click(user.transport.timeline, QPoint(0, 5))
    assert plot.curve("ln P(v)").x.tolist() == [0]


def test_divergence_pauses_and_training_goes_on_at_a_lower_rate(open_scene):
    user = open_scene("true-likelihood", rate=1e5)
    user.press(Qt.Key_Space)
    assert "diverged" in user.notice
    user.enter(user.tab.sidebar.form.editors["rate"], "0.1")
    updates = user.snapshot.active.updates
    user.press(Qt.Key_Right)
    assert user.snapshot.active.updates == updates + 1


def test_a_saved_stack_opens_again(open_scene, tmp_path):
    user = open_scene("true-likelihood")
    user.press(Qt.Key_Right)
    weights = user.snapshot.active.rbm.weights
    user.pick_file(Qt.Key_E, tmp_path / "mine.npz")
    user.pick_file(Qt.Key_O, tmp_path / "mine.npz")
    assert user.tab.panels.stage.title.text() == "mine.npz"
    for stack in (user.snapshot.stack, read_model(tmp_path / "mine.npz")):
        assert np.array_equal(stack.layers[0].weights, weights)


def test_a_download_can_be_cancelled_and_then_completed(server, open_scene):
    user = open_scene("build-a-stack", hidden="10")
    button = user.tab.view.data
    fetch = next(item for item in button.menu().actions() if "Clothes" in item.text())
    server.gate.clear()
    fetch.trigger()
    stalled = button.download
    user.click(button.dialog.cancel)
    server.gate.set()
    stalled.wait()
    assert (user.snapshot.data.title, stalled.result) == ("Digits, 28 × 28", None)
    fetch.trigger()
    user.wait_until(lambda: user.snapshot.data.title == "Clothes")
    assert (user.snapshot.stack.sizes, button.dialog) == ((400, 10), None)


def test_the_time_left_comes_from_the_pace_so_far(monkeypatch):
    clock, estimate = iter([0, 1, 2, 3]), time_left.TimeLeft()
    monkeypatch.setattr(time_left, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    texts = [
        estimate.text(work, playing) for work, playing in ((310, 1), (300, 1), (306, 1), (305, 1))
    ]
    assert texts == ["", "30 s left", "", "5 min left"]


def test_joined_labels_get_a_curve_and_a_verdict(open_scene):
    user = open_scene("digit-filters", hidden="30", epochs=3, rate=0.3)
    user.choose(user.tab.sidebar.form.editors["labels"], "Joined to top")
    user.press(Qt.Key_Space)
    assert "accuracy" in [slot.name for slot in user.tab.panels.slots]
    test = user.snapshot.data.test
    right = user.snapshot.stack.classify(test) == test.labels
    assert f"right on all 2,000 test examples: joined {right.mean():.1%} ± " in user.notice
    curve = user.tab.panels.offered["accuracy"].widget.curve("joined: % right")
    assert curve.y[0] < 20 < curve.y[-1] == pytest.approx(100 * right[::2].mean(), abs=0.11)
