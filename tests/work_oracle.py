"""An account of the user's work, kept by watching timelines and files rather than their owner.

A piece of work is one edit by hand, or one stretch of training. Every timeline, recording and file
holds some of them, and after a kill each must be held by a recovered or a saved file.
"""

import contextlib
import gc
import hashlib
import inspect
import shutil
import sys
import tempfile
import threading
import weakref
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

from gui.documents import document, folders
from gui.documents.recovery import read_autosave
from gui.runtime.live_run import LiveRun
from simulator.core.timeline import Timeline
from simulator.lessons.staging import acting
from simulator.runs import saving
from simulator.runs.scenes import Scene

# A monkey never waits for seconds, so both sides get a far lower bar. The owner's is lower still,
# since it may drop a little on either side of a save.
OWNERS_SECONDS = 0.01
TRAINED_SECONDS = 0.04


@dataclass(eq=False)
class Piece:
    description: str
    is_edit: bool
    tick: int = 0
    amount: float = 0.0  # the most that any timeline has held: 1 for an edit, or seconds


@dataclass
class Account:
    """Of one timeline."""

    scene: Scene
    holds: dict = field(default_factory=dict)  # each piece, and how much of it
    training: Piece | None = None  # the stretch under way


def _digest(path):
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _called_from(function):
    frame = inspect.currentframe()
    while frame and frame.f_code is not function.__code__:
        frame = frame.f_back
    return frame is not None


class WorkOracle:
    def __init__(self):
        self.pieces = set()  # that must not be lost
        self._accounts = weakref.WeakKeyDictionary()  # by timeline
        self._in_recording = weakref.WeakKeyDictionary()
        self._in_file = {}  # by the digest of its content
        self._recovered = {}  # the same

    @contextlib.contextmanager
    def watching(self):
        with contextlib.ExitStack() as stack:

            def wrap(owner, name, watcher):
                original = getattr(owner, name)

                def watched(*arguments, **keywords):
                    return watcher(original, *arguments, **keywords)

                stack.enter_context(mock.patch.object(owner, name, watched))

            wrap(Scene, "timeline", self._timeline)
            wrap(LiveRun, "replace_timeline", self._replace_timeline)
            for name in ("recording", "apply", "reset", "stepping"):
                wrap(Timeline, name, getattr(self, f"_{name}"))
            modules = [m for n, m in sys.modules.items() if n.startswith(("gui.", "simulator."))]
            for name in ("write_saved", "read_saved"):
                function = getattr(saving, name)
                for module in modules:
                    if vars(module).get(name) is function:
                        wrap(module, name, getattr(self, f"_{name}"))
            stack.enter_context(mock.patch.object(document, "TRAINED_SECONDS", OWNERS_SECONDS))
            yield

    def lost(self, state, saved_files):
        """What neither a recovery from the `state` folder nor a saved file holds."""
        found = [self._in_file.get(_digest(path), {}) for path in saved_files]
        for folder in folders.all_folders(state):
            found += map(self._recovered_from, folders.autosaves_in(folder))
        return sorted(
            piece.description
            for piece in self.pieces
            if piece.amount - max((holds.get(piece, 0) for holds in found), default=0)
            >= TRAINED_SECONDS
        )

    def _recovered_from(self, path):
        """From a copy, since a recovery moves what it cannot read. Each file is tried once."""
        if (digest := _digest(path)) not in self._recovered:
            with tempfile.TemporaryDirectory() as home:
                scene = read_autosave(Path(shutil.copy(path, home)), Path(home))
            is_read = isinstance(scene, Scene)
            self._recovered[digest] = self._in_recording[scene.recording] if is_read else {}
            del scene
            gc.collect(1)  # the window's own collector cannot run meanwhile
        return self._recovered[digest] and self._in_file.get(digest, {})

    def _timeline(self, original, scene, **options):
        timeline = original(scene, **options)
        if threading.current_thread().name.endswith("runner"):
            holds = self._in_recording.get(scene.recording, {}) if scene.recording else {}
            self._accounts[timeline] = Account(scene, dict(holds))
        return timeline

    def _replace_timeline(self, original, run, timeline, scene, shown, layout, purpose):
        """Undo is the user's way to discard an edit. It is no licence to drop training."""
        if hasattr(purpose, "direction"):
            undone = self._accounts[run.timeline].holds.keys() - self._accounts[timeline].holds
            self.pieces -= {piece for piece in undone if piece.is_edit}
        original(run, timeline, scene, shown, layout, purpose)

    def _recording(self, original, timeline):
        recording = original(timeline)
        if account := self._accounts.get(timeline):
            self._in_recording[recording] = dict(account.holds)
        return recording

    def _apply(self, original, timeline, event):
        tick = timeline.experiment.tick
        original(timeline, event)
        account = self._note_change(timeline, tick)
        if account and event.handmade and not _called_from(acting):
            description = f"{type(event).__name__} in {account.scene.title}"
            self._add(account, Piece(description, is_edit=True, tick=timeline.experiment.tick), 1)

    def _reset(self, original, timeline, seed=None):
        tick = timeline.experiment.tick
        original(timeline, seed)
        self._note_change(timeline, tick)

    def _note_change(self, timeline, tick):
        """A change at `tick` drops what lay ahead. A restart keeps earlier edits as its set-up."""
        if account := self._accounts.get(timeline):
            account.training = None
            holds = {piece: amount for piece, amount in account.holds.items() if piece.tick <= tick}
            if timeline.experiment.tick == 0:
                holds = {piece: amount for piece, amount in holds.items() if piece.is_edit}
                for piece in holds:
                    piece.tick = 0
            account.holds = holds
        return account

    def _stepping(self, original, timeline, *arguments, **keywords):
        account = self._accounts.get(timeline)
        counts = account and not account.scene.staged and _learns(timeline, account.scene)
        end, seconds = timeline.end, timeline.effort.seconds
        for done in original(timeline, *arguments, **keywords):
            if counts and timeline.end > end:
                if account.training is None:
                    account.training = Piece(f"training in {account.scene.title}", is_edit=False)
                self._add(account, account.training, min(timeline.effort.seconds - seconds, 1))
            yield done
            counts = counts and account.training is not None  # an event may have changed the mode
            end, seconds = timeline.end, timeline.effort.seconds

    def _add(self, account, piece, amount):
        account.holds[piece] = account.holds.get(piece, 0) + amount
        piece.amount = account.holds[piece]
        self.pieces.add(piece)

    def _write_saved(self, original, scene, path, **options):
        original(scene, path, **options)
        holds = self._in_recording.get(scene.recording, {}) if scene.recording else {}
        digest = _digest(path)
        self._in_file[digest] = self._in_file.get(digest, {}) | holds

    def _read_saved(self, original, path):
        scene = original(path)
        self._in_recording[scene.recording] = self._in_file.get(_digest(path), {})
        return scene


def _learns(timeline, scene):
    if scene.tab == "gan":
        return True
    if scene.tab not in ("learning", "stack"):
        return False
    return getattr(timeline.experiment.snapshot(), "mode", "") in ("learn", "train")
