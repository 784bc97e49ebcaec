"""The pen's actions, for the Teach menu and for buttons."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QIcon, QPixmap
from PySide6.QtWidgets import QWidget

from gui.teaching.pen.marks import colour_of
from gui.widgets.controls import action
from simulator.lessons.ink import COLOURS

_SWATCH_PIXELS = 14


class PenActions:
    def __init__(
        self,
        window: QWidget,
        *,
        toggle: Callable[[str], None],
        toggle_zoom: Callable[[], None],
        choose_colour: Callable[[str], None],
        clear: Callable[[bool], None],
    ) -> None:
        make = partial(action, window)
        self._colour = COLOURS[0]
        self.draw = make("&Draw", partial(toggle, "pen"), "Shift+P")
        self.highlight = make("&Highlight", partial(toggle, "highlighter"), "Shift+H")
        self.erase = make("&Erase", partial(toggle, "eraser"), "X")
        self.zoom = make("&Zoom in, or back out", toggle_zoom, "Z")
        self.next_colour = make("&Next colour", lambda: choose_colour(self._following), "Shift+C")
        self.colours = {
            name: make(f"&{name.title()}", partial(choose_colour, name)) for name in COLOURS
        }
        self.clear_step = make("&Clear this step's ink", partial(clear, False), "Shift+X")
        self.clear_lesson = make("Clear the whole &lesson's ink", partial(clear, True))
        for each in (self.draw, self.highlight, self.erase, self.zoom, *self.colours.values()):
            each.setCheckable(True)
        for name, each in self.colours.items():
            swatch = QPixmap(_SWATCH_PIXELS, _SWATCH_PIXELS)
            swatch.fill(colour_of("pen", name))
            each.setIcon(QIcon(swatch))
            each.setIconVisibleInMenu(False)  # where it would hide the tick

    @property
    def _following(self) -> str:
        return COLOURS[(COLOURS.index(self._colour) + 1) % len(COLOURS)]

    def menu_items(self) -> list[QAction | None]:
        tools = self.draw, self.highlight, self.erase, self.zoom
        colours = *self.colours.values(), self.next_colour
        return [*tools, None, *colours, None, self.clear_step, self.clear_lesson]

    def show_state(self, tool: str, colour: str, zooming: bool) -> None:
        self._colour = colour
        self.draw.setChecked(tool == "pen")
        self.highlight.setChecked(tool == "highlighter")
        self.erase.setChecked(tool == "eraser")
        self.zoom.setChecked(zooming)
        for name, each in self.colours.items():
            each.setChecked(name == colour)
