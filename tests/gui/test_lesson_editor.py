import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt

from gui.teaching.editor.thumbnails import MOST_KEPT
from simulator.lessons.lesson_files import read_draft, read_lesson
from tests.decks import pdf_of
from tests.gui.own_lesson import (
    CTRL,
    NOTE,
    QUESTION,
    build_own_lesson,
    click_step,
    drop,
    open_form,
    press_button,
    type_into,
)
from tests.support import fingerprint


@pytest.fixture
def user(open_scene, tmp_path):
    return open_scene("three-units", home=tmp_path / "home")


def outline(user):
    steps = user.window.author.history.lesson.steps
    return [step.title or (step.page if "pdf" in step.slide else step.slide) for step in steps]


def words_on_stage(user):
    return " ".join(getattr(item, "text", "") for item in user.window.lesson_player.stage.items)


def test_a_lesson_is_built_saved_moved_and_presented(user, open_scene, two_screens, tmp_path):
    own = build_own_lesson(user, tmp_path)
    user.window.close()
    (tmp_path / "elsewhere").mkdir()
    moved = own.path.rename(tmp_path / "elsewhere" / "lecture.toml")
    assert f'speaker = "{NOTE}"' in moved.read_text()

    user = open_scene("three-units")
    user.pick_file(Qt.Key_O, moved)
    two_screens.present(user)
    player = user.window.lesson_player
    pages = [player.stage.slide_view.slide]
    for state in own.states:
        user.press(Qt.Key_PageDown)
        assert fingerprint(user.snapshot) == state
        assert NOTE in two_screens.words_on("laptop")
        assert QUESTION in two_screens.words_on("projector")
        assert NOTE not in two_screens.words_on("projector")
    user.wait_until(lambda: user.press(Qt.Key_PageDown) or player.progress.revealed)
    assert player.progress.value == own.energy == -3.5
    assert NOTE not in two_screens.words_on("projector")
    for _ in range(2):
        user.press(Qt.Key_PageDown)
        pages.append(player.stage.slide_view.slide)
    assert [deck.text_of(page) for deck, page in pages] == ["Energy", "Annealing", "Summary"]


def test_slides_are_ordered_given_views_and_renewed_and_all_is_undone(user, tmp_path):
    user.press(Qt.Key_L, CTRL)
    (deck := tmp_path / "deck.pdf").write_bytes(pdf_of(["one", "two", "three"]))
    drop(user, user.window, deck)
    editor = user.window.author.editor
    strip = editor.bar.strip
    assert outline(user) == [1, 2, 3]
    assert [item.text()[:17] for item in editor.bar.drafts.actions()] == ["My lesson (1 step"]
    versions = [editor.history.lesson]

    def expect(*steps):
        assert outline(user) == list(steps)
        versions.append(editor.history.lesson)

    user.drag(strip.viewport(), strip.box_of(0).center(), strip.box_of(1).topRight())
    expect(2, 1, 3)
    user.press(Qt.Key_Left, CTRL)
    expect(1, 2, 3)
    user.press(Qt.Key_Right)
    press_button(user, "desk")
    assert not editor.pane.isVisible()
    user.press(Qt.Key_Right)
    state = fingerprint(user.snapshot)
    press_button(user, "beside")
    expect(1, 2, 3)
    stage = user.window.lesson_player.stage
    assert (list(stage.page.views), fingerprint(user.snapshot)) == (["slide", "stage"], state)
    press_button(user, "separate")
    assert [step.is_live for step in editor.history.lesson.steps] == [False, False, True, False]
    press_button(user, "undo")
    Image.new("RGB", (64, 36), "red").save(picture := tmp_path / "photo.png")
    drop(user, editor.pane, picture)
    expect(1, 2, "photo.png", 3)
    click_step(user, 3)
    user.press(Qt.Key_D, CTRL)
    expect(1, 2, "photo.png", 3, 3)
    deck.write_bytes(pdf_of(["new", "one", "two", "three"]))
    user.pick_file(Qt.Key_O, deck)
    user.answer("Take the new version")
    expect(1, 2, 3, "photo.png", 4, 4)
    assert "Pages added: 1; removed: 0" in user.notice
    assert editor.history.lesson.steps[2].is_live
    user.pick_file(Qt.Key_O, picture.rename(tmp_path / "other.png"))
    user.click(user.dialog().as_slide)
    user.focus()
    assert "other.png" in outline(user)
    strip.setFocus()
    for version in reversed(versions):
        user.undo()
        assert editor.history.lesson == version
    user.redo()
    assert outline(user) == [2, 1, 3]


def test_a_long_deck_is_zoomed_and_inked_and_a_damaged_one_changes_nothing(user, tmp_path):
    (deck := tmp_path / "long.pdf").write_bytes(pdf_of(map(str, range(200))))
    user.pick_file(Qt.Key_O, deck)
    strip = user.window.author.editor.bar.strip
    user.wait_until(lambda: strip.thumbnails.images)
    user.press(Qt.Key_End)
    assert strip.viewport().rect().contains(strip.box_of(199).center())
    assert len(strip.thumbnails.images) < 30 < MOST_KEPT
    editor = user.window.author.editor
    stage = user.window.lesson_player.stage
    clicks = open_form(user, "Clicks")
    user.click(clicks.tools["zoom"])
    page = stage.slide_view.box.toRect()
    user.drag(clicks.picker, page.center(), page.bottomRight())
    (area,) = editor.history.step.actions[0].zoom
    shares = [float(share) for share in area.removeprefix("area ").split()]
    assert shares == pytest.approx([0.5] * 4, abs=0.005)  # of the page too, as in the hall
    user.press(Qt.Key_Delete)
    user.press(Qt.Key_P)
    user.drag(user.window.pen.layer, page.topLeft() + QPoint(9, 9), page.center())
    user.press(Qt.Key_Escape)
    type_into(user, editor.bar.name, "Week 5")
    assert (len(editor.history.step.ink), editor.history.step.actions) == (1, [])

    (damaged := tmp_path / "damaged.pdf").write_bytes(deck.read_bytes()[:300])
    drop(user, editor.bar, damaged)
    assert "damaged.pdf: this PDF is damaged" in user.notice
    assert outline(user) == list(range(1, 201))


