"""Whatever restarts or replaces a run can be undone, and unsaved work stays in the list."""

import gc

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from gui.documents import run_storage
from simulator import Run
from simulator.core.timeline import Timeline
from simulator.lessons.schema import Lesson
from simulator.runs.saving import read_saved
from simulator.runs.scenes import Scene

CTRL = Qt.ControlModifier
ENCODER = "The 4-2-4 encoder"


def train(user, steps=3):
    for _ in range(steps):
        user.press(Qt.Key_Right)
    return user.snapshot.tick


def stroke(user, down=0.25):
    """Across the first picture of the Memory tab's easel."""
    canvas = user.tab.view.canvas
    box = canvas.picture_boxes()[0]
    y = round(box.top() + down * box.height())
    user.drag(canvas, QPoint(round(box.left()) + 5, y), QPoint(round(box.right()) - 5, y))


def rewind_and_edit(user):
    for _ in range(2):
        user.press(Qt.Key_Left)
    user.enter(user.tab.sidebar.form.editors["rate"], "1")


def other_patterns(user):
    user.press(Qt.Key_E)
    user.click(user.dialog().use)
    user.focus()


RESTARTS = {
    "reset": lambda user: user.press(Qt.Key_R),
    "new seed": lambda user: user.press(Qt.Key_N),
    "typed seed": lambda user: user.enter(user.transport.seed, "77"),
    "setting": lambda user: user.enter(user.tab.sidebar.form.editors["hidden"], "3"),
    "patterns": other_patterns,
    "rewind and edit": rewind_and_edit,
}


@pytest.mark.parametrize("restart", RESTARTS)
def test_a_restart_spares_the_file_and_can_be_undone(open_scene, tmp_path, restart):
    path = tmp_path / "mine.bms"
    run = Run("encoder-4-2-4")
    run.step(5)
    run.save(path)
    content = path.read_bytes()
    user = open_scene(path)
    trained = user.snapshot
    RESTARTS[restart](user)
    restarted = user.snapshot
    assert restarted.tick < trained.tick
    assert "Ctrl+Z undoes that" in user.notice
    assert user.listed == ["mine.bms", "mine.bms (new run)"]
    user.press(Qt.Key_S, CTRL)
    user.dialog(QFileDialog).reject()
    user.focus()
    assert path.read_bytes() == content
    user.undo()
    assert (user.tab.shown.end, user.listed) == (trained.tick, ["mine.bms"])
    user.tab.runner.seek(trained.tick)
    user.settle()
    assert np.array_equal(user.snapshot.network.weights, trained.network.weights)
    user.redo()
    assert (user.snapshot.tick, user.snapshot.seed) == (restarted.tick, restarted.seed)
    assert user.snapshot.parameters == restarted.parameters
    user.undo()
    user.press(Qt.Key_S, CTRL)
    assert user.notice == "Saved mine.bms."


def test_a_save_right_behind_a_reset_does_not_reach_the_file(open_scene, tmp_path):
    user = open_scene("encoder-4-2-4")
    train(user)
    user.pick_file(Qt.Key_S, tmp_path / "mine.bms")
    content = (tmp_path / "mine.bms").read_bytes()
    user.press(Qt.Key_R, settle=False)
    user.press(Qt.Key_S, CTRL)
    assert user.dialog(QFileDialog)
    assert (tmp_path / "mine.bms").read_bytes() == content


@pytest.mark.usefixtures("any_training_counts")
def test_unsaved_training_stays_listed_and_autosaved(open_scene, tmp_path):
    user = open_scene("encoder-4-2-4", home=tmp_path)
    tick = train(user)
    user.autosave()
    user.press(Qt.Key_N)
    assert user.listed == [f"{ENCODER} (trained)"]
    assert f"“{ENCODER} (trained)” stays in the list" in user.notice
    assert not user.window.findChildren(QMessageBox)
    assert [scene.recording.now.tick for scene in user.autosave()] == [tick]
    user.choose(user.tab.sidebar.choice, f"{ENCODER} (trained)")
    assert (user.snapshot.tick, user.tab.panels.stage.caption) == (tick, f"{ENCODER} (trained)")


