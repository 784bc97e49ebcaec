"""Every step of the lesson as a tile, to jump to any of them."""

from PySide6.QtCore import (
    QEvent,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRectF,
    QSize,
    QSizeF,
    Qt,
    QTimer,
)
from PySide6.QtGui import QHideEvent, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import (
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)
from shiboken6 import isValid

from gui import theme
from gui.teaching.editor.thumbnails import StepThumbnails
from gui.teaching.lesson_player import LessonPlayer
from gui.teaching.presenting.prompt_cards import title_of
from gui.teaching.presenting.screen_cover import fitted
from gui.teaching.progress import LessonProgress
from gui.widgets.canvas import LEFT, write
from gui.widgets.typeset import TermStyles, paint_items, paragraph

_COLUMNS = 5
_CHOOSING = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
_MOVING = (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_Index = QModelIndex | QPersistentModelIndex


class _Tiles(QStyledItemDelegate):
    """Pictures are made in the background, and only for the tiles that are painted."""

    def __init__(self, view: QListWidget) -> None:
        super().__init__(view)
        self._view = view
        self.progress: LessonProgress | None = None
        self.thumbnails = StepThumbnails()
        self._timer = QTimer(self, interval=40)
        self._timer.timeout.connect(self._fetch)

    def _fetch(self) -> None:
        if self.thumbnails.poll():
            self._view.viewport().update()
        if not self.thumbnails.busy:
            self._timer.stop()

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return self._view.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        if (progress := self.progress) is None:
            return
        place = index.row()
        step = progress.lesson.steps[place]
        size = max(12, option.rect.width() // 18)
        gap = size / 2
        tile = QRectF(option.rect).adjusted(gap, gap, -gap, -gap)
        is_chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        is_present = place == progress.place
        painter.save()
        painter.setRenderHints(painter.RenderHint.Antialiasing)
        painter.setRenderHint(painter.RenderHint.SmoothPixmapTransform)
        painter.setPen(QPen(theme.colour("accent" if is_chosen else "border"), 1 + 2 * is_chosen))
        painter.setBrush(theme.blend("card", "accent", 0.14 if is_chosen else 0))
        painter.drawRoundedRect(tile, gap, gap)
        room = tile.adjusted(gap, gap, -gap, -gap)
        painter.setClipRect(room)
        heading = "   ".join(
            filter(None, (str(place + 1), step.topic, "now" if is_present else ""))
        )
        line = QRectF(room.left(), room.top(), room.width(), 1.3 * size)
        colour_role = "accent" if is_present else "muted"
        write(painter, line, heading, LEFT, colour_role, theme.font_of_height(size, bold=True))
        room.setTop(line.bottom() + gap / 2)
        picture = self.thumbnails.image_of(progress.lesson, step)
        if self.thumbnails.busy and not self._timer.isActive():
            self._timer.start()
        if step.title or not step.slide:
            block = paragraph(title_of(step), size, room.width())
            has_picture = bool(step.slide or step.scene)
            height = min(block.height, 2.6 * size) if has_picture else room.height()
            words = QRectF(room.left(), room.top(), room.width(), height)
            items = block.moved(room.left(), room.top())
            fitting = [item for item in items if item.box.center().y() < words.bottom()]
            paint_items(painter, fitting, TermStyles(), room)
            room.setTop(words.bottom() + gap / 2)
        if not picture.isNull():
            painter.drawImage(fitted(QSizeF(picture.size()), room), picture)
        painter.restore()

    def shut_down(self) -> None:
        self._timer.stop()
        self.thumbnails.shut_down()


def _is_for_overview(event: QKeyEvent) -> bool:
    """Whether a key that is otherwise the lecture's moves or chooses here."""
    return event.key() in (*_CHOOSING, *_MOVING) or event.text().isdecimal()


class Overview(QListWidget):
    """It covers its parent. It shows nothing private, since with one screen the hall sees it."""

    def __init__(self, window: QWidget, player: LessonPlayer) -> None:
        super().__init__(window)
        self._player = player
        player.changed.connect(self._close_if_outdated)
        self._typed = ""  # the digits of a step's number
        self._focus_before: QWidget | None = None
        self.tiles = _Tiles(self)
        self.setItemDelegate(self.tiles)
        self.setViewMode(self.ViewMode.IconMode)
        self.setMovement(self.Movement.Static)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setUniformItemSizes(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setAccessibleName("Overview of the steps")
        self.clicked.connect(self._choose)
        self.hide()

    def show_progress(self, progress: LessonProgress) -> None:
        steps = progress.lesson.steps
        self.clear()
        self.addItems([f"{k} {title_of(step)}" for k, step in enumerate(steps, 1)])
        self.tiles.progress = progress
        self._typed = ""
        self._focus_before = self.window().focusWidget()
        self.show()
        self.window().installEventFilter(self)
        self._fill_window()
        self.raise_()
        self.activateWindow()  # it may have been asked for from the projector
        self.setFocus()
        self.setCurrentRow(min(progress.place, len(steps) - 1))
        self.scrollTo(self.currentIndex(), self.ScrollHint.PositionAtCenter)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and watched is self.window():
            self._fill_window()
        return super().eventFilter(watched, event)

    def _fill_window(self) -> None:
        self.setGeometry(self.window().rect())
        width = (self.viewport().width() - 2) // _COLUMNS
        if width != self.gridSize().width():
            self.setGridSize(QSize(width, round(0.72 * width)))

    def hideEvent(self, event: QHideEvent) -> None:
        if self.isHidden():
            self.window().removeEventFilter(self)
            self.tiles.progress = None
            if self._focus_before and isValid(self._focus_before):
                self._focus_before.setFocus()  # and not the next button, which Return would press

    def _choose(self) -> None:
        self.hide()
        self._player.go_to(self.currentRow())

    def _close_if_outdated(self) -> None:
        """Its steps mean nothing in another lesson, or in another version of this one."""
        shown = self.tiles.progress
        now = self._player.progress
        if shown and not (now and now.lesson is shown.lesson):
            self.hide()

    def event(self, event: QEvent) -> bool:
        is_offer = event.type() == QEvent.Type.ShortcutOverride
        if is_offer and isinstance(event, QKeyEvent) and _is_for_overview(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        digit = event.text() if event.text().isdecimal() else ""
        self._typed = self._typed + digit if digit else ""
        if digit:
            if int(self._typed) > self.count():
                self._typed = digit
            self.setCurrentRow(min(max(int(self._typed), 1), self.count()) - 1)
        elif event.key() in _CHOOSING:
            self._choose()
        else:
            super().keyPressEvent(event)
