"""Steps that are acted out, on a clock that the tests move by hand."""

import math

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from gui import theme
from gui.graph.tally import Drop
from gui.plots.printing import image_of
from gui.preferences import Preferences


@pytest.fixture(autouse=True)
def motion_on(monkeypatch):
    monkeypatch.setattr(theme.look, "motion", True)


class Film:
    """Holds the graph's motion at any point of any beat."""

    def __init__(self, user, grain, speed=1):
        user.tab.set_pace(grain, speed)
        self.user, self.graph, self.now = user, user.tab.view.graph, 0.0
        self.motion = self.graph.motion
        self.motion.clock = lambda: self.now

    def step(self):
        self.now = 0.0
        self.user.press(Qt.Key_Right)
        return self.graph.performer.act

    def move_to(self, beat, share):
        start, end = self.motion.spans[beat]
        self.now = (start + share * (end - start)) * self.motion.seconds
        self.motion.advance()

    def hold(self, beat, share):
        self.move_to(beat, share)
        return self.graph.grab().toImage()

    def finish(self):
        self.now = self.motion.seconds
        self.motion.advance()
        return self.graph.grab().toImage()


def test_an_update_is_acted_out_with_its_own_numbers(open_scene):
    user = open_scene("three-units")
    user.tab.panels.put_view(user.tab.panels.slots[0], "sigmoid")
    film, sigmoid, before = Film(user, "neuron"), user.tab.view.sigmoid, user.snapshot.state
    act, details = film.step(), user.snapshot.details
    assert list(film.motion.spans) == ["travel", "slide", "draw", "flip"]
    terms = user.snapshot.network.weights[0, 1:] * before[1:]
    assert [(pulse.source, pulse.term) for pulse in act.pulses] == [(1, terms[0]), (2, terms[1])]
    totals, pictures = [], []
    for share in (0.3, 0.7, 1):
        pictures.append(film.hold("travel", share))
        totals.append(act.total(details))
    assert totals == pytest.approx([0, terms[0], terms.sum()])
    pictures.append(film.hold("slide", 0.5))
    assert sigmoid.point == pytest.approx((0.75, 1 / (1 + math.exp(-1.5))))
    assert sigmoid.draw_height is None
    pictures.append(film.hold("draw", 0.5))
    assert details.draw < sigmoid.draw_height < 1
    assert act.state().activity[0] == 0
    still = image_of(film.graph, film.graph.width())
    with film.motion.live():
        assert image_of(film.graph, film.graph.width()) != still
    pictures.append(film.finish())
    assert sigmoid.point == pytest.approx((1.5, 1 / (1 + math.exp(-3))))
    assert sigmoid.draw_height == pytest.approx(details.draw)
    assert all(first != second for k, first in enumerate(pictures) for second in pictures[:k])
    assert still == image_of(film.graph, film.graph.width())
    assert not film.motion.running


@pytest.mark.parametrize(
    ("scene", "grain"), [("three-units", "neuron"), ("parity-hidden", "phase")]
)
def test_painting_only_what_moved_leaves_no_trails(open_scene, scene, grain):
    user = open_scene(scene)
    film = Film(user, grain)
    film.step()
    for beat in film.motion.spans:
        for share in (0.2, 0.45, 0.7):
            film.move_to(beat, share)
            QApplication.processEvents()
        shown = user.window.screen().grabWindow(user.window.winId()).toImage()
        pixels = [
            np.array(image.convertToFormat(QImage.Format_RGB32).constBits(), int)
            for image in (shown, user.window.grab().toImage())
        ]
        assert np.abs(pixels[0] - pixels[1]).max() < 16


def test_only_a_step_forwards_moves(open_scene):
    user = open_scene("three-units")
    film = Film(user, "neuron", speed=4)
    assert film.step()
    user.tab.redraw()
    assert film.motion.running
    user.tab.view.editor.set_weight("1", "2", 2.0)
    user.settle()
    assert not film.motion.running
    assert film.step()
    user.press(Qt.Key_Left)
    assert not film.motion.running
    user.tab.runner.step(50)
    user.settle()
    assert not film.motion.running
    for speed, seconds in ((200, None), (10, 0.09)):
        user.tab.set_pace("neuron", speed)
        tick = user.snapshot.tick
        user.tab.runner.play()
        user.wait_until(lambda tick=tick: user.snapshot.tick > tick + 1)
        assert (film.motion.seconds if film.motion.running else None) == pytest.approx(seconds)
        user.tab.runner.pause()
        user.settle()


