"""A row of arrows that lights up the current step, over a line that says what just happened."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from gui import theme
from gui.theme import px
from gui.widgets.canvas import CENTRE, LEFT, RIGHT, text_width, write
from gui.widgets.parted_canvas import PartedCanvas, part
from simulator.lessons.targets import ScreenTarget

_NARRATION = part("narration")


class StripStep(NamedTuple):
    name: str
    colour_role: str
    help: str
    current: bool = False


class StepStrip(PartedCanvas):
    """A step is the target `part` with its name. Steps of one colour are also a part together."""

    def __init__(self) -> None:
        super().__init__()
        self.steps: Sequence[StripStep] = ()
        self.narration = ""
        self.aside = ""  # a remark at the right end of the narration
        self._in_turn = True

    def restyle(self) -> None:
        self.setFixedHeight(px(46))

    def show_steps(
        self, steps: Sequence[StripStep], narration: str, aside: str = "", in_turn: bool = True
    ) -> None:
        """Steps that do not come `in_turn` are alternatives, and have no arrows."""
        self.steps = steps
        self.narration = narration
        self.aside = aside
        self._in_turn = in_turn
        self.refresh()

    def _boxes(self) -> list[tuple[StripStep, QRectF]]:
        widths = [text_width(step.name) + px(24) for step in self.steps]
        scale = (self.width() - px(8)) / (sum(widths) or 1)
        left = 0.0
        boxes = []
        for step, width in zip(self.steps, widths, strict=True):
            boxes.append((step, QRectF(left, 0, width * scale, px(25))))
            left += width * scale
        return boxes

    def boxes(self) -> dict[ScreenTarget, QRectF]:
        boxes = {_NARRATION: QRectF(0, px(28), self.width(), px(18))}
        placed = self._boxes()
        for step, box in placed:
            together = part(step.colour_role)
            boxes[together] = boxes.get(together, box).united(box)
        return boxes | {part(step.name): box for step, box in reversed(placed)}

    def draw(self, painter: QPainter) -> None:
        tip = px(8) if self._in_turn else 0
        for (name, colour_role, _, current), box in self._boxes():
            painter.setOpacity(self.opacity_of(part(name), part(colour_role)))
            left = box.left()
            right = box.right() - px(3)
            middle = box.center().y()
            corners = [(left, 0), (right, 0), (right + tip, middle), (right, box.bottom())]
            corners += [(left, box.bottom()), (left + tip, middle)]
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(colour_role, 1 if current else 0.16))
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
            label = box.translated(px(3), 0)
            write(
                painter, label, name, CENTRE, "card" if current else "ink", theme.font(bold=current)
            )
        line = QRectF(0, px(28), self.width(), px(18))
        painter.setOpacity(self.opacity_of(_NARRATION))
        narration = self.narration
        room = min(text_width(self.aside), 0.3 * self.width())
        if theme.look.hall:  # whole sentences, or none
            room = text_width(self.aside)
            while narration and text_width(narration) > self.width() - room - px(8):
                narration = "".join(narration.rpartition(". ")[:2]).strip()
        write(painter, line.adjusted(line.width() - room, 0, 0, 0), self.aside, RIGHT)
        write(painter, line.adjusted(0, 0, -room - px(8), 0), narration, LEFT, "muted")

    def describe(self, point: QPointF) -> str | None:
        return next((step.help for step, box in self._boxes() if box.contains(point)), None)
