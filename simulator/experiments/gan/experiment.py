"""A GAN, and perhaps a twin with other settings, a sub-step at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from types import MappingProxyType
from typing import Any

import numpy as np

from simulator.core.events import Event
from simulator.core.experiment import Experiment
from simulator.core.step_schedule import StepSchedule
from simulator.experiments.gan.codec import GanCodec
from simulator.experiments.gan.digits import bundled_players, named_target
from simulator.experiments.gan.events import AskFor, ExtraTurn, SetTarget
from simulator.experiments.gan.monitored_game import MonitoredGame, measured_now, of_latest_turns
from simulator.experiments.gan.snapshot import GanSnapshot, outcome
from simulator.experiments.gan.state import SUB_STEPS, GanSetup, GanState
from simulator.gan.game import Game
from simulator.gan.parameters import GanParameters
from simulator.gan.targets import Target
from simulator.gan.train_gan import settings_for


def _gan_setup(
    target: str,
    model: str = "",
    twin: Mapping[str, Any] | None = None,
    names: Sequence[str] = ("",),
    view: Sequence[float] = (),
) -> GanSetup:
    chosen = named_target(target)
    if view:
        chosen = replace(chosen, window=np.outer(view, np.ones(chosen.width)))
    return GanSetup(chosen, bundled_players(model) if model else None, twin or {}, tuple(names))


@lru_cache(maxsize=4)
def _step_schedule(turns: int) -> StepSchedule:
    ends = SUB_STEPS * np.arange(1, turns + 1)
    return StepSchedule(int(ends[-1]), {"turn": ends, "round": ends[-1:]})


class GanExperiment(Experiment[GanSetup, GanParameters, GanState]):
    """Training a GAN. A round is k turns of D and then one of G."""

    name = "gan"
    grains = ("sub-step", "turn", "round")
    events = (SetTarget, ExtraTurn, AskFor)
    setup_type = GanSetup
    builders = MappingProxyType({"contest": _gan_setup})
    parameter_type = GanParameters
    codec = GanCodec()

    @property
    def step_schedule(self) -> StepSchedule:
        return _step_schedule(self.parameters.k + 1 if self.state.extra is None else 1)

    @property
    def offset(self) -> int:
        state = self.state
        return state.sub_steps + (SUB_STEPS * state.turns if state.extra is None else 0)

    @property
    def nbytes(self) -> int:
        lead = self.state.matches[0]
        game = lead.game
        weights = game.generator.net.parameters.nbytes + game.discriminator.net.parameters.nbytes
        batch = 8 * game.parameters.batch * (game.target.width + lead.noise.shape[1])
        return int(len(self.state.matches) * (5 * weights + batch + 40_000))

    def first(self) -> GanState:
        setup = self.setup
        matches = (
            MonitoredGame.begin(
                name,
                Game(setup.target, parameters, self.seed, setup.start),
                self.seed,
                setup.trial_curves,
            )
            for name, parameters in zip(
                setup.names, setup.parameters_of_games(self.parameters), strict=True
            )
        )
        return GanState(matches=tuple(matches))

    def _with_copied_matches(self) -> GanState:
        return replace(self.state, matches=tuple(match.copy() for match in self.state.matches))

    def after(self, ticks: int) -> GanState:
        state = self._played(self._with_copied_matches(), ticks)
        for match in state.matches:
            match.catch_up()
        return state

    def _played(self, state: GanState, ticks: int) -> GanState:
        """A turn is worked out on its first sub-step, and takes effect on its last."""
        round_length = SUB_STEPS * (self.parameters.k + 1)
        while ticks:
            if not (state.sub_steps or state.turns) and state.extra is None:
                played = self._whole_rounds(state.matches, ticks // round_length)
                ticks -= round_length * played
                if played:
                    continue
            if not state.sub_steps:
                last = state.turns >= self.parameters.k
                for match in state.matches:
                    match.turn = match.game.turn(last if state.extra is None else state.extra)
            if state.sub_steps + ticks >= SUB_STEPS - 1:
                for match in state.matches:
                    match.judge_turn()
            if state.sub_steps + ticks < SUB_STEPS:
                return replace(state, sub_steps=state.sub_steps + ticks)
            ticks -= SUB_STEPS - state.sub_steps
            state = self._turn_ended(state)
        return state

    def _whole_rounds(self, matches: tuple[MonitoredGame, ...], most: int) -> int:
        """Play up to `most` in one go, as far as the next to be measured; returns how many."""
        rounds = matches[0].game.rounds
        dues = [match.until_due() for match in matches]
        most = min(most, *dues)
        if rounds < self.parameters.rounds:
            most = min(most, self.parameters.rounds - rounds)
        games = [match.game.copy() for match in matches]
        judged = [turns for game in games if (turns := game.skip(most))]
        if len(judged) < len(games):
            return 0
        for match, game, turns, due in zip(matches, games, judged, dues, strict=True):
            match.game, match.judged, match.turn = game, turns, turns[1]
            if due == most or game.rounds == self.parameters.rounds:
                match.record_later()
        return most

    def _turn_ended(self, state: GanState) -> GanState:
        for match in state.matches:
            assert match.turn is not None
            match.game.learn(match.turn)
        if state.extra is not None:
            return GanState(matches=state.matches, turns=state.turns)
        if state.turns < self.parameters.k:
            return GanState(matches=state.matches, turns=state.turns + 1)
        for match in state.matches:
            due = match.until_due() == 1
            match.game.rounds += 1
            if due or match.game.rounds == self.parameters.rounds:
                match.record_later()
        return GanState(matches=state.matches)

    def handle(self, event: Event) -> None:
        match event:
            case SetTarget(target):
                self._start_on(target)
            case AskFor():
                self.setup = replace(self.setup, asked=event.among(self.setup.target.classes))
            case ExtraTurn(of_generator):
                self._start_turn_again(of_generator)

    def _start_on(self, target: Target) -> None:
        setup = replace(self.setup, target=target, start=None, asked=None, trial_curves=False)
        lacks_labels = self.parameters.conditional == "yes" and not target.classes
        if target.shape != self.setup.target.shape or lacks_labels:
            self.parameters = GanParameters.checked(settings_for(target))
            setup = GanSetup(target)
        self.setup = setup
        self.restart(self.seed)

    def retune(self, old: GanParameters, changes: Mapping[str, Any]) -> None:
        self._start_turn_again(self.state.extra)

    def _start_turn_again(self, extra: bool | None) -> None:
        matches = self._with_copied_matches().matches
        for match, parameters in zip(
            matches, self.setup.parameters_of_games(self.parameters), strict=True
        ):
            match.game.parameters = parameters
            match.restart_turn()
        turns = min(self.state.turns, self.parameters.k)
        self.state = GanState(matches=matches, turns=turns, extra=extra)

    @property
    def _rounds_left(self) -> int:
        game = self.state.matches[0].game
        return 0 if game.progress >= 1 else self.parameters.rounds - game.rounds

    def ticks_to_finish(self) -> int | None:
        if not self._rounds_left:
            return None
        turns = self._rounds_left * (self.parameters.k + 1) - self.state.turns
        if self.state.extra is not None:
            turns += 1
        return SUB_STEPS * turns - self.state.sub_steps

    def verdict(self) -> str:
        results = []
        for match in self.state.matches:
            result = str(outcome(measured_now(match)))
            results.append(f"{match.name} – {result}" if match.name else result)
        return f"Finished {self.state.matches[0].game.rounds:,} rounds. {' '.join(results)}"

    def metrics(self) -> dict[str, float]:
        readings = (match.read(trials=True)[0]._asdict() for match in self.state.matches)
        pairs = zip(("", "twin_"), readings, strict=False)
        return {tag + name: float(value) for tag, each in pairs for name, value in each.items()}

    def readings(self) -> dict[str, float]:
        """A lesson's answer is the number in the diagram, not that of a trial turn."""
        return super().readings() | of_latest_turns(self.state.matches[0])

    def clock(self) -> str:
        return f"round {self.state.matches[0].game.rounds:,}"

    def snapshot(self) -> GanSnapshot:
        state = self.state
        return self.make_snapshot(
            GanSnapshot,
            setup=self.setup,
            matches=state.matches,
            sub_step=state.sub_steps or (SUB_STEPS if state.matches[0].turn else 0),
            rounds_left=self._rounds_left,
        )
