"""The flow from noise to the losses, with the present sub-step lit, over the value function."""

import itertools

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.theme import px
from gui.widgets import formula
from gui.widgets.canvas import CENTRE, Canvas, write
from gui.widgets.formula import Line, Piece, latex, words
from gui.widgets.numbers import factor, number
from gui.widgets.shaded_images import draw_arrow
from gui.widgets.step_strip import StripStep
from simulator.experiments.gan.monitored_game import MonitoredGame, of_latest_turns, value_terms
from simulator.experiments.gan.snapshot import GanSnapshot

# Each box's column, row (0 to 1) and colour.
_BOXES = {
    "noise": (0, 1, "muted"),
    "G": (1, 1, "free"),
    "fake": (2, 1, "free"),
    "real": (2, 0, "clamped"),
    "D": (3, 0.5, "accent"),
    "D's loss": (4, 0, "accent"),
    "G's loss": (4, 1, "free"),
}
_WIDTHS = (0.8, 0.9, 1.45, 0.9, 1.45)
_FORWARD = ("noise", "G", "fake", "D", "G's loss"), ("real", "D", "D's loss")
# By whether it is G's turn, and by sub-step: the paths that are lit.
_LIT: dict[tuple[bool, int], list[tuple[str, ...]]] = {
    (False, 1): [("noise", "G", "fake"), ("real",)],
    (False, 2): [("fake", "D", "D's loss"), ("real", "D")],
    (False, 3): [("D's loss", "D")],
    (True, 1): [("noise", "G", "fake")],
    (True, 2): [("fake", "D", "G's loss")],
    (True, 3): [("G's loss", "D", "fake", "G")],
}
_STEPS = (
    StripStep("draw", "accent", "G turns noise into fakes, and as many real examples are drawn."),
    StripStep(
        "D judges both",
        "accent",
        "D should say 1 for real and 0 for fake; its loss is how far off it is.",
    ),
    StripStep("D learns", "accent", "D steps down its loss, while G holds still."),
    StripStep("draw", "free", "G turns fresh noise into fakes."),
    StripStep(
        "D judges fakes", "free", "G wants D to call them real; its loss is how far off that is."
    ),
    StripStep("G learns", "free", "The gradient passes back through D, which holds still, into G."),
)
_LOG_VALUE = r"V=\langle\ln D(x)\rangle+\langle\ln(1-D(G(z)))\rangle"
_D_OBJECTIVES = {
    "minimax": (_LOG_VALUE, "D raises  "),
    "non-saturating": (_LOG_VALUE, "D raises  "),
    "least-squares": (
        r"\frac{1}{2}\langle(D(x)-1)^2\rangle+\frac{1}{2}\langle D(G(z))^2\rangle",
        "D lowers  ",
    ),
    "wasserstein": (r"V=\langle D(x)\rangle-\langle D(G(z))\rangle", "D raises  "),
}
_G_OBJECTIVES = {
    "minimax": r"\langle\ln(1-D(G(z)))\rangle",
    "non-saturating": r"\text{−}\langle\ln D(G(z))\rangle",
    "least-squares": r"\frac{1}{2}\langle(D(G(z))-1)^2\rangle",
    "wasserstein": r"\text{−}\langle D(G(z))\rangle",
}


def strip_for(snapshot: GanSnapshot, lit: bool) -> tuple[list[StripStep], str]:
    match = snapshot.matches[0]
    parameters = snapshot.parameters
    if (turn := match.turn) is None:
        return list(_STEPS), "Play, or step: D takes its turn, and then G."
    current = (3 if turn.of_generator else 0) + snapshot.sub_step - 1
    steps = [step._replace(current=lit and k == current) for k, step in enumerate(_STEPS)]
    if not lit:
        planned = f" of {parameters.rounds:,}" if snapshot.rounds_left else ""
        blur = f" Instance noise is {match.game.blur:.3f}." if parameters.instance_noise else ""
        return steps, f"Round {match.game.rounds:,}{planned}.{blur}"
    player = "G" if turn.of_generator else "D"
    if snapshot.sub_step == 3 and parameters.frozen == player.lower():
        return steps, f"{player} is frozen, so its weights stay as they are."
    return steps, _STEPS[current].help