@pytest.mark.usefixtures("any_training_counts")
def test_undo_keeps_the_training_that_it_leaves(open_scene):
    user = open_scene("encoder-4-2-4")
    user.press(Qt.Key_N)
    tick = train(user)
    user.undo()
    assert (user.snapshot.tick, user.snapshot.seed) == (0, 2)
    user.press(Qt.Key_N)  # nothing is left to redo
    user.choose(user.tab.sidebar.choice, f"{ENCODER} (trained)")
    assert user.snapshot.tick == tick


def test_paced_learning_counts_the_time_that_was_watched(open_scene):
    user = open_scene("encoder-4-2-4")
    user.enter(user.transport.count, "12")
    user.click(user.transport.run_button)
    learned = user.tab.runner.activity.learning
    assert learned >= 10 / user.tab.speed  # a lower bound, which holds on any machine
    user.press(Qt.Key_D, settle=False)
    user.wait_until(lambda: user.snapshot.mode == "dream")
    learned, steps = user.tab.runner.activity.learning, user.tab.runner.activity.steps
    user.wait_until(lambda: user.tab.runner.activity.steps > steps + 2)
    assert user.tab.runner.activity.learning == learned


@pytest.mark.usefixtures("any_training_counts")
@pytest.mark.parametrize("way", ["retrain", "resize", "data"])
def test_dropping_a_stacks_training_can_be_undone(open_scene, way):
    user = open_scene("build-a-stack", hidden="20")
    user.tab.set_pace("batch", 1)
    train(user)
    weights = user.snapshot.machine().layers[0].weights
    actions = [*user.tab.edit_actions, *user.tab.view.data.menu().actions()]
    if way == "resize":
        user.enter(user.tab.sidebar.form.editors["hidden"], "10")
    else:
        word = "a&gain" if way == "retrain" else "14"
        next(item for item in actions if word in item.text()).trigger()
        user.wait_until(lambda: user.listed)
        user.settle()
    assert [title.endswith("(trained)") for title in user.listed] == [True]
    assert not np.array_equal(user.snapshot.machine().layers[0].weights, weights)
    user.undo()
    assert np.array_equal(user.snapshot.machine().layers[0].weights, weights)


