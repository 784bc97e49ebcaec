"""Draws two densities that can be dragged, and the integrands of their divergences."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from gui import theme
from gui.experiments.basics.parted_plane import Boxes, PartedPlane
from gui.experiments.host import Host
from gui.experiments.view import ExperimentView, SideView
from gui.plots.curve import Curve
from gui.plots.lines import draw_curves, polygon
from gui.plots.pixel_map import PixelMap
from gui.plots.plane import draw_marker
from gui.plots.plot import Plot, epoch_range
from gui.theme import px
from gui.widgets.canvas import CENTRE, write
from gui.widgets.copyable_numbers import Sheet, columns_sheet
from gui.widgets.formula import FormulaView, Line, Piece, latex, words
from gui.widgets.legend import Key
from gui.widgets.numbers import SteadyScale, number
from gui.widgets.parted_canvas import box_around, curve
from gui.widgets.step_strip import StripStep
from simulator.arrays import Floats
from simulator.basics.divergence import FARTHEST_MEAN, GRID, NARROWEST, WIDEST, Gaussian1D
from simulator.core.events import SetParameters
from simulator.experiments.basics.divergence import DivergenceExperiment, DivergenceSnapshot
from simulator.lessons.targets import ScreenTarget

_REACH = 7
_SHOWN = np.flatnonzero(np.abs(GRID) <= _REACH)[::2]
_ROOT_TAU = np.sqrt(2 * np.pi)
_NAMES = ("KL(P‖Q)", "KL(Q‖P)", "JS(P, Q)")
_COLOUR_ROLES = ("free", "negative", "accent")
_INTEGRANDS = ("p ln(p/q)", "q ln(q/p)", "integrand")
_FORMULAS = (
    latex(r"\text{KL}(P\,\|\,Q)=\text{∫}\,p\,\ln(p/q)\,dx"),
    latex(r"\text{KL}(Q\,\|\,P)=\text{∫}\,q\,\ln(q/p)\,dx"),
    latex(r"\text{JS}=(\text{KL}(P\,\|\,M)+\text{KL}(Q\,\|\,M))\,/\,2"),
)
_REMARKS = ("Q must cover all of P", "Q must stay inside P", "M = (P + Q) / 2; at most ln 2")


class _Handle(NamedTuple):
    prefix: str  # of its two parameters
    gaussian: Gaussian1D
    weight: float
    colour_role: str

    @property
    def target(self) -> ScreenTarget:
        return curve("Q" if self.prefix == "q" else "P")

    @property
    def peak(self) -> Floats:
        return np.array([self.gaussian.mean, self.weight / (_ROOT_TAU * self.gaussian.deviation)])


def _handles(snapshot: DivergenceSnapshot) -> list[_Handle]:
    humps = snapshot.parameters.humps
    directions = snapshot.parameters.directions
    named = zip(("p", "hump"), humps, strict=False)
    fitted = zip(snapshot.fits, directions, strict=True)
    return [
        *(_Handle(prefix, hump, 1 / len(humps), "clamped") for prefix, hump in named),
        *(_Handle("q", fit, 1, _COLOUR_ROLES[direction == "reverse"]) for fit, direction in fitted),
    ]


def _name_peak(painter: QPainter, room: QRectF, peak: Floats, handle: _Handle) -> None:
    """P to the left and Q to the right, so that both can be read when they meet."""
    left = peak[0] + (px(4) if handle.prefix == "q" else -px(32))
    box = QRectF(left, max(peak[1] - px(32), room.top()), px(28), px(28))
    write(painter, box, handle.target.names[0], CENTRE, handle.colour_role, theme.font(1.7, True))


def _densities_sheet(snapshot: DivergenceSnapshot) -> Sheet:
    fits = zip(snapshot.parameters.directions, snapshot.fits, strict=True)
    columns = [(f"q, by {direction} KL", np.exp(fit.logs())) for direction, fit in fits]
    return columns_sheet([("x", GRID), ("p", np.exp(snapshot.log_p)), *columns])


class DivergenceView(ExperimentView[DivergenceSnapshot]):
    experiment = DivergenceExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.stage = self.plane = PartedPlane(
            "The densities P and Q", self._paint, self._tell, self._locate
        )
        self.plane.equal = False
        self.plane.names = ("x", "density")
        self.plane.limits = np.array([[-_REACH, 0], [_REACH, 0.85]])
        self.plane.numbers = lambda: _densities_sheet(self.snapshot)
        self.plane.pressed.connect(self._grab)
        self.plane.dragged.connect(self._drag)
        self._held: _Handle | None = None
        self.formula = self.lines = FormulaView()
        self._charts = [Plot("x", name) for name in _INTEGRANDS]
        self._scales = [SteadyScale() for _ in _NAMES]
        self._history = Plot("step", "nats", True)
        self.side_views = {
            name: SideView(
                f"{_NAMES[k]} is this area", self._charts[k], partial(self._show_area, k)
            )
            for k, name in enumerate(("forward", "reverse", "js"))
        }
        self.side_views["history"] = SideView("Step by step", self._history, self._show_history)

    def _grab(self, *point: float) -> None:
        pixel_map = self.plane.pixel_map()
        at = pixel_map.to_screen(np.array(point))
        self._held = min(
            _handles(self.snapshot), key=lambda h: np.hypot(*pixel_map.to_screen(h.peak) - at)
        )

    def _drag(self, x: float, height: float) -> None:
        if held := self._held:
            deviation = np.clip(held.weight / (_ROOT_TAU * max(height, 1e-3)), NARROWEST, WIDEST)
            changes = {"mean": np.clip(x, -FARTHEST_MEAN, FARTHEST_MEAN), "deviation": deviation}
            self.host.send(
                SetParameters(
                    {f"{held.prefix}_{k}": round(float(v), 2) for k, v in changes.items()}
                )
            )

    def _tell(self, point: Floats) -> str:
        place = int(np.abs(GRID - point[0]).argmin())
        p, *qs = (
            np.exp(logs[place])
            for logs in (self.snapshot.log_p, *(q.logs() for q in self.snapshot.fits))
        )
        heights = " and ".join(f"{q:.3g}" for q in qs)
        return f"x = {number(GRID[place])}\np = {p:.3g}\nq = {heights}\nDrag a peak to move it"

    def _locate(self, pixel_map: PixelMap) -> Boxes:
        boxes: dict[ScreenTarget, QRectF] = {}
        for handle in _handles(self.snapshot):
            reach = 2.5 * handle.gaussian.deviation
            feet = [[handle.gaussian.mean + side * reach, 0] for side in (-1, 1)]
            box = box_around(pixel_map.to_screen(np.array([handle.peak, *feet])))
            box.setTop(box.top() - px(36))  # for its name
            boxes[handle.target] = box | boxes.get(handle.target, box)
        return boxes

    def _paint(self, painter: QPainter, pixel_map: PixelMap) -> None:
        handles = _handles(self.snapshot)
        curves = [(self.snapshot.log_p, handles[0])]
        curves += [(handle.gaussian.logs(), handle) for handle in handles if handle.prefix == "q"]
        for logs, handle in curves:
            pixels = pixel_map.to_screen(np.column_stack([GRID[_SHOWN], np.exp(logs[_SHOWN])]))
            with self.plane.fading(painter, handle.target):
                if handle.prefix != "q":
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(theme.colour(handle.colour_role, 0.2))
                    floor = pixel_map.to_screen(np.array([[_REACH, 0], [-_REACH, 0]]))
                    painter.drawPolygon(polygon(np.vstack([pixels, floor])))
                painter.setPen(theme.pen(handle.colour_role, 3))
                draw_curves(painter, pixels)
        for handle in handles:
            peak = pixel_map.to_screen(np.minimum(handle.peak, pixel_map.high))
            with self.plane.fading(painter, handle.target):
                draw_marker(painter, peak, handle.colour_role, 8)
                if theme.look.hall:
                    _name_peak(painter, pixel_map.box, peak, handle)

    def show_stage(self, snapshot: DivergenceSnapshot) -> None:
        directions = snapshot.parameters.directions
        keys = [Key("P", "clamped", "bar")]
        for fit, direction in zip(snapshot.fits, directions, strict=True):
            k = direction == "reverse"
            shape = f"μ = {fit.mean:.2f}, σ = {fit.deviation:.2f}"
            name = f"Q by {_NAMES[k]}" if len(directions) > 1 else "Q"
            keys.append(Key(f"{name}: {shape}".replace("-", "−"), _COLOUR_ROLES[k], "line"))
        # In the hall, a single Q is named where it stands.
        self.plane.keys = [] if theme.look.hall and len(directions) == 1 else keys
        self.plane.refresh()

    def show_strip(self, snapshot: DivergenceSnapshot) -> None:
        directions = snapshot.parameters.directions
        steps = [
            StripStep(f"lower {_NAMES[k]}", _COLOUR_ROLES[k], _REMARKS[k], direction in directions)
            for k, direction in enumerate(("forward", "reverse"))
        ]
        self.steps.show_steps(
            steps, "Drag a peak sideways to move it, or down to widen it.", in_turn=False
        )

    def show_formula(self, snapshot: DivergenceSnapshot) -> str:
        lines: list[Line] = [
            [
                _FORMULAS[k],
                Piece(" = "),
                Piece(f"{value:.4f}", colour_role=_COLOUR_ROLES[k]),
                words("    " + _REMARKS[k]),
            ]
            for k, value in enumerate(snapshot.values)
        ]
        self.lines.show_lines(lines)
        return "Three divergences, in nats"

    def _show_area(self, k: int, snapshot: DivergenceSnapshot) -> None:
        values = snapshot.integrands[k][_SHOWN]
        top = self._scales[k].fit(max(0.1, float(np.abs(values).max())))
        area = Curve(_INTEGRANDS[k], _COLOUR_ROLES[k], GRID, snapshot.integrands[k], "bar")
        value = "" if theme.look.hall else f": {snapshot.values[k]:.4f}"
        key = Key(f"area above 0, less area below{value}", _COLOUR_ROLES[k], "bar")
        low = min(-0.1 * top, 1.1 * values.min())
        self._charts[k].show_curves([area], (-_REACH, _REACH), (low, 1.05 * top), [key])

    def _show_history(self, snapshot: DivergenceSnapshot) -> None:
        steps, *values = snapshot.history.rows.T
        curves = [Curve(_NAMES[k], _COLOUR_ROLES[k], steps, values[k]) for k in range(3)]
        self._history.show_curves(curves, epoch_range(snapshot.tick, 0, 50))
