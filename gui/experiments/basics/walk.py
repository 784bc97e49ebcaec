"""Draws a Gibbs or Metropolis chain over the contours of its density."""

import numpy as np
from PySide6.QtGui import QPainter

from gui import theme
from gui.experiments.basics.parted_plane import Boxes, PartedPlane
from gui.experiments.host import Host
from gui.experiments.view import ExperimentView, SideView
from gui.plots import equilibrium
from gui.plots.curve import Curve
from gui.plots.dots import draw_dots
from gui.plots.lines import draw_curves
from gui.plots.pixel_map import PixelMap
from gui.plots.plane import draw_marker
from gui.plots.plot import Plot, epoch_range
from gui.theme import px
from gui.widgets.colour_maps import ramp
from gui.widgets.copyable_numbers import Sheet, columns_sheet
from gui.widgets.formula import FormulaView, Line, Piece, latex, words
from gui.widgets.legend import Key
from gui.widgets.numbers import factor, number
from gui.widgets.parted_canvas import box_around, part
from gui.widgets.step_strip import StripStep
from simulator.arrays import Array, Floats
from simulator.core.events import SetParameters
from simulator.experiments.basics.walk import WalkExperiment, WalkSnapshot

_TRAIL = 40
_MOST_DOTS = 1000
_BANDS = 6
_ACCEPT = latex(r"A=\min(1,\,p(\text{new})\,/\,p(\text{old}))")
_CONDITIONALS = [
    [latex(rf"p({a}\,|\,{b})=N(\mu_{a}+\rho\,({b}-\mu_{b}),\;1-\rho^2)")]
    for a, b in (("x", "y"), ("y", "x"))
]
_STEPS = {
    "gibbs": (
        StripStep(
            "redraw x, given y", "accent", "From the exact conditional, so it is always accepted."
        ),
        StripStep(
            "redraw y, given x", "accent", "From the exact conditional, so it is always accepted."
        ),
    ),
    "metropolis": (
        StripStep(
            "jump accepted",
            "clamped",
            "Always uphill, and downhill with probability p(new) / p(old).",
        ),
        StripStep("jump rejected: stay", "heat", "The old point counts as a sample once more."),
    ),
}


def _pair(point: Floats) -> str:
    return f"({number(point[0])}, {number(point[1])})"


def _moved(snapshot: WalkSnapshot) -> bool:
    return bool(np.diff(snapshot.path[-2:], axis=0).any())


def _metropolis_lines(snapshot: WalkSnapshot) -> list[Line]:
    if not snapshot.tick:
        return [[words("Propose a random jump, and accept it with probability")], [_ACCEPT]]
    old = snapshot.path[-2]
    new = snapshot.proposal
    draw = snapshot.noise[0]
    logs = snapshot.parameters.target.log_density(np.array([new, old]))
    probability = np.exp(min(0, logs[0] - logs[1]))
    moved = _moved(snapshot)
    jump = f"{_pair(old)} + {number(snapshot.parameters.step)} × {_pair(snapshot.noise[1:])}"
    heights = " / ".join(f"{height:.4g}" for height in np.exp(logs))
    return [
        [words("Propose  "), Piece(f"{jump} = {_pair(new)}")],
        [
            _ACCEPT,
            Piece(f" = min(1, {heights}) = "),
            Piece(f"{probability:.4f}", colour_role="accent"),
        ],
        [
            words("Random draw  "),
            Piece(f"u = {draw:.4f} {'<' if moved else '≥'} {probability:.4f}"),
            Piece(",  so move" if moved else ",  so stay", "words", "clamped" if moved else "heat"),
        ],
    ]


