"""Draws expectation-maximisation: points coloured by responsibility, under the Gaussians."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.experiments.basics.parted_plane import Boxes, PartedPlane
from gui.experiments.host import Host
from gui.experiments.view import ExperimentView, SideView
from gui.plots.curve import Curve
from gui.plots.dots import draw_dots
from gui.plots.lines import draw_curves, draw_segments
from gui.plots.pixel_map import PixelMap
from gui.plots.plane import draw_marker
from gui.plots.plot import Plot, epoch_range
from gui.theme import px
from gui.widgets.canvas import CENTRE, write
from gui.widgets.controls import ActionButton, MenuButton, action
from gui.widgets.copyable_numbers import Sheet, columns_sheet, stacked
from gui.widgets.formula import FormulaView, Line, Piece, latex, words
from gui.widgets.legend import Key
from gui.widgets.number_table import NumberTable
from gui.widgets.numbers import number
from gui.widgets.parted_canvas import box_around, part
from gui.widgets.step_strip import StripStep
from simulator.arrays import Floats
from simulator.experiments.basics.mixture import (
    SCATTERS,
    MixtureExperiment,
    MixtureSnapshot,
    Reseed,
    UsePoints,
    bundled_scatter,
)

_MOST_DOTS = 2000
_MOST_SPOKES = 80
_SPRAY = 0.018  # of the view's size
_RUBBER = 0.05
_STEPS = (
    StripStep(
        "M: refit each Gaussian", "free", "To all the points, weighted by its responsibility."
    ),
    StripStep("E: share out each point", "clamped", "Among the Gaussians, by Bayes' rule."),
)
_E_STEP = latex(r"r_{nk}=\pi_k\,N(x_n\,|\,\mu_k,\Sigma_k)\,/\,p(x_n)")
_M_STEP = latex(r"N_k=\Sigma_n\,r_{nk},\quad\pi_k=N_k/N,\quad\mu_k=\Sigma_n\,r_{nk}\,x_n\,/\,N_k")
_SPREAD = latex(r"\Sigma_k=\Sigma_n\,r_{nk}\,(x_n-\mu_k)(x_n-\mu_k)^T/\,N_k")


def _pair(point: Floats) -> str:
    return f"({number(point[0], 3)}, {number(point[1], 3)})"


def _least_certain_point(snapshot: MixtureSnapshot) -> int | None:
    """After an E step, the point that is most evenly shared."""
    if snapshot.shares is None or not snapshot.tick % 2:
        return None
    return int(snapshot.shares.max(axis=1).argmin())


def _lines(snapshot: MixtureSnapshot) -> list[Line]:
    if snapshot.shares is None:
        return [[words("E:  "), _E_STEP], [words("M:  "), _M_STEP], [words("      "), _SPREAD]]
    if (index := _least_certain_point(snapshot)) is None:
        totals = ",  ".join(number(total) for total in snapshot.shares.sum(axis=0))
        weights = ",  ".join(f"{weight:.3f}" for weight in snapshot.model.weights)
        result = [latex("N_k"), Piece(f" = {totals};    "), latex(r"\pi_k"), Piece(f" = {weights}")]
        return [[_M_STEP], [_SPREAD], result]
    point = snapshot.scatter.points[index]
    joint = np.exp(snapshot.model.log_joint(point[None])[0])
    shares = (
        Piece(f"{r:.3f}   ", colour_role=theme.category(k))
        for k, r in enumerate(snapshot.shares[index])
    )
    return [
        [_E_STEP, words(f"    for the ringed point, {_pair(point)}:")],
        [
            latex("p(x_n)"),
            Piece(f" = {' + '.join(number(j, 3) for j in joint)} = {number(joint.sum(), 3)}"),
        ],
        [latex("r_{nk}"), Piece(" = "), *shares],
    ]


def _points_sheet(snapshot: MixtureSnapshot) -> Sheet:
    scatter = snapshot.scatter
    columns = [*zip(scatter.names, scatter.points.T, strict=False)]
    if snapshot.shares is not None:
        columns += ((f"responsibility {k}", r) for k, r in enumerate(snapshot.shares.T, start=1))
    return stacked([columns_sheet(columns), _gaussians_sheet(snapshot)])


def _gaussians_sheet(snapshot: MixtureSnapshot) -> Sheet:
    model = snapshot.model
    names = snapshot.scatter.names
    spreads = np.sqrt(np.diagonal(model.covariances, axis1=1, axis2=2))
    return columns_sheet(
        [
            ("k", np.arange(len(model.weights)) + 1),
            ("π", model.weights),
            *((f"mean of {names[axis]}", model.means[:, axis]) for axis in range(2)),
            *((f"σ of {names[axis]}", spreads[:, axis]) for axis in range(2)),
            ("covariance", model.covariances[:, 0, 1]),
        ]
    )


class MixtureView(ExperimentView[MixtureSnapshot]):
    experiment = MixtureExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.stage = self.plane = PartedPlane(
            "The points and the Gaussians", self._paint, self._tell, self._locate
        )
        self.plane.equal = False
        self.plane.numbers = lambda: _points_sheet(self.snapshot)
        self.plane.pressed.connect(self._take_up_brush)
        self.plane.dragged.connect(self._spray)
        self._points: Floats | None = None  # while drawing, ahead of the experiment
        self.formula = self.lines = FormulaView()
        self._curve = Plot("iteration", "mean ln p(x)", True)
        self._parts = NumberTable(("k", "π", "mean μ", "spread σ"))
        self.side_views = {
            "likelihood": SideView("Log-likelihood", self._curve, self._show_likelihood),
            "components": SideView("The Gaussians", self._parts, self._show_parts),
        }
        tip = "Give each collapsed Gaussian a fresh start"
        self.reseed = action(self.stage, "Re-seed &collapsed Gaussians", self._reseed, "S", tip)
        self.blank = action(self.stage, "&Blank page", self._clear, "C")
        self.actions = [self.reseed, self.blank]
        self.points = MenuButton(
            self.stage, "Points", "Choose other points", "scatter-plot-outline"
        )
        menu = self.points.menu()
        for name, title in SCATTERS.items():
            menu.addAction(action(menu, title, partial(self._choose, name)))
        menu.addAction(self.blank)
        menu.addAction(action(menu, "Open points…", lambda: self.host.ask_for_file("mixture")))
        self.tools = [ActionButton(self.reseed, "restart", "Re-seed"), self.points]

    def _reseed(self) -> None:
        self.host.send(Reseed())
        self.host.play()

    def _choose(self, name: str) -> None:
        self.host.send_replacement(UsePoints(bundled_scatter(name)))

    def _clear(self) -> None:
        self.host.send_replacement(
            UsePoints(replace(self.snapshot.scatter, points=np.zeros((0, 2))))
        )

    def _take_up_brush(self, *_at: float) -> None:
        self._points = self.snapshot.scatter.points

    def _spray(self, *at: float) -> None:
        if (points := self._points) is None:
            return
        size = np.ptp(self.snapshot.scatter.window, axis=0)
        if self.plane.erasing:
            points = points[np.hypot(*((points - at) / size).T) > _RUBBER]
        else:
            noise = np.random.default_rng(len(points))
            points = np.vstack([points, noise.normal(at, _SPRAY * size, (2, 2))])
        self._points = points
        self.host.pause()
        self.host.send(UsePoints(replace(self.snapshot.scatter, points=points)))

    def _tell(self, point: Floats) -> str:
        shares = self.snapshot.model.expectation(point[None])[0][0]
        lines = (f"Gaussian {k + 1}: r = {share:.3f}" for k, share in enumerate(shares))
        return "\n".join([f"A point at {_pair(point)}", *lines])

    def _locate(self, pixel_map: PixelMap) -> Boxes:
        snapshot = self.snapshot
        outlines = pixel_map.to_screen(snapshot.model.outlines(2).reshape(-1, 2))
        boxes = {part("Gaussians"): box_around(outlines)}
        if (index := _least_certain_point(snapshot)) is not None:
            pixel = pixel_map.to_screen(snapshot.scatter.points[[index]])
            boxes[part("point")] = box_around(pixel, px(12))
        return boxes

    def _paint(self, painter: QPainter, pixel_map: PixelMap) -> None:
        snapshot = self.snapshot
        shown = slice(None, None, len(snapshot.scatter.points) // _MOST_DOTS + 1)
        pixels = pixel_map.to_screen(snapshot.scatter.points[shown])
        if snapshot.shares is None:
            draw_dots(painter, pixels, "faint", size=11, opacity=1)
        else:
            shares = snapshot.shares[shown]
            if theme.look.hall:  # a line to the likeliest Gaussian needs no colour
                centres = pixel_map.to_screen(snapshot.model.means)[shares.argmax(axis=1)]
                few = slice(None, None, len(pixels) // _MOST_SPOKES + 1)
                painter.setPen(theme.pen("ink", 0.8, 0.5))
                draw_segments(painter, pixels[few], centres[few])
            # Each colour over the ones before, at the opacity that makes an exact blend.
            for k, opacity in enumerate((shares / np.cumsum(shares, axis=1).clip(1e-12)).T):
                visible = shares[:, k] > 0.01
                draw_dots(painter, pixels[visible], theme.category(k), False, 11, opacity[visible])
        with self.plane.fading(painter, part("Gaussians")):
            self._draw_gaussians(painter, pixel_map)
        if (index := _least_certain_point(snapshot)) is not None:
            pixel = pixel_map.to_screen(snapshot.scatter.points[index])
            with self.plane.fading(painter, part("point")):
                draw_marker(painter, pixel, "ink", 8, False)

    def _draw_gaussians(self, painter: QPainter, pixel_map: PixelMap) -> None:
        snapshot = self.snapshot
        model = snapshot.model
        outlines = pixel_map.to_screen(np.stack([model.outlines(1), model.outlines(2)], axis=1))
        for k, outline in enumerate(outlines):  # first, so that none crosses a number
            painter.setPen(theme.pen(theme.category(k), 2))
            draw_curves(painter, outline)
        for k, centre in enumerate(pixel_map.to_screen(model.means)):
            if snapshot.collapsed[k]:
                draw_marker(painter, centre, "heat", 18, filled=False)
            draw_marker(painter, centre, theme.category(k), 11)
            box = QRectF(centre[0] - px(10), centre[1] - px(10), px(20), px(20))
            write(painter, box, str(k + 1), CENTRE, "card", theme.font(bold=True))

    def show_stage(self, snapshot: MixtureSnapshot) -> None:
        scatter = snapshot.scatter
        self.plane.limits = scatter.window
        self.plane.names = (scatter.names[0], scatter.names[1])
        keys = [] if theme.look.hall else [Key("1 and 2 σ", "ink", "ring")]
        if snapshot.collapsed.any():
            keys.append(Key("collapsed", "heat", "ring"))
        if not theme.look.hall:
            hint = theme.hint(" Drag to add points; right-drag to remove.")
            keys.append(Key(f"Colour is responsibility.{hint}", "muted"))
        elif snapshot.shares is not None:
            keys.append(Key("to the most responsible Gaussian", "ink", "line"))
        self.plane.keys = keys
        self.plane.refresh()
        self.reseed.setEnabled(bool(snapshot.collapsed.any()))

    def show_strip(self, snapshot: MixtureSnapshot) -> None:
        scatter = snapshot.scatter
        collapsed = np.flatnonzero(snapshot.collapsed)
        begun = snapshot.shares is not None
        story = "The Gaussians start on points picked at random."
        if not len(scatter.points):
            story = "Drag on the plane to draw some points."
        elif collapsed.size:
            first = collapsed[0] + 1
            story = f"Gaussian {first} has collapsed, and is held at the narrowest σ. Re-seed it."
        elif np.isfinite(snapshot.gain):
            story = f"The last M step raised the mean log-likelihood by {number(snapshot.gain, 3)}."
        steps = [_STEPS[k]._replace(current=begun and k == snapshot.tick % 2) for k in (1, 0)]
        self.steps.show_steps(steps, story, f"{len(scatter.points):,} points")

    def show_formula(self, snapshot: MixtureSnapshot) -> str:
        self.lines.show_lines(_lines(snapshot))
        if snapshot.shares is None:
            return "Two steps"
        return "The E step" if snapshot.tick % 2 else "The M step"

    def _show_likelihood(self, snapshot: MixtureSnapshot) -> None:
        steps, values = snapshot.history.rows.T
        curves = [
            Curve("", "accent", steps, values, size=2.5),
            Curve("mean ln p(x)", "accent", steps, values, "dot", 6),
        ]
        now = number(snapshot.likelihood, 3 if theme.look.hall else 5)
        keys = [Key(f"now {now} nats a point", "accent", "line")]
        self._curve.show_curves(curves, epoch_range(snapshot.tick // 2, 0), keys=keys)

    def _show_parts(self, snapshot: MixtureSnapshot) -> None:
        model = snapshot.model
        spreads = np.sqrt(np.diagonal(model.covariances, axis1=1, axis2=2))
        parts = enumerate(zip(model.weights, model.means, spreads, strict=True), start=1)
        rows = [(str(k), f"{w:.3f}", _pair(m), _pair(s)) for k, (w, m, s) in parts]
        self._parts.show_rows(rows, _gaussians_sheet(snapshot))
