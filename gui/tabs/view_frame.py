"""A place outside a tab's panels, in which one of its views is shown for a while."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath
from PySide6.QtWidgets import QWidget

from gui.theme.styling import restyle_all
from gui.widgets.controls import column
from gui.widgets.pointing import shape_of_box
from simulator.lessons.targets import ScreenTarget


class ViewFrame(QWidget):
    """It is the target `view NAME`."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.name = ""
        self.view: QWidget | None = None
        self._stand_in: QWidget | None = None  # keeps a part's place in its layout
        self._was_hidden = False
        self._body = column()
        self.setLayout(self._body)
        self.hide()

    def hold(self, view: QWidget, is_part: bool) -> None:
        """A part is taken out of a larger view, and goes back there when it is released."""
        if view is self.view and view.parent() is self:
            return
        self.release()
        owner = view.parentWidget()
        if is_part and owner and (layout := owner.layout()):
            self._stand_in = QWidget(owner, visible=False)
            self._was_hidden = view.isHidden()
            layout.replaceWidget(view, self._stand_in)
        self.view = view
        self._body.addWidget(view, 1)
        restyle_all(view)
        view.show()

    def release(self) -> None:
        view = self.view
        stand_in = self._stand_in
        self.view = None
        self._stand_in = None
        if view is None or view.parent() is not self:
            return
        self._body.removeWidget(view)
        view.hide()
        if stand_in and (owner := stand_in.parentWidget()) and (layout := owner.layout()):
            layout.replaceWidget(stand_in, view)
            view.setHidden(self._was_hidden)
            stand_in.deleteLater()

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        is_meant = target == ScreenTarget.of("view", self.name)
        return shape_of_box(QRectF(self.rect())) if is_meant else None

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        return None
