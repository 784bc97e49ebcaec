import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from gui.teaching.editor import Editor
from simulator.errors import InputError
from simulator.lessons.lesson_files import read_draft, read_lesson
from tests.support import SAMPLES

CTRL = Qt.ControlModifier
RELEASED = SAMPLES / "lesson-draft-format-1.toml"


@pytest.fixture
def draft(tmp_path):
    (tmp_path / "home").mkdir()
    return shutil.copy(RELEASED, tmp_path / "home" / "my-lesson.toml")


@pytest.fixture
def start(open_scene, draft):
    return lambda: open_scene("three-units", home=draft.parent)


def in_editor(user):
    editor = user.dialog(Editor)
    editor.activateWindow()
    user.wait_until(editor.isActiveWindow)
    return editor


def edit(user):
    next(item for item in user.window.actions() if item.text() == "&Edit my lesson…").trigger()
    return in_editor(user)


def add_view(user, title):
    user.focus()
    user.press(Qt.Key_L, CTRL)
    editor = in_editor(user)
    user.qtbot.keyClicks(editor.fields["title"], title)
    return editor


def leave(user, editor):
    user.qtbot.keyClick(editor, Qt.Key_Escape)
    user.focus()
    user.settle()


def paste(user, field, text):
    QApplication.clipboard().setText(text)
    user.qtbot.keyClick(field, Qt.Key_A, CTRL)
    user.qtbot.keyClick(field, Qt.Key_V, CTRL)


def titles(lesson):
    return [step.title for step in lesson.steps]


def test_the_released_draft_opens_whole_and_is_not_rewritten(start, draft):
    user = start()
    editor = edit(user)
    assert editor.lesson == read_lesson(RELEASED)
    assert not editor.drafts.isVisible()
    user.click(editor.play)
    assert user.window.lesson_player.card.title.text() == "Frustration"
    assert user.snapshot.tick == 5
    user.window.close()
    assert draft.read_bytes() == RELEASED.read_bytes()


def test_typing_is_autosaved_and_closing_keeps_the_last_key(start, draft):
    user = start()
    editor = edit(user)
    user.qtbot.keyClicks(editor.fields["note"], "Mind the sign")
    user.wait_until(lambda: read_draft(draft).steps[-1].note == "Mind the sign")
    paste(user, editor.name, "Week 4")
    user.wait_until(lambda: read_draft(draft).title == "Week 4")
    user.qtbot.keyClicks(editor.fields["note"], "!")
    user.window.close()
    assert read_draft(draft).steps[-1].note == "Mind the sign!"


def test_no_field_cuts_text_and_the_editor_says_what_is_too_long(start, draft):
    user = start()
    editor = edit(user)
    paste(user, editor.fields["watch"], "w" * 2000)
    assert editor.save.isEnabled()
    paste(user, editor.fields["text"], "c" * 2001)
    assert "“Caption” in step 2 has 2,001 characters" in editor.too_long.text()
    assert not editor.save.isEnabled()
    assert not editor.play.isEnabled()
    long = "word " * 7000
    for field in (editor.name, *editor.fields.values()):
        paste(user, field, long)
    user.window.close()
    with pytest.raises(InputError, match="line 2: title: it has 35,000 characters"):
        read_lesson(draft)

    user = start()
    editor = edit(user)
    assert editor.too_long.isVisible()
    assert editor.name.text() == long
    for name, field in editor.fields.items():
        user.qtbot.keyClick(field, Qt.Key_End, CTRL)
        user.qtbot.keyClick(field, Qt.Key_End)
        user.qtbot.keyClicks(field, "!")
        assert getattr(editor.lesson.steps[-1], name) == long + "!"
    for field in (editor.name, *editor.fields.values()):
        paste(user, field, "x")
    assert not editor.too_long.isVisible()
    assert editor.save.isEnabled()


