"""Draws a discriminative and a generative classifier side by side."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.experiments.host import Host
from gui.experiments.view import ExperimentView, SideView
from gui.plots.curve import Curve
from gui.plots.dots import draw_dots
from gui.plots.lines import draw_curves
from gui.plots.pixel_map import PixelMap
from gui.plots.plane import PlaneView, draw_marker
from gui.plots.plot import Plot, epoch_range
from gui.widgets.colour_maps import signed_colours
from gui.widgets.controls import column, label, row
from gui.widgets.copyable_numbers import Sheet, columns_sheet, stacked
from gui.widgets.formula import FormulaView, Line, Piece, latex, words
from gui.widgets.legend import Key
from gui.widgets.numbers import factor, number
from gui.widgets.step_strip import StripStep
from simulator.arrays import Floats
from simulator.basics import logistic
from simulator.core.events import SetParameters
from simulator.experiments.basics.classifiers import ClassifierExperiment, ClassifierSnapshot

_CLASSES = ("negative", "positive")
_REACH = 4.4


def _probe(snapshot: ClassifierSnapshot) -> Floats:
    return np.array([snapshot.parameters.x1, snapshot.parameters.x2])


def _posterior(snapshot: ClassifierSnapshot, generative: bool) -> Callable[[Floats], Floats]:
    if generative:
        return lambda points: snapshot.model.expectation(points)[0][:, 1]
    return partial(logistic.probabilities, snapshot.weights)


def _lines(snapshot: ClassifierSnapshot) -> list[Line]:
    probe = _probe(snapshot)
    w1, w2, bias = snapshot.weights
    terms = (
        f"{number(w1)} × {factor(probe[0])} + {factor(w2)} × {factor(probe[1])} + {factor(bias)}"
    )
    off, on = (f"{joint:.4g}" for joint in np.exp(snapshot.model.log_joint(probe[None])[0]))
    probabilities = [f"{_posterior(snapshot, kind)(probe[None])[0]:.4f}" for kind in (False, True)]
    filled = snapshot.model.given(0, probe[0]).mean[0]
    return [
        [
            latex(r"\sigma(w\cdot x+b)"),
            Piece(f" = σ({terms}) = "),
            Piece(probabilities[0], colour_role="accent"),
        ],
        [
            latex(r"p(x,1)\,/\,(p(x,0)+p(x,1))"),
            Piece(f" = {on} / ({off} + {on}) = "),
            Piece(probabilities[1], colour_role="accent"),
        ],
        [
            words("Were x₂ missing, only the generative model could expect  "),
            Piece(f"x₂ = {number(filled)}", colour_role="free"),
        ],
    ]


def _training_sheet(snapshot: ClassifierSnapshot) -> Sheet:
    points = snapshot.train[:, 1:]
    columns = {
        "y": snapshot.train[:, 0].astype(int),
        "x1": points[:, 0],
        "x2": points[:, 1],
        "discriminative P(y = 1 | x)": _posterior(snapshot, False)(points),
        "generative P(y = 1 | x)": _posterior(snapshot, True)(points),
    }
    weights: Sheet = [["w1", "w2", "b"], snapshot.weights.tolist()]
    return stacked([columns_sheet(columns.items()), weights])


def _made_up_sheet(snapshot: ClassifierSnapshot) -> Sheet:
    y, x1, x2 = snapshot.generated.T
    return columns_sheet([("made-up y", y.astype(int)), ("x1", x1), ("x2", x2)])


class ClassifierView(ExperimentView[ClassifierSnapshot]):
    experiment = ClassifierExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.planes = []
        halves = []
        for generative, name in enumerate(("Discriminative: P(y | x)", "Generative: p(x, y)")):
            kind = bool(generative)
            plane = PlaneView(name, partial(self._paint, kind), partial(self._tell, kind))
            plane.limits = np.outer([-1, 1], [_REACH, _REACH])
            plane.names = ("x₁", "x₂")
            plane.dragged.connect(self._move_probe)
            self.planes.append(plane)
            halves.append(column(label(name, "heading"), plane, gap=0))
            halves[-1].setStretch(1, 1)
        classes = [Key("y = 0", "negative", "bar"), Key("y = 1", "positive", "dot")]
        self.planes[0].keys = [*classes, Key("probe", "ink", "ring")]
        self.planes[1].keys = [Key("made up", "ink", "dot"), Key("x₂ filled in", "free", "dot")]
        self.planes[0].numbers = lambda: _training_sheet(self.snapshot)
        self.planes[1].numbers = lambda: _made_up_sheet(self.snapshot)
        self.stage = QWidget()
        layout = row(*halves)
        for place in range(2):
            layout.setStretch(place, 1)
        self.stage.setLayout(layout)
        self.formula = self.lines = FormulaView()
        self._missing = Plot("x₂", "density")
        self._accuracy = Plot("step", "accuracy, %", counted=True)
        self.side_views = {
            "missing": SideView("Filling in a missing x₂", self._missing, self._show_missing),
            "accuracy": SideView("Held-out accuracy", self._accuracy, self._show_accuracy),
        }

    def _move_probe(self, *point: float) -> None:
        x1, x2 = np.clip(point, -10, 10).round(1).tolist()
        self.host.send(SetParameters({"x1": x1, "x2": x2}))

    def _tell(self, generative: bool, point: Floats) -> str:
        probability = _posterior(self.snapshot, generative)(point[None])[0]
        return f"P(y = 1 | x) = {probability:.4f}\nClick to put the probe here"

    def _paint(self, generative: bool, painter: QPainter, pixel_map: PixelMap) -> None:
        snapshot = self.snapshot
        posterior = _posterior(self.snapshot, generative)
        self.planes[generative].draw_backdrop(
            painter,
            snapshot.model if generative else snapshot.weights.tobytes(),
            lambda points: signed_colours(0.22 * (2 * posterior(points) - 1)),
            grain=5,
        )
        for y, colour_role in enumerate(_CLASSES):
            own = pixel_map.to_screen(snapshot.train[snapshot.train[:, 0] == y, 1:])
            draw_dots(painter, own, colour_role, not y, 9, 0.45 if generative else 0.9)
        probe = _probe(snapshot)
        if generative:
            for outline, colour_role in zip(snapshot.model.outlines(2), _CLASSES, strict=True):
                painter.setPen(theme.pen(colour_role, 2.5))
                draw_curves(painter, pixel_map.to_screen(outline))
            draw_dots(painter, pixel_map.to_screen(snapshot.generated[:, 1:]), "ink", size=7)
            painter.setPen(theme.pen("free", 1.5, dashed=True))
            draw_curves(painter, pixel_map.to_screen(np.array([[probe[0], -20], [probe[0], 20]])))
            filled = np.array([probe[0], snapshot.model.given(0, probe[0]).mean[0]])
            draw_marker(painter, pixel_map.to_screen(filled), "free", 7)
        elif length := snapshot.weights[:2] @ snapshot.weights[:2]:
            w1, w2, bias = snapshot.weights
            ends = (
                -bias / length * np.array([w1, w2]) + np.outer([-30, 30], [-w2, w1]) / length**0.5
            )
            painter.setPen(theme.pen("ink", 2))
            draw_curves(painter, pixel_map.to_screen(ends))
        draw_marker(painter, pixel_map.to_screen(probe), "ink", 7, filled=False)

    def show_stage(self, snapshot: ClassifierSnapshot) -> None:
        for plane in self.planes:
            plane.refresh()

    def show_strip(self, snapshot: ClassifierSnapshot) -> None:
        running = snapshot.tick > 0
        steps = [
            StripStep(
                "left: learn the boundary", "accent", "Logistic regression's gradient.", running
            ),
            StripStep(
                "right: make up a point",
                "free",
                "A class, then a point from its Gaussian.",
                running,
            ),
        ]
        self.steps.show_steps(
            steps, "Both classify. Only one knows what the points look like.", in_turn=False
        )

    def show_formula(self, snapshot: ClassifierSnapshot) -> str:
        self.lines.show_lines(_lines(snapshot))
        return "P(y = 1 | x) at the probe, both ways"

    def _show_missing(self, snapshot: ClassifierSnapshot) -> None:
        x1 = snapshot.parameters.x1
        along = np.linspace(-_REACH, _REACH, 150)
        given = snapshot.model.given(0, x1)
        heights = np.exp(given.log_density(along[:, None]))
        curves = [
            Curve(f"p(x₂ | x₁ = {number(x1)})", "free", along, heights, "bar"),
            Curve("its mean", "ink", [given.mean[0]] * 2, [0, 9], "dashed"),
        ]
        self._missing.show_curves(curves, (-_REACH, _REACH), (0, max(0.9, heights.max())))

    def _show_accuracy(self, snapshot: ClassifierSnapshot) -> None:
        steps, shares = snapshot.accuracy.rows.T
        span = epoch_range(snapshot.tick, 0, 20)
        curves = [
            Curve("discriminative", "accent", steps, 100 * shares, size=2.5),
            Curve("generative", "free", span, [100 * snapshot.model_accuracy] * 2, "dashed"),
        ]
        self._accuracy.show_curves(curves, span, (45, 102))
