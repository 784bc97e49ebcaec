"""Makes room for the preview, and gives it the projector's shape."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.tabs.tab import ExperimentTab

_UNLIMITED = QSize(2**24 - 1, 2**24 - 1)  # Qt's own default


class StageRoom:
    """In that shape, lines break and areas lie where they will in the hall."""

    def __init__(self, stage: QWidget) -> None:
        self._stage = stage
        self._bare_tab: ExperimentTab | None = None

    def fit(self, tab: ExperimentTab, with_sidebar: bool) -> None:
        self._hide_sidebar_of(None if with_sidebar else tab)
        room = tab.size() - QSize(0 if tab.sidebar.isHidden() else tab.sidebar.width(), 0)
        shape = QSize(*theme.HALL_SIZE).scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
        self._stage.setMaximumSize(shape)

    def release(self) -> None:
        self._hide_sidebar_of(None)
        self._stage.setMaximumSize(_UNLIMITED)

    def _hide_sidebar_of(self, tab: ExperimentTab | None) -> None:
        if tab is not self._bare_tab:
            for each in filter(None, (self._bare_tab, tab)):
                each.panels.set_bare(each is tab)
            self._bare_tab = tab
