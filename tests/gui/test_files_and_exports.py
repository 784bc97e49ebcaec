import csv
import sys
import xml.etree.ElementTree as ET

import av
import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QLineEdit

from gui import theme
from gui.preferences import Preferences
from simulator import Run, read_problem
from tests.support import SAMPLES

CTRL, BOTH = Qt.ControlModifier, Qt.ControlModifier | Qt.ShiftModifier


def export(user, panel, item):
    panel.export.menu().actions()[item].trigger()
    user.settle()


def rows_of(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_files_open_in_the_right_tab_and_a_bad_one_leaves_the_work(open_scene, tmp_path):
    user = open_scene("three-units")
    user.press(Qt.Key_Right)
    user.pick_file(Qt.Key_O, SAMPLES / "short-row.csv")
    preview = user.dialog()
    assert preview.fault.text().startswith("line 3")
    assert not preview.confirm.isEnabled()
    user.qtbot.keyClick(preview, Qt.Key_Escape)
    user.focus()
    user.pick_file(Qt.Key_O, SAMPLES / "no-terms.qubo")
    assert ("holds no problem" in user.notice, user.snapshot.tick) == (True, 1)
    user.pick_file(Qt.Key_O, SAMPLES / "not-symmetric.csv")
    user.click(user.dialog().average)
    user.confirm()
    assert (user.tab.name, user.tab.panels.stage.caption) == ("search", "not-symmetric.csv")
    user.pick_file(Qt.Key_E, tmp_path / "mine")
    saved = read_problem(tmp_path / "mine.json").network
    assert np.array_equal(saved.weights, user.snapshot.network.weights)
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(SAMPLES / "thirteen-rows.csv")])
    user.window.dropEvent(QDropEvent(QPointF(), Qt.CopyAction, dropped, Qt.NoButton, Qt.NoModifier))
    assert user.dialog().summary.text().startswith("12 distinct patterns")
    user.confirm()
    assert (user.tab.name, user.notice) == ("learning", "")


def test_pasted_cells_can_be_corrected(open_scene):
    user = open_scene("three-units")
    QApplication.clipboard().setText("<i>T\t1\t1\t1\t0\t1\t0\r\nL\t1\t0\t0\t1\t1\t1\r\n")
    user.press(Qt.Key_V, CTRL)
    editors = user.dialog().form.editors
    editors["labels"].entered.emit(1.0)
    editors["use"].setCurrentText("Hopfield memories")
    editors["use"].activated.emit(0)
    editors["width"].entered.emit(3.0)
    user.settle()
    user.confirm()
    memories = user.snapshot.memories
    assert (user.tab.name, memories.names, memories.shape) == ("memory", ("<i>T", "L"), (2, 3))


def test_saving_keeps_the_layout_and_closing_asks_first(open_scene, tmp_path):
    user = open_scene("three-units", home=tmp_path / "home")
    user.press(Qt.Key_Right)
    user.drag(user.tab.view.graph, user.unit(0), user.unit(0) + QPoint(-90, 40))
    user.choose(user.tab.panels.slots[0].choice, "Weight matrix")
    user.press(Qt.Key_G)
    user.enter(user.tab.sidebar.form.editors["temperature"], "3")
    user.press(Qt.Key_T, CTRL)
    place = user.unit(0)
    user.press(Qt.Key_Q, CTRL)
    user.answer("Cancel")
    user.press(Qt.Key_Q, CTRL)
    user.answer("Save…")
    name = user.dialog().findChild(QLineEdit, "fileNameEdit")
    name.setText(str(tmp_path / "mine"))
    user.qtbot.keyClick(name, Qt.Key_Return)
    user.wait_until(user.window.isHidden)
    remembered = Preferences(tmp_path / "home").values
    assert (remembered.theme, remembered.recent) == ("dark", [str(tmp_path / "mine.bms")])
    user = open_scene("em", home=tmp_path / "home")
    user.window.opener.recent.aboutToShow.emit()
    user.window.opener.recent.actions()[0].trigger()
    user.settle()
    assert (user.snapshot.tick, user.snapshot.temperature, user.tab.grain) == (1, 3, "sweep")
    assert (user.unit(0), user.tab.panels.slots[0].name) == (place, "matrix")
    user.press(Qt.Key_Right)
    user.press(Qt.Key_S, CTRL)
    assert Run(tmp_path / "mine.bms").metrics["energy"] == user.snapshot.energy
    user.press(Qt.Key_Q, CTRL, settle=False)
    assert user.window.isHidden()


