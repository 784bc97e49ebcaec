"""A pad to draw on, and the drawing's way up the stack and back down."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter

from gui import theme
from gui.experiments.stack.unit_selection import unit_sheet
from gui.theme import px
from gui.widgets.brush import stroke
from gui.widgets.canvas import CENTRE, RIGHT, Canvas, write, write_paragraph
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.numbers import number
from gui.widgets.shaded_images import Pictures, Shape, draw_arrow, fitted
from simulator.arrays import Array, Singles
from simulator.experiments.stack.round_trip import RoundTrip
from simulator.experiments.stack.snapshot import StackSnapshot

_MOST_CLASSES = 10


class RoundTripView(Canvas):
    drawn = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.round_trip: RoundTrip | None = None
        self._shape: Shape = (1, 1)
        self.sketch: Singles | None = None  # the user's own picture
        self._pen: Array | None = None  # where it is, in cells, while it is down
        self._erasing = False
        self.setAccessibleName("Drawing pad")

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        if snapshot.data.train.shape != self._shape:  # other data arrived, perhaps mid-stroke
            self.sketch = None
            self._pen = None
        self.round_trip = snapshot.round_trip
        self._shape = snapshot.data.train.shape
        self.refresh()

    def sheet(self) -> Sheet:
        if (round_trip := self.round_trip) is None:
            return []
        depth = len(round_trip.stack.layers)
        layers: dict[str, Array] = {"picture": round_trip.picture}
        for place, stop in enumerate(round_trip.stops):
            level = place + 1 if place < depth else 2 * depth - 1 - place
            name = f"{'up' if place < depth else 'down'} to layer {level}"
            layers[f"{name}: z"] = stop.inputs
            layers[f"{name}: P(on)"] = stop.probabilities
            layers[f"{name}: state"] = stop.states
        sheet = unit_sheet(layers)
        if (probabilities := round_trip.label_probabilities) is not None:
            sheet += [[], ["label", *round_trip.stack.classes], ["P", *probabilities.tolist()]]
        return sheet

    def pad(self, returned: bool = False) -> QRectF:
        depth = len(self.round_trip.stack.layers) if self.round_trip else 1
        side = min(0.33 * self.width(), self.height() * (0.62 if depth < 3 else 0.52))
        left = self.width() - side - 2 if returned else 2
        return fitted(QRectF(left, self.height() - side - px(20), side, side), self._shape)

    def _stop_boxes(self, round_trip: RoundTrip) -> list[QRectF]:
        """The top layer spans both sides; the last stop is the picture that came down."""
        depth = len(round_trip.stack.layers)
        pad = self.pad()
        back = self.pad(returned=True)
        pitch = (pad.top() - 2) / depth
        height = pitch - min(px(20), 0.4 * pitch)
        width = 0.4 * self.width()
        boxes = []
        for place in range(2 * depth - 1):
            level = min(place, 2 * depth - 2 - place)
            left = 2 if place < depth else self.width() - width - 2
            across = self.width() - 4 if level == depth - 1 else width
            boxes.append(QRectF(left, pad.top() - (level + 1) * pitch, across, height))
        return [*boxes, back]

    def _stop_picture(self, round_trip: RoundTrip, place: int, box: QRectF) -> Pictures:
        stop = round_trip.stops[place]
        if place == round_trip.length - 1:
            return Pictures(stop.probabilities[None], self._shape)
        units = len(stop.states)
        rows = max(1, round(math.sqrt(units * max(box.height(), 0) / max(box.width(), 1))))
        rows = next((r for r in (rows, rows - 1, rows + 1) if r and units % r == 0), rows)
        return Pictures(stop.states[None], (rows, math.ceil(units / rows)))

    def draw(self, painter: QPainter) -> None:
        if (round_trip := self.round_trip) is None:
            return
        pad = self.pad()
        boxes = self._stop_boxes(round_trip)
        depth = len(round_trip.stack.layers)
        drawing = self._pen is not None and self.sketch is not None
        picture = self.sketch if drawing and self.sketch is not None else round_trip.picture
        Pictures(picture[None], self._shape).draw(painter, [pad], frame="accent")
        made = 0 if drawing else len(round_trip.stops)
        for place, (last, box) in enumerate(zip([pad, *boxes], boxes, strict=False)):
            rising = place < depth
            colour_role = "clamped" if rising else "free"
            x = (pad if rising else boxes[-1]).center().x()
            ends = (
                (last.top() - 2, box.bottom() + 2) if rising else (last.bottom() + 2, box.top() - 2)
            )
            draw_arrow(
                painter,
                QPointF(x, ends[0]),
                QPointF(x, ends[1]),
                colour_role if place < made else "faint",
            )
            if place < made:
                frame = colour_role if place == made - 1 else "border"
                self._stop_picture(round_trip, place, box).draw(painter, [box], frame=frame)
            else:
                painter.setPen(theme.pen("faint", dashed=True))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(box)
            if rising:
                self._name_layer(painter, place, depth, box)
        own = "draw here" if round_trip.trip == 1 or drawing else "what came down last"
        for box, text in ((pad, own), (boxes[-1], "what comes down")):
            write(
                painter,
                QRectF(box.left(), box.bottom() + 2, box.width(), px(18)),
                text,
                CENTRE,
                "muted",
            )
        between = QRectF(pad.topRight(), boxes[-1].bottomLeft()).adjusted(px(16), 0, -px(16), 0)
        self._draw_label_probabilities(painter, between, round_trip, drawing)

    def _name_layer(self, painter: QPainter, place: int, depth: int, box: QRectF) -> None:
        line = QRectF(0.4 * self.width(), box.top(), 0.2 * self.width(), box.height())
        if place == depth - 1:
            line = QRectF(line.left(), box.bottom(), line.width(), min(px(17), box.height()))
        write(painter, line, f"layer {place + 1}", CENTRE, "muted", theme.font(0.92))

    def _draw_label_probabilities(
        self, painter: QPainter, room: QRectF, round_trip: RoundTrip, drawing: bool
    ) -> None:
        probabilities = round_trip.label_probabilities
        classes = round_trip.stack.classes
        if probabilities is None or drawing:
            write_paragraph(painter, room, "Left button draws.\nRight button erases.")
            return
        shown = np.sort(np.argsort(-probabilities)[:_MOST_CLASSES])
        height = min(px(24), room.height() / len(shown))
        indent = px(16 if max(map(len, classes)) < 3 else 56)
        for line, k in enumerate(shown):
            top = room.top() + line * height
            best = k == probabilities.argmax()
            font = theme.font(min(1, height / px(15)), bold=bool(best))
            write(
                painter,
                QRectF(room.left(), top, indent - px(4), height),
                classes[k],
                RIGHT,
                "ink",
                font,
            )
            track = QRectF(
                room.left() + indent, top + 2, room.width() - indent - px(44), height - 4
            )
            painter.fillRect(track, theme.colour("field"))
            painter.fillRect(
                track.adjusted(0, 0, (probabilities[k] - 1) * track.width(), 0),
                theme.colour("accent"),
            )
            write(
                painter,
                QRectF(room.left(), top, room.width(), height),
                f"{probabilities[k]:.0%}",
                RIGHT,
                "ink" if best else "muted",
                font,
            )
        write(
            painter,
            QRectF(room.left(), room.bottom() + 2, room.width(), px(18)),
            "P(label)",
            CENTRE,
            "muted",
        )

    def describe(self, point: QPointF) -> str | None:
        if (round_trip := self.round_trip) is None or self._pen is not None:
            return None
        for place, (stop, box) in enumerate(
            zip(round_trip.stops, self._stop_boxes(round_trip), strict=False)
        ):
            if (unit := self._stop_picture(round_trip, place, box).cell_at(box, point)) is not None:
                return (
                    f"Unit {unit + 1}: input z = {number(float(stop.inputs[unit]))}\n"
                    f"P(on) = {number(float(stop.probabilities[unit]))}"
                )
        return None

    def _in_cells(self, point: QPointF) -> Array:
        pad = self.pad()
        return np.array(((point - pad.topLeft()) * (self._shape[1] / pad.width())).toTuple())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.round_trip is None or not self.pad().contains(event.position()):
            return
        self._erasing = event.button() == Qt.MouseButton.RightButton
        # A first stroke replaces an example; later ones add to the user's own picture.
        shown = self.round_trip.picture
        self.sketch = shown if self._erasing or shown is self.sketch else np.zeros_like(shown)
        self._pen = self._in_cells(event.position())
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pen is not None and self.sketch is not None:
            last = self._pen
            self._pen = self._in_cells(event.position())
            self.sketch = stroke(self.sketch, self._shape, last, self._pen, self._erasing)
            self.update()

    def hideEvent(self, event: QHideEvent) -> None:
        self._pen = None  # the release will not come here

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pen is not None:
            self._pen = None
            self.drawn.emit(self.sketch)
