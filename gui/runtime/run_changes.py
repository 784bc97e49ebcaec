"""What a runner's worker tells the window's thread about its run, in the order that it happened.

Every entry has the runner's total `activity` up to that moment.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from gui.runtime.running_time import Activity
from simulator.core.timeline import Change
from simulator.runs.scenes import Scene


class ChangeCause(Enum):
    USER = auto()
    REPLACEMENT = auto()  # the user put something else in the place of a drawing or of data
    UNDO = auto()  # or redo
    LESSON = auto()


@dataclass(frozen=True)
class Changed:
    """An event or a reset was carried out in `scene`, at `time` on the performance counter."""

    activity: Activity
    change: Change
    cause: ChangeCause
    scene: Scene
    time: float


@dataclass(frozen=True)
class Loaded:
    """`scene` took the place of the run in `left`. `purpose` is whatever came with the request."""

    activity: Activity
    scene: Scene
    left: Scene | None
    purpose: object


@dataclass(frozen=True)
class CommandsDone:
    """All earlier commands are done, and `run` is the result; `then` is waiting for it."""

    activity: Activity
    run: Scene | None
    then: Callable[[Scene | None], object]


Entry = Changed | Loaded | CommandsDone
