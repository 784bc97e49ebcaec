"""What the GAN tab draws."""

from dataclasses import dataclass

from simulator.core.snapshot import Snapshot
from simulator.experiments.gan.monitored_game import MonitoredGame
from simulator.experiments.gan.state import GanSetup
from simulator.gan.parameters import GanParameters


@dataclass(frozen=True, eq=False, kw_only=True)
class GanSnapshot(Snapshot):
    """`matches` are to be read only. Their `turn` has had `sub_step` of its sub-steps."""

    parameters: GanParameters
    setup: GanSetup
    matches: tuple[MonitoredGame, ...]
    sub_step: int
    rounds_left: int

    def is_learning(self) -> bool:
        return True


def quality(match: MonitoredGame) -> str:
    meaning = "good samples" if match.class_shares is None else "read with confidence"
    return f"{match.latest.good:.0%} {meaning}"


def coverage(match: MonitoredGame) -> str:
    target = match.game.target
    share = match.latest.covered
    if match.class_shares is not None:
        return f"{round(share * len(match.class_shares))} of {len(match.class_shares)} classes"
    if target.modes is None:
        return f"{share:.0%} of the data covered"
    return f"{round(share * len(target.modes))} of {len(target.modes)} modes"
