"""A tab's unsaved work: the run on show, and earlier ones that stay in its list of scenes."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gui.shell.runner import Captured, Frame
from gui.shell.sidebar import Sidebar
from simulator.experiments.saving import SUFFIX
from simulator.experiments.scenes import Scene
from simulator.experiments.timeline import Effort

_LONG_SECONDS = 20  # of computing, from which a run is worth keeping though nothing was edited


class Work(NamedTuple):
    """`stamp` changes whenever the work does."""

    title: str
    name: str
    stamp: object
    path: Path | None
    capture: Callable[[], "Future[Captured]"]
    saved: Callable[[Captured, Path], None]


def _at_hand(scene: Scene) -> "Future[Captured]":
    future = Future[Captured]()
    future.set_result(Captured(scene, Effort()))
    return future


class Shelf:
    def __init__(self, sidebar: Sidebar, capture: Callable[[], "Future[Captured]"]) -> None:
        self._sidebar, self._capture = sidebar, capture
        self._arriving: list[Future[Captured]] = []
        self._scene: Scene | None = None

    def begin(self, scene: Scene) -> None:
        self._scene, self._kept, self._homeless = scene, Effort(), scene.unsaved
        from_file = scene.recording and not scene.unsaved and scene.name.lower().endswith(SUFFIX)
        self._path = Path(scene.name).resolve() if from_file else None

    def _is_precious(self, frame: Frame) -> bool:
        long = frame.effort.seconds - self._kept.seconds > _LONG_SECONDS
        long &= not frame.scene.staged
        return self._homeless or long or frame.effort.handmade > self._kept.handmade

    def put_away(self, frame: Frame | None) -> None:
        """Before another scene takes its place. Settings alone are not worth an entry."""
        if frame and frame.scene is self._scene and self._is_precious(frame):
            self._arriving.append(self._capture())
            self._scene = None

    def poll(self) -> None:
        while self._arriving and self._arriving[0].done():
            scene = self._arriving.pop(0).result().scene
            taken = {listed.name for listed in self._sidebar.scenes}
            remarks = ("edited", *(f"edited {k + 2}" for k in range(len(taken))))
            fresh = next(s for s in map(scene.marked, remarks) if s.name not in taken)
            self._sidebar.offer(scene if scene.unsaved else fresh)

    def current(self, frame: Frame) -> Work:
        scene, stamp = frame.scene, (id(frame.scene), frame.effort, frame.snapshot.seed)
        saved = partial(self._note_saved, scene)
        return Work(scene.title, scene.name, stamp, self._path, self._capture, saved)

    def unsaved(self, frame: Frame | None) -> list[Work]:
        self.poll()
        works = [
            Work(s.title, s.name, id(s), None, partial(_at_hand, s), partial(self._note_saved, s))
            for s in self._sidebar.scenes
            if s.unsaved and not (frame and s.name == frame.scene.name)
        ]
        if frame and (self._is_precious(frame) or frame.effort.events > self._kept.events):
            works.insert(0, self.current(frame))
        return works

    def _note_saved(self, scene: Scene, captured: Captured, path: Path) -> None:
        if scene.unsaved:
            self._sidebar.offer(replace(captured.scene, unsaved=False))
        if scene is self._scene:
            self._kept, self._homeless, self._path = captured.effort, False, path
