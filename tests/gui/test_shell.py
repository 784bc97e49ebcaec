import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QComboBox,
    QSlider,
)

from gui import theme
from gui.runtime import compiler
from gui.widgets.canvas import Canvas
from simulator.runs.scenes import TABS, bundled_scene, bundled_scenes


def test_step_back_reset_and_new_seed(open_scene):
    user = open_scene("necker-cube")
    start = user.snapshot
    user.press(Qt.Key_Right)
    user.click(user.transport.step_button)
    assert user.snapshot.tick == 2
    user.choose(user.transport.grain, "sweep")
    user.press(Qt.Key_Right)
    assert user.transport.clock.text() == "sweep 1"
    user.press(Qt.Key_Right)
    user.press(Qt.Key_Left)
    assert user.snapshot.tick == 16
    user.press(Qt.Key_R)
    assert (user.snapshot.tick, user.snapshot.seed) == (0, start.seed)
    assert np.array_equal(user.snapshot.state, start.state)
    user.click(user.transport.seed_button)
    assert user.snapshot.seed != start.seed
    user.enter(user.transport.seed, str(start.seed))
    assert np.array_equal(user.snapshot.state, start.state)


def test_play_pauses_and_matches_the_headless_run(open_scene):
    user = open_scene("three-units")
    user.click(user.transport.speed, QPoint(user.transport.speed.width() - 1, 8))
    assert user.transport.speed_text.text() == "flat out"
    user.press(Qt.Key_Space, settle=False)
    user.wait_until(lambda: user.snapshot.tick > 10_000)
    user.press(Qt.Key_Space)
    headless = bundled_scene("three-units").experiment()
    headless.advance(user.snapshot.tick)
    assert np.array_equal(headless.snapshot().histogram.counts, user.snapshot.histogram.counts)
    end = user.snapshot.tick
    user.click(user.transport.timeline)
    assert user.snapshot.tick == pytest.approx(end / 2, rel=0.02)
    assert user.tab.shown.end == end


def test_run_n_steps_stops_and_a_finished_run_says_so(open_scene):
    user = open_scene("eight-queens", sweeps=60)
    user.enter(user.transport.count, "37")
    user.click(user.transport.run_button)
    assert (user.snapshot.clock, user.notice) == ("sweep 37", "")
    user.press(Qt.Key_Space)
    assert user.snapshot.clock == "sweep 60"
    assert "Annealing finished" in user.notice
    user.press(Qt.Key_A)
    assert user.snapshot.clock == "sweep 120"
    assert "Annealing finished" in user.notice


def test_the_window_stays_usable_while_the_kernels_compile(open_scene, monkeypatch):
    release, real = threading.Event(), compiler._STEPS["search"]
    monkeypatch.setitem(compiler.ready, "search", threading.Event())
    monkeypatch.setitem(compiler._STEPS, "search", lambda: (release.wait(30), real()))
    user = open_scene("three-units")
    user.enter(user.tab.sidebar.form.editors["temperature"], "2")
    user.press(Qt.Key_Right, settle=False)
    assert (user.window.header.compiling.isVisible(), user.snapshot.temperature) == (True, 2)
    assert user.snapshot.tick == 0
    release.set()
    user.settle()
    assert (user.snapshot.tick, user.window.header.compiling.isVisible()) == (1, False)


@pytest.mark.parametrize(("text", "complaint"), [("-1", "greater than"), ("warm", "valid number")])
def test_a_refused_value_is_explained_and_put_back(open_scene, text, complaint):
    user = open_scene("three-units")
    box = user.tab.sidebar.form.editors["temperature"]
    user.enter(box, text)
    assert complaint in user.notice
    assert (box.text(), user.snapshot.temperature) == ("1", 1)


def test_a_hidden_tab_stops(open_scene):
    user = open_scene("three-units")
    search = user.tab
    user.press(Qt.Key_Space, settle=False)
    user.press(Qt.Key_2, Qt.ControlModifier)
    user.wait_until(lambda: search.runner.idle)
    assert (user.tab.name, search.runner.frame.playing) == ("learning", False)


