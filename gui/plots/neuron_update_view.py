"""One neuron's update opened up: its formula with the numbers in, and its point on the curve."""

from bisect import bisect_right
from functools import cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from gui import theme
from gui.plots.lines import polygon
from gui.plots.pixel_map import PixelMap
from gui.theme import px
from gui.widgets import formula
from gui.widgets.canvas import CENTRE, LEFT, RIGHT, Canvas, write
from gui.widgets.formula import STATE_LETTER, Line, Piece, latex, symbol, words
from gui.widgets.numbers import SteadyScale, factor, number, shortened, signed_number, state_value
from simulator.boltzmann.gibbs_sampler import Rule
from simulator.boltzmann.network import OFF_VALUE, Network
from simulator.boltzmann.update_details import UpdateDetails

_FIELD = {off: latex(rf"z_j=\Sigma_i\,w_{{ji}}\,{x}_i+b_j") for off, x in STATE_LETTER.items()}
_ENERGY = {off: latex(rf"\Delta E=\text{{−}}z_j\,\Delta {x}_j") for off, x in STATE_LETTER.items()}
_METROPOLIS = latex(r"P(\text{flip})=\min(1,\,e^{-\Delta E/T})")
_SOFTENED = latex(r"P(\text{flip})=\sigma(\text{−}\Delta E/T)")
_GIBBS = {
    -1.0: latex(r"P(x_j=\text{+1})=\sigma(2z_j/T)"),
    0.0: latex(r"P(s_j=1)=\sigma(z_j/T)"),
}
_DRAW = latex("u")
_MOST_LISTED_TERMS = 24


def _probability_text(probability: float) -> str:
    return number(probability, 2) if probability < 1e-3 else f"{probability:.4f}"


def _sum_parts(details: UpdateDetails, shown: int) -> list[Line]:
    """The pieces between which the sum may break. The smallest terms are left out first."""
    terms = details.weights * details.inputs
    listed = np.sort(np.argsort(-np.abs(terms), kind="stable")[:shown])
    parts: list[Line] = [[_FIELD[details.off], Piece(" = ")]]
    for k in listed:
        weight = Piece(
            f"({number(details.weights[k])})", colour_role=theme.signed(details.weights[k])
        )
        parts.append([weight, Piece(f"({state_value(details.inputs[k], details.off)}) + ")])
    if left_out := len(terms) - len(listed):
        rest = float(np.delete(terms, listed).sum())
        source = "more" if shown else "inputs"
        parts.append([Piece(factor(rest)), words(f" from {left_out} {source}"), Piece(" + ")])
    total = [
        Piece(f"{factor(details.bias)} = "),
        Piece(number(details.field), colour_role="accent"),
    ]
    return [*parts, total]


def sum_lines(details: UpdateDetails, width: float, size: int, rows: int) -> list[Line]:
    """As many terms as fit in `rows` lines."""

    @cache
    def lines(shown: int) -> list[Line]:
        return formula.wrap(_sum_parts(details, shown), width, size)

    shown = min(len(details.weights), int(rows * width / size / 3.5))
    if len(lines(shown)) > rows:
        shown = max(0, bisect_right(range(shown), rows, key=lambda count: len(lines(count))) - 1)
    return lines(shown) + [[]] * (rows - len(lines(shown)))


def _probability_line(details: UpdateDetails) -> Line:
    temperature = number(details.temperature)
    result = Piece(_probability_text(details.probability), colour_role="accent")
    if details.field == 0 and (details.temperature == 0 or details.rule == "metropolis"):
        return [latex("z_j"), Piece(" = 0"), words("  is a tie, which is a fair coin:  "), result]
    if details.rule == "gibbs":
        argument = f"2 × {factor(details.field)}" if details.off else number(details.field)
        return [_GIBBS[details.off], Piece(f" = σ({argument} / {temperature}) = "), result]
    exponent = f"−{factor(details.flip_cost)} / {temperature}"
    if details.is_softened:
        return [
            words("ΔE is small beside T, so  "),
            _SOFTENED,
            Piece(f" = σ({exponent}) = "),
            result,
        ]
    return [_METROPOLIS, Piece(f" = min(1, exp({exponent})) = "), result]


def _sign_lines(details: UpdateDetails) -> tuple[Line, Line]:
    """At T = 0: the rule, and the comparison that takes the place of a draw."""
    if details.rule == "gibbs":
        rule = "At T = 0 a neuron follows the sign of its input; nothing is random"
        quantity = latex("z_j")
        value = details.field
    else:
        rule = "At T = 0 a flip is made only if it lowers the energy; nothing is random"
        quantity = words("A flip would cost")
        value = details.flip_cost
    equals = " = " if details.rule == "gibbs" else " "
    return [words(rule)], [
        quantity,
        Piece(f"{equals}{number(value)} {'>' if value > 0 else '<'} 0"),
    ]


def _draw_lines(details: UpdateDetails) -> tuple[Line, Line]:
    comparison = "<" if details.draw < details.probability else "≥"
    return _probability_line(details), [
        words("Random draw  "),
        _DRAW,
        Piece(" = "),
        Piece(f"{details.draw:.4f}", colour_role="heat"),
        Piece(f" {comparison} {_probability_text(details.probability)}"),
    ]


def decision_lines(details: UpdateDetails, name: str) -> list[Line]:
    before, after = (state_value(value, details.off) for value in (details.before, details.after))
    rule, reason = _sign_lines(details) if details.is_decided else _draw_lines(details)
    outcome = f" stays {after}" if before == after else f" flips from {before} to {after}"
    change = signed_number(details.after - details.before)
    return [
        rule,
        [
            *reason,
            words(",  so  "),
            *symbol(STATE_LETTER[details.off], name),
            Piece(outcome, colour_role="accent"),
        ],
        [
            _ENERGY[details.off],
            Piece(f" = −({number(details.field)})({change}) = "),
            Piece(signed_number(details.energy_change), colour_role="accent"),
        ],
    ]


