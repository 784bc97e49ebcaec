from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QMessageBox,
    QScrollBar,
    QWidget,
)

from gui import theme
from gui.teaching.gallery import THUMBNAILS, SceneGallery
from gui.widgets.help import Glossary
from simulator.lessons.lesson_files import bundled_lesson
from simulator.runs.scenes import bundled_scenes
from tests.support import SAMPLES, fingerprint

SAMPLE = SAMPLES / "lesson-format-1.toml"
CONTROLS = QAbstractButton, QAbstractItemView, QAbstractSlider, QAbstractSpinBox, QComboBox


@pytest.fixture
def user(open_scene, tmp_path):
    return open_scene("three-units", home=tmp_path / "home")


def begin(user, title):
    user.press(Qt.Key_G, Qt.ControlModifier)
    user.click(next(b for b in user.dialog(SceneGallery).lessons if b.text() == title))
    user.focus()
    user.settle()


def test_an_answer_is_never_read_from_half_a_run(user):
    lesson_player, lesson = user.window.lesson_player, bundled_lesson("lecture-a")
    lesson_player.begin(lesson, [step.scene for step in lesson.steps].index("features"))
    user.settle()
    user.press(Qt.Key_PageDown, settle=False)
    user.wait_until(lambda: user.tab.shown.playing)
    user.press(Qt.Key_PageDown, settle=False)
    assert "when the run ends" in user.notice
    user.qtbot.wait(100)
    assert user.tab.shown.playing
    assert not lesson_player.progress.answer


def test_a_prediction_is_checked_against_the_live_model_and_going_back_restores(user):
    user.pick_file(Qt.Key_O, SAMPLE)
    card, opening = user.window.lesson_player.card, fingerprint(user.snapshot)
    user.enter(card.guess, "0.88")
    user.click(card.check)
    assert card.answer.text().startswith("✓ Right. The model says: 0.8808")
    for text in (card.ask, card.answer):
        assert all(text.rect().contains(item.box.toRect().center()) for item in text.items)
    user.press(Qt.Key_PageUp)
    assert fingerprint(user.snapshot) == opening
    user.enter(user.tab.sidebar.form.editors["temperature"], "6")
    user.enter(card.guess, "0.88")
    user.click(card.check)
    assert card.hint.text() == "✗ Too high. Try once more."
    assert (user.snapshot.tick, card.answer.text()) == (0, "")
    user.click(card.check)
    assert card.answer.text().startswith("✗ Not quite. The model says: 0.7311")
    user.press(Qt.Key_PageDown)
    user.click(card.choices[0], card.choices[0].rect().center() / 4)
    user.click(card.check)
    assert card.answer.text().startswith("✓ Right. The model says: A, near")
    for _ in range(2):
        user.press(Qt.Key_PageUp)
    assert fingerprint(user.snapshot) == opening


def test_presenting_has_a_key_for_everything(user):
    window, usual = user.window, theme.look.scale
    cover = window.presenter.cover
    user.press(Qt.Key_F5)
    assert window.isFullScreen()
    assert not any(part.isVisible() for part in (window.transport, user.tab.sidebar))
    user.qtbot.wait(200)  # the scale follows the window's size
    scale = theme.look.scale
    user.press(Qt.Key_Plus, Qt.ControlModifier)
    assert theme.look.scale > scale
    user.press(Qt.Key_Right)
    assert user.snapshot.tick == 1
    user.press(Qt.Key_B)
    assert window.grab().toImage().pixelColor(300, 300) == Qt.black
    user.press(Qt.Key_PageDown)
    assert not cover.isVisible()
    user.press(Qt.Key_O)
    assert cover.mode == "spotlight"
    user.press(Qt.Key_F1)
    assert {"Space", "PgDown", "B", "O", "M", "R"} <= dict(window.keys.entries).keys()
    user.press(Qt.Key_K)
    assert window.transport.isVisible()
    for _ in range(3):
        user.press(Qt.Key_Escape)
    assert not any((window.isFullScreen(), cover.isVisible(), window.keys.isVisible()))
    assert window.size().toTuple() == (1280, 720)
    user.wait_until(lambda: theme.look.scale == usual)


def test_a_faulty_lesson_is_refused_with_its_line(user, tmp_path):
    (path := tmp_path / "bad.toml").write_bytes(SAMPLE.read_bytes().replace(b"seed", b"sead"))
    user.pick_file(Qt.Key_O, path)
    assert "line 13: step 1, sead" in user.notice
    assert user.window.lesson_player.progress is None


def test_the_gallery_finds_a_scene(user):
    pictured = {path.stem for path in THUMBNAILS.iterdir()}
    assert pictured <= set(bundled_scenes())
    assert len(pictured) >= 54  # the first release's scenes; a later one may go without
    user.press(Qt.Key_G, Qt.ControlModifier)
    search = user.dialog(SceneGallery).search
    user.qtbot.keyClicks(search, "QUEENS")
    user.qtbot.keyClick(search, Qt.Key_Return)
    user.settle()
    assert user.tab.shown.scene.name == "eight-queens"


def test_the_gallery_has_an_icon_for_a_scene_without_a_thumbnail(user, monkeypatch, tmp_path):
    monkeypatch.setattr("gui.teaching.gallery.THUMBNAILS", tmp_path)
    user.press(Qt.Key_G, Qt.ControlModifier)
    assert not user.dialog(SceneGallery).list.item(0).icon().pixmap(64).isNull()


def test_help_has_a_glossary_and_credits(user):
    user.press(Qt.Key_F1, Qt.ShiftModifier)
    glossary = user.dialog(Glossary)
    whole = glossary.page.toPlainText()
    user.qtbot.keyClicks(glossary.search, "anneal")
    assert glossary.page.toPlainText().lower().count("anneal") > 0
    assert len(glossary.page.toPlainText()) < len(whole) / 3
    glossary.close()
    next(item for item in user.window.actions() if item.text() == "&About").trigger()
    assert "LeCun" in user.dialog(QMessageBox).text()


def test_in_every_scene_controls_have_names_and_focus_and_no_key_is_taken_twice(user):
    for scene in bundled_scenes().values():
        user.window.load(scene)
        user.wait_until(lambda: user.tab.arrived)
        keys = Counter(key.toString() for item in user.window.actions() for key in item.shortcuts())
        assert [key for key, uses in keys.items() if uses > 1] == [], scene.name
        for widget in user.window.findChildren(QWidget):
            inner = isinstance(widget, QScrollBar | QHeaderView) or widget.objectName()[:3] == "qt_"
            if isinstance(widget, CONTROLS) and widget.isVisible() and not inner:
                place = scene.name, widget, widget.toolTip()
                assert widget.accessibleName() or getattr(widget, "text", str)(), place
                assert widget.focusPolicy() & Qt.TabFocus, place