def value_lines(match: MonitoredGame) -> list[Line]:
    loss = match.game.parameters.loss
    judged = match.judged
    objective, aim = _D_OBJECTIVES[loss]
    terms = value_terms(judged[False])
    sign = " − " if loss == "wasserstein" else " + "
    total = terms[0] - terms[1] if loss == "wasserstein" else sum(terms)
    details = f" = {number(terms[0], 3)}{sign}{factor(terms[1], 3)} = "
    return [
        [
            words(aim),
            latex(objective),
            Piece(details),
            Piece(number(total, 3), colour_role="accent"),
        ],
        [
            words("G lowers  "),
            latex(_G_OBJECTIVES[loss]),
            Piece(" = "),
            Piece(number(of_latest_turns(match)["g_loss"], 3), colour_role="free"),
        ],
    ]


class GameDiagram(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.lit: list[tuple[str, ...]] = []
        self.texts: dict[str, str] = {}
        self.lines: list[Line] = []

    def show_snapshot(self, snapshot: GanSnapshot, lit: bool) -> None:
        match = snapshot.matches[0]
        frozen = snapshot.parameters.frozen
        turn = match.turn
        now = of_latest_turns(match)
        self.lit = _LIT[turn.of_generator, snapshot.sub_step] if turn and lit else []
        self.texts = {
            "noise": "z, label" if match.game.classes else "noise z",
            "G": "G, frozen" if frozen == "g" else "G",
            "fake": f"fake: D = {number(now['d_fake'], 3)}",
            "real": f"real: D = {number(now['d_real'], 3)}",
            "D": "D, frozen" if frozen == "d" else "D",
            "D's loss": f"D's loss {number(now['d_loss'], 3)}",
            "G's loss": f"G's loss {number(now['g_loss'], 3)}",
        }
        self.lines = value_lines(match)
        self.refresh()

    def _box(self, name: str) -> QRectF:
        place, level, _ = _BOXES[name]
        gap = px(26)
        room = 0.5 * self.height()
        unit = (self.width() - 4 * gap - 4) / sum(_WIDTHS)
        height = min(0.43 * room, px(48))
        left = 2 + sum(_WIDTHS[:place]) * unit + place * gap
        return QRectF(left, 2 + level * (room - height - 4), _WIDTHS[place] * unit, height)

    def draw(self, painter: QPainter) -> None:
        if not self.lines:
            return
        lit = {pair for path in self.lit for pair in itertools.pairwise(path)}
        for first, second in (pair for path in _FORWARD for pair in itertools.pairwise(path)):
            start, end = self._box(first), self._box(second)
            ends = (
                QPointF(start.right() + 2, start.center().y()),
                QPointF(end.left() - 2, end.center().y()),
            )
            if "D" in (first, second):  # spread out where two arrows meet D
                nudge = QPointF(0, (ends[first == "D"].y() - self._box("D").center().y()) * 0.35)
                ends = (ends[0] + nudge, ends[1]) if first == "D" else (ends[0], ends[1] + nudge)
            if (second, first) in lit:
                draw_arrow(painter, ends[1], ends[0], "heat", 3)
            elif (first, second) in lit:
                draw_arrow(painter, *ends, "ink", 3)
            else:
                draw_arrow(painter, *ends, "faint", 1.5)
        for name, (_, _, colour_role) in _BOXES.items():
            box = self._box(name)
            on = any(name in path for path in self.lit)
            painter.setPen(theme.pen(colour_role, 1, 0.6))
            painter.setBrush(theme.colour(colour_role, 1 if on else 0.12))
            painter.drawRoundedRect(box, px(6), px(6))
            font = theme.font(max(1, box.height() / px(30)), bold=on or len(name) == 1)
            write(painter, box, self.texts[name], CENTRE, "card" if on else "ink", font)
        below = QRectF(0, 0.5 * self.height() + 2, self.width(), 0.5 * self.height() - 2)
        formula.draw_lines(painter, below, self.lines, formula.size_for(below, 2))

    def describe(self, point: QPointF) -> str | None:
        if self.lines and point.y() < 0.5 * self.height():
            return "Means over each player's latest batch.\nRed arrows carry the gradient back."
        return None
