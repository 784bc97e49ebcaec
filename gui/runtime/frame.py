"""What a runner's worker publishes for the window to draw."""

import time
from dataclasses import dataclass, field

from simulator.core.experiment import AnyExperiment
from simulator.core.snapshot import Snapshot
from simulator.runs.scenes import Scene


@dataclass(frozen=True, eq=False)
class Frame:
    """A snapshot, with where it stands in its run."""

    scene: Scene
    experiment: type[AnyExperiment]
    snapshot: Snapshot
    begin: int  # the ticks that the timeline spans
    end: int
    playing: bool
    verdict: str  # set in the frames after play has reached the experiment's end
    setup: object
    twin: Snapshot | None
    twin_settings: tuple[str, ...]  # those in which the twin goes its own way
    made_at: float = field(default_factory=time.perf_counter)
