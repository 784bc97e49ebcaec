"""Gives each mode of an experiment a pace of its own."""

from collections.abc import Mapping
from typing import Any

from gui.tabs.workspace import Workspace

Pace = tuple[str, float]  # a grain, and steps a second


class ModePaces:
    """`paces` holds each mode's; that of the `main` mode gives way to whatever it last had."""

    def __init__(self, tab: Workspace[Any], main: str, paces: Mapping[str, Pace]) -> None:
        self._tab = tab
        self._main = main
        self._paces = paces
        self.begin(main)

    def begin(self, mode: str) -> None:
        self._set_for = self._seen = mode
        self._main_pace = self._paces[self._main]

    def expect(self, mode: str) -> None:
        """The worker has been told to change mode, and must not take a step at the old pace."""
        tab = self._tab
        if mode != self._set_for:
            if self._set_for == self._main:
                self._main_pace = tab.grain, tab.speed
            self._set_for = mode
            grain, speed = self._main_pace if mode == self._main else self._paces[mode]
            tab.set_pace(grain, speed, redraw=False)

    def follow(self, mode: str) -> None:
        """A snapshot is in this mode, however it was reached: by a button, or by rewinding."""
        if mode != self._seen:
            self._seen = mode
            self.expect(mode)
