"""A lesson on the stage: clicks, derivations, questions, and the end."""

import math
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.plots.plot import Plot
from gui.teaching import lesson_player
from gui.widgets.highlights import Highlights, shapes_of
from gui.widgets.typeset import PlacedText
from simulator.experiments.registry import experiments
from simulator.lessons.lesson_files import read_lesson
from simulator.lessons.schema import Lesson, Step
from simulator.lessons.targets import ScreenTarget
from tests import legibility
from tests.support import SAMPLES


@pytest.fixture
def user(open_scene):
    return open_scene("three-units")


def teach(user, place=0, lesson="lesson-format-2.toml", present=False):
    lesson = read_lesson(SAMPLES / lesson) if isinstance(lesson, str) else lesson
    user.window.lesson_player.begin(lesson, place)
    if present:
        user.window.presenter.toggle(full_screen=False)
    user.settle()
    return user.window.lesson_player


def words_on(player):
    return " ".join(writing.text for writing in legibility.writings_on(player.stage))


def forward(user, times=1):
    for _ in range(times):
        user.press(Qt.Key_PageDown)


def test_a_clicker_walks_to_an_end_from_which_it_can_come_back(user, monkeypatch):
    monkeypatch.setattr(lesson_player, "_LATE_PRESS_SECONDS", 0)
    player, seen = teach(user, present=True), []
    assert theme.look.hall
    assert not any(part.isVisible() for part in (user.window.header, user.tab.sidebar))
    for _ in range(sum(step.clicks + 1 for step in player.progress.lesson.steps)):
        seen.append(words_on(player))
        forward(user)
    assert "for $5" in seen[0]
    assert "Welcome them" not in " ".join(seen)
    assert ["sigmoid" in words for words in seen[1:4]] == [False, False, True]
    assert all(text in seen[12] for text in ("How far", "under 0.1", "is at equilibrium", "4 / 5"))
    assert "is at equilibrium" not in seen[11]
    forward(user, 2)
    assert "The end" in words_on(player)
    user.press(Qt.Key_PageUp)
    assert "A definition" in words_on(player)
    user.press(Qt.Key_Escape)
    assert not theme.look.hall
    assert user.tab.sidebar.isVisible()


def test_the_next_steps_view_is_built_ahead_and_stays_out_of_sight(user):
    def on_show():
        return {widget for widget in user.window.findChildren(QWidget) if widget.isVisible()}

    steps = [Step(scene="three-units"), Step(title="Next"), Step(scene="gan-plane")]
    teach(user, lesson=Lesson(title="Ahead", step=steps))
    gan, before = user.window.tabs["gan"], on_show()
    user.wait_until(lambda: gan.findChildren(Plot))
    assert gan.shown is None
    for experiment in experiments():
        user.tab.view_for(experiment)
    user.settle()
    assert on_show() == before
    user.press(Qt.Key_T, Qt.ControlModifier)
    assert theme.look.name == "dark"
    forward(user, 2)
    assert user.tab is gan
    assert gan.view.stage.isVisible()


def test_a_derivation_has_the_models_numbers_and_lights_up_its_terms(user):
    player = teach(user, 2)
    forward(user, 3)
    user.press(Qt.Key_PageUp)
    assert player.progress.clicks == 2
    user.enter(user.tab.sidebar.form.editors["temperature"], "4")
    user.window.centralWidget().setFocus()
    forward(user, 2)
    assert f"{1 / (1 + math.exp(-2 * 1.5 / 4)):.4f}" in words_on(player)
    edge = ScreenTarget.parse("edge 1 3")
    term = player.stage.shape_of(edge).boundingRect()
    graph = user.tab.view.graph
    user.point_at(player.stage, term.center().toPoint())
    lights = user.window.findChild(Highlights, options=Qt.FindDirectChildrenOnly)
    on_edge = graph.mapTo(user.window, user.edge(0, 2)).toPointF()
    assert [ring.contains(on_edge) for ring in lights.rings] == [True]
    user.point_at(graph, user.edge(0, 2))
    on_term = player.stage.mapTo(user.window, term.center())
    assert [ring.contains(on_term) for ring in lights.rings] == [True]
    user.press(Qt.Key_V)
    assert graph.isVisible()
    assert user.tab.panels.stage.isAncestorOf(graph)
    assert not player.stage.isVisible()


