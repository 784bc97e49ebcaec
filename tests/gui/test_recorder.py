import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox


@pytest.fixture
def user(open_scene):
    """Has just stopped a recording, and is being asked what to do with it."""
    user = open_scene("three-units")
    for _ in range(2):
        user.press(Qt.Key_R, Qt.ControlModifier)
    return user


def escape_from(user, kind):
    user.qtbot.keyClick(user.dialog(kind), Qt.Key_Escape)
    user.qtbot.wait(20)
    user.focus()


def test_a_film_outlasts_escape_a_cancelled_dialog_and_a_failed_export(user, tmp_path):
    badge = user.window.recorder.badge
    escape_from(user, QMessageBox)
    assert badge.text() == "Save the film…"
    user.click(badge)
    user.answer("Save as GIF…")
    escape_from(user, QFileDialog)
    user.press(Qt.Key_R, Qt.ControlModifier)
    user.answer("Save as GIF…")
    user.name_file(tmp_path / "absent" / "film.gif")
    assert "no such file or directory" in user.notice
    user.click(badge)
    user.answer("Save as GIF…")
    user.name_file(tmp_path / "film.gif")
    with Image.open(tmp_path / "film.gif") as film:
        assert film.width == 960
    assert not badge.isVisible()


def test_discarding_a_film_makes_way_for_another(user):
    user.answer("Discard")
    assert not user.window.recorder.badge.isVisible()
    user.press(Qt.Key_R, Qt.ControlModifier)
    assert user.window.recorder.badge.text() == "Stop recording"


def test_quitting_asks_about_a_film_that_is_not_saved(user):
    escape_from(user, QMessageBox)
    user.press(Qt.Key_Q, Qt.ControlModifier)
    assert user.dialog(QMessageBox).text() == "A recorded film is not saved."
    user.answer("Cancel")
    assert user.window.recorder.has_film
    user.press(Qt.Key_Q, Qt.ControlModifier)
    user.answer("Discard")
    assert user.window.isHidden()


def test_a_question_keeps_its_film_though_an_earlier_save_ends_meanwhile(user, tmp_path):
    user.dialog(QMessageBox)
    user.window.recorder.discard()  # as the end of a save does
    user.answer("Save as GIF…")
    user.name_file(tmp_path / "copy.gif")
    assert user.notice == "Saved copy.gif."
