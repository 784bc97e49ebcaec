import math
import time

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, Qt
from PySide6.QtGui import QPointingDevice, QTabletEvent
from PySide6.QtWidgets import QApplication

from gui import theme
from gui.teaching.presenting.screens import Display
from gui.widgets.controls import NumberBox
from simulator.lessons.decks import Deck
from simulator.lessons.schema import Action, Lesson, Question, Step
from simulator.runs.scenes import bundled_scene
from tests.decks import pdf_of
from tests.gui.two_screens import LAPTOP, PROJECTOR, button
from tests.support import fingerprint

NOTE = "Wake the back row"
INPUT = 1.5  # of the first neuron, as the scene opens


def lesson(note=NOTE, pages=2):
    live = Step(
        topic="A7",
        title="One update",
        scene="three-units",
        views=["graph"],
        speaker=note,
        try_="Heat it up",
        actions=[Action(say="Update the first neuron", step=1)],
        question=Question(ask="How probable is +1?", measure="probability", within=0.001),
    )
    slides = [Step(slide="deck.pdf", page=page + 1) for page in range(pages)]
    deck = Deck.of(pdf_of([f"Page {page + 1}" for page in range(pages)]))
    return Lesson(title="Mine", step=[live, *slides], decks={"deck.pdf": deck})


@pytest.fixture
def user(open_scene, two_screens):
    user = open_scene("three-units")
    user.window.lesson_player.begin(lesson())
    user.settle()
    return user


def place(user):
    progress = user.window.lesson_player.progress
    return progress.place, progress.clicks


def projected(user):
    return user.window.grab().toImage()


def in_mirror(screen, widget, point):
    box = screen.mirror.box
    share = box.width() / widget.window().width()
    return box.topLeft().toPoint() + widget.mapTo(widget.window(), point) * share


def test_only_the_laptop_has_notes_answers_notices_and_dialogs(user, two_screens):
    window = user.window
    screen = two_screens.present(user)
    user.wait_until(lambda: screen.early_answer.current)
    window.jobs.say("The disk is full")
    user.settle()
    answer = f"{1 / (1 + math.exp(-2 * INPUT)):.4f}"
    for private in (NOTE, answer, "Heat it up", "Update the first", "A7", "The disk is full"):
        assert private in two_screens.words_on("laptop")
        assert private not in two_screens.words_on("projector")
    assert "One update" in two_screens.words_on("projector")
    assert user.snapshot.tick == 0
    picture = projected(user)
    window.lesson_player.begin(lesson("Quite another note"))
    user.settle()
    user.press(Qt.Key_F1)
    assert window.keys.isVisibleTo(screen)
    assert projected(user) == picture
    user.press(Qt.Key_Escape)
    user.press(Qt.Key_N, Qt.ControlModifier)
    assert two_screens.name_under(user.dialog()) == "laptop"


def test_the_early_answer_follows_the_settings_and_is_what_the_hall_then_sees(user, two_screens):
    screen = two_screens.present(user)
    user.enter(screen.settings.form.editors["temperature"], "6")
    answer = f"The model says: {1 / (1 + math.exp(-2 * INPUT / 6)):.4f}."
    user.wait_until(lambda: screen.answer.text.text() == answer)
    user.press(Qt.Key_PageDown)
    user.focus()
    user.press(Qt.Key_PageDown)
    assert user.window.lesson_player.progress.answer == answer
    assert screen.next.click.text() == "Page 1"
    user.click(button(screen, "Next"))
    assert place(user) == (1, 0)