def test_the_forms_reach_the_stage_and_a_faulty_step_is_not_saved(user, tmp_path):
    (path := tmp_path / "old.toml").write_text(
        'title = "Old"\nformat = 2\n[[step]]\nscene = "three-units"\nviews = ["stage"]\n'
        'topic = "Kept"\nderivation = ["a = 1", { line = "b = 2", step = 1 }]\n'
    )
    user.pick_file(Qt.Key_O, path)
    user.window.author.edit_lesson_on_show()
    user.settle()
    editor = user.window.author.editor
    words = editor.pane.words.fields
    user.press(Qt.Key_PageDown)
    user.press(Qt.Key_PageDown)
    type_into(user, words["text"], "Typed")
    assert ("Typed" in words_on_stage(user), user.snapshot.tick) == (True, 1)
    user.choose(editor.pane.views.choices[1], user.tab.view_titles["matrix"])
    assert list(user.window.lesson_player.stage.frames) == ["stage", "matrix"]
    press_button(user, "capture")
    assert (editor.history.step.text, user.snapshot.tick) == ("Typed", 1)

    lines = open_form(user, "Derivation").lines
    lines.setFocus()
    user.press(Qt.Key_End, CTRL)
    user.qtbot.keyClicks(lines.box, r" + \frac{1}{")
    assert lines.fault.text().startswith("Line 2: ")
    press_button(user, "save")
    assert "The fault is in step 1, derivation 2" in editor.bar.fault.text()
    user.qtbot.keyClicks(lines.box, "2}")
    assert not lines.fault.isVisible()

    question = open_form(user, "Question")
    type_into(user, question.ask, "Why?")
    press_button(user, "save")
    assert "step 1, question: it has no answer yet" in editor.bar.fault.text()
    user.click(question.lettered, QPoint(8, 8))
    for choice, text in zip(question.rows, ("Heat", "Cold"), strict=False):
        type_into(user, choice.words, text)
    user.click(question.rows[1].right, QPoint(8, 8))
    asked = editor.history.step
    user.click(question.remove)
    assert "Why" not in words_on_stage(user)
    press_button(user, "undo")
    user.press(Qt.Key_S, CTRL)
    user.name_file(saved := tmp_path / "new.toml")
    (step,) = read_lesson(saved).steps
    assert step == asked
    assert (step.topic, step.question.options, step.question.answer) == (
        "Kept",
        ["Heat", "Cold"],
        "Cold",
    )
    assert (step.derivation[1].line, step.derivation[1].step) == (r"b = 2 + \frac{1}{2}", 1)
    assert read_draft(path).steps[0].text == ""

    user.press(Qt.Key_F5)
    user.press(Qt.Key_L, CTRL)
    assert (editor.pane.isVisible(), editor.bar.isVisible()) == (False, False)
    assert user.window.lesson_player.progress.place == 0


def test_recorded_clicks_replay_exactly_and_can_be_reworked(user):
    user.press(Qt.Key_L, CTRL)
    editor = user.window.author.editor
    clicks = open_form(user, "Clicks")
    graph = user.tab.view.graph
    first, second, _ = user.snapshot.network.names

    def pick(tool, unit):
        user.click(clicks.tools[tool])
        point = graph.mapTo(user.window.lesson_player.stage, user.unit(unit))
        user.click(clicks.picker, point)

    pick("hide at first", 1)
    user.click(clicks.record)
    states = []
    for act in (
        lambda: user.press(Qt.Key_Right),
        lambda: user.click(graph, user.unit(0)) or user.press(Qt.Key_C),
        lambda: pick("point", 0),
        lambda: clicks.reveal.menu().actions()[0].trigger(),
        lambda: user.choose(editor.pane.views.choices[1], "Its working"),
        lambda: user.click(user.transport.seed_button),
        lambda: user.click(user.transport.step_button),
    ):
        act()
        user.settle()
        states.append(fingerprint(user.snapshot))
    user.click(clicks.record)
    step = editor.history.step
    assert step.hide == step.actions[3].reveal == [f"neuron {second}"]
    assert (step.actions[2].point, step.actions[4].views) == (
        [f"neuron {first}"],
        ["stage", "formula"],
    )
    open_form(user, "Words")
    for state in states:
        user.press(Qt.Key_PageDown)
        assert fingerprint(user.snapshot) == state

    open_form(user, "Clicks")
    user.click(clicks.list.viewport(), clicks.list.visualItemRect(clicks.list.item(1)).center())
    assert fingerprint(user.snapshot) == states[1]
    type_into(user, clicks.say, "Clamp it")
    type_into(user, clicks.caption, "Clamped")
    assert "Clamped" in words_on_stage(user)
    user.click(clicks.up)
    assert (editor.history.step.actions[0].say, user.snapshot.tick) == ("Clamp it", 0)
    user.click(clicks.remove)
    assert len(editor.history.step.actions) == 6
    for _ in range(4):
        press_button(user, "undo")
    assert editor.history.step == step

    user.click(clicks.record)
    user.press(Qt.Key_Left)
    user.wait_until(lambda: not editor.recording.on)
    assert "a click cannot repeat rewinding" in editor.bar.fault.text()
    assert editor.history.step == step
