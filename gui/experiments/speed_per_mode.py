"""Gives each mode of an experiment a pace of its own."""

from collections.abc import Mapping

from gui.experiments.host import Host, Pace


class ModePaces:
    """`paces` holds each mode's pace. The `main` mode returns to whatever pace it last had."""

    def __init__(self, host: Host, main: str, paces: Mapping[str, Pace]) -> None:
        self._host = host
        self._main = main
        self._paces = paces
        self.begin(main)

    def begin(self, mode: str) -> None:
        """A scene opens in `mode`, at a pace of its own."""
        self._paced_mode = mode
        self._shown_mode = mode
        self._main_pace = self._paces[self._main]

    def expect(self, mode: str) -> None:
        """The experiment has been told to change mode, and must not take a step at the old pace."""
        if mode == self._paced_mode:
            return
        if self._paced_mode == self._main:
            self._main_pace = self._host.pace
        self._paced_mode = mode
        self._host.set_pace(self._main_pace if mode == self._main else self._paces[mode])

    def follow(self, mode: str) -> None:
        """A snapshot is in this mode, however it was reached: by a button, or by rewinding."""
        if mode != self._shown_mode:
            self._shown_mode = mode
            self.expect(mode)
