"""The stack as a diagram, with the controls that add, resize and remove its layers."""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPolygonF
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.experiments.stack.unit_selection import UnitSelection
from gui.theme import px
from gui.widgets.canvas import CENTRE, text_width, write
from gui.widgets.controls import ActionButton, NumberBox, action, column, explain, row
from gui.widgets.parted_canvas import PartedCanvas, part
from simulator.core.events import Event, SetParameters
from simulator.deep.classifier import ClassifierTrainer
from simulator.deep.parameters import MOST_LAYERS, MOST_UNITS, SUPERVISED
from simulator.experiments.stack.events import Retrain
from simulator.experiments.stack.snapshot import StackSnapshot
from simulator.lessons.targets import ScreenTarget


class LayerLink(NamedTuple):
    """The weights between two layers."""

    name: str
    state: str  # "waiting", "frozen", "trained", or the progress of one that is learning
    progress: float = 0.0

    @property
    def learning(self) -> bool:
        return self.state not in ("waiting", "frozen", "trained")


def links_of(snapshot: StackSnapshot) -> list[LayerLink]:
    parameters = snapshot.parameters
    active = snapshot.active
    links = []
    details = f"{active.progress:.0%}" if active.progress < 1 else "trained"
    if theme.look.hall and not active.progress:  # "0%" would be taken for its accuracy
        details = "untrained"
    progress = round(active.progress, 2)  # as it is written, so that most frames change nothing
    classifying = isinstance(active, ClassifierTrainer)
    for place in range(len(parameters.sizes)):
        if place == len(snapshot.trainers) - 1:
            links.append(LayerLink(f"RBM {place + 1}", details, progress))
        elif classifying and parameters.then != "features":
            state = "tuning" if active.progress < 1 else "trained"
            links.append(LayerLink(f"W{place + 1}", state, progress))
        else:
            links.append(
                LayerLink(
                    f"RBM {place + 1}", "frozen" if place < len(snapshot.trainers) else "waiting"
                )
            )
    if parameters.then in SUPERVISED:
        links.append(
            LayerLink("softmax", details, progress)
            if classifying
            else LayerLink("softmax", "waiting")
        )
    return links


class LayerDiagram(PartedCanvas):
    """Its part `layer 1` is the first weights with the units above them, and so on up."""

    layer_clicked = Signal(int)

    def __init__(self, selection: UnitSelection) -> None:
        super().__init__()
        self._selection = selection
        self.links: list[LayerLink] = []
        self._layers: list[tuple[int, str]] = []
        self._hidden = 0  # how many hidden layers there are
        self._chosen = 0
        self.setAccessibleName("The stack's layers")

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        parameters = snapshot.parameters
        train = snapshot.data.train
        drawn = self.links, self._layers, self._chosen
        self._chosen = self._selection.layer
        self.links = links_of(snapshot)
        self._hidden = len(parameters.sizes)
        self._layers = [(train.width, f"{train.width:,} visible")]
        self._layers += [(size, f"{size:,} hidden") for size in parameters.sizes]
        if parameters.then in SUPERVISED:
            self._layers.append((len(train.classes), f"{len(train.classes)} classes"))
        if parameters.labels == "joined":
            size, text = self._layers[-2]
            self._layers[-2] = size, f"{text.removesuffix(' hidden')} + {len(train.classes)} labels"
        if drawn != (self.links, self._layers, self._chosen):
            self.refresh()

    def bars(self) -> list[QRectF]:
        """The layers' bars, from the bottom up, wider for more units."""
        count = len(self._layers)
        widest = max((size for size, _ in self._layers), default=1)
        height = min(px(28), self.height() / (2 * count - 1))
        pitch = min((self.height() - height - 4) / max(1, count - 1), px(150))
        bottom = (self.height() + pitch * (count - 1) - height) / 2
        bars = []
        for level, (size, text) in enumerate(self._layers):
            width = (self.width() - 4) * (0.55 + 0.45 * math.sqrt(size / widest))
            width = min(self.width() - 4, max(width, text_width(text) + px(14)))
            bars.append(QRectF((self.width() - width) / 2, bottom - level * pitch, width, height))
        return bars

    def draw(self, painter: QPainter) -> None:
        bars = self.bars()
        for level, link in enumerate(self.links, start=1):
            with self.fading(painter, part(f"layer {level}")):
                self._draw_link(painter, link, bars[level - 1], bars[level])
        for level, (bar, (_, text)) in enumerate(zip(bars, self._layers, strict=True)):
            chosen = level == self._chosen + 1 and not theme.look.hall
            with self.fading(painter, part(f"layer {level}")):
                painter.setPen(theme.pen("ink" if chosen else "faint", 2 if chosen else 1))
                painter.setBrush(theme.colour("field"))
                painter.drawRoundedRect(bar, px(5), px(5))
                font = theme.font(min(1, bar.height() / px(17)), bold=chosen)
                write(painter, bar, text, CENTRE, "ink", font)

    def boxes(self) -> dict[ScreenTarget, QRectF]:
        bars = self.bars()
        pairs = enumerate(itertools.pairwise(bars), start=1)
        return {
            part(f"layer {level}"): below.united(above).adjusted(px(3), px(3), -px(3), -px(3))
            for level, (below, above) in pairs
        }

    def _draw_link(self, painter: QPainter, link: LayerLink, below: QRectF, above: QRectF) -> None:
        def band(fraction: float) -> QPolygonF:
            inset = QPointF(px(5), 0)
            left, right = below.topLeft() + inset, below.topRight() - inset
            ends = above.bottomLeft() + inset - left, above.bottomRight() - inset - right
            return QPolygonF([left, right, right + ends[1] * fraction, left + ends[0] * fraction])

        colour_role = "accent" if link.learning or link.state == "trained" else "muted"
        waiting = link.state == "waiting"
        painter.setPen(theme.pen("faint", dashed=True) if waiting else Qt.PenStyle.NoPen)
        painter.setBrush(Qt.BrushStyle.NoBrush if waiting else theme.colour(colour_role, 0.13))
        painter.drawPolygon(band(1))
        if colour_role == "accent":
            painter.setBrush(theme.colour(colour_role, 0.22))
            painter.drawPolygon(band(link.progress))
        room = QRectF(0, above.bottom(), self.width(), below.top() - above.bottom())
        font = theme.font(min(1, room.height() / px(17)), bold=link.learning)
        text = link.name if waiting else f"{link.name} · {link.state}"
        side = font.pixelSize()
        if link.state == "frozen":
            room.translate(side / 2 + 2, 0)
            left = room.center().x() - text_width(text, font) / 2 - side - 3
            lock = QRectF(left, room.center().y() - side / 2, side, side)
            theme.icon("lock", "muted").paint(painter, lock.toRect())
        write(painter, room, text, CENTRE, "muted" if colour_role == "muted" else "ink", font)

    def _layer_at(self, point: QPointF) -> int | None:
        bars = self.bars()
        for layer in range(self._hidden):
            if bars[layer + 1].top() <= point.y() <= bars[layer].top():
                return layer
        return None

    def describe(self, point: QPointF) -> str | None:
        if (layer := self._layer_at(point)) is None:
            return None
        weights = self._layers[layer][0] * self._layers[layer + 1][0]
        return f"Layer {layer + 1}: {weights:,} weights\nClick to see its units, or to change it"

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (layer := self._layer_at(event.position())) is not None:
            self.layer_clicked.emit(layer)


