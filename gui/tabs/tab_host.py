"""A tab as its views see it."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QAction

from gui.experiments.host import Pace
from gui.runtime.frame import Frame
from gui.runtime.frame_scheduler import is_watchable
from gui.runtime.runner import Runner
from gui.tabs.panel_layout import PanelLayout
from gui.tabs.twin_view import TwinView
from gui.widgets.notice_bar import Notice
from simulator.core.events import Event, SetParameters, SetTwin
from simulator.files.tables.rows_with_gaps import Cues


class _Tab(Protocol):
    """What a host needs of the tab, which imports this module."""

    runner: Runner
    shown: Frame | None
    twin: TwinView | None
    grain: str
    speed: float
    undo_actions: tuple[QAction, QAction]

    @property
    def panels(self) -> PanelLayout: ...
    @property
    def open_requested(self) -> SignalInstance: ...
    @property
    def data_requested(self) -> SignalInstance: ...
    @property
    def cues_requested(self) -> SignalInstance: ...
    @property
    def playing(self) -> bool: ...
    @property
    def settled(self) -> bool: ...
    def set_pace(self, grain: str, speed: float, redraw: bool = True) -> None: ...
    def redraw(self) -> None: ...
    def arrange_panels(self, offered: Sequence[str], shown: Sequence[str]) -> None: ...


class TabHost:
    """The members are documented in `Host`."""

    def __init__(self, tab: _Tab) -> None:
        self._tab = tab

    @property
    def pace(self) -> Pace:
        return Pace(self._tab.grain, self._tab.speed)

    @property
    def playing(self) -> bool:
        return self._tab.playing

    @property
    def watchable(self) -> bool:
        return is_watchable(self._tab.playing, self._tab.speed)

    @property
    def rewound(self) -> bool:
        frame = self._tab.shown
        return frame is not None and frame.snapshot.tick < frame.end

    @property
    def settled(self) -> bool:
        return self._tab.settled

    @property
    def shown_panels(self) -> tuple[str, ...]:
        panels = self._tab.panels
        return tuple(panels.frames) if panels.cover else panels.shown_names

    @property
    def slot_panels(self) -> tuple[str, ...]:
        return self._tab.panels.shown_names

    @property
    def undo_actions(self) -> tuple[QAction, QAction]:
        return self._tab.undo_actions

    def send(self, event: Event) -> None:
        self._tab.runner.apply(event)

    def send_replacement(self, event: Event) -> None:
        self._tab.runner.replace_with(event)

    def step_after(self, event: Event, grain: str) -> None:
        self._tab.runner.step_after(event, grain)

    def play(self) -> None:
        self._tab.runner.play()

    def pause(self) -> None:
        self._tab.runner.pause()

    def set_pace(self, pace: Pace) -> None:
        self._tab.set_pace(pace.grain, pace.speed, redraw=False)  # it may be drawing already

    def say(self, notice: Notice) -> None:
        self._tab.runner.notices.append(notice)

    def ask_for_file(self, use: str = "") -> None:
        self._tab.open_requested.emit(use)

    def ask_for_data(self, use: str, then: Callable[[Any], None]) -> None:
        self._tab.data_requested.emit(use, then)

    def ask_for_cues(self, width: int, then: Callable[[Cues], None]) -> None:
        self._tab.cues_requested.emit(width, then)

    def redraw(self) -> None:
        self._tab.redraw()

    def arrange_panels(self, offered: Sequence[str], shown: Sequence[str]) -> None:
        self._tab.arrange_panels(offered, shown)

    def reveal_panel(self, name: str) -> None:
        panels = self._tab.panels
        if panels.slots and not panels.cover and name not in panels.shown_names:
            panels.put_view(panels.slots[-1], name)


class TwinHost(TabHost):
    """What is done on the twin's stage is done to both. The pace and the panels are not its own."""

    def send(self, event: Event) -> None:
        frame = self._tab.shown
        if frame and frame.twin and isinstance(event, SetParameters):
            own = {name: getattr(frame.twin.parameters, name) for name in frame.twin_settings}
            if own.keys() & event.changes.keys():
                event = SetTwin({**own, **event.changes})
        super().send(event)

    def set_pace(self, pace: Pace) -> None:
        """The original's view sets it."""

    def arrange_panels(self, offered: Sequence[str], shown: Sequence[str]) -> None:
        if self._tab.twin:
            self._tab.twin.offered = offered
