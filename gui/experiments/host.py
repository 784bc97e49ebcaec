"""All that an experiment's view may know of the tab that shows it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from PySide6.QtGui import QAction

from gui.widgets.notice_bar import Notice
from simulator.core.events import Event
from simulator.files.tables.rows_with_gaps import Cues


class Pace(NamedTuple):
    grain: str
    speed: float  # steps a second; inf is flat out


class Host(Protocol):
    """Commands to the run return at once and are carried out in order, in another thread. The
    view sees their effect in a later snapshot."""

    @property
    def pace(self) -> Pace:
        """The size of a step, and the speed of play."""

    @property
    def playing(self) -> bool:
        """Whether the snapshot on show was taken during play."""

    @property
    def watchable(self) -> bool:
        """Whether steps come slowly enough for highlights to help rather than flicker."""

    @property
    def rewound(self) -> bool:
        """Whether the snapshot on show lies before the end of the timeline."""

    @property
    def settled(self) -> bool:
        """Whether every command so far is carried out and on show, and nothing is playing."""

    @property
    def shown_panels(self) -> tuple[str, ...]:
        """The names of the side views on show or, under a lesson's stage, of all views on that."""

    @property
    def slot_panels(self) -> tuple[str, ...]:
        """The names of the views in the side panels, from the top, even if those are covered."""

    @property
    def undo_actions(self) -> tuple[QAction, QAction]:
        """The window's Undo and Redo, for a view that has buttons for them."""

    def send(self, event: Event) -> None:
        """Have the experiment carry out `event`. If it refuses, the user is told why."""

    def send_replacement(self, event: Event) -> None:
        """Send an event that puts something else in the place of the user's drawing or data, so
        that Undo can bring that back."""

    def step_after(self, event: Event, grain: str) -> None:
        """Once any steps under way are done, send `event` and make one step of `grain`."""

    def play(self) -> None: ...

    def pause(self) -> None: ...

    def set_pace(self, pace: Pace) -> None: ...

    def say(self, notice: Notice) -> None:
        """Show a message in the window's notice bar."""

    def ask_for_file(self, use: str = "") -> None:
        """Let the user open a file. `use` is what it is for; see `ReadOptions.use`."""

    def ask_for_data(self, use: str, then: Callable[[Any], None]) -> None:
        """The same, but what the file holds goes to `then`, and no scene is opened."""

    def ask_for_cues(self, width: int, then: Callable[[Cues], None]) -> None:
        """Let the user choose a file of rows of `width` bits, which may have gaps, for `then`."""

    def redraw(self) -> None:
        """Draw the present snapshot again, after a change in the view itself."""

    def arrange_panels(self, offered: Sequence[str], shown: Sequence[str]) -> None:
        """Change which side views the panels' menus list, and which are on show."""

    def reveal_panel(self, name: str) -> None:
        """Put a side view in the lowest panel, unless it is on show already."""
