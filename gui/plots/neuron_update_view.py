"""One neuron's update opened up: its formula with the numbers in, and its point on the curve."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QPainter

from gui import theme
from gui.theme import px
from gui.widgets import formula
from gui.widgets.canvas import CENTRE, LEFT, RIGHT, write
from gui.widgets.formula import STATE_LETTER, Line, Piece, digits, latex, symbol, words
from gui.widgets.motion import Motion
from gui.widgets.numbers import SteadyScale, factor, number, shortened, signed_number, state_value
from gui.widgets.sigmoid import SigmoidBox, argument_of, probability_texts
from simulator.boltzmann.gibbs_sampler import Rule
from simulator.boltzmann.network import OFF_VALUE, Network
from simulator.boltzmann.update_details import UpdateDetails
from simulator.lessons.targets import ScreenTarget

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


def _sum_parts(details: UpdateDetails, shown: int, names: Sequence[str]) -> list[Line]:
    """The pieces between which the sum may break. The smallest terms are left out first."""

    def target(kind: str, *units: int) -> ScreenTarget | None:
        return ScreenTarget.of(kind, *(names[unit] for unit in units)) if names else None

    terms = details.weights * details.inputs
    listed = np.sort(np.argsort(-np.abs(terms), kind="stable")[:shown])
    parts: list[Line] = [[_FIELD[details.off], Piece(" = ")]]
    for k in listed:
        weight, source = details.weights[k], details.neighbours[k]
        edge = target("edge", details.unit, source)
        state = state_value(details.inputs[k], details.off)
        parts.append(
            [
                Piece(f"({number(weight, digits())})", "text", theme.signed(weight), edge),
                Piece(f"({state})", target=target("neuron", source)),
                Piece(" + "),
            ]
        )
    if left_out := len(terms) - len(listed):
        rest = factor(float(np.delete(terms, listed).sum()), digits())
        whence = "more" if shown else "inputs"
        parts.append([Piece(rest), words(f" from {left_out} {whence}"), Piece(" + ")])
    own = target("neuron", details.unit)
    total = [
        Piece(factor(details.bias, digits()), target=own),
        Piece(" = "),
        Piece(number(details.field, digits()), colour_role="accent", target=own),
    ]
    return [*parts, total]


def sum_lines(
    details: UpdateDetails, width: float, size: int, rows: int, names: Sequence[str] = ()
) -> list[Line]:
    """As many terms as fit in `rows` lines. With the neurons' `names`, they can be pointed at."""

    @cache
    def lines(shown: int) -> list[Line]:
        return formula.wrap(_sum_parts(details, shown, names), width, size)

    shown = min(len(details.weights), int(rows * width / size / 3.5))
    if len(lines(shown)) > rows:
        shown = max(0, bisect_right(range(shown), rows, key=lambda count: len(lines(count))) - 1)
    return lines(shown) + [[]] * (rows - len(lines(shown)))


def _probability_line(details: UpdateDetails) -> Line:
    temperature = number(details.temperature, digits())
    result = Piece(probability_texts(details)[0], colour_role="accent")
    if details.field == 0 and (details.temperature == 0 or details.rule == "metropolis"):
        return [latex("z_j"), Piece(" = 0"), words("  is a tie, which is a fair coin:  "), result]
    if details.rule == "gibbs":
        field = details.field
        argument = f"2 × {factor(field, digits())}" if details.off else number(field, digits())
        return [_GIBBS[details.off], Piece(f" = σ({argument} / {temperature}) = "), result]
    exponent = f"−{factor(details.flip_cost, digits())} / {temperature}"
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
        Piece(f"{equals}{number(value, digits())} {'>' if value > 0 else '<'} 0"),
    ]


def _draw_lines(details: UpdateDetails) -> tuple[Line, Line]:
    comparison = "<" if details.draw < details.probability else "≥"
    probability, draw = probability_texts(details)
    return _probability_line(details), [
        words("Draw  " if theme.look.hall else "Random draw  "),
        _DRAW,
        Piece(" = "),
        Piece(draw, colour_role="heat"),
        Piece(f" {comparison} {probability}"),
    ]


def decision_lines(details: UpdateDetails, name: str) -> list[Line]:
    before, after = (state_value(value, details.off) for value in (details.before, details.after))
    rule, reason = _sign_lines(details) if details.is_decided else _draw_lines(details)
    outcome = f" stays {after}" if before == after else f" flips from {before} to {after}"
    own = ScreenTarget.of("neuron", name)
    change = signed_number(details.after - details.before)
    return [
        rule,
        [
            *reason,
            words(",  so  "),
            *(piece._replace(target=own) for piece in symbol(STATE_LETTER[details.off], name)),
            Piece(outcome, colour_role="accent"),
        ],
        [
            _ENERGY[details.off],
            Piece(f" = −({number(details.field, digits())})({change}) = "),
            Piece(signed_number(details.energy_change, digits()), colour_role="accent"),
        ],
    ]


