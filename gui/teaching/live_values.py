"""Keeps the numbers that a step writes into its texts up with the run."""

import time
from collections.abc import Mapping
from concurrent.futures import Future

from gui.tabs.tab import ExperimentTab
from simulator.lessons.quantities import values_of
from simulator.lessons.schema import Step
from simulator.lessons.stage_contents import quantities_of

_SECONDS_APART = 0.15  # during play, since nobody reads digits that change any faster


class LiveValues:
    """`values` is a new object whenever a number has changed."""

    def __init__(self, step: Step) -> None:
        self.values: Mapping[str, float] = {}
        self._names = sorted(quantities_of(step))
        self._asked: Future[dict[str, float]] | None = None
        self._asked_at = 0.0
        self._frame: object = None  # the one on show at that time

    @property
    def lacks_values(self) -> bool:
        return bool(self._names) and not self.values

    def is_current(self, tab: ExperimentTab) -> bool:
        return not self._names or (self._asked is None and self._frame is tab.shown)

    def follow(self, tab: ExperimentTab) -> None:
        if self._asked and self._asked.done():
            values = self._asked.result()
            self._asked = None
            if repr(values) != repr(self.values):  # which also holds NaN to be NaN
                self.values = values
        too_soon = tab.playing and time.perf_counter() - self._asked_at < _SECONDS_APART
        if self._asked is None and not (too_soon or self.is_current(tab)):
            names = self._names
            self._frame = tab.shown
            self._asked_at = time.perf_counter()
            self._asked = tab.runner.ask(
                lambda timeline: values_of(timeline.experiment, names), redraws=False
            )
