"""An experiment and its twin as one run: the same seed and events, but a few settings apart.

Where the twin stands follows from where its original stands, so one timeline serves both.
Each function here also takes an experiment that has no twin.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from simulator.core.events import Event, SetParameters, SetTwin
from simulator.core.experiment import AnyExperiment
from simulator.core.step_schedule import StepSchedule
from simulator.errors import DivergedError, InputError
from simulator.parameters import Parameters

_Span = tuple[int, int]  # offsets in a cycle


def twin_parameters(original: Parameters, changes: Mapping[str, Any]) -> Parameters:
    """The parameters of a twin. Raises InputError unless `changes` make a difference."""
    changed = original.changed(changes)
    for name in changes:
        if not changed.applies(name):
            raise InputError(f"{name} has no effect under the other settings")
    if changed == original:
        raise InputError("at least one setting must differ")
    return changed


def restart(experiment: AnyExperiment, seed: int) -> None:
    twin = experiment.twin
    experiment.restart(seed)
    if twin:
        twin.restart(seed)
    experiment.twin = twin


def apply(experiment: AnyExperiment, event: Event) -> None:
    """Carry out `event` on both. If either refuses, both are to be thrown away."""
    if isinstance(event, SetTwin):
        if event.changes:
            with _blaming_twin():
                twin_parameters(experiment.parameters, event.changes)
            experiment.restart(experiment.seed)
        set_twin(experiment, event.changes)
        return
    twin = experiment.twin
    tick = experiment.tick
    experiment.apply(event)
    if twin:
        with _blaming_twin():
            experiment.twin = follower = _after_event(twin, event)
            if experiment.tick < tick or follower.tick < twin.tick:  # one of them started over
                restart(experiment, experiment.seed)


def set_twin(experiment: AnyExperiment, changes: Mapping[str, Any]) -> None:
    """Give an experiment at its start a twin; or, with no `changes`, take any twin away."""
    experiment.twin = None
    if not changes:
        return
    with _blaming_twin():
        twin = experiment.copy()
        twin.apply(SetParameters(changes))
        twin.restart(twin.seed)
    twin.own_settings = tuple(changes)
    experiment.twin = twin


def _after_event(twin: AnyExperiment, event: Event) -> AnyExperiment:
    """The twin keeps its own settings, whether they are set by name or by a control."""
    own = twin.own_settings
    if isinstance(event, SetParameters):
        event = SetParameters({k: v for k, v in event.changes.items() if k not in own})
        if not event.changes:
            return twin
    changed = twin.copy()
    changed.apply(event)
    kept = all(getattr(changed.parameters, name) == getattr(twin.parameters, name) for name in own)
    return changed if kept or event.handmade or isinstance(event, SetParameters) else twin


@contextmanager
def _blaming_twin() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.args = (f"The twin: {error}",)
        raise


def advance(experiment: AnyExperiment, ticks: int) -> None:
    """Make `ticks` more, with the twin in step. If either diverges, both stop just before."""
    if (twin := experiment.twin) is None:
        experiment.advance(ticks)
        return
    before = [(each, each.tick, each.state) for each in (experiment, twin)]
    try:
        if _advance_both(experiment, twin, ticks) or ticks == 1:
            return
    except InputError as error:
        if ticks == 1 or not isinstance(error, DivergedError):
            _put_back(before)
            raise
    _put_back(before)
    advance(experiment, ticks // 2)
    advance(experiment, ticks - ticks // 2)


def _put_back(states: Sequence[tuple[AnyExperiment, int, Any]]) -> None:
    for experiment, tick, state in states:
        experiment.tick, experiment.state = tick, state


def _advance_both(experiment: AnyExperiment, twin: AnyExperiment, ticks: int) -> bool:
    """Returns whether the cycles kept their lengths, without which ticks cannot be grouped."""
    length = experiment.step_schedule.length
    theirs = twin.step_schedule
    cycles = (experiment.offset + ticks) // length
    experiment.advance(ticks)
    ours = experiment.step_schedule
    offset = matching_offset(experiment.grains, ours, theirs, experiment.offset)
    if (behind := cycles * theirs.length + offset - twin.offset) > 0:
        with _blaming_twin():
            twin.advance(behind)
    return (length, theirs.length) == (ours.length, twin.step_schedule.length)


def matching_offset(
    grains: Sequence[str], ours: StepSchedule, theirs: StepSchedule, offset: int
) -> int:
    """The place in the cycle `theirs` that matches `offset` in `ours`.

    From the coarsest grain to the finest, k of our n steps match ⌊km/n⌋ of their m. So whenever
    we end a step of any grain, they are at the end of one too.
    """
    our_span, their_span = (0, ours.length), (0, theirs.length)
    for grain in reversed(grains):
        n, m = _steps_in(ours, grain, our_span), _steps_in(theirs, grain, their_span)
        if not (n and m):
            break
        k = _steps_in(ours, grain, (our_span[0], offset))
        our_span = _span_of(ours, grain, our_span[0], k, k + 1)
        their_span = _span_of(theirs, grain, their_span[0], k * m // n, (k + 1) * m // n)
    (start, end), (their_start, their_end) = our_span, their_span
    return their_start + (offset - start) * (their_end - their_start) // (end - start)


def _steps_in(schedule: StepSchedule, grain: str, span: _Span) -> int:
    return schedule.steps_within(grain, span[0], span[1] - span[0])


def _span_of(schedule: StepSchedule, grain: str, start: int, first: int, last: int) -> _Span:
    """From the end of step `first` to the end of step `last`, both counted from `start`."""
    low, high = (start + (k and schedule.ticks_to(grain, start, k)) for k in (first, last))
    return low, high


def ticks_to_finish(experiment: AnyExperiment) -> int | None:
    """Ticks until the planned work of both is done; None if neither has any ahead."""
    own = experiment.ticks_to_finish()
    twin = experiment.twin
    if twin is None or (ticks := twin.ticks_to_finish()) is None:
        return own
    cycles = -(-(twin.offset + ticks) // twin.step_schedule.length)
    return max(own or 0, cycles * experiment.step_schedule.length - experiment.offset)


def verdict(experiment: AnyExperiment) -> str:
    return "Both have done what was planned." if experiment.twin else experiment.verdict()


def nbytes(experiment: AnyExperiment) -> int:
    return experiment.nbytes + (experiment.twin.nbytes if experiment.twin else 0)
