"""The look of the lecturer's screen, while the theme's own is the projector's."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtGui import QPaintEvent

from gui import theme
from gui.widgets.typeset_views import TextView


class LaptopLook:
    def __init__(self) -> None:
        self.scale = 1.0

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Nothing on the projector may be drawn or laid out meanwhile."""
        look = theme.look
        scale, hall = look.scale, look.hall
        look.scale = self.scale
        look.hall = False
        try:
            yield
        finally:
            look.scale = scale
            look.hall = hall


class LaptopText(TextView):
    def __init__(
        self, look: LaptopLook, size: int, colour_role: str = "ink", bold: bool = False
    ) -> None:
        super().__init__(size, colour_role, bold)
        self._look = look

    def restyle(self) -> None:
        with self._look.applied():
            super().restyle()

    def paintEvent(self, event: QPaintEvent) -> None:
        with self._look.applied():
            super().paintEvent(event)
