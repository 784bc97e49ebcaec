"""Draws Hebb's rule on the graph."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.experiments.host import Host
from gui.experiments.memory.weight_picture import WeightPicture
from gui.experiments.step_timing import timing_of
from gui.experiments.view import ExperimentView, SideView
from gui.graph import layouts
from gui.graph.buttons_and_legend import graph_keys, graph_tools
from gui.graph.graph_state import GraphState, target_of
from gui.graph.view import GraphView
from gui.plots.curve import Curve
from gui.plots.pixel_map import PixelMap
from gui.plots.plot import Plot
from gui.theme import px
from gui.widgets.canvas import RIGHT, text_width, write
from gui.widgets.controls import column
from gui.widgets.formula import FormulaView, Line, Piece, digits, latex, standing_for, words
from gui.widgets.legend import Legend
from gui.widgets.numbers import factor, number, signed_number
from gui.widgets.picture_grid import PictureGrid
from gui.widgets.shaded_images import Pictures
from gui.widgets.step_strip import StripStep
from simulator.experiments.memory.hebb import FlipPixel, HebbExperiment, HebbSnapshot

_PRODUCTS = {"pm1": r"x_j\,x_i", "01": r"(2s_j-1)(2s_i-1)"}


def _lines(snapshot: HebbSnapshot) -> list[Line]:
    size = snapshot.memories.size
    product = _PRODUCTS[snapshot.network.states]
    rule = latex(rf"\Delta w_{{ji}}={product}\,/\,N")
    if snapshot.growth is None:
        return [
            [rule, words(f"    for each pair of the N = {size} neurons")],
            [words("Neurons in the same state are bound more strongly; opposite ones, less.")],
            [words("In the end each weight is the sum of these changes over the patterns.")],
        ]
    j, i, change = snapshot.growth
    states = np.where(snapshot.memories.on[snapshot.pattern, [j, i]], "(+1)", "(−1)")
    weight = snapshot.network.weights[j, i]
    colour_role = theme.signed(change)
    relation = "agree, so their weight rises" if change > 0 else "differ, so their weight falls"
    ends = [snapshot.network.names[unit] for unit in (j, i)]
    factors = [
        Piece(x, target=target_of([end])) for x, end in zip(states.tolist(), ends, strict=True)
    ]
    lines: list[Line] = [
        [
            rule,
            Piece(" = "),
            *factors,
            Piece(f" / {size} = "),
            Piece(signed_number(change, digits()), colour_role=colour_role),
        ],
        [words(f"Neurons j = {j + 1} and i = {i + 1} {relation}:")],
        [
            latex("w_{ji}=w_{ij}"),
            Piece(f" = {number(weight - change, digits())} + {factor(change, digits())} = "),
            Piece(number(weight, digits()), colour_role="accent"),
        ],
    ]
    return standing_for(lines, target_of(ends))


def _name_falls(curves: list[Curve], pairs: int, painter: QPainter, pixel_map: PixelMap) -> None:
    """In the hall, name each curve where its pattern is being stored, since they end together."""
    if not theme.look.hall:
        return
    font = theme.font(1.2, bold=True)
    for k, curve in enumerate(curves):
        if (step := k * pairs + 3 * pairs // 4) < len(curve.y):
            x, y = pixel_map.to_screen(np.array([step, curve.y[step]]))
            width = text_width(curve.label, font)
            box = QRectF(x - width - px(8), y, width, px(20))
            write(painter, box, curve.label, RIGHT, curve.colour_role, font)


class HebbView(ExperimentView[HebbSnapshot]):
    experiment = HebbExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.graph = GraphView()
        self._key = Legend()
        self.stage = QWidget()
        self.graph.clear(layouts.circle)
        self.graph.unit_double_clicked.connect(self._flip_unit)
        self.stage.setLayout(column(self.graph, self._key, gap=2))
        self.parts = {"graph": self.graph}
        self.tools = list(graph_tools(self.graph, lambda: layouts.circle))
        self.formula = self.lines = FormulaView()
        self.patterns = PictureGrid()
        self._weights = WeightPicture()
        self.patterns.pixel_clicked.connect(lambda *at: self.host.send(FlipPixel(*at)))
        self._energies = Plot("weights changed", "energy E", counted=True)
        self.side_views = {
            "patterns": SideView("The patterns", self.patterns, self._show_patterns),
            "energies": SideView("Each pattern's energy", self._energies, self._show_energies),
            "weights": SideView("Weight matrix", self._weights, self._show_weights),
        }

    def _flip_unit(self, name: str) -> None:
        self.host.send(FlipPixel(self.snapshot.pattern, int(name) - 1))

    def show_stage(self, snapshot: HebbSnapshot) -> None:
        memories = snapshot.memories
        growth = snapshot.growth
        by_edge = self.host.pace.grain == "edge"
        state = GraphState(
            snapshot.network,
            memories.on[snapshot.pattern].astype(float),
            np.zeros(memories.size, bool),
            layer=growth[:2] if growth else (),
            least_scale=len(memories) / memories.size,
            pair=(growth.first, growth.second) if growth and by_edge else None,
        )
        reach = memories.size if by_edge else memories.size * (memories.size - 1) // 2
        self.graph.set_state(state, timing_of(self.host, snapshot.tick, reach))
        self.graph.select((str(growth.first + 1), str(growth.second + 1)) if growth else None)
        unused = ("lock",) if snapshot.network.biases.any() else ("lock", "arc")
        self._key.set_keys([key for key in graph_keys(state) if key.mark not in unused])

    def show_strip(self, snapshot: HebbSnapshot) -> None:
        memories = snapshot.memories
        growth = snapshot.growth
        tip = "The neurons are set to this pattern, and every weight takes one step."
        steps = [
            StripStep(f"store {name}", "accent", tip, k == snapshot.pattern and bool(growth))
            for k, name in enumerate(memories.names)
        ]
        story = f"The neurons show {memories.names[snapshot.pattern]}, read row by row."
        self.steps.show_steps(steps, story, f"{sum(snapshot.stable)} of {len(memories)} stable")

    def show_formula(self, snapshot: HebbSnapshot) -> str:
        self.lines.show_lines(_lines(snapshot))
        return "One weight"

    def _show_patterns(self, snapshot: HebbSnapshot) -> None:
        memories = snapshot.memories
        pairs = zip(memories.names, snapshot.stable, strict=True)
        captions = [f"{name}: stable" if stable else name for name, stable in pairs]
        self.patterns.selected = [snapshot.pattern]
        self.patterns.name_of = captions.__getitem__
        pictures = Pictures(memories.on.astype(float), memories.shape)
        self.patterns.show_pictures(pictures, theme.hint("Click a pixel to change it"), captions)

    def _show_energies(self, snapshot: HebbSnapshot) -> None:
        memories = snapshot.memories
        steps = np.arange(len(snapshot.energies))
        curves = [
            Curve(name, theme.category(k), steps, snapshot.energies[:, k])
            for k, name in enumerate(memories.names)
        ]
        pairs = memories.size * (memories.size - 1) // 2
        planned = len(memories) * pairs
        self._energies.axes.annotate = partial(_name_falls, curves, pairs)
        own_depth = memories.size / (2 if snapshot.network.states == "pm1" else 8)  # of a pattern
        lowest = min(-own_depth, snapshot.energies.min() - 0.3)
        self._energies.show_curves(curves, (0, planned), (lowest, snapshot.energies.max() + 0.5))

    def _show_weights(self, snapshot: HebbSnapshot) -> None:
        memories = snapshot.memories
        network = snapshot.network
        self._weights.show_weights(network.weights, network.names, len(memories) / memories.size)
