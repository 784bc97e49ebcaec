"""The row above the tabs' contents: the tabs or, when presenting, the step's title; and notices."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QTabBar, QToolButton, QWidget

from gui.theme import px
from gui.widgets.controls import ActionButton, label, row

_WORDED = Qt.ToolButtonStyle.ToolButtonTextBesideIcon


class Header(QWidget):
    def __init__(
        self,
        fold: QAction,
        notices: QWidget,
        others: Sequence[QWidget],
        buttons: Sequence[QToolButton],
    ) -> None:
        super().__init__()
        self.fold = ActionButton(fold, "dock-left", colour_role="muted")
        self.tab_bar = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tab_bar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tab_bar.setAccessibleName("Tabs")
        self.headline = label(style="headline")
        self.status = label(style="muted")
        self.headline.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.headline.setMinimumWidth(1)
        self.compiling = label(style="muted")
        self._buttons = buttons
        tabs = row(self.fold, self.tab_bar, gap=0)
        parts = tabs, self.headline, notices, None, self.compiling, *others, self.status
        layout = row(*parts, *buttons, gap=10)
        layout.setStretch(2, 1000)
        self.setLayout(layout)

    def restyle(self) -> None:
        self.setMinimumHeight(px(34))

    def show_state(
        self, bare: bool, headline: str, status: str, compiling: bool, quiet: bool
    ) -> None:
        """Unless it is `quiet`, a notice takes the room of all that can wait."""
        self.fold.setVisible(not bare)
        self.tab_bar.setVisible(not bare)
        for button in self._buttons:
            button.setVisible(not bare)
            button.setToolButtonStyle(_WORDED if quiet else Qt.ToolButtonStyle.ToolButtonIconOnly)
        self.compiling.setVisible(quiet and compiling)
        for view, text in ((self.headline, headline), (self.status, status if quiet else "")):
            view.setText(text if bare else "")
            view.setVisible(bare and bool(text))