def _gibbs_lines(snapshot: WalkSnapshot) -> list[Line]:
    parameters = snapshot.parameters
    axis = (snapshot.tick - 1) % 2
    if not snapshot.tick:
        return [[words("Redraw one coordinate at a time, given the other:")], *_CONDITIONALS]
    point = snapshot.path[-1]
    name = "xy"[axis]
    other = "yx"[axis]
    given = parameters.target.given(1 - axis, point[1 - axis])
    deviation = np.sqrt(given.covariances[0, 0, 0])
    normal = snapshot.noise[1]
    hump = int(snapshot.noise[0] >= given.weights[0] and len(given.weights) > 1)
    mean = number(given.means[hump, 0])
    choice = f"    hump {hump + 1}, which had probability {given.weights[hump]:.4f}"
    return [
        _CONDITIONALS[axis],
        [
            words("Given  "),
            Piece(f"{other} = {number(point[1 - axis])}:  mean {mean},  σ = {number(deviation)}"),
            words(choice if len(given.weights) > 1 else ""),
        ],
        [
            words("With a normal draw,  "),
            Piece(f"{name} = {mean} + {number(deviation)} × {factor(normal)} = "),
            Piece(number(point[axis]), colour_role="accent"),
        ],
    ]


def _path_sheet(snapshot: WalkSnapshot) -> Sheet:
    path = snapshot.path
    places = np.arange(len(path))
    stages = np.where(places < len(path) - len(snapshot.samples), "burn-in", "kept")
    moves = snapshot.first_move + places
    return columns_sheet(zip(("move", "x", "y", "stage"), (moves, *path.T, stages), strict=True))