def test_removing_and_moving_are_undone_with_the_state_and_later_words(start, draft):
    user = start()
    editor = edit(user)
    original = editor.lesson
    assert not editor.undo.isEnabled()
    user.click(editor.up)
    user.click(editor.remove)
    user.qtbot.keyClicks(editor.fields["note"], "Later")
    user.click(editor.remove)
    leave(user, editor)
    assert read_draft(draft).states == {}

    editor = edit(user)
    user.click(editor.undo)
    editor.fields["text"].setFocus()
    user.press(Qt.Key_X)
    user.press(Qt.Key_Z, CTRL)
    assert editor.list.count() == 1
    user.press(Qt.Key_Z, CTRL)
    assert titles(editor.lesson) == ["Frustration", "Three units"]
    user.press(Qt.Key_Z, CTRL | Qt.ShiftModifier)
    user.click(editor.redo)
    assert editor.list.count() == 0
    for _ in range(4):
        user.press(Qt.Key_Z, CTRL)
    leave(user, editor)
    kept = read_lesson(draft)
    assert kept.steps == [original.steps[0].model_copy(update={"note": "Later"}), original.steps[1]]
    assert kept.states == original.states


def test_two_windows_that_take_turns_share_one_draft(start, draft):
    first = start()
    second = start()
    for user, title in ((first, "A"), (second, "B"), (first, "C")):
        leave(user, add_view(user, title))
    assert titles(read_draft(draft))[2:] == ["A", "B", "C"]
    assert list(draft.parent.glob("*.toml")) == [draft]


def test_two_windows_that_edit_at_once_both_keep_their_words(start):
    users = [start(), start()]
    editors = [edit(user) for user in users]
    for user, editor, title in zip(users, editors, ("Mine", "Yours"), strict=True):
        user.qtbot.keyClicks(editor.fields["title"], title)
    for user in users:
        user.window.close()

    user = start()
    editor = edit(user)
    found = [titles(editor.lesson)]
    (other,) = editor.drafts.menu().actions()
    assert editor.drafts.isVisible()
    assert "2 steps" in other.text()
    other.trigger()
    found.append(titles(in_editor(user).lesson))
    assert sorted(found) == [["Three units", "Mine"], ["Three units", "Yours"]]


def test_a_draft_that_cannot_be_opened_is_never_overwritten(start, draft):
    draft.write_text("title = 'Half a draft")
    user = start()
    editor = add_view(user, "Fresh")
    assert "left as it is" in editor.fault.text()
    user.window.close()
    assert draft.read_text() == "title = 'Half a draft"
    assert titles(edit(start()).lesson) == ["Fresh"]


def test_a_draft_that_cannot_be_written_is_reported_and_tried_again_on_closing(start, draft):
    draft.chmod(0o444)
    user = start()
    editor = add_view(user, "Precious")
    user.wait_until(editor.fault.isVisible)
    assert "read-only" in editor.fault.text()
    leave(user, editor)
    draft.chmod(0o644)
    user.window.close()
    assert titles(read_draft(draft))[-1] == "Precious"


def test_borrowed_steps_do_not_replace_a_state_of_the_same_name(start):
    own = read_lesson(RELEASED)
    (key,) = own.states
    user = start()
    user.window.author.adopt(own.model_copy(update={"states": {key: "QUJD"}}))
    joined = in_editor(user).lesson
    assert [joined.states[step.state] for step in joined.steps[1:]] == [own.states[key], "QUJD"]


def test_saving_onto_a_locked_file_says_where_the_lesson_went(start, tmp_path, monkeypatch):
    replace = Path.replace

    def refusing(source, target):
        if target.name == "week.toml":
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    user = start()
    editor = edit(user)
    user.click(editor.save)
    user.name_file(tmp_path / "week.toml")
    kept = tmp_path / "week (2).toml"
    assert f"kept as {kept}" in editor.fault.text()
    assert f"kept as {kept}" in user.notice
    assert read_lesson(kept) == read_lesson(RELEASED)
