"""Runs that are not on show: the newest stay in memory, and older ones move to disk."""

import contextlib
import logging
import secrets
import shutil
import tempfile
import weakref
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from simulator.errors import InputError
from simulator.files.error_messages import naming
from simulator.runs.saving import SUFFIX, read_saved, write_saved
from simulator.runs.scenes import Scene

MOST_IN_MEMORY = 8
MOST_BYTES_IN_MEMORY = 32 * 2**20  # but the newest run stays, whatever its size


class StoredRun:
    """A scene with its recording. Its file, if it gets one, lasts as long as this object."""

    def __init__(self, scene: Scene) -> None:
        assert scene.recording
        self.end = scene.recording.end
        self.nbytes = scene.recording.nbytes
        self._place: Scene | Path = scene
        self._name = scene.name  # a file holds neither of these two
        self._staged = scene.staged

    @property
    def in_memory(self) -> Scene | None:
        place = self._place
        return place if isinstance(place, Scene) else None

    def read(self) -> Scene:
        """The scene. This may read a file, so it is not for the window's thread."""
        place = self._place
        if isinstance(place, Scene):
            return place
        with naming(place):
            return replace(read_saved(place), name=self._name, staged=self._staged)

    def move_to(self, path: Path) -> None:
        # Compressing would keep a core busy just as the next scene begins to play.
        write_saved(self.read(), path, compressed=False)
        weakref.finalize(self, _remove, path)
        self._place = path


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()


class RunStore:
    """Writes into `folder`, or into a temporary one if that is None or cannot be made."""

    def __init__(self, folder: Path | None) -> None:
        self._preferred = folder
        self._folder: Path | None = None
        self._newest: list[weakref.ref[StoredRun]] = []
        self._writer = ThreadPoolExecutor(1, "store")
        self._reader = ThreadPoolExecutor(1, "fetch")  # so that Undo never waits behind a write
        self._writing: Future[None] | None = None

    @property
    def busy(self) -> bool:
        return self._writing is not None and not self._writing.done()

    def add(self, scene: Scene) -> StoredRun:
        run = StoredRun(scene)
        self._newest = [held for held in self._newest if held() is not None]
        self._newest.append(weakref.ref(run))
        while len(self._newest) > 1 and self._is_overfull():
            self._writing = self._writer.submit(self._move_to_disk, self._newest.pop(0))
        return run

    def _is_overfull(self) -> bool:
        sizes = [run.nbytes for held in self._newest if (run := held())]
        return len(sizes) > MOST_IN_MEMORY or sum(sizes) > MOST_BYTES_IN_MEMORY

    def fetch(self, run: StoredRun) -> "Future[Scene]":
        if (scene := run.in_memory) is None:
            return self._reader.submit(run.read)
        at_hand = Future[Scene]()
        at_hand.set_result(scene)
        return at_hand

    def _move_to_disk(self, held: "weakref.ref[StoredRun]") -> None:
        if (run := held()) is None:
            return
        try:
            run.move_to(self._made_folder() / f"{secrets.token_hex(8)}{SUFFIX}")
        except (InputError, OSError) as error:
            logging.getLogger(__name__).warning("An older run stays in memory: %s", error)

    def _made_folder(self) -> Path:
        if self._folder is None and self._preferred:
            with contextlib.suppress(OSError):
                self._preferred.mkdir(parents=True, exist_ok=True)
                self._folder = self._preferred
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(prefix="boltzmann-studio-"))
        return self._folder

    def shut_down(self) -> None:
        self._writer.shutdown(cancel_futures=True)
        self._reader.shutdown(cancel_futures=True)
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