def test_idle_resets_sliders_and_strokes_pile_nothing_up(open_scene):
    user = open_scene("hopfield")
    opening = user.snapshot.parameters
    slider = user.tab.sidebar.form.sliders["noise"]
    for across in (20, 40, 60):
        user.click(slider, QPoint(across, slider.height() // 2))
    user.undo()
    assert (user.snapshot.parameters, user.window.menus.undo.isEnabled()) == (opening, False)
    for down in (0.25, 0.55):
        stroke(user, down)
        tick = train(user)
        user.press(Qt.Key_R)
        assert (user.listed, user.notice) == ([], "")
    user.undo()
    assert user.snapshot.tick == tick


def test_each_new_seed_is_a_step_of_its_own(open_scene):
    user = open_scene("three-units")
    seeds = []
    for _ in range(3):
        seeds.append(user.snapshot.seed)
        user.press(Qt.Key_N)
    for _ in range(3):
        user.press(Qt.Key_Z, CTRL, settle=False)
    user.settle()
    assert user.snapshot.seed == seeds[0]
    user.redo()
    assert user.snapshot.seed == seeds[1]


def test_a_cleared_drawing_comes_back(open_scene):
    user = open_scene("hopfield")
    stroke(user)
    drawing = user.snapshot.cue
    for _ in range(2):
        user.press(Qt.Key_C)
    assert not user.snapshot.cue.any()
    assert user.listed == ["A Hopfield net remembers (edited)"]
    for _ in range(2):
        user.undo()
    assert np.array_equal(user.snapshot.cue, drawing)
    assert user.listed == []


def test_points_that_were_undone_stay_away_from_the_next_stroke(open_scene):
    user = open_scene("gan-plane")
    plane = user.tab.view.plane
    user.press(Qt.Key_W)
    centre = plane.data_map().box.center().toPoint()
    user.drag(plane, centre - QPoint(80, 0), centre - QPoint(60, 0))
    while user.window.menus.undo.isEnabled():
        user.undo()
    centre = plane.data_map().box.center().toPoint()
    user.drag(plane, centre + QPoint(60, 0), centre + QPoint(80, 0))
    target = user.snapshot.setup.target
    assert target.in_own_units(target.data)[:, 0].min() > 0


def test_network_edits_and_restarts_are_undone_in_order(open_scene):
    user = open_scene("three-units")

    def state():
        return user.snapshot.network.weights[0, 1], user.snapshot.seed, user.snapshot.tick

    def set_weight(text):
        user.click(user.tab.view.graph, user.edge(0, 1))
        user.enter(user.tab.view.editor.value, text)

    train(user, 2)
    states = [state()]
    for act in (lambda: set_weight("5"), lambda: user.press(Qt.Key_N), lambda: set_weight("7")):
        act()
        states.append(state())
    for expected in states[-2::-1]:
        user.undo()
        assert state() == expected
    for expected in states[1:]:
        user.redo()
        assert state() == expected


def test_undoing_a_network_edit_from_the_past_drops_no_steps(open_scene):
    user = open_scene("three-units")
    train(user, 2)
    user.click(user.tab.view.graph, user.edge(0, 1))
    user.enter(user.tab.view.editor.value, "5")
    user.press(Qt.Key_Left)
    user.undo()
    assert (user.snapshot.network.weights[0, 1], user.tab.shown.end) == (1, 2)


def test_two_pastes_are_two_documents(open_scene):
    user = open_scene("three-units")
    user.paste("0\t1.5\n1.5\t0\n")
    user.press(Qt.Key_Insert)
    user.paste("0\t-2\n-2\t0\n")
    assert user.listed == ["Pasted cells", "Pasted cells (2)"]
    user.choose(user.tab.sidebar.choice, "Pasted cells")
    assert user.snapshot.network.size == 3
    user.choose(user.tab.sidebar.choice, "Pasted cells (2)")
    assert user.snapshot.network.weights[0, 1] == -2


def test_files_of_one_name_are_told_apart(open_scene, tmp_path):
    paths = [tmp_path / folder / "net.bms" for folder in ("monday", "friday")]
    for path in paths:
        path.parent.mkdir()
        Run("three-units").save(path)
    user = open_scene(paths[0])
    user.pick_file(Qt.Key_O, paths[0])
    assert user.listed == ["net.bms"]  # the first was unchanged
    user.press(Qt.Key_Insert)
    for path in paths:
        user.pick_file(Qt.Key_O, path)
    assert user.listed == ["net.bms", "net.bms (2)", "net.bms (in friday)"]
    user.choose(user.tab.sidebar.choice, "net.bms")
    assert user.snapshot.network.size == 4


def test_a_drawing_on_the_stack_outlasts_a_change_of_scene(open_scene):
    user = open_scene("draw-a-digit")
    view = user.tab.view.round_trip
    centre = view.pad().center().toPoint()
    user.tab.set_pace("pass", 1000)
    user.drag(view, centre - QPoint(0, 30), centre + QPoint(0, 30))
    drawing = user.snapshot.round_trip.picture
    user.press(Qt.Key_PageDown)
    user.choose(user.tab.sidebar.choice, *user.listed)
    assert np.array_equal(user.snapshot.round_trip.picture, drawing)
    user.press(Qt.Key_C)
    user.undo()
    assert np.array_equal(user.snapshot.round_trip.picture, drawing)


@pytest.mark.usefixtures("any_training_counts")
def test_a_lesson_leaves_only_what_the_user_drew(open_scene):
    actions = [{"say": "Learn", "step": 20}, {"say": "Again", "reset": True, "step": 2}]
    steps = [
        {"title": "Learn", "text": "…", "scene": "encoder-4-2-4", "actions": actions},
        {"title": "Draw", "text": "…", "scene": "hopfield"},
        {"title": "Hebb", "text": "…", "scene": "hebb"},
    ]
    user = open_scene("hopfield")
    user.window.lesson_player.begin(Lesson.model_validate({"title": "Mine", "step": steps}))
    user.settle()
    for _ in range(3):
        user.press(Qt.Key_PageDown)
        assert user.notice == ""
    stroke(user)
    drawing = user.snapshot.cue
    user.press(Qt.Key_PageDown)
    titles = [document.title for document in user.window.documents.unsaved()]
    assert titles == ["A Hopfield net remembers (edited)"]
    user.press(Qt.Key_PageDown)
    user.choose(user.tab.sidebar.choice, *titles)
    assert np.array_equal(user.snapshot.cue, drawing)


def test_a_note_of_the_timeline_outlasts_the_rewind(open_scene, monkeypatch):
    seeking = Timeline.seeking

    def seek_with_a_note(timeline, tick):
        timeline.notes.append("It starts here.")
        yield from seeking(timeline, tick)

    user = open_scene("three-units")
    train(user)
    with monkeypatch.context() as patch:
        patch.setattr(Timeline, "seeking", seek_with_a_note)
        user.press(Qt.Key_Left)
    user.press(Qt.Key_Left)
    assert user.notice == "It starts here."
    user.window.notices.reading_time.timeout.emit()
    assert user.notice == ""


@pytest.mark.parametrize(
    ("has_home", "limit"), [(True, "MOST_IN_MEMORY"), (False, "MOST_BYTES_IN_MEMORY")]
)
def test_older_runs_move_to_disk_and_come_back(open_scene, tmp_path, monkeypatch, has_home, limit):
    def runs_in_memory():
        gc.collect()
        return sum(type(o) is Scene and o.recording is not None for o in gc.get_objects())

    monkeypatch.setattr(run_storage, limit, 1)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    user = open_scene("three-units", home=tmp_path / "home" if has_home else None)
    before = runs_in_memory()
    for extra in range(1, 6):
        for _ in range(extra):
            user.press(Qt.Key_Insert)
        user.choose(user.tab.sidebar.choice, "Three units, by hand")
    user.wait_until(lambda: not user.window.documents.store.busy)
    assert len(list(tmp_path.rglob("*.bms"))) == 4
    assert runs_in_memory() - before <= 1
    user.choose(user.tab.sidebar.choice, "Three units, by hand (edited)")
    assert user.snapshot.network.size == 4
    for _ in range(2):
        user.undo()
    assert user.snapshot.network.size == 8
    user.press(Qt.Key_Q, CTRL)
    user.answer("Discard all 5")
    assert not list(tmp_path.rglob("*.bms"))


def test_a_file_that_another_window_saved_is_not_replaced_unasked(open_scene, tmp_path):
    def units_in(name):
        return read_saved(tmp_path / name).recording.now.snapshot().network.size

    Run("three-units").save(tmp_path / "net.bms")
    users = [open_scene(tmp_path / "net.bms") for _ in range(2)]
    for extra, user in enumerate(users, 1):
        user.focus()
        for _ in range(extra):
            user.press(Qt.Key_Insert)
        user.press(Qt.Key_S, CTRL)
    user.answer("Cancel")
    assert units_in("net.bms") == 4
    user.press(Qt.Key_S, CTRL)
    user.answer("Keep both")
    assert (units_in("net.bms"), units_in("net (2).bms")) == (4, 5)
    Run("three-units").save(tmp_path / "net (2).bms")
    user.press(Qt.Key_S, CTRL)
    user.answer("Replace")
    assert units_in("net (2).bms") == 5
    user.press(Qt.Key_Insert)
    user.press(Qt.Key_S, CTRL, settle=False)
    user.press(Qt.Key_S, CTRL)  # its own save, not yet reported, is no conflict
    assert (units_in("net (2).bms"), user.notice) == (6, "Saved net (2).bms.")
    assert not any(box.isVisible() for box in user.window.findChildren(QMessageBox))
