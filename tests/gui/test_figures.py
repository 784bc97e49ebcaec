"""Figures for a report, the whole of a panel's numbers, and a sweep's axis."""

import re
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QTableView

from gui import theme
from gui.documents.figure import Figure, FigureParameters
from gui.experiments.weight_table import WeightTable
from gui.graph.graph_state import GraphState
from gui.graph.view import GraphView
from gui.tabs.panel import Panel
from gui.theme.styling import apply_look
from gui.widgets.copyable_numbers import sheet_of
from gui.window.sweep_plot import SweepPlot
from simulator import Network
from simulator.boltzmann.network import BlankNetwork
from simulator.parameters import FormField
from simulator.runs.sweeps import Sweep, SweptRun

AWKWARD = ["<b>&amp;", "\"a\" 'b'", "bell\x07\x1b\uffff", "🙂", "long " * 60, "]]>"]


def contents(panel, suffix, title="", redraw=lambda: None, **settings):
    return Figure(panel, title, FigureParameters(format=suffix, **settings), redraw).contents()


def elements(svg, tag):
    return [*ET.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{tag}")]


def texts(svg):
    return [element.text for element in elements(svg, "text")]


def pick(dialog, kind):
    editor = dialog.form.editors["format"]
    editor.setCurrentText(kind)
    editor.activated.emit(0)


@pytest.fixture
def panel_of(qtbot):
    def panel_of(view):
        qtbot.addWidget(panel := Panel("A panel", view))
        apply_look(panel, "light", 1.0)
        panel.resize(300, 200)
        panel.show()
        return panel

    return panel_of


def random_network(size, names=None):
    upper = np.triu(np.random.default_rng(0).normal(size=(size, size)), 1)
    return Network(upper + upper.T, np.linspace(-1, 1, size), visible=size - 2, names=names)


def test_the_user_sets_title_size_and_font_and_the_window_stays(open_scene, tmp_path):
    user = open_scene("frustrated", theme="dark")
    user.click(user.tab.view.graph, user.unit(0))
    before = user.tab.panels.stage.grab().toImage()
    widths = []
    for kind in ("PDF", "SVG", "PNG"):
        user.tab.panels.stage.export.menu().actions()[1].trigger()
        dialog = user.dialog()
        widths.append(dialog.form.editors["format"].width())
        pick(dialog, kind)
        dialog.title.clear()
        user.qtbot.keyClicks(dialog.title, "Mine <1>")
        for name, text in (("width", "12.7"), ("height", "10.16"), ("font_size", "12")):
            user.enter(dialog.form.editors[name], text)
        user.confirm()
        user.name_file(tmp_path / "figure")
    assert min(widths) > 100  # the second and the third open with a row hidden
    image = Image.open(tmp_path / "figure.png")
    assert (image.size, round(image.info["dpi"][0])) == ((1500, 1200), 300)
    assert image.getpixel((1, 1)) == (255, 255, 255)
    assert re.search(rb"/MediaBox \[0 0 360\.?0* 288", (tmp_path / "figure.pdf").read_bytes())
    svg = (tmp_path / "figure.svg").read_bytes()
    root = ET.fromstring(svg)
    title = next(text for text in elements(svg, "text") if text.text == "Mine <1>")
    points = float(title.get("font-size")) * 360 / float(root.get("viewBox").split()[2])
    assert (root.get("width"), points) == ("127mm", pytest.approx(12, rel=0.01))
    assert "w > 0" in texts(svg)  # the key, where the window has the selected neuron's bias
    assert user.tab.view.graph.selection == ("a", "a")
    assert (theme.look.name, user.tab.panels.stage.grab().toImage()) == ("dark", before)


def test_a_size_that_cannot_be_drawn_is_refused_with_the_reason(open_scene):
    user = open_scene("three-units")
    user.window.exports.of_panel(user.tab.panels.stage, "picture")
    dialog = user.dialog()
    user.wait_until(lambda: not dialog.preview.image.isNull())
    user.enter(dialog.form.editors["font_size"], "30")
    assert ("30 pt needs at least" in dialog.fault.text(), dialog.confirm.isEnabled()) == (
        True,
        False,
    )
    user.enter(dialog.form.editors["font_size"], "10")
    width = dialog.form.editors["width"]
    dialog.activateWindow()
    user.wait_until(dialog.isActiveWindow)
    width.setFocus()
    user.qtbot.keyClick(width, Qt.Key_End)
    user.qtbot.keyClicks(width, "00")  # and no Return
    user.click(dialog.confirm)
    assert (dialog.isVisible(), dialog.fault.text()[:15]) == (True, "Width, cm: must")


@pytest.mark.parametrize("size", [6, 30, 140])  # few edges, many edges, many units
def test_a_network_is_vectors_whatever_its_names(panel_of, size):
    network = random_network(size, [*AWKWARD, *map(str, range(size - len(AWKWARD)))])
    graph = GraphView()
    graph.set_state(GraphState(network, np.ones(size), np.arange(size) < 2))
    panel = panel_of(graph)
    svg = contents(panel, ".svg", " ".join(AWKWARD))
    assert not elements(svg, "image")
    assert len(elements(svg, "polyline")) >= size * (size - 1) // 2
    assert len(elements(svg, "circle") + elements(svg, "ellipse")) >= size - 2
    assert all(text.get("font-family").startswith("Inter") for text in elements(svg, "text"))
    assert texts(svg)[0].startswith("<b>&amp; \"a\" 'b' bell")
    assert b"/Subtype /Image" not in contents(panel, ".pdf", " ".join(AWKWARD))


def test_a_network_with_no_neurons_bears_the_mouse_and_the_keys(panel_of, qtbot):
    graph = GraphView()
    panel = panel_of(graph)
    graph.set_state(GraphState(random_network(3), np.ones(3), np.zeros(3, bool)))
    graph.set_state(GraphState(BlankNetwork("pm1"), np.ones(0), np.zeros(0, bool)))
    qtbot.mouseClick(graph, Qt.LeftButton)
    qtbot.keyClick(graph, Qt.Key_Down)
    assert (graph.selection, len(graph.points()), texts(contents(panel, ".svg"))) == (None, 0, [])


@pytest.mark.parametrize(("scene", "images"), [("eight-queens", False), ("ising", True)])
def test_only_real_pictures_are_images_and_none_is_a_jpeg(open_scene, scene, images):
    user = open_scene(scene)
    user.press(Qt.Key_Right)
    panels = user.tab.panels
    pdf = contents(panels.stage, ".pdf")
    assert (b"/Subtype /Image" in pdf, b"DCTDecode" in pdf) == (images, False)
    assert not elements(contents(panels.formula, ".svg"), "image")


def test_a_weight_matrix_is_printed_whole_with_numbers_where_they_fit(panel_of):
    table = WeightTable()
    names = [f"neuron number {k}" for k in range(10)]
    table.show_network(network := random_network(10, names))
    panel = panel_of(table)
    written = texts(contents(panel, ".svg", height=12))
    assert all(written.count(name) == 2 for name in names)
    numbers = [float(t.replace("−", "-")) for t in written if re.fullmatch(r"−?[\d.]+", t)]
    expected = network.weights + np.diag(network.biases)
    assert numbers == pytest.approx(expected.ravel(), rel=0.006)
    assert "click" not in "".join(written)
    assert [row[-1] for row in sheet_of(panel)] == ["bias", *network.biases]
    table.show_network(random_network(60))
    svg = contents(panel, ".svg")
    assert (len(texts(svg)) < 60, len(elements(svg, "rect")) >= 3600) == (True, True)


@pytest.mark.parametrize("rows", [64, 5000])
def test_any_table_is_printed_whole_or_says_that_it_is_not(panel_of, qtbot, rows):
    table = QTableView()
    model = QStandardItemModel(table)
    for row in range(rows):
        model.appendRow(QStandardItem(f"row {row}"))
    table.setModel(model)
    panel = panel_of(table)
    table.scrollToBottom()
    place = table.verticalScrollBar().value()
    written = texts(contents(panel, ".svg"))
    shown = [text for text in written if text.startswith("row")]
    assert shown == [f"row {row}" for row in range(len(shown))]
    note = f"The first {len(shown)} of 5,000 rows. A larger figure holds more."
    assert len(shown) == rows if rows == 64 else note in written
    qtbot.wait(1)
    assert table.verticalScrollBar().value() == place > 0


def test_a_figure_is_laid_out_afresh_and_not_stretched(open_scene):
    user = open_scene("gan-trained")
    stage = user.tab.panels.stage
    shown = len(user.tab.view.samples.grid.pictures)
    small, large = (
        len(elements(contents(stage, ".svg", redraw=user.tab.redraw, width=width), "image"))
        for width in (8, 20)
    )
    assert small < large / 2
    assert len(user.tab.view.samples.grid.pictures) == shown
    user = open_scene("gan-digits")
    assert (
        len(user.tab.view.samples.grid.sheet()) - 1 == len(user.snapshot.matches[0].noise) > shown
    )


def test_a_long_chain_is_thinned_on_screen_and_whole_in_its_numbers(open_scene):
    user = open_scene("gibbs-walk")
    user.tab.runner.step(3000)
    user.settle()
    path = user.snapshot.path
    assert len(path) > 1000
    assert [row[1:3] for row in sheet_of(user.tab.panels.stage)[1:]] == path.tolist()
    trace = user.tab.view.side_views["trace"]
    trace.show(user.snapshot)
    assert (
        list({row[1]: row[2] for row in trace.widget.sheet()[1:]}.values()) == path[:, 0].tolist()
    )


@pytest.mark.parametrize(
    "scene", ["gan-plane", "gan-equilibrium", "two-classifiers", "kl-two-humps", "em"]
)
def test_a_plane_exports_the_numbers_behind_it(open_scene, scene):
    user = open_scene(scene)
    user.press(Qt.Key_Right)
    rows = sheet_of(user.tab.panels.stage)
    header, *body = rows[: rows.index([])] if [] in rows else rows
    columns = dict(zip(header, map(np.array, zip(*body, strict=True)), strict=True))
    snapshot = user.snapshot
    if scene == "gan-plane":
        target = snapshot.setup.target
        real = columns["x"][columns["point"] == "real"]
        assert real == pytest.approx(target.in_own_units(target.data)[:, 0])
    elif scene == "two-classifiers":
        assert columns["x2"].tolist() == snapshot.train[:, 2].tolist()
    elif scene == "em":
        shares = sum(values for name, values in columns.items() if "responsibility" in name)
        assert shares == pytest.approx(np.ones(len(snapshot.scatter.points)))
    else:
        density = columns["p" if scene == "kl-two-humps" else "data"]
        assert np.trapezoid(density, columns["x"]) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    ("values", "spacing", "places"),
    [
        ([12, 120, 24, 36, 48, 60, 72, 84, 96], "automatic", [12, 24, 36, 48, 60, 72, 84, 96, 120]),
        ([0.0, 0.1, 1.0, 10.0], "logarithmic", [0, 0.1, 1, 10]),
        (["1", "2", "4", "8"], "automatic", np.log10([1, 2, 4, 8])),
        (["1", "2", "4", "8"], "linear", [1, 2, 4, 8]),
        (["100", "100, 50", "20"], "automatic", [0, 1, 2]),
        ([5], "automatic", [5]),
    ],
)
def test_a_sweep_puts_numbers_on_a_numeric_axis(qtbot, values, spacing, places):
    qtbot.addWidget(plot := SweepPlot())
    plot.resize(QSize(600, 400))
    runs = tuple(SweptRun(place, 0, {"kl": float(place)}) for place in range(len(values)))
    sweep = Sweep("hidden", values, len(runs), False, None, runs)
    plot.show_sweep(sweep, FormField("Hidden", ""), "kl", spacing)
    mean = plot.curve("mean")
    assert mean.x == pytest.approx(places)
    assert all(
        str(values[int(y)]).removesuffix(".0") in mean.describe(k) for k, y in enumerate(mean.y)
    )
    assert [row[0] for row in plot.sheet()[1:]] == values


def test_icons_on_screen_load_no_copies_of_their_font(open_scene, monkeypatch):
    user = open_scene("three-units")
    copies = []
    monkeypatch.setattr("gui.theme.icons._outlines", lambda *given: copies.append(given))
    user.press(Qt.Key_F5)
    assert not copies
