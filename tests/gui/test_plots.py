"""The axes that plots and planes share, and the GAN's repainting of only what moves."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage

from gui.plots.axes import Axes
from gui.plots.curve import Curve
from gui.plots.plane import PlaneView
from gui.plots.plot import Plot
from gui.theme.styling import restyle_all


@pytest.fixture
def plane(qtbot):
    plane = PlaneView("A plane", lambda painter, pixel_map: None)
    qtbot.addWidget(plane)
    restyle_all(plane)
    plane.resize(500, 300)
    plane.show()
    return plane


@pytest.mark.parametrize("size", [(500, 300), (260, 640)])
def test_a_planes_axes_agree_with_where_it_draws(plane, size):
    plane.resize(*size)
    plane.limits = np.array([[10.0, -3.0], [50.0, 7.0]])
    plane.refresh()
    plane.grab()
    axes = plane.findChild(Axes)
    for point in plane.limits:
        on_axes = axes.view_box.mapViewToScene(QPointF(*point)) + QPointF(axes.pos())
        assert on_axes.toTuple() == pytest.approx(tuple(plane.pixel_map().to_screen(point)), abs=1)


@pytest.mark.parametrize("name", ["<b>x</b> & y", "a very long name of a column " * 20])
def test_a_columns_name_stays_text_and_stays_centred_in_the_view(plane, name):
    plane.names = (name, "y")
    plane.refresh()
    axes = plane.findChild(Axes)
    label = axes.sides["bottom"].label
    place = label.sceneBoundingRect().translated(QPointF(axes.pos()))
    assert label.toPlainText().startswith(name[:12])
    assert place.center().x() == pytest.approx(plane.pixel_map().box.center().x(), abs=2)
    assert place.width() <= plane.width()


def test_a_curve_on_the_right_axis_is_exported_but_not_pinned(qtbot):
    qtbot.addWidget(plot := Plot("x", "y", right_label="T"))
    curves = [
        Curve("E", "ink", [0], [0.5]),
        Curve("T", "heat", [0], [300], on_right=True),
        Curve("", "muted", [0], [0.1]),
    ]
    plot.show_curves(curves, (0, 1), (0, 1))
    assert plot.pin() == 1
    assert plot.sheet()[1:] == [
        ["E", 0, 0.5, "this run"],
        ["T", 0, 300, "this run"],
        ["pinned: E", 0, 0.5, "pinned"],
    ]


def pixels_of(picture):
    image = picture.toImage().convertToFormat(QImage.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint8).astype(int)


@pytest.mark.parametrize(
    ("scene", "changes"),
    [("gan-plane", {}), ("gan-plane", {"loss": "wasserstein"}), ("gan-collapse", {})],
)
def test_the_gans_plane_leaves_nothing_stale_on_screen(open_scene, scene, changes):
    user = open_scene(scene, **changes)
    for _ in range(3):
        user.press(Qt.Key_Right)
    stage = user.tab.panels.stage
    area = stage.rect().translated(stage.mapTo(user.window, stage.rect().topLeft()))
    on_screen = user.window.screen().grabWindow(user.window.winId(), *area.getRect())
    assert np.abs(pixels_of(on_screen) - pixels_of(user.window.grab(area))).max() <= 8


def test_a_histograms_table_has_every_state_however_few_fit(open_scene):
    user = open_scene("frustrated")
    bars = user.tab.view.frequencies
    user.choose(user.tab.panels.slots[0].choice, "State frequencies")
    header, *rows = bars.sheet()
    assert header == ["state", "sampled", "exact"]
    assert len(bars.bars.states) < len({row[0] for row in rows}) == 2**7
    assert sum(row[2] for row in rows) == pytest.approx(1)
