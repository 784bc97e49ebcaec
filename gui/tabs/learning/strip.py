"""The phase strip: where in an epoch, or in a run of the trained net, we are."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from gui import theme
from gui.theme import px
from gui.views.canvas import CENTRE, LEFT, Canvas, text_width, write
from gui.views.numbers import number
from simulator.experiments.learning_snapshot import LearningSnapshot, Stage

_STAGES = {
    Stage.CLAMP: (
        "clamp",
        "clamped",
        "Fix the visible units to a pattern; randomise the hidden ones.",
    ),
    Stage.SETTLE_CLAMPED: ("settle", "clamped", "Anneal the unclamped units towards equilibrium."),
    Stage.MEASURE_CLAMPED: ("measure ρ⁺", "clamped", "Average each pair's product of states."),
    Stage.RELEASE: (
        "release",
        "free",
        "Nothing is clamped; start from a random or persistent state.",
    ),
    Stage.SETTLE_FREE: ("settle", "free", "Anneal all units towards equilibrium."),
    Stage.MEASURE_FREE: ("measure ρ⁻", "free", "Average each pair's product of states."),
    Stage.UPDATE: ("Δw", "accent", "Move each weight by the difference between ρ⁺ and ρ⁻."),
}
_STAGES_OF_MODE = {"learn": range(7), "complete": range(3), "dream": range(3, 6)}


def narration(snapshot: LearningSnapshot) -> str:
    moment, learning = snapshot.moment, snapshot.mode == "learn"
    if moment.stage == Stage.READY:
        return {
            "learn": "Ready. Play, or step, to begin the clamped phase.",
            "complete": "Click the cue's pixels to make them on, off or unknown, then play.",
            "dream": "Play to let the net run free, with its weights fixed.",
        }[snapshot.mode]
    if moment.stage == Stage.UPDATE:
        return f"Epoch {snapshot.epoch:,} is done: the weights are updated."
    phase = "Clamped phase" if moment.stage <= Stage.MEASURE_CLAMPED else "Free phase"
    if not moment.runs:
        return f"{phase}, summed exactly over every state. Shades are mean states."
    run = f"{phase}, run {moment.run + 1} of {moment.runs}" if learning else "Weights fixed"
    run += ", with noisy bits" if snapshot.parameters.noisy and snapshot.pattern is not None else ""
    if not moment.sweeps:
        return f"{run}: every unit is clamped, so there is nothing to settle."
    sweeps = f"{moment.sweeps_done} of {moment.sweeps} sweeps done"
    return f"{run}: {sweeps}" + (f", T = {number(moment.temperature, 3)}" if moment.working else "")


class PhaseStrip(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.snapshot: LearningSnapshot | None = None

    def restyle(self) -> None:
        self.setFixedHeight(px(46))

    def show_snapshot(self, snapshot: LearningSnapshot) -> None:
        self.snapshot = snapshot
        self.refresh()

    def _boxes(self, snapshot: LearningSnapshot) -> list[tuple[Stage, str, QRectF]]:
        stages = [Stage(k) for k in _STAGES_OF_MODE[snapshot.mode]]
        names = [_STAGES[stage][0] for stage in stages]
        names = names if snapshot.mode == "learn" else [*names[:2], "read out"]
        widths = [text_width(name) + px(24) for name in names]
        scale, left, boxes = (self.width() - px(8)) / sum(widths), 0.0, []
        for stage, name, width in zip(stages, names, widths, strict=True):
            boxes.append((stage, name, QRectF(left, 0, width * scale, px(25))))
            left += width * scale
        return boxes

    def draw(self, painter: QPainter) -> None:
        if (snapshot := self.snapshot) is None:
            return
        tip = px(8)
        for stage, name, box in self._boxes(snapshot):
            tint, current = _STAGES[stage][1], stage == snapshot.moment.stage
            left, right, middle = box.left(), box.right() - px(3), box.center().y()
            corners = [(left, 0), (right, 0), (right + tip, middle), (right, box.bottom())]
            corners += [(left, box.bottom()), (left + tip, middle)]
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(tint, 1 if current else 0.16))
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
            label = box.translated(px(3), 0)
            write(
                painter, label, name, CENTRE, "card" if current else "ink", theme.font(bold=current)
            )
        write(painter, QRectF(0, px(28), self.width(), px(18)), narration(snapshot), LEFT, "muted")

    def describe(self, point: QPointF) -> str | None:
        boxes = self._boxes(self.snapshot) if self.snapshot else []
        return next((_STAGES[stage][2] for stage, _, box in boxes if box.contains(point)), None)