class StackEditor(QWidget):
    def __init__(self, selection: UnitSelection, send: Callable[[Event], None]) -> None:
        super().__init__()
        self._selection = selection
        self._send = send
        self._sizes: list[object] = []
        self.diagram = LayerDiagram(selection)
        self.add = action(self, "&Add a layer", self._add, "A", "Add a layer on top")
        self.remove = action(self, "Re&move the layer", self._remove, "Del", "Remove this layer")
        self.retrain = action(
            self,
            "Train the layer a&gain",
            lambda: send(Retrain(selection.layer)),
            tip="Forget this layer and those above it, to train them again",
        )
        self.units = NumberBox(whole=True, least=1, most=MOST_UNITS)
        explain(self.units, "Units", "The size of this layer. It and those above it train again.")
        self.units.entered.connect(self._resize)
        self.buttons = {
            "add": ActionButton(self.add, "plus"),
            "remove": ActionButton(self.remove, "trash-can-outline"),
            "retrain": ActionButton(self.retrain, "refresh"),
        }
        add, *others = self.buttons.values()
        layout = column(self.diagram, row(add, self.units, *others, gap=1), gap=4)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def restyle(self) -> None:
        self.setFixedWidth(px(172))
        for control in (self.units, *self.buttons.values()):
            control.setVisible(not theme.look.hall)

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        sizes = snapshot.parameters.sizes
        self._sizes = list(sizes)
        self.diagram.show_snapshot(snapshot)
        self.units.set_value(sizes[self._selection.layer])
        self.add.setEnabled(len(sizes) < MOST_LAYERS)
        self.remove.setEnabled(len(sizes) > 1)

    def _replace(self, layers: slice, sizes: list[object]) -> None:
        self._sizes[layers] = sizes  # at once, so that two quick clicks make two changes
        self._send(SetParameters({"hidden": ", ".join(map(str, self._sizes))}))

    def _add(self) -> None:
        self._replace(slice(len(self._sizes), None), self._sizes[-1:])

    def _remove(self) -> None:
        self._replace(slice(self._selection.layer, self._selection.layer + 1), [])

    def _resize(self, value: object) -> None:
        size = int(value) if isinstance(value, float) and value.is_integer() else value
        self._replace(slice(self._selection.layer, self._selection.layer + 1), [size])
