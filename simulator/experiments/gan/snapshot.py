"""What the GAN tab draws."""

from dataclasses import dataclass

from simulator.core.snapshot import Snapshot
from simulator.experiments.gan.monitored_game import MonitoredGame
from simulator.experiments.gan.state import GanSetup
from simulator.gan.generator import Generator
from simulator.gan.measures import coverage_in_words, quality_in_words
from simulator.gan.outcome import outcome_of
from simulator.gan.parameters import GanParameters
from simulator.learning_outcome import Outcome


@dataclass(frozen=True, eq=False, kw_only=True)
class GanSnapshot(Snapshot):
    """`matches` are to be read only. Their `turn` has had `sub_step` of its sub-steps."""

    parameters: GanParameters
    setup: GanSetup
    matches: tuple[MonitoredGame, ...]
    sub_step: int
    rounds_left: int

    def generator(self) -> Generator:
        return self.matches[0].game.trained

    def is_learning(self) -> bool:
        return True


def quality(match: MonitoredGame) -> str:
    if match.class_shares is None:
        return quality_in_words(match.game.target, match.latest.good)
    return f"{match.latest.good:.0%} read with confidence"


def coverage(match: MonitoredGame) -> str:
    share = match.latest.covered
    if match.class_shares is None:
        return coverage_in_words(match.game.target, share)
    return f"{round(share * len(match.class_shares))} of {len(match.class_shares)} classes"


def outcome(match: MonitoredGame) -> Outcome:
    measured = f"{coverage(match)}, {quality(match)}"
    return outcome_of(match.game, match.noise, match.column("round"), match.qualities, measured)