def test_theme_maximise_and_help(open_scene):
    user = open_scene("three-units")
    user.press(Qt.Key_T, Qt.ControlModifier)
    assert theme.look.name == "dark"
    assert user.window.grab().toImage().pixelColor(2, 300).lightness() < 60
    panel = user.tab.panels.slots[0]
    user.click(panel.maximise)
    assert panel.width() > 1200
    user.press(Qt.Key_Escape)
    user.wait_until(lambda: panel.width() < 500)
    user.press(Qt.Key_F1)
    assert user.window.keys.isVisible()
    assert {"Space", "A", "PgDown", "B", "O", "F5"} <= set(dict(user.window.keys.entries))
    user.press(Qt.Key_Escape)
    assert not user.window.keys.isVisible()


def squeeze(*parts):
    """Large text in a small window can leave a view less room than its own margins."""
    for part in parts:
        for view in (part, *part.findChildren(Canvas)):
            if isinstance(view, Canvas) and (view is part or view.isVisibleTo(part)):
                usual = view.size()
                for width, height in ((1, 1), (400, 20), (20, 400)):
                    view.resize(width, height)
                    view.grab()
                    view.hover._describe(QPointF(width / 2, height / 2))
                view.resize(usual)


@pytest.mark.parametrize("tab", TABS)
def test_every_view_draws_every_scene_and_fits_the_window(open_scene, tab):
    scenes = [scene for scene in bundled_scenes().values() if scene.tab == tab]
    user = open_scene(scenes[0].name)
    for scene in scenes:
        user.choose(user.tab.sidebar.choice, scene.title)
        for _ in range(2):
            for name, view in user.tab.panels.offered.items():
                user.tab.panels.put_view(user.tab.panels.slots[0], name)
                image = view.widget.grab().toImage()
                assert len(set(np.frombuffer(image.constBits(), np.uint32)[::7].tolist())) > 2
            user.press(Qt.Key_Right)
        squeeze(
            user.tab.panels.stage,
            user.tab.panels.formula,
            *(v.widget for v in user.tab.panels.offered.values()),
        )
        assert (user.notice, user.window.size().toTuple()) == ("", (1280, 720))
        assert user.transport.minimumSizeHint().width() <= user.transport.width()


@pytest.mark.parametrize(
    "name", ["three-units", "shifter", "draw-a-digit", "build-a-stack", "gan-plane"]
)
def test_every_control_has_a_tooltip(open_scene, name):
    user = open_scene(name)
    for kind in (QAbstractButton, QComboBox, QSlider, QAbstractSpinBox):
        for control in user.window.centralWidget().findChildren(kind):
            assert control.toolTip() or not control.isVisible(), control


def test_an_error_in_a_slot_would_fail_these_tests(qtbot):
    with qtbot.captureExceptions() as caught:
        QTimer.singleShot(0, lambda: 1 / 0)
        qtbot.waitUntil(lambda: bool(caught))
    assert caught[0][0] is ZeroDivisionError


def test_a_tab_is_built_at_its_first_visit_and_looks_like_the_others(open_scene):
    user = open_scene("three-units")
    tabs = user.window.tabs
    assert [name for name, tab in tabs.items() if tab.is_built] == ["search"]
    width, icon = user.tab.sidebar.width(), user.tab.panels.stage.maximise.iconSize()

    def visit(name):
        user.press(getattr(Qt, f"Key_{list(tabs).index(name) + 1}"), Qt.ControlModifier)
        assert user.tab is tabs[name]
        return user.tab.sidebar.isVisible(), user.tab.panels.stage.buttons.isVisible()

    assert visit("learning") == (True, True)
    assert (user.tab.sidebar.width(), user.tab.panels.stage.maximise.iconSize()) == (width, icon)
    user.press(Qt.Key_F9)
    assert visit("memory") == (False, True)
    user.press(Qt.Key_F9)
    user.window.presenter.toggle(full_screen=False)
    assert visit("basics") == (False, False)
    user.window.presenter.toggle(full_screen=False)
    assert visit("basics") == (True, True)
    assert user.tab.sidebar.width() == width