def test_swapping_unplugging_and_replugging_keep_the_place_and_the_run(user, two_screens):
    window = user.window
    geometry = window.geometry()
    screen = two_screens.present(user)
    user.press(Qt.Key_PageDown)
    run = fingerprint(user.snapshot)
    user.press(Qt.Key_S, Qt.ShiftModifier)
    assert [two_screens.name_under(w) for w in (window, screen)] == ["laptop", "projector"]
    assert theme.look.scale == theme.hall_scale(1366, 768)
    user.click(button(screen, "Swap"))
    user.click(button(screen, "Freeze"))
    repeating = Display("repeating", QRect(0, 0, 1024, 768))
    for displays in ([LAPTOP], [LAPTOP, repeating]):
        two_screens.connect(user, *displays)
        assert (screen.isVisible(), window.presenter.cover.frozen) == (False, False)
        assert (window.isFullScreen(), two_screens.name_under(window)) == (True, "laptop")
    two_screens.connect(user, LAPTOP, Display("projector", QRect(1366, 0, 800, 600)))
    assert window.size().toTuple() == (800, 600)
    assert NOTE in two_screens.words_on("laptop")
    assert two_screens.name_under(window) == "projector"
    assert (place(user), fingerprint(user.snapshot)) == ((0, 1), run)
    screen.close()
    user.wait_until(lambda: not screen.isVisible())
    assert (window.isFullScreen(), window.geometry()) == (False, geometry)
    assert all(part.isVisibleTo(window) for part in (window.transport, window.menuBar()))
    assert window.menuBar().actions()
    assert (place(user), fingerprint(user.snapshot)) == ((0, 1), run)


def test_the_notes_fit_the_laptop_when_a_larger_projector_is_plugged_in_again(user, two_screens):
    large = Display("projector", QRect(1366, 0, 1920, 1080))
    two_screens.connect(user, LAPTOP, large)
    two_screens.present(user)
    two_screens.connect(user, LAPTOP)
    two_screens.connect(user, LAPTOP, large)
    assert user.window.second_screen.lecturer_screen.size() == LAPTOP.geometry.size()
    assert NOTE not in two_screens.words_on("projector")


def test_the_controls_return_when_the_system_leaves_full_screen(user, two_screens):
    window = user.window
    user.press(Qt.Key_PageDown)
    for displays in ([LAPTOP], [LAPTOP, PROJECTOR]):
        two_screens.connect(user, *displays)
        user.press(Qt.Key_F5)
        user.wait_until(lambda: not window.presenter.settling)
        window.setWindowState(Qt.WindowNoState)
        user.wait_until(lambda: not window.presenter.on)
        assert window.transport.isVisible()
        assert window.transport.window() is window
        assert (place(user), user.snapshot.tick) == ((0, 1), 1)
        user.focus()


def test_a_frozen_projector_holds_while_the_mirror_looks_ahead(user, two_screens):
    screen = two_screens.present(user)
    picture = projected(user)
    user.press(Qt.Key_F, Qt.ShiftModifier)
    for _ in range(3):
        user.press(Qt.Key_PageDown)
    user.wait_until(lambda: screen.mirror.picture.toImage().pixelColor(5, 5) == Qt.black)
    assert "frozen at 1 / 3" in screen.mirror.warning
    assert projected(user) == picture
    user.press(Qt.Key_B)
    assert projected(user).pixelColor(600, 100) == Qt.black
    user.press(Qt.Key_B)
    assert projected(user) == picture
    user.press(Qt.Key_Escape)
    assert projected(user).pixelColor(5, 5) == Qt.black  # the slide's square
    assert screen.isVisible()


