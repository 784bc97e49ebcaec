import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from simulator import read_model
from tests.simulator.test_gan_models import bars


def players(user):
    game = user.snapshot.matches[0].game
    return game.discriminator.net.parameters, game.generator.net.parameters


def moved(user, before):
    return [not np.array_equal(*pair) for pair in zip(before, players(user), strict=True)]


def test_sub_steps_light_up_in_order_and_only_one_player_moves(open_scene):
    user, seen = open_scene("gan-plane"), []
    user.choose(user.transport.grain, "sub-step")
    for _ in range(6):
        before = players(user)
        user.press(Qt.Key_Right)
        step = next(step.name for step in user.tab.view.steps.steps if step.current)
        seen.append((step, user.tab.view.flow.lit[0][-1], *moved(user, before)))
    assert seen == [
        ("draw", "fake", False, False),
        ("D judges both", "D's loss", False, False),
        ("D learns", "D", True, False),
        ("draw", "fake", False, False),
        ("D judges fakes", "G's loss", False, False),
        ("G learns", "G", False, True),
    ]
    value = float(user.tab.view.flow.lines[0][-1].source.replace("−", "-"))
    assert value == pytest.approx(-user.snapshot.matches[0].judged[False].loss, abs=0.006)


def test_either_player_moves_alone_or_is_frozen(open_scene):
    user = open_scene("gan-equilibrium")
    for button, expected in zip(
        user.tab.view.turn_buttons, ([True, False], [False, True]), strict=True
    ):
        before = players(user)
        user.click(button)
        assert moved(user, before) == expected
    user.press(Qt.Key_Left)
    assert moved(user, before) == [False, False]
    user.choose(user.tab.sidebar.form.editors["frozen"], "Discriminator")
    user.press(Qt.Key_Right)
    user.press(Qt.Key_Right)
    assert moved(user, before) == [False, True]


def test_pointing_at_the_noise_shows_where_g_sends_it(open_scene):
    user = open_scene("gan-plane")
    user.click(user.transport.run_button)
    plane, game = user.tab.view.plane, user.snapshot.matches[0].game
    point = plane.noise_map().box.center().toPoint() + QPoint(20, -10)
    text = user.hover(plane, point).text().replace("−", "-")
    z, made = (
        np.array(line.partition("= (")[2][:-1].split(","), float) for line in text.split("\n")[:2]
    )
    assert z[0] > z[1] > 0
    assert made == pytest.approx(game.target.in_own_units(game.generate(z[None]))[0], abs=0.02)


def test_targets_are_chosen_drawn_or_opened(open_scene, tmp_path):
    user = open_scene("gan-plane")
    view = user.tab.view
    next(item for item in view.targets.menu().actions() if item.text() == "Two humps").trigger()
    user.settle()
    assert view.profile.isVisible()
    user.press(Qt.Key_W)
    box = view.plane.data_map().box.toRect()
    user.drag(view.plane, box.center(), box.center() + QPoint(box.width() // 4, 0))
    target = user.snapshot.setup.target
    points = target.in_own_units(target.data)
    assert (np.ptp(points[:, 0]), points[:, 1].mean()) == pytest.approx((0.58, 0), abs=0.1)
    (tmp_path / "mine.csv").write_text("<b>t</b>,u\n1.5,200\n2.5,300\n4,900\n5,100\n")
    user.pick_file(Qt.Key_O, tmp_path / "mine.csv")
    user.confirm()
    user.press(Qt.Key_Right)
    assert (user.snapshot.setup.target.names, user.notice) == (("<b>t</b>", "u"), "")
    assert "(edited)" in user.listed[-2]


def test_clicking_two_digits_walks_between_them(open_scene):
    user = open_scene("gan-digits")
    samples = user.tab.view.samples
    for index in (4, 7):
        user.click(samples.grid, samples.grid.boxes()[index].center().toPoint())
    ends = samples.walk.pictures.values[[0, -1]]
    assert ends == pytest.approx(samples.grid.pictures.values[[4, 7]], abs=1e-4)


def test_divergence_pauses_with_an_explanation(open_scene):
    user = open_scene("gan-plane", d_rate=400, g_rate=400)
    user.press(Qt.Key_Space)
    assert "diverged" in user.notice
    assert np.abs(np.hstack(players(user))).max() <= 1000
    assert not user.window.grab().isNull()


def choose_from(user, button, text):
    next(item for item in button.menu().actions() if item.text() == text).trigger()
    user.settle()


@pytest.mark.parametrize("scene", ["gan-trained", "gan-styles"])
def test_a_style_is_held_while_the_digit_changes_and_a_digit_while_the_style_does(
    open_scene, scene
):
    user = open_scene(scene)
    samples = user.tab.view.samples
    table = samples.grid.pictures.values.reshape(-1, 10, 784)
    for index in (24, 37):
        user.click(samples.grid, samples.grid.boxes()[index].center().toPoint())
    assert samples.walk.pictures.values[[0, -1]] == pytest.approx(table[[2, 3], 7], abs=1e-4)
    choose_from(user, user.tab.view.class_menu, "5")
    assert samples.grid.pictures.values[:4] == pytest.approx(table[:4, 5], abs=1e-4)
    assert samples.walk.pictures.values[[0, -1]] == pytest.approx(table[[2, 3], 5], abs=1e-4)


def test_the_legends_and_the_diagram_agree_at_every_sub_step(open_scene):
    user = open_scene("gan-plane")
    view = user.tab.view
    for _ in range(11):
        user.press(Qt.Key_Right)
    user.choose(user.transport.grain, "sub-step")
    for _ in range(7):
        boxes = [view.flow.texts[name] for name in ("D's loss", "G's loss", "real", "fake")]
        plots = [view.side_views[name].widget for name in ("losses", "verdicts")]
        keys = [key[0] for plot in plots for key in plot.legend.keys]
        assert [text.split()[-1] for text in keys] == [text.split()[-1] for text in boxes]
        user.press(Qt.Key_Right)
    user.choose(user.transport.grain, "round")
    user.press(Qt.Key_Right)
    assert view.side_views["divergences"].widget.curve("KL").x[-1] == 13


def test_own_pictures_are_learned_exported_and_reopened(open_scene, tmp_path):
    np.savez(tmp_path / "bars.npz", x=bars()[0], y=bars()[1])
    user = open_scene("gan-plane")
    choose_from(user, user.tab.view.targets, "Open points or pictures…")
    user.name_file(tmp_path / "bars.npz")
    assert "120 pictures, with 2 labels" in user.dialog().summary.text()
    user.confirm()
    user.click(user.transport.run_button)
    trained = user.snapshot.generator()
    user.pick_file(Qt.Key_E, tmp_path / "g.npz")
    assert np.array_equal(read_model(tmp_path / "g.npz").sample(5), trained.sample(5))
    user.pick_file(Qt.Key_O, tmp_path / "g.npz")
    before = user.tab.view.samples.grid.pictures.values
    user.press(Qt.Key_Right)
    assert user.snapshot.generator().classes == ("up", "flat")
    assert not np.array_equal(user.tab.view.samples.grid.pictures.values, before)


def test_the_target_goes_from_points_to_digits_and_back(open_scene):
    user = open_scene("gan-collapse")
    view = user.tab.view
    choose_from(user, view.targets, "Digits")
    assert (view.samples.isVisible(), view.class_menu.isVisible()) == (True, True)
    choose_from(user, view.targets, "A ring")
    user.press(Qt.Key_Right)
    assert (view.plane.isVisible(), view.class_menu.isVisible()) == (True, False)