def test_a_press_just_as_a_run_ends_does_not_skip_its_result(user, monkeypatch):
    monkeypatch.setattr(lesson_player, "_LATE_PRESS_SECONDS", 1000)
    step = {"scene": "three-units", "actions": [{"run": 3, "speed": 100}]}
    player = teach(user, lesson=Lesson.model_validate({"title": "Mine", "step": [step, step]}))
    forward(user, 2)
    assert (player.progress.place, user.snapshot.tick) == (0, 3)
    forward(user)
    assert player.progress.place == 1


def test_at_home_a_wrong_answer_gets_a_hint_another_try_and_a_score(user):
    player = teach(user, 3)
    card = player.card

    def answer(place):
        user.click(card.choices[place], QPoint(8, 8))
        user.click(card.check)

    answer(1)
    assert "only eight states" in card.hint.text()
    assert (user.snapshot.tick, player.progress.revealed) == (0, False)
    answer(0)
    assert card.answer.text().startswith("✓ Right. The model says: A, under 0.1.")
    player.go_to(4)
    answer(1)
    user.click(card.onward)
    assert "1 of 2 right at once, and 1 more after the hint." in words_on(player)
    user.click(card.onward)
    assert player.progress is None
    assert user.tab.panels.stage.isVisible()


def test_clicks_dim_and_zoom(user):
    player = teach(user, 3)
    graph = user.tab.view.graph

    def darkness():
        inside = graph.mapTo(user.window, user.unit(1) + QPoint(0, 12))
        return 255 - user.window.grab().toImage().pixelColor(inside).lightness()

    full = darkness()
    forward(user)
    assert 0.1 * full < darkness() < 0.35 * full
    player.go_to(4)
    forward(user)
    term = shapes_of(player.stage, ScreenTarget.parse("term cross"))[0].boundingRect()
    shown = player.stage.magnifier.lens.window
    assert shown.contains(term)
    assert shown.width() == pytest.approx(player.stage.width() / 2)


def test_format_1_shows_all_its_panels_and_reports_what_cannot_be_typeset(user):
    lesson = read_lesson(SAMPLES / "lesson-format-1.toml")
    lesson.steps[0] = lesson.steps[0].model_copy(update={"formula": r"\odd x", "text": "$a_$ <b>"})
    player = teach(user, lesson=lesson, present=True)
    assert list(player.stage.frames) == ["strip", "stage", "formula", "distribution"]
    assert all(text in words_on(player) for text in (r"\odd is not known", "$a_$ <b>"))


def test_the_longest_words_still_fit_and_the_reader_would_notice_if_not(user):
    step = {"title": "W" * 300, "text": "word " * 400, "scene": "three-units", "views": ["graph"]}
    lesson = Lesson.model_validate({"title": "Mine", "step": [step]})
    stage = teach(user, lesson=lesson, present=True).stage
    assert legibility.faults_of(legibility.writings_on(stage)) == []
    word = next(item for item in stage.items if isinstance(item, PlacedText))
    corner = QRectF(stage.rect()).bottomRight() - QPoint(20, 5)
    stage.items = [word, replace(word, text="over"), replace(word, text="beyond", at=corner)]
    faults = " ".join(legibility.faults_of(legibility.writings_on(stage)))
    assert "overlaps 'over'" in faults
    assert "'beyond' is clipped" in faults


def test_a_slide_fills_the_stage(user):
    player = teach(user, 1, "lesson-with-slides-format-2.toml", present=True)
    picture, page = player.stage.grab().toImage(), player.stage.slide_view.box
    edge = round(page.left() + page.width() * 40 / 720)
    greys = [picture.pixelColor(x, round(page.top()) + 5).lightness() for x in (edge - 2, edge + 2)]
    assert (page.width(), greys) == (user.window.width(), [0, 255])