def test_a_scene_is_worked_through_the_mirror_which_rests_when_it_does(open_scene, two_screens):
    user = open_scene("three-units")
    screen = two_screens.present(user)
    mirror = screen.mirror
    assert screen.suggestion.text.text() == user.tab.sidebar.suggestion.text()
    graph = user.tab.view.graph
    start = user.unit(0)
    end = start + QPoint(60, 40)
    user.drag(mirror, in_mirror(screen, graph, start), in_mirror(screen, graph, end))
    assert (user.unit(0) - end).manhattanLength() < 8
    user.click(mirror, in_mirror(screen, graph, user.unit(1)))
    state = user.snapshot.state.copy()
    user.press(Qt.Key_F)
    assert (user.snapshot.state != state).tolist() == [False, True, False]
    user.click(mirror, in_mirror(screen, graph, user.edge(0, 1)))
    box = next(box for box in user.tab.panels.stage.findChildren(NumberBox) if box.isVisible())
    user.click(mirror, in_mirror(screen, box, QPoint(20, box.height() // 2)))
    user.press(Qt.Key_A, Qt.ControlModifier)
    for key in (Qt.Key_Minus, Qt.Key_2, Qt.Key_Return):
        user.press(key)
    assert (user.snapshot.machine().weights[0, 1], user.tab.panels.maximised) == (-2, None)
    seen = {}

    def has_rested():
        first_seen = seen.setdefault(mirror.picture.cacheKey(), time.perf_counter())
        return time.perf_counter() - first_seen > 0.3

    user.wait_until(has_rested)


def test_a_stylus_and_the_pen_draw_through_the_mirror(user, two_screens):
    screen = two_screens.present(user)
    stage = user.window.lesson_player.stage
    start, end = (in_mirror(screen, stage, QPoint(x, 300)) for x in (100, 300))
    stylus = QPointingDevice.primaryPointingDevice()
    for kind, point, pressed, held in (
        (QEvent.TabletPress, start, Qt.LeftButton, Qt.LeftButton),
        (QEvent.TabletMove, end, Qt.NoButton, Qt.LeftButton),
        (QEvent.TabletRelease, end, Qt.LeftButton, Qt.NoButton),
    ):
        places = QPointF(point), QPointF(screen.mirror.mapToGlobal(point))
        event = QTabletEvent(kind, stylus, *places, 0.8, *[0] * 5, Qt.NoModifier, pressed, held)
        QApplication.sendEvent(screen.mirror, event)
        assert event.isAccepted()  # or Qt would make a click of it too
    user.click(button(screen, "Draw"))
    user.drag(screen.mirror, *(in_mirror(screen, stage, QPoint(x, 400)) for x in (100, 300)))
    picture = projected(user)
    for y in (300, 400):
        near = [picture.pixelColor(200, y + offset) for offset in range(-3, 4)]
        assert any(colour.red() > 2 * colour.green() for colour in near)


def test_the_overview_jumps_by_keys_or_mouse_and_draws_few_slides(user, two_screens):
    window = user.window
    overview = window.overview
    window.lesson_player.begin(lesson(pages=200))
    screen = two_screens.present(user)
    user.focus()
    user.press(Qt.Key_J)
    assert QApplication.focusWidget() is overview
    assert two_screens.name_under(overview.window()) == "laptop"
    thumbnails = overview.tiles.thumbnails
    user.wait_until(lambda: len(thumbnails.images) > 5 and not thumbnails.busy)
    assert len(thumbnails.images) < 60
    for key in (Qt.Key_1, Qt.Key_2, Qt.Key_0, Qt.Key_Right, Qt.Key_Return):
        user.press(key)
    assert (place(user), overview.isVisible()) == ((120, 0), False)
    assert QApplication.focusWidget() is screen.mirror
    two_screens.connect(user, LAPTOP)
    user.focus()
    user.press(Qt.Key_J)
    user.click(overview.viewport(), overview.visualItemRect(overview.item(118)).center())
    assert place(user) == (118, 0)
    user.press(Qt.Key_J)
    user.press(Qt.Key_Escape)
    assert (window.presenter.on, overview.isVisible()) == (True, False)


def test_settings_that_are_half_typed_do_not_follow_to_another_tab(open_scene, two_screens):
    user = open_scene("three-units")
    screen = two_screens.present(user)
    box = screen.settings.form.editors["temperature"]
    box.setFocus()
    user.qtbot.keyClicks(box, "7")
    user.window.load(bundled_scene("gan-plane"))
    user.settle()
    box.editingFinished.emit()  # as it does on losing the focus
    user.settle()
    assert (user.notice, user.snapshot.parameters) == (
        "",
        bundled_scene("gan-plane").experiment().parameters,
    )


def test_a_tab_whose_scene_is_on_its_way_offers_no_settings(open_scene, two_screens):
    user = open_scene("three-units")
    screen = two_screens.present(user)
    form = screen.settings.form
    assert form.isVisible()
    screen.follow(user.window.tabs["gan"])
    assert not form.isVisible()
    user.wait_until(form.isVisible)
