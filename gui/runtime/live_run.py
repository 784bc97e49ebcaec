"""The scene that a runner has loaded. Only the runner's worker thread changes it."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from gui.runtime.frame import Frame
from gui.runtime.playback import Playback
from gui.runtime.run_changes import ChangeCause, Changed, Entry, Loaded
from simulator.core.recording import Recording
from simulator.core.timeline import Change, Timeline
from simulator.runs.scenes import Scene


def with_recording(scene: Scene, recording: Recording) -> Scene:
    return replace(scene, recording=recording, steps=0, preparation=None)


class LiveRun:
    """A scene and its timeline. Whatever replaces or changes them is noted in the `journal`.

    Where a method takes `shown` and `layout`, those are the scene that the window had on show
    when it sent the command, and the fields of it that only the window knows.
    """

    def __init__(self, playback: Playback) -> None:
        self.scene: Scene | None = None
        self.journal: deque[Entry] = deque()
        self._playback = playback
        self._cause = ChangeCause.USER

    @property
    def timeline(self) -> Timeline:
        return self._playback.timeline

    def replace_timeline(
        self,
        timeline: Timeline,
        scene: Scene,
        shown: Scene | None,
        layout: dict[str, Any],
        purpose: object,
    ) -> None:
        left = self.recorded(shown, layout)
        self._playback.halt()
        self._playback.timeline = timeline
        self.scene = scene
        timeline.on_change = self._note_change
        self.journal.append(Loaded(self._playback.activity, scene, left, purpose))

    def recorded(self, shown: Scene | None, layout: dict[str, Any]) -> Scene | None:
        """The scene with the recording of its run so far; None before the first is loaded."""
        if self.scene is None:
            return None
        scene = replace(self.scene, **layout) if self.scene is shown else self.scene
        return with_recording(scene, self.timeline.recording())

    def frame(self) -> Frame | None:
        if self.scene is None:
            return None
        timeline = self.timeline
        twin = timeline.experiment.twin
        return Frame(
            scene=self.scene,
            experiment=type(timeline.experiment),
            snapshot=timeline.experiment.snapshot(),
            begin=timeline.begin,
            end=timeline.end,
            playing=self._playback.playing,
            verdict=self._playback.verdict,
            setup=timeline.experiment.setup,
            twin=twin.snapshot() if twin else None,
            twin_settings=twin.own_settings if twin else (),
        )

    @contextmanager
    def caused_by(self, cause: ChangeCause) -> Iterator[None]:
        """The journal gives this cause for the changes made meanwhile."""
        self._cause = cause
        try:
            yield
        finally:
            self._cause = ChangeCause.USER

    def _note_change(self, change: Change) -> None:
        assert self.scene
        now = time.perf_counter()
        self.journal.append(Changed(self._playback.activity, change, self._cause, self.scene, now))