def test_a_pinned_run_stays_under_the_next_and_is_exported_with_it(open_scene, tmp_path):
    user = open_scene("hopfield")
    user.press(Qt.Key_G)
    user.press(Qt.Key_Right)
    energies = user.snapshot.trace.rows[:, 1].tolist()
    user.press(Qt.Key_P, CTRL)
    user.enter(user.tab.sidebar.form.editors["noise"], "0.4")
    export(user, user.tab.panels.slots[0], 2)
    user.name_file(tmp_path / "energy.csv")
    pinned = [
        float(row[2]) for row in rows_of(tmp_path / "energy.csv") if row[0] == "pinned: energy"
    ]
    assert pinned[:-1] == energies
    user.press(Qt.Key_P, BOTH)
    assert not any("pinned" in row[0] for row in user.tab.panels.slots[0].view.sheet())


def test_a_sweep_runs_in_the_background_and_can_be_cancelled(open_scene):
    user = open_scene("necker-cube")
    user.press(Qt.Key_W, BOTH)
    dialog = user.dialog()
    dialog.values.setText("2, x")
    user.click(dialog.start)
    user.wait_until(dialog.start.isEnabled)
    assert "sweeps: must be a valid integer" in dialog.status.text()
    dialog.values.setText("2, 200")
    user.click(dialog.start)
    user.wait_until(dialog.start.isEnabled)
    assert (dialog.status.text(), dialog.plotted.currentText()) == ("20 of 20 runs.", "success")
    assert dialog.chart.curve("mean").y[0] < dialog.chart.curve("mean").y[1]
    dialog.values.setText("1000000")
    user.click(dialog.start)
    user.click(dialog.cancel)
    assert dialog.status.text().startswith("Cancelled")
    assert user.snapshot.tick == 0


def test_pictures_numbers_traces_and_scripts_keep_names_as_text(open_scene, tmp_path):
    path = tmp_path / ("&amp;net.json" if sys.platform == "win32" else "<b>net.json")
    path.write_text('{"names": ["=1+1", "<b>&"], "weights": [[0, 2], [2, 0]]}')
    user = open_scene(path, theme="dark")
    user.press(Qt.Key_Right)
    stage = user.tab.panels.stage
    for kind in ("PNG", "SVG", "PDF"):
        export(user, stage, 1)
        editor = user.dialog().form.editors["format"]
        editor.setCurrentText(kind)
        editor.activated.emit(0)
        user.confirm()
        user.name_file(tmp_path / "picture")
    image = Image.open(tmp_path / "picture.png")
    assert (image.width, image.getpixel((2, 2)), theme.look.name) == (1772, (255,) * 3, "dark")
    assert len(image.getcolors(10**6)) > 100
    assert "w > 0" in "".join(ET.parse(tmp_path / "picture.svg").getroot().itertext())
    assert (tmp_path / "picture.pdf").read_bytes().startswith(b"%PDF")
    export(user, stage, 0)
    assert QApplication.clipboard().image().width() == 2 * stage.width()
    export(user, stage, 2)
    user.name_file(tmp_path / "weights.csv")
    assert rows_of(tmp_path / "weights.csv")[:2] == [["", "'=1+1", "<b>&"], ["'=1+1", "0.0", "2.0"]]
    user.press(Qt.Key_G)
    user.window.exports.save_trace()
    user.name_file(tmp_path / "steps.csv")
    assert [row[1] for row in rows_of(tmp_path / "steps.csv")] == ["unit", "'=1+1", "<b>&"]
    user.press(Qt.Key_C, BOTH)
    exec(QApplication.clipboard().text(), names := {})
    assert names["run"].metrics["energy"] == user.snapshot.energy


@pytest.mark.parametrize("kind", ["GIF", "MP4"])
def test_a_run_is_filmed(open_scene, tmp_path, kind):
    user = open_scene("two-cycle")
    user.press(Qt.Key_R, CTRL)
    for _ in range(2):
        user.press(Qt.Key_Right)
        user.qtbot.wait(250)
    user.press(Qt.Key_R, CTRL)
    user.answer(f"Save as {kind}…")
    user.name_file(tmp_path / "film")
    with av.open(tmp_path / f"film.{kind.lower()}") as film:
        frames = [frame.to_ndarray(format="gray").astype(int) for frame in film.decode(video=0)]
    assert len(frames) >= 3
    assert np.abs(frames[1] - frames[0]).max() > 150