class NeuronUpdateView(formula.TermCanvas):
    def __init__(self, motion: Motion | None = None) -> None:
        """The point and the draw move with `motion`, which is the graph's."""
        super().__init__()
        self._motion = motion or Motion(self)
        self._motion.moved.connect(self._redraw_curve)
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
        self.lines_changed()

    @property
    def heading(self) -> str:
        name = f": neuron j = {shortened(self._names[self.details.unit])}" if self.details else ""
        return f"One update{name}"

    def _rooms(self) -> tuple[QRectF, QRectF]:
        """Of the lines and of the curve. The hall has a view of its own for the curve."""
        whole = QRectF(self.rect())
        width, height = whole.width(), whole.height()
        if theme.look.hall or self.details is None:
            return whole, QRectF()
        if height > 0.55 * width:  # the curve goes under the lines
            curve = QRectF(0.15 * width, 0.57 * height, 0.7 * width, 0.43 * height)
            return QRectF(0, 0, width, 0.55 * height), curve
        side = min(height * 1.25, width * 0.24)
        curve = QRectF(width - side, (height - min(height, side)) / 2, side, min(height, side))
        return whole.adjusted(0, 0, -side - px(8), 0), curve

    def lay_out(self) -> list[formula.PlacedPiece]:
        text = self._rooms()[0]
        if (details := self.details) is None:
            lines: list[Line] = [
                [_FIELD[self._off], words("    the input to neuron j")],
                [self._rule, words("    its probability at temperature T")],
                [words("A random draw  "), _DRAW, words("  below that probability decides it")],
                [_ENERGY[self._off], words(theme.hint("    Step (→) puts the numbers in"))],
            ]
            return formula.place_lines(text, lines, formula.size_for(text, 4))
        # The count of rows follows the network, not the unit, so that the lines hold still.
        rows = 1 if len(self._names) <= 3 else 2 if text.height() < px(250) else 6
        if theme.look.hall:
            rows = 3 if text.height() > px(200) else 2
        size = formula.size_for(text, 3 + rows)
        lines = sum_lines(details, text.width(), size, rows, self._names)
        self.lines = lines + decision_lines(details, self._names[details.unit])
        return formula.place_lines(text, self.lines, size)

    def paint(self, painter: QPainter, exposed: QRect | None = None) -> None:
        with Motion.still(exposed is None):  # only the screen exposes a part
            super().paint(painter, exposed)

    def draw(self, painter: QPainter) -> None:
        curve = self._rooms()[1]
        if not curve.toAlignedRect().contains(self.exposed):
            super().draw(painter)
        if self.details and not curve.isEmpty():
            self._draw_curve(painter, curve, self.details)

    def _redraw_curve(self) -> None:
        if self._motion.moves("slide", "draw"):
            self.update(self._rooms()[1].toAlignedRect())

    def _draw_curve(self, painter: QPainter, outer: QRectF, details: UpdateDetails) -> None:
        """The probability against z or ΔE: an inset, too small for the margins of `Axes`."""
        small = theme.font(0.85)
        reach = self._reach.fit(max(abs(argument_of(details)), 3 * details.temperature))
        box = outer.adjusted(px(16), px(7), -px(12), -px(17))
        sigmoid = SigmoidBox(box, reach, details)
        painter.setPen(theme.pen("border"))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(box)
        sigmoid.paint_curve(painter)
        if (draw := sigmoid.falling_draw(self._motion)) is not None:
            sigmoid.paint_draw(painter, draw)
            spot = QRectF(box.right() + px(3), sigmoid.place(0, draw).y() - px(9), px(12), px(16))
            write(painter, spot, "u", LEFT, "heat", small)
        if self._motion.share("slide"):
            sigmoid.paint_point(painter, sigmoid.sliding_point(self._motion))
        for level, label in ((0, "0"), (0.5, "P"), (1, "1")):
            spot = QRectF(outer.left(), sigmoid.place(0, level).y() - px(8), px(12), px(16))
            write(painter, spot, label, RIGHT, "muted", small)
        below = QRectF(box.left(), box.bottom(), box.width(), px(17))
        write(painter, below, number(-reach, 2), LEFT, "muted", small)
        write(painter, below, "z" if details.rule == "gibbs" else "ΔE", CENTRE, "muted", small)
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