class WalkView(ExperimentView[WalkSnapshot]):
    experiment = WalkExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.stage = self.plane = PartedPlane(
            "The chain's path", self._paint, self._tell, self._locate
        )
        self.plane.equal = False
        self.plane.numbers = lambda: _path_sheet(self.snapshot)
        self.plane.pressed.connect(self._start_at)
        self.formula = self.lines = FormulaView()
        self._trace = Plot("move", "x", counted=True)
        self._marginal = Plot("x", "density")
        self.equilibrium = view = equilibrium.EquilibriumView("move", "x")
        self.side_views = {
            "trace": SideView("x, move by move", self._trace, self._show_trace),
            "marginal": SideView("Samples against the truth", self._marginal, self._show_marginal),
            "equilibrium": SideView(
                equilibrium.TITLE, view, lambda snapshot: view.show_mixing(snapshot.mixing)
            ),
        }

    def _start_at(self, x: float, y: float) -> None:
        self.host.send(SetParameters({"start_x": round(x, 1), "start_y": round(y, 1)}))

    def _tell(self, point: Floats) -> str:
        height = np.exp(self.snapshot.parameters.target.log_density(point[None])[0])
        return f"p{_pair(point.round(2))} = {height:.3g}\nClick to start the chain here"

    def _locate(self, pixel_map: PixelMap) -> Boxes:
        return {part("chain"): box_around(pixel_map.to_screen(self.snapshot.path[-1:]), px(10))}

    def show_stage(self, snapshot: WalkSnapshot) -> None:
        parameters = snapshot.parameters
        self.plane.limits = np.outer([-1, 1], [1.25, 1]) * max(
            4.2, parameters.target.means.max() + 3
        )
        keys = [
            Key("density", "accent", "outline"),
            Key("samples", "ink", "dot"),
            Key("burn-in", "negative", "bar"),
            Key("latest moves", "free", "line"),
        ]
        if theme.look.hall:
            keys = keys[1:] if len(snapshot.samples) else keys[:1]
        elif parameters.rule == "metropolis":
            keys.append(Key("rejected", "heat", "ring"))
        self.plane.keys = keys
        self.plane.refresh()

    def show_strip(self, snapshot: WalkSnapshot) -> None:
        parameters = snapshot.parameters
        gibbs = parameters.rule == "gibbs"
        current = (snapshot.tick - 1) % 2 if gibbs else int(not _moved(snapshot))
        steps = [
            step._replace(current=k == current and snapshot.tick > 0)
            for k, step in enumerate(_STEPS[parameters.rule])
        ]
        story = f"Burn-in: move {snapshot.tick} of {parameters.burn_in}."
        if len(samples := snapshot.samples):
            story = f"The mean of x is {number(samples[:, 0].mean(), 3)}; the truth is 0."
        aside = f"{snapshot.acceptance:.0%} accepted" if snapshot.tick else ""
        self.steps.show_steps(steps, story, aside, in_turn=gibbs)

    def show_formula(self, snapshot: WalkSnapshot) -> str:
        rule = snapshot.parameters.rule
        lines = _gibbs_lines(snapshot) if rule == "gibbs" else _metropolis_lines(snapshot)
        self.lines.show_lines(lines)
        return f"One {rule.capitalize()} move"

    def _paint(self, painter: QPainter, pixel_map: PixelMap) -> None:
        snapshot = self.snapshot
        parameters = self.snapshot.parameters
        target = parameters.target

        def bands(points: Floats) -> Array:
            """A contour at every half of a standard deviation."""
            depth = target.log_density(target.means).max() - target.log_density(points)
            level = np.floor(2 * np.sqrt(2 * depth.clip(0))).clip(0, _BANDS)
            return ramp(("card", "accent"), 0.6 * (1 - level / _BANDS))

        key = parameters.density, parameters.correlation, parameters.gap
        self.plane.draw_backdrop(painter, key, bands)
        samples = snapshot.samples
        path = snapshot.path
        early = path[: len(path) - len(samples)][:_MOST_DOTS]
        draw_dots(painter, pixel_map.to_screen(early), "negative", True, 7)
        stride = 1 << (len(samples) // _MOST_DOTS).bit_length()
        opacity = 0.2 if theme.look.hall else 0.35
        draw_dots(painter, pixel_map.to_screen(samples[::stride]), "ink", size=6, opacity=opacity)
        trail = pixel_map.to_screen(path[-_TRAIL:])
        if theme.look.hall:  # a pale edge sets it off from the samples, without colour too
            painter.setPen(theme.pen("card", 4.5))
            draw_curves(painter, trail)
        painter.setPen(theme.pen("free", 2))
        draw_curves(painter, trail)
        if parameters.rule == "metropolis" and snapshot.tick and not _moved(snapshot):
            painter.setPen(theme.pen("heat", 1.5, dashed=True))
            draw_curves(
                painter, jump := pixel_map.to_screen(np.array([path[-1], snapshot.proposal]))
            )
            draw_marker(painter, jump[1], "heat", 5, filled=False)
        with self.plane.fading(painter, part("chain")):
            draw_marker(painter, trail[-1], "free", 7)

    def _show_trace(self, snapshot: WalkSnapshot) -> None:
        values = snapshot.path[:, 0]
        moves = np.arange(snapshot.first_move, snapshot.tick + 1)
        cut = len(values) - len(snapshot.samples)
        curves = [
            Curve("burn-in", "negative", moves[: cut + 1], values[: cut + 1], size=1.5),
            Curve("kept", "ink", moves[cut:], values[cut:], size=1),
        ]
        span = epoch_range(snapshot.tick, snapshot.parameters.length, 100)
        reach = max(self.plane.limits[1, 1], abs(values[0]))
        self._trace.show_curves(curves, span, (-reach, reach))

    def _show_marginal(self, snapshot: WalkSnapshot) -> None:
        reach = self.plane.limits[1, 1]
        samples = snapshot.samples[:, 0]
        edges = np.linspace(-reach, reach, 37)
        along = np.linspace(-reach, reach, 120)
        heights = np.histogram(samples, edges)[0] / max(len(samples), 1) / np.diff(edges)
        truth = np.exp(snapshot.parameters.target.marginal(0).log_density(along[:, None]))
        curves = [
            Curve("samples", "accent", np.repeat(edges, 2)[1:-1], np.repeat(heights, 2), "bar", 1),
            Curve("true p(x)", "ink", along, truth),
        ]
        self._marginal.show_curves(curves, (-reach, reach), (0, 0.6))