def test_locks_move_and_products_drop_into_the_rho_that_changes_the_weight(open_scene):
    user = open_scene("parity-hidden")
    film, before = Film(user, "phase"), user.snapshot.network.weights[0, 1]
    for phase in (0, 1):
        act = film.step()
        assert list(act.new.clamped[:3]) == [not phase] * 3
        film.hold("locks", 0.5)
        assert not act.state().clamped.any()
        film.hold("drop", 0.1)
        assert act.rhos()[1][phase] is None
        assert {drop.phase for drop in act.drops} == {phase}
        mean = np.average([d.product for d in act.drops], weights=[d.times for d in act.drops])
        film.hold("drop", 0.99)
        rho = (user.snapshot.rho_plus, user.snapshot.rho_minus)[phase][0, 1]
        assert act.rhos()[1][phase] == rho == pytest.approx(mean)
    act = film.step()
    assert list(film.motion.spans) == ["grow"]
    film.hold("grow", 0.5)
    halfway = act.grown(act.new.edges())[0].weights[0]
    assert halfway == pytest.approx((before + user.snapshot.network.weights[0, 1]) / 2)


def test_a_small_rbm_draws_a_layer_at_once_and_counts_each_pattern(open_scene):
    user = open_scene("small-rbm")
    film, drops = Film(user, "pass"), []
    while not user.snapshot.updated:
        act = film.step()
        for details in act.new.updates if act else ():
            arriving = sum(pulse.term for pulse in act.pulses if pulse.unit == details.unit)
            assert details.bias + arriving == pytest.approx(details.field)
        assert len(film.graph.state.updates) == (3 if user.snapshot.details else 0)
        drops += act.drops if act else []
    step = user.snapshot.step
    for phase, rho in enumerate((step.rho_plus, step.rho_minus)):
        products = [drop.product for drop in drops if drop == Drop(phase, drop.product, 1)]
        assert len(products) == 4
        assert np.mean(products) == pytest.approx(rho[0, 0])


@pytest.mark.parametrize(
    ("scene", "changes", "steps", "beats"),
    [
        ("three-units", {}, 6, {"travel", "slide", "draw", "flip"}),
        ("hebb", {}, 2, {"meet", "grow"}),
        ("restrict", {"visible": 2, "hidden": 2}, 7, {"travel", "slide", "draw", "flip", "grow"}),
    ],
)
def test_the_run_is_the_same_with_motion_on_and_off(open_scene, scene, changes, steps, beats):
    user = open_scene(scene, **changes)
    film, runs, seen = Film(user, user.tab.grains[0]), [], set()
    for theme.look.motion in (True, False):
        states = []
        for _ in range(steps):
            if film.step():
                assert theme.look.motion
                seen |= set(film.motion.spans)
                film.hold(next(iter(film.motion.spans)), 0.5)
            states.append([*film.graph.state.activity, *user.snapshot.network.weights.flat])
        runs.append(states)
        user.tab.runner.seek(0)
        user.settle()
    assert runs[0] == runs[1]
    assert seen == beats


def test_learning_is_the_same_with_motion_on_and_off(open_scene):
    """Between two hidden neurons, the tally samples the clamped phase again."""
    user = open_scene("parity-hidden")
    film, weights = Film(user, "phase"), []
    film.graph.select(("h1", "h2"))
    for theme.look.motion in (True, False):
        moved = [film.step() is not None for _ in range(3)]
        assert moved == [theme.look.motion] * 3
        weights.append(user.snapshot.network.weights)
        user.tab.load(user.tab.shown.scene)
        user.settle()
        user.tab.set_pace("phase", 1)
    assert np.array_equal(*weights)


def test_the_menu_turns_motion_off_and_that_is_remembered(open_scene, tmp_path):
    (tmp_path / "settings.json").write_text('{"format": 1, "toured": true}')
    user = open_scene("three-units", home=tmp_path)
    assert user.window.preferences.values.motion
    (item,) = (a for a in user.window.actions() if a.text() == "M&otion")
    item.trigger()
    assert Film(user, "neuron").step() is None
    values = Preferences(tmp_path).values
    assert (values.motion, values.toured) == (False, True)
