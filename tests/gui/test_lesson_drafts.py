"""The editor never loses a word of the user's draft."""

import shutil
import threading
from functools import partial
from pathlib import Path
from unittest import mock

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from gui.teaching.editor import drafts
from simulator.errors import InputError
from simulator.lessons.lesson_files import read_draft, read_lesson
from tests.gui.own_lesson import CTRL, press_button, type_into
from tests.support import SAMPLES

RELEASED = SAMPLES / "lesson-draft-format-1.toml"


@pytest.fixture
def draft(tmp_path):
    (tmp_path / "home").mkdir()
    return shutil.copy(RELEASED, tmp_path / "home" / "my-lesson.toml")


@pytest.fixture
def start(open_scene, draft):
    return lambda: open_scene("three-units", home=draft.parent)


def edit(user):
    user.focus()
    user.press(Qt.Key_L, CTRL | Qt.ShiftModifier)
    return user.window.author.editor


def add_view(user, title):
    user.focus()
    user.press(Qt.Key_L, CTRL)
    user.qtbot.keyClicks(QApplication.focusWidget(), title)
    return user.window.author.editor


def paste(user, box, text):
    QApplication.clipboard().setText(text)
    user.qtbot.keyClick(box, Qt.Key_A, CTRL)
    user.qtbot.keyClick(box, Qt.Key_V, CTRL)


def titles(lesson):
    return [step.title for step in lesson.steps]


def test_the_released_draft_opens_untouched_and_its_removed_steps_come_back(start, draft):
    user = start()
    editor = edit(user)
    assert editor.history.lesson == read_lesson(RELEASED)
    assert not editor.bar.drafts.isEnabled()
    press_button(user, "done")
    assert user.window.lesson_player.card.title.text() == "Frustration"
    assert user.snapshot.tick == 5
    assert draft.read_bytes() == RELEASED.read_bytes()

    edit(user)
    user.press(Qt.Key_Delete)
    user.press(Qt.Key_Delete)
    press_button(user, "done")
    assert read_draft(draft).states == {}
    edit(user)
    user.undo()
    user.undo()
    user.window.close()
    assert read_lesson(draft) == read_lesson(RELEASED)


def test_typing_is_autosaved_once_for_a_backlog_and_closing_keeps_the_last_key(start, draft):
    user = start()
    editor = edit(user)
    note = editor.pane.words.fields["note"].box
    user.qtbot.keyClicks(note, "Mind the sign")
    user.wait_until(lambda: read_draft(draft).steps[-1].note == "Mind the sign")
    free = threading.Event()
    with mock.patch.object(drafts, "write_lesson", wraps=drafts.write_lesson) as write:
        user.window.jobs.start("Something slow", partial(free.wait, 30), lambda _: None)
        for title in ("Week 2", "Week 3", "Week 4"):
            paste(user, editor.bar.name, title)
            user.window.author.keeper.keep()
        free.set()
        user.settle()
    assert (write.call_count, read_draft(draft).title) == (1, "Week 4")
    user.qtbot.keyClicks(note, "!")
    user.window.close()
    assert read_draft(draft).steps[-1].note == "Mind the sign!"


def test_no_field_cuts_text_and_the_editor_says_what_is_too_long(start, draft):
    def boxes(editor):
        pane = editor.pane
        fields = *pane.words.fields.values(), pane.derivation.lines, pane.question.ask
        return [editor.bar.name, *(field.box for field in fields)]

    user = start()
    editor = edit(user)
    save = editor.bar.commands["save"]
    paste(user, editor.pane.words.fields["watch"].box, "w" * 2000)
    assert save.isEnabled()
    paste(user, editor.pane.words.fields["text"].box, "c" * 2001)
    assert "“Caption” in step 2 has 2,001 characters" in editor.bar.fault.text()
    assert not save.isEnabled()
    long = "word " * 7000
    for box in boxes(editor):
        paste(user, box, long)
    user.settle()
    user.window.close()
    with pytest.raises(InputError, match="line 2: title: it has 35,000 characters"):
        read_lesson(draft)

    editor = edit(user := start())
    assert editor.bar.fault.isVisible()
    for box in boxes(editor):
        user.qtbot.keyClick(box, Qt.Key_End, CTRL)
        user.qtbot.keyClick(box, Qt.Key_End)
        user.qtbot.keyClicks(box, "!")
    step = editor.history.step
    words = [getattr(step, key) for key in editor.pane.words.fields if key != "points"]
    others = editor.history.lesson.title, *step.points, step.derivation[0].line, step.question.ask
    assert {*words, *others} == {long + "!"}
    for box in boxes(editor):
        paste(user, box, "x")
    assert not editor.bar.fault.isVisible()
    assert editor.bar.commands["save"].isEnabled()


def test_two_windows_share_a_draft_in_turns_and_both_keep_words_typed_at_once(start, draft):
    users = first, second = start(), start()
    for user, title in ((first, "A"), (second, "B"), (first, "C")):
        add_view(user, title)
        press_button(user, "done")
    assert titles(read_draft(draft))[2:] == ["A", "B", "C"]
    assert list(draft.parent.glob("*.toml")) == [draft]

    editors = [edit(user) for user in users]
    for user, editor, title in zip(users, editors, ("Mine", "Yours"), strict=True):
        user.focus()
        type_into(user, editor.pane.words.fields["title"], title)
    first.window.close()
    press_button(second, "done")
    editor = edit(second)
    assert titles(editor.history.lesson)[-1] == "Yours"
    (other,) = editor.bar.drafts.actions()
    assert "5 steps" in other.text()
    other.trigger()
    second.settle()
    assert titles(editor.history.lesson)[-1] == "Mine"


def test_a_draft_that_cannot_be_opened_is_never_overwritten(start, draft):
    draft.write_text("title = 'Half a draft")
    user = start()
    user.press(Qt.Key_L, CTRL)
    assert "left as it is" in user.window.author.editor.bar.fault.text()
    user.window.close()
    assert draft.read_text() == "title = 'Half a draft"
    (new,) = set(draft.parent.glob("*.toml")) - {draft}
    assert titles(read_draft(new)) == ["Three units, by hand"]


def test_a_draft_that_cannot_be_written_is_reported_and_tried_again_on_closing(start, draft):
    draft.chmod(0o444)
    user = start()
    editor = add_view(user, "Precious")
    user.wait_until(lambda: "read-only" in editor.bar.fault.text())
    for command in ("new", "done"):
        press_button(user, command)
    assert edit(user).history.lesson.steps == []
    draft.chmod(0o644)
    user.window.close()
    assert titles(read_draft(draft))[-1] == "Precious"


def test_borrowed_steps_are_added_once_and_a_locked_file_is_saved_beside(
    start, tmp_path, monkeypatch
):
    own = read_lesson(RELEASED)
    (key,) = own.states
    user = start()
    for lesson in (own, own.model_copy(update={"states": {key: "QUJD"}})):
        user.window.author.adopt(lesson)
        user.settle()
    editor = user.window.author.editor
    joined = editor.history.lesson
    assert [joined.states[step.state] for step in joined.steps[1:]] == [own.states[key], "QUJD"]
    assert "Step 3 cannot be shown" in editor.bar.fault.text()
    press_button(user, "remove")
    replace = Path.replace

    def refusing(source, target):
        if target.name == "week.toml":
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)
    press_button(user, "save")
    user.name_file(tmp_path / "week.toml")
    kept = tmp_path / "week (2).toml"
    assert f"kept as {kept}" in editor.bar.fault.text()
    assert f"kept as {kept}" in user.notice
    assert read_lesson(kept) == own