class NeuronUpdateView(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.details: UpdateDetails | None = None
        self._names: tuple[str, ...] = ()
        self._rule = _GIBBS[-1.0]
        self._off = -1.0
        self._reach = SteadyScale()
        self.lines: list[Line] = []  # as last drawn

    def set_details(self, details: UpdateDetails | None, network: Network, rule: Rule) -> None:
        self.details = details
        self._names = network.names
        self._off = OFF_VALUE[network.states]
        self._rule = _GIBBS[self._off] if rule == "gibbs" else _METROPOLIS
        self.refresh()

    @property
    def heading(self) -> str:
        name = f": neuron j = {shortened(self._names[self.details.unit])}" if self.details else ""
        return f"One update{name}"

    def draw(self, painter: QPainter) -> None:
        whole = QRectF(self.rect())
        side = min(whole.height() * 1.25, whole.width() * 0.24)
        text = whole.adjusted(0, 0, -side - px(8), 0)
        curve = QRectF(whole.right() - side, 0, side, min(whole.height(), side))
        curve.translate(0, (whole.height() - curve.height()) / 2)
        if whole.height() > 0.55 * whole.width():  # the curve goes under the lines
            width, height = whole.width(), whole.height()
            text = QRectF(0, 0, width, 0.55 * height)
            curve = QRectF(0.15 * width, 0.57 * height, 0.7 * width, 0.43 * height)
        if (details := self.details) is None:
            lines: list[Line] = [
                [_FIELD[self._off], words("    the input to neuron j")],
                [self._rule, words("    its probability at temperature T")],
                [words("A random draw  "), _DRAW, words("  below that probability decides it")],
                [_ENERGY[self._off], words("    Step (→) puts the numbers in")],
            ]
            formula.draw_lines(painter, whole, lines, formula.size_for(whole, 4))
            return
        # The count of rows follows the network, not the unit, so that the lines hold still.
        rows = 1 if len(self._names) <= 3 else 2 if text.height() < px(250) else 6
        size = formula.size_for(text, 3 + rows)
        lines = sum_lines(details, text.width(), size, rows)
        self.lines = lines + decision_lines(details, self._names[details.unit])
        formula.draw_lines(painter, text, self.lines, size)
        self._draw_curve(painter, curve, details)

    def _draw_curve(self, painter: QPainter, outer: QRectF, details: UpdateDetails) -> None:
        """The probability against z or ΔE: an inset, too small for the margins of `Axes`."""
        gibbs = details.rule == "gibbs"
        small = theme.font(0.85)
        argument = details.field if gibbs else details.flip_cost
        reach = self._reach.fit(max(abs(argument), 3 * details.temperature))
        box = outer.adjusted(px(16), px(7), -px(12), -px(17))

        def place(x: float, probability: float) -> QPointF:
            across = box.center().x() + x / reach * box.width() / 2
            return QPointF(across, box.bottom() - probability * box.height())

        painter.setPen(theme.pen("border"))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(box)
        painter.drawLine(place(0, 0), place(0, 1))
        xs = np.linspace(-reach, reach, 80)
        painter.setPen(theme.pen("ink", 1.8))
        pixel_map = PixelMap(box, np.array([-reach, 0]), np.array([reach, 1]))
        response = np.column_stack([xs, details.response(xs)])
        painter.drawPolyline(polygon(pixel_map.to_screen(response)))
        if not details.is_decided:
            painter.setPen(theme.pen("heat", 1.5, dashed=True))
            painter.drawLine(QLineF(place(-reach, details.draw), place(reach, details.draw)))
            spot = QRectF(box.right() + px(3), place(0, details.draw).y() - px(9), px(12), px(16))
            write(painter, spot, "u", LEFT, "heat", small)
        painter.setPen(theme.pen("accent", 1.2))
        painter.drawLine(place(argument, 0), place(argument, details.probability))
        painter.setBrush(theme.colour("accent"))
        painter.drawEllipse(place(argument, details.probability), px(4), px(4))
        for level, label in ((0, "0"), (0.5, "P"), (1, "1")):
            spot = QRectF(outer.left(), place(0, level).y() - px(8), px(12), px(16))
            write(painter, spot, label, RIGHT, "muted", small)
        below = QRectF(box.left(), box.bottom(), box.width(), px(17))
        write(painter, below, number(-reach, 2), LEFT, "muted", small)
        write(painter, below, "z" if gibbs else "ΔE", CENTRE, "muted", small)
        write(painter, below, number(reach, 2), RIGHT, "muted", small)

    def describe(self, point: QPointF) -> str | None:
        if (details := self.details) is None:
            return None
        terms = details.weights * details.inputs
        order = np.argsort(-np.abs(terms), kind="stable")
        lines = [
            f"from {self._names[details.neighbours[k]]}:  {factor(details.weights[k], 6)} × "
            f"{factor(details.inputs[k])} = {number(terms[k], 6)}"
            for k in np.sort(order[:_MOST_LISTED_TERMS])
        ]
        if len(rest := order[_MOST_LISTED_TERMS:]):
            lines.append(f"{len(rest)} smaller terms:  {number(terms[rest].sum(), 6)}")
        totals = f"z = {number(details.field, 6)},  T = {number(details.temperature, 6)}"
        return "\n".join([*lines, f"bias:  {number(details.bias, 6)}", totals])
