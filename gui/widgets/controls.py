"""Small input widgets, and shorthands for building layouts."""

import html
import math
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QIcon, QKeyEvent, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QBoxLayout,
    QComboBox,
    QLabel,
    QLayout,
    QMenu,
    QSlider,
    QStyle,
    QStyledItemDelegate,
    QToolButton,
    QWidget,
)

from gui import theme
from gui.theme import px
from gui.widgets.wrapping_label import WrappingLabel
from simulator.files.tables.decimal_marks import typed_number

_Widget = TypeVar("_Widget", bound=QWidget)


def explain(widget: QWidget, name: str, tip: str) -> None:
    """Give a control its accessible name and a tooltip that wraps and is never read as HTML."""
    widget.setAccessibleName(name)
    widget.setToolTip(f"<p>{html.escape(tip)}</p>")


def styled(widget: _Widget, style: str) -> _Widget:
    """Give `widget` one of the looks that the style sheet names."""
    widget.setObjectName(style)
    return widget


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    made = WrappingLabel(text) if wrap else QLabel(text, textFormat=Qt.TextFormat.PlainText)
    return styled(made, style)


def set_least_width(label: QLabel, width: int) -> None:
    """A label keeps its size hint, with the old minimum in it, until its text or indent is set."""
    label.setMinimumWidth(width)
    label.setIndent(label.indent())


def _box(
    direction: QBoxLayout.Direction, items: tuple[QWidget | QLayout | None, ...], gap: int
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(gap)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def row(*items: QWidget | QLayout | None, gap: int = 6) -> QBoxLayout:
    """Side by side; None is a stretch."""
    return _box(QBoxLayout.Direction.LeftToRight, items, gap)


def column(*items: QWidget | QLayout | None, gap: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, gap)


def action(
    owner: QWidget, text: str, perform: Callable[[], object], keys: str = "", tip: str = ""
) -> QAction:
    """An action. One declaration serves the menu, the shortcut and any button."""
    made = QAction(text, owner)
    made.setShortcuts([QKeySequence(key) for key in keys.split()])
    shortcut = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip((tip or text.replace("&", "")) + (f" ({shortcut})" if keys else ""))
    made.triggered.connect(lambda: perform())
    return made


@lru_cache(maxsize=256)
def _drawn_icon(name: str, colour_role: str, ratio: float, _look: object) -> QIcon:
    """An icon as pixmaps, since the font's own icons are drawn in Python at every repaint."""
    drawn = QIcon()
    source = theme.icon(name, colour_role)
    for mode in (QIcon.Mode.Normal, QIcon.Mode.Disabled):
        drawn.addPixmap(source.pixmap(QSize(px(19), px(19)), ratio, mode), mode)
    return drawn


class ActionButton(QToolButton):
    def __init__(
        self, source: QAction, icon: str, text: str = "", colour_role: str = "ink"
    ) -> None:
        super().__init__()
        self._icon = icon
        self._colour_role = colour_role
        source.setIconVisibleInMenu(False)
        source.setIconText(text or source.iconText())
        self.setDefaultAction(source)
        self.setAccessibleName(source.iconText())
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if text:
            self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def set_icon(self, icon: str) -> None:
        if icon != self._icon:
            self._icon = icon
            self.restyle()

    def restyle(self) -> None:
        self.defaultAction().setIcon(
            _drawn_icon(self._icon, self._colour_role, self.devicePixelRatioF(), theme.look.key)
        )
        self.setIconSize(QSize(px(19), px(19)))


class MenuButton(ActionButton):
    def __init__(
        self,
        owner: QWidget,
        name: str,
        tip: str,
        icon: str,
        named: bool = True,
        colour_role: str = "ink",
    ) -> None:
        super().__init__(
            action(owner, name, lambda: None, tip=tip), icon, name if named else "", colour_role
        )
        self.setMenu(QMenu(self))
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)


class Choice(QComboBox):
    """A drop-down list. It ignores the wheel, so that scrolling past it changes nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMaxVisibleItems(20)
        self.setItemDelegate(QStyledItemDelegate(self))  # the default one ignores style sheets

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Slider(QSlider):
    """A slider that jumps to where it is clicked. `moved` fires for the user's changes only."""

    moved = Signal(int)

    def __init__(self, steps: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(0, steps)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.actionTriggered.connect(lambda: self.moved.emit(self.sliderPosition()))

    def follow(self, value: int) -> None:
        if not self.isSliderDown():
            self.setValue(value)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(True)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            along = round(event.position().x()) - px(7)
            length = self.width() - 2 * px(7)
            self.setSliderPosition(QStyle.sliderValueFromPosition(0, self.maximum(), along, length))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)


class NumberBox(QAbstractSpinBox):
    """A number of any size. Unlike Qt's spin boxes it neither rounds nor silently corrects: the
    text goes to the model, which accepts it or says why not. Blank is reported as None."""

    entered = Signal(object)

    def __init__(
        self, whole: bool = False, least: float = -math.inf, most: float = math.inf
    ) -> None:
        super().__init__()
        self._whole = whole
        self._limits = (least, most)
        self.blank = ""  # what an empty box says
        self.multiple = 1  # that the arrows keep a whole number to
        self._value: float | None = None
        self._fallback = 0.0
        self._typed: str | None = None  # text that is not yet entered
        self.lineEdit().textEdited.connect(self._remember)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.editingFinished.connect(self._commit)

    def set_value(self, value: float | None, automatic: float | None = None) -> None:
        self._value = value
        self._fallback = automatic or 0.0
        self.lineEdit().setPlaceholderText(
            self.blank if automatic is None else f"auto: {automatic:.3g}"
        )
        text = "" if value is None else str(value) if self._whole else f"{value:.6g}"
        if self._typed is None and text != self.text():
            self.lineEdit().setText(text)
            self.lineEdit().setCursorPosition(0)  # if the box is too narrow, the sign must show

    def _remember(self, text: str) -> None:
        self._typed = text

    def _commit(self) -> None:
        if self._typed is None:
            return
        text = self._typed.strip()
        self._typed = None
        value = typed_number(text, self._whole)
        self.set_value(self._value, self._fallback or None)
        self.entered.emit((text or None) if value is None else value)

    def sizeHint(self) -> QSize:
        return QSize(px(92), super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(px(60), super().minimumSizeHint().height())

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        return self.StepEnabledFlag.StepUpEnabled | self.StepEnabledFlag.StepDownEnabled

    def stepBy(self, steps: int) -> None:
        value = self._fallback if self._value is None else self._value
        # Stepping down from a power of ten takes the smaller stride: 1, 0.9, …, 0.1, 0.09.
        size = abs(value) * (0.999 if steps * value < 0 else 1.001)
        stride = 10.0 ** math.floor(math.log10(size)) if size else 0.1
        stride = max(self.multiple, stride if size >= 100 else 1.0) if self._whole else stride
        if self._limits[0] < 0:
            stride = max(stride / 10, 0.1)  # a signed value must be able to cross zero
        self._value = min(
            max(float(f"{value + steps * stride:.9g}"), self._limits[0]), self._limits[1]
        )
        self._typed = None
        self.entered.emit(self._value)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._typed = None
            self.set_value(self._value, self._fallback or None)
        super().keyPressEvent(event)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.clearFocus()  # give Space and the arrows back to the transport

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.clearFocus()  # only clicks on the arrows arrive here

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
