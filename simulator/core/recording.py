"""A whole run, apart from the timeline that made it, and the moves that make it up."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from simulator.core import twins
from simulator.core.events import Event, SetParameters, SetTwin
from simulator.core.experiment import AnyExperiment

_LONGEST_SCRIPT = 200  # moves


class Restart(NamedTuple):
    """A reset, with this seed."""

    seed: int


Move = int | Event | Restart  # a number is that many ticks


class Origin(NamedTuple):
    """The tick at which a file was saved, and whether the engine has changed since."""

    tick: int
    other_engine: bool


@dataclass(frozen=True, eq=False)
class Recording:
    """A run's events by tick, some checkpoints from its start to its `end`, and where it is `now`.

    `prelude` leads from the scene as it opened to the start; it is None where that is too long, or
    has events that no script can spell. A run from a file has an `origin`, and `saved`
    checkpoints; see `Checkpoints`.
    """

    checkpoints: Mapping[int, AnyExperiment]
    events: Mapping[int, tuple[Event, ...]]
    now: AnyExperiment
    end: int
    prelude: tuple[Move, ...] | None
    origin: Origin | None = None
    saved: Mapping[int, bool] = field(default_factory=dict)

    @property
    def start(self) -> AnyExperiment:
        """The earliest state: at tick 0, unless a file's history could not be replayed."""
        return self.checkpoints[min(self.checkpoints)]

    @property
    def nbytes(self) -> int:
        """Roughly the memory that it keeps alive."""
        return sum(map(twins.nbytes, {**self.checkpoints, self.now.tick: self.now}.values()))

    def moves(self) -> list[Move]:
        """The moves from the start to now."""
        moves: list[Move] = []
        tick = self.start.tick
        for later in sorted(when for when in self.events if tick < when <= self.now.tick):
            moves += [later - tick, *self.events[later]]
            tick = later
        if self.now.tick > tick:
            moves.append(self.now.tick - tick)
        return moves


def is_short(moves: list[Move], with_twins: bool = False) -> bool:
    """Whether a lesson can spell these out; or, `with_twins`, a script."""
    events = (move for move in moves if isinstance(move, Event))
    spelled = all(each.scriptable or (with_twins and isinstance(each, SetTwin)) for each in events)
    return spelled and len(moves) <= _LONGEST_SCRIPT


def prelude_after(before: Recording, move: Move) -> tuple[Move, ...] | None:
    """The prelude of the run that begins when `move` restarts `before`."""
    if before.prelude is None:
        return None
    run = before.moves()
    if run and isinstance(run[-1], int) and not before.now.keeps_progress:
        run.pop()
    moves = [*before.prelude, *run]
    if moves and _supersedes(move, moves[-1]):
        moves.pop()
    return (*moves, move) if is_short([*moves, move], with_twins=True) else None


def _supersedes(move: Move, earlier: Move) -> bool:
    """Whether `move` makes `earlier` pointless, as a slider's last position does, or a seed."""
    if isinstance(move, SetParameters) and isinstance(earlier, SetParameters):
        numbers = all(isinstance(value, float) for value in earlier.changes.values())
        return numbers and move.changes.keys() == earlier.changes.keys()
    return isinstance(move, Restart) and isinstance(earlier, Restart)
