"""The belief net and the deep Boltzmann machine, side by side."""

from PySide6.QtCore import QPointF, QRect, QRectF, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from gui import theme
from gui.experiments.stack.unit_selection import unit_sheet
from gui.theme import px
from gui.widgets.canvas import CENTRE, LEFT, write, write_paragraph
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.numbers import number
from gui.widgets.parted_canvas import PartedCanvas, part
from gui.widgets.shaded_images import Pictures, draw_arrow, fitted
from simulator.deep.dbm import MEAN_FIELD_PASSES, DbmTrainer
from simulator.experiments.stack.snapshot import StackSnapshot
from simulator.lessons.targets import ScreenTarget

_ROWS = ("data", "rebuilt", "dreamt")
_PARTS = (part("belief net"), part("deep machine"))
_PICTURES = part("pictures")
_SIDES = (
    (
        "Deep belief net",
        "clamped",
        ("points down", "an RBM"),
        "h¹ is read in one pass, from v alone",
    ),
    (
        "Deep Boltzmann machine",
        "free",
        ("two-way", "two-way"),
        f"h¹ hears v and h², for {MEAN_FIELD_PASSES} passes",
    ),
)


class ComparisonView(PartedCanvas):
    layer_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.pictures: list[list[Pictures | None]] = []  # by side, then by row
        self._sizes: tuple[int, ...] = ()

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        both = snapshot.comparison
        trainer = snapshot.active
        shape = snapshot.data.train.shape
        if both is None or not isinstance(trainer, DbmTrainer):
            return
        count = len(both.pictures)
        dreamt = snapshot.dreams.pixels()[:count] if snapshot.dreams and trainer.fantasy else None
        chains = (
            snapshot.as_pixels(trainer, trainer.fantasy.probabilities[:count])
            if trainer.fantasy
            else None
        )
        sides = ((both.belief_pictures, dreamt), (both.machine_pictures, chains))
        self.pictures = [
            [None if rows is None else Pictures(rows, shape) for rows in (both.pictures, *side)]
            for side in sides
        ]
        changed = self._sizes != snapshot.stack.sizes
        self._sizes = snapshot.stack.sizes
        # The diagrams above the pictures stay as they are.
        self.refresh(None if changed else self._pictures_area())

    def sheet(self) -> Sheet:
        layers = {
            f"{side[0]}: {name} {k + 1}": values
            for side, rows in zip(_SIDES, self.pictures, strict=False)
            for name, pictures in zip(_ROWS, rows, strict=True)
            for k, values in enumerate(pictures.values if pictures else ())
        }
        return unit_sheet(layers)

    def _pictures_area(self) -> QRect:
        return self.rect().adjusted(0, int(self._row(0, 0).top()), 0, 0)

    def _half(self, side: int) -> QRectF:
        indent = px(50)
        width = (self.width() - indent - px(18)) / 2
        return QRectF(indent + side * (width + px(16)), 0, width, self.height())

    def _row(self, side: int, row: int) -> QRectF:
        half = self._half(side)
        height = min(half.width() / 5, 0.155 * half.height())
        if not theme.look.hall:  # in a low window, the pictures give way to the diagram
            height = min(height, max(px(18), (half.height() - px(146)) / 3))
        return QRectF(half.left(), half.bottom() - (3 - row) * height, half.width(), height)

    def _bars(self, side: int) -> list[QRectF]:
        half = self._half(side)
        top = px(24)
        floor = self._row(side, 0).top() if self.opacity_of(_PICTURES) else half.bottom()
        bottom = floor - px(26)
        height = px(20)
        pitch = (bottom - top - height) / 2
        left = half.left() + 0.1 * half.width()
        width = 0.8 * half.width()
        return [QRectF(left, bottom - height - k * pitch, width, height) for k in range(3)]

    def _boxes(self, side: int, row: int, pictures: Pictures) -> list[QRectF]:
        line = self._row(side, row)
        cells = (
            QRectF(line.left() + k * line.width() / 5, line.top(), line.width() / 5, line.height())
            for k in range(len(pictures))
        )
        return [fitted(cell.adjusted(1, 1, -1, -2), pictures.shape) for cell in cells]

    def boxes(self) -> dict[ScreenTarget, QRectF]:
        halves = {target: self._half(side) for side, target in enumerate(_PARTS)}
        return halves | {_PICTURES: QRectF(self._pictures_area())}

    def draw(self, painter: QPainter) -> None:
        for side, rows in enumerate(self.pictures):
            with self.fading(painter, _PARTS[side]):
                if not self._pictures_area().contains(self.exposed):
                    self._draw_net(painter, side)
                with self.fading(painter, _PICTURES):
                    for row, pictures in enumerate(rows):
                        self._draw_row(painter, side, row, pictures)

    def _draw_row(self, painter: QPainter, side: int, row: int, pictures: Pictures | None) -> None:
        line = self._row(side, row)
        if not side:
            margin = QRectF(0, line.top(), line.left(), line.height())
            write(painter, margin, _ROWS[row], LEFT, "muted")
        if pictures is None:
            write_paragraph(painter, line, theme.hint("Play to set the chains running."))
        else:
            pictures.draw(painter, self._boxes(side, row, pictures))

    def _draw_net(self, painter: QPainter, side: int) -> None:
        title, colour_role, links, inference = _SIDES[side]
        half = self._half(side)
        bars = self._bars(side)
        write(
            painter,
            QRectF(half.left(), 0, half.width(), px(20)),
            title,
            CENTRE,
            colour_role,
            theme.font(1.05, True),
        )
        for bar, name, size in zip(bars, ("v", "h¹", "h²"), self._sizes, strict=True):
            painter.setPen(theme.pen("faint"))
            painter.setBrush(theme.colour("field"))
            painter.drawRoundedRect(bar, px(5), px(5))
            write(painter, bar, name if theme.look.hall else f"{name}: {size:,} units")
        for below, above, link in zip(bars, bars[1:], links, strict=False):
            for fraction in (0.1, 0.2, 0.8, 0.9):
                x = below.left() + fraction * below.width()
                high, low = QPointF(x, above.bottom() + 2), QPointF(x, below.top() - 2)
                if link == "points down":
                    draw_arrow(painter, high, low, colour_role)
                else:
                    draw_arrow(painter, (high + low) / 2, low, colour_role)
                    draw_arrow(painter, (high + low) / 2, high, colour_role)
            write(painter, QRectF(above.bottomLeft(), below.topRight()), link, CENTRE, colour_role)
        if not theme.look.hall:
            line = QRectF(half.left(), bars[0].bottom() + 2, half.width(), px(20))
            write(painter, line, inference, CENTRE, "muted")

    def _layer_at(self, point: QPointF) -> int | None:
        bars = [(k, bar) for side in (0, 1) for k, bar in enumerate(self._bars(side)[1:])]
        return next((k for k, bar in bars if bar.contains(point)), None)

    def describe(self, point: QPointF) -> str | None:
        if self._layer_at(point) is not None:
            return "Click to see the deep machine's filters in this layer"
        for side, rows in enumerate(self.pictures):
            for row, pictures in enumerate(rows):
                for k, box in enumerate(self._boxes(side, row, pictures) if pictures else ()):
                    if pictures and (cell := pictures.cell_at(box, point)) is not None:
                        return f"Pixel {cell + 1}: {number(float(pictures.values[k, cell]))}"
        return None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (layer := self._layer_at(event.position())) is not None:
            self.layer_clicked.emit(layer)
