"""The flow from noise to the losses, with the present sub-step lit, over the value function."""

import itertools

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.theme import px
from gui.widgets import formula
from gui.widgets.canvas import CENTRE, text_width, write
from gui.widgets.formula import Line, Piece, latex, words
from gui.widgets.numbers import factor, number
from gui.widgets.parted_canvas import PartedCanvas, part
from gui.widgets.shaded_images import draw_arrow
from gui.widgets.step_strip import StripStep
from simulator.experiments.gan.monitored_game import MonitoredGame, of_latest_turns, value_terms
from simulator.experiments.gan.snapshot import GanSnapshot
from simulator.lessons.targets import ScreenTarget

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
_HALL_TEXTS = {
    "fake": "fake G(z)",
    "real": "real x",
    "D's loss": "D's loss",
    "G's loss": "G's loss",
}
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


class GameDiagram(PartedCanvas):
    """In the hall it is the blocks alone, without numbers, and flows downwards in a tall room."""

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

    @property
    def _upright(self) -> bool:
        return theme.look.hall and self.width() < 1.6 * self.height()

    def _box(self, name: str) -> QRectF:
        place, level, _ = _BOXES[name]
        if self._upright:
            width = min(0.44 * self.width(), px(150))
            height = min(0.115 * self.height(), px(48))
            left = self.width() / 2 + (0.5 - level) * 1.18 * width - width / 2
            return QRectF(
                left, px(5) + place * (self.height() - height - px(10)) / 4, width, height
            )
        hall = theme.look.hall
        gap = px(44 if hall else 26)
        edge = px(5) if hall else 2
        room = min(self.height(), px(230)) if hall else 0.5 * self.height()
        top = (self.height() - room) / 2 if hall else 0
        unit = (self.width() - 4 * gap - 2 * edge) / sum(_WIDTHS)
        height = min(0.43 * room, px(72 if hall else 48))
        left = edge + sum(_WIDTHS[:place]) * unit + place * gap
        top += edge + level * (room - height - 2 * edge)
        return QRectF(left, top, _WIDTHS[place] * unit, height)

    def boxes(self) -> dict[ScreenTarget, QRectF]:
        return {part(name): self._box(name) for name in _BOXES}

    def _ends(self, first: str, second: str) -> tuple[QPointF, QPointF]:
        """Of the arrow between two boxes. Where two arrows meet D, they are spread out."""
        start, end = self._box(first), self._box(second)
        if self._upright:
            tail = QPointF(start.center().x(), start.bottom() + 2)
            tip = QPointF(end.center().x(), end.top() - 2)
            spread = QPointF(0.35 * (tip.x() - tail.x()), 0)
        else:
            tail = QPointF(start.right() + 2, start.center().y())
            tip = QPointF(end.left() - 2, end.center().y())
            spread = QPointF(0, 0.35 * (tip.y() - tail.y()))
        return (tail + spread, tip) if first == "D" else (tail, tip - spread)

    def draw(self, painter: QPainter) -> None:
        if not self.lines:
            return
        hall = theme.look.hall
        lit = {pair for path in self.lit for pair in itertools.pairwise(path)}
        for first, second in (pair for path in _FORWARD for pair in itertools.pairwise(path)):
            ends = self._ends(first, second)
            with self.fading(painter, part(first), part(second)):
                if (second, first) in lit:
                    draw_arrow(painter, ends[1], ends[0], "heat", 3)
                elif (first, second) in lit:
                    draw_arrow(painter, *ends, "ink", 3)
                else:
                    draw_arrow(painter, *ends, "faint", 1.5)
        for name in _BOXES:
            with self.fading(painter, part(name)):
                self._draw_block(painter, name)
        if not hall:
            below = QRectF(0, 0.5 * self.height() + 2, self.width(), 0.5 * self.height() - 2)
            formula.draw_lines(painter, below, self.lines, formula.size_for(below, 2))

    def _draw_block(self, painter: QPainter, name: str) -> None:
        box = self._box(name)
        colour_role = _BOXES[name][2]
        on = any(name in path for path in self.lit)
        painter.setPen(theme.pen(colour_role, 1, 0.6))
        painter.setBrush(theme.colour(colour_role, 1 if on else 0.12))
        painter.drawRoundedRect(box, px(6), px(6))
        text = self.texts[name]
        size = max(1, box.height() / px(30))
        if theme.look.hall:
            text = _HALL_TEXTS.get(name, text)
            size = min(size, 0.8 * box.width() / text_width(text))
        font = theme.font(size, bold=on or len(name) == 1)
        write(painter, box, text, CENTRE, "card" if on else "ink", font)

    def describe(self, point: QPointF) -> str | None:
        if self.lines and not theme.look.hall and point.y() < 0.5 * self.height():
            return "Means over each player's latest batch.\nRed arrows carry the gradient back."
        return None
