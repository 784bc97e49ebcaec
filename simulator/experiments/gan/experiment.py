"""The GAN experiment: a game, and perhaps a twin with other settings, a sub-step at a time."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from simulator.deep.perceptron import Perceptron
from simulator.errors import InputError
from simulator.experiments.base import Event, Experiment, SetParameters, Snapshot
from simulator.experiments.gan.match import Match
from simulator.experiments.rhythm import Rhythm
from simulator.gan.game import Game
from simulator.gan.recipe import GanRecipe
from simulator.gan.targets import Target

SUB_STEPS = 3  # in a turn: generate, judge, learn


@dataclass(frozen=True, eq=False)
class Contest:
    """A target, any trained players to start from, and any twin: the same seed and settings,
    except for `twin`. `names` then tell the two games apart."""

    target: Target
    start: tuple[Perceptron, Perceptron] | None = None
    twin: Mapping[str, Any] = field(default_factory=dict)
    names: tuple[str, ...] = ("",)


@dataclass(frozen=True)
class SetTarget(Event):
    target: Target


@dataclass(frozen=True)
class ExtraTurn(Event):
    """Let this player go next, out of order."""

    handmade = False
    of_generator: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class GanSnapshot(Snapshot):
    """`matches` are copies, to be read only. Their `turn` has had `sub_step` of its sub-steps."""

    parameters: GanRecipe
    contest: Contest
    matches: tuple[Match, ...]
    sub_step: int
    rounds_left: int


class GanExperiment(Experiment):
    """A round is k turns of D and then one of G."""

    grains = ("sub-step", "turn", "round")
    parameters: GanRecipe

    def __init__(self, contest: Contest, parameters: Mapping[str, Any], seed: int) -> None:
        self._contest, self.parameters = contest, GanRecipe.checked(parameters)
        self.restart(seed)

    @property
    def tick(self) -> int:
        return self._tick

    @property
    def offset(self) -> int:
        return int(self._done + (0 if self._extra is not None else SUB_STEPS * self._turn))

    @property
    def nbytes(self) -> int:
        game = self._matches[0].game
        weights = game.generator.net.parameters.nbytes + game.discriminator.net.parameters.nbytes
        batch = 8 * game.recipe.batch * (game.target.width + self._matches[0].noise.shape[1])
        return int(len(self._matches) * (5 * weights + batch + 40_000))

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._matches = [match.copy() for match in self._matches]
        return twin

    def _recipes(self) -> list[GanRecipe]:
        twin = self._contest.twin
        return [self.parameters, self.parameters.changed(twin)] if twin else [self.parameters]

    def restart(self, seed: int) -> None:
        self.seed, contest = seed, self._contest
        self._matches = [
            Match(name, Game(contest.target, recipe, seed, contest.start), seed)
            for name, recipe in zip(contest.names, self._recipes(), strict=True)
        ]
        self._tick: int = 0
        self._turn: int = 0
        self._begin_turn(None)

    def _begin_turn(self, extra: bool | None) -> None:
        self._done: int = 0
        self._extra: bool | None = extra
        ends = SUB_STEPS * np.arange(1, (self.parameters.k + 1 if extra is None else 1) + 1)
        self.rhythm = Rhythm(int(ends[-1]), {"turn": ends, "round": ends[-1:]})

    def advance(self, ticks: int) -> None:
        """A turn is worked out on its first sub-step, and takes effect on its last."""
        while ticks:
            if not (self._done or self._turn) and self._extra is None:
                ticks -= self._skip(ticks // self.rhythm.length - 1)
            if not self._done:
                last = self._turn >= self.parameters.k
                for match in self._matches:
                    match.turn = match.game.turn(last if self._extra is None else self._extra)
            made = min(ticks, SUB_STEPS - 1 - self._done)
            self._done, self._tick, ticks = self._done + made, self._tick + made, ticks - made
            if self._done == SUB_STEPS - 1:
                for match in self._matches:
                    match.judge_turn()
            if ticks:
                self._end_turn()
                self._tick, ticks = self._tick + 1, ticks - 1

    def _skip(self, most: int) -> int:
        """Whole rounds, short of the next to be measured; returns the ticks made."""
        lead = self._matches[0]
        unmeasured = min(match.curves.until_due(lead.game.rounds) for match in self._matches)
        if (left := self.parameters.rounds - lead.game.rounds) > 0:
            unmeasured = min(unmeasured, left)
        if (most := min(most, unmeasured - 1)) < 1:
            return 0
        games = [match.game.copy() for match in self._matches]
        if any(game.skip(most) < most for game in games):
            return 0
        for match, game in zip(self._matches, games, strict=True):
            match.game = game
        self._tick += most * self.rhythm.length
        return most * self.rhythm.length

    def _end_turn(self) -> None:
        # On copies if there is a twin, so that if either diverges neither has moved.
        matches = [m.copy() for m in self._matches] if self._contest.twin else self._matches
        for match in matches:
            assert match.turn is not None
            match.game.learn(match.turn)
        self._matches, self._done = matches, 0
        if self._extra is not None:
            self._begin_turn(None)
        elif self._turn < self.parameters.k:
            self._turn += 1
        else:
            self._turn = 0
            for match in matches:
                match.game.rounds += 1
                if (
                    match.curves.due(match.game.rounds)
                    or match.game.rounds == self.parameters.rounds
                ):
                    match.record()

    def apply(self, event: Event) -> None:
        match event:
            case SetParameters(changes):
                old, self.parameters = self.parameters, self.parameters.changed(changes)
                if self.parameters.restarts_from(old):
                    self.restart(self.seed)
                    return
                for each, recipe in zip(self._matches, self._recipes(), strict=True):
                    each.game.recipe = recipe
                self._turn = min(self._turn, self.parameters.k)
                self._start_turn_again(self._extra)
            case SetTarget(target):
                self._contest = replace(self._contest, target=target, start=None)
                self.restart(self.seed)
            case ExtraTurn(of_generator):
                self._start_turn_again(of_generator)
            case _:
                raise InputError(f"{type(event).__name__} does not apply to a GAN")

    def _start_turn_again(self, extra: bool | None) -> None:
        for match in self._matches:
            match.restart_turn()
        self._begin_turn(extra)

    @property
    def _rounds_left(self) -> int:
        game = self._matches[0].game
        return 0 if game.progress >= 1 else self.parameters.rounds - game.rounds

    def ticks_to_finish(self) -> int | None:
        if not self._rounds_left:
            return None
        extra = 0 if self._extra is None else 1
        turns = self._rounds_left * (self.parameters.k + 1) - self._turn + extra
        return SUB_STEPS * turns - self._done

    def verdict(self) -> str:
        results = [
            f"{match.name}: " * bool(match.name) + f"{coverage(match)}, {quality(match)}"
            for match in self._matches
        ]
        return f"Finished {self._matches[0].game.rounds:,} rounds. {'. '.join(results)}."

    def metrics(self) -> dict[str, float]:
        readings = (match.read()[0]._asdict() for match in self._matches)
        pairs = zip(("", "twin_"), readings, strict=False)
        return {tag + name: float(value) for tag, each in pairs for name, value in each.items()}

    def snapshot(self) -> GanSnapshot:
        lead = self._matches[0]
        return GanSnapshot(
            tick=self._tick,
            seed=self.seed,
            parameters=self.parameters,
            clock=f"round {lead.game.rounds:,}",
            contest=self._contest,
            matches=tuple(match.copy() for match in self._matches),
            sub_step=self._done or (SUB_STEPS if lead.turn else 0),
            rounds_left=self._rounds_left,
        )


def quality(match: Match) -> str:
    meaning = "good samples" if match.class_shares is None else "read with confidence"
    return f"{match.latest.good:.0%} {meaning}"


def coverage(match: Match) -> str:
    target, share = match.game.target, match.latest.covered
    if match.class_shares is not None:
        return f"{round(share * len(match.class_shares))} of {len(match.class_shares)} classes"
    if target.modes is None:
        return f"{share:.0%} of the data covered"
    return f"{round(share * len(target.modes))} of {len(target.modes)} modes"
