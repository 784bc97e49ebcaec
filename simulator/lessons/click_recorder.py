"""Turns what is done to a run into a step's clicks, which replay to the very same state."""

from typing import NamedTuple

import numpy as np

from simulator.core import twins
from simulator.core.events import Event, SetParameters
from simulator.core.experiment import AnyExperiment
from simulator.core.recording import Restart
from simulator.core.timeline import Change, Timeline
from simulator.lessons.schema import Action
from simulator.lessons.staging import action_for, can_be_written

MOST_CLICKS = 100  # in one recording
_LONGEST_LABEL = 60
_EDITS = {
    "anneal": "Anneal",
    "clamp": "Clamp or release",
    "hold": "Hold T at",
    "weight": "Set the weight",
}
_EMPHASES = {
    "point": "Point at",
    "zoom": "Zoom in on",
    "reveal": "Reveal",
    "hide": "Hide",
    "dim": "Dim",
}


class RecordedPace(NamedTuple):
    """How the lecturer is moving the run on."""

    grain: str
    speed: float
    playing: bool = False


class _Advance(NamedTuple):
    """A click that moved the run on, from `start`. It may have begun as the bare `event`."""

    place: int
    start: AnyExperiment
    event: Action | None
    pace: RecordedPace


def description_of(action: Action) -> str:
    """What a click does, in a few words."""
    parts = []
    if action.seed is not None:
        parts.append(f"start over with seed {action.seed}")
    elif action.reset:
        parts.append("reset")
    parts += [f"set {name} to {_spelled(value)}" for name, value in action.set.items()]
    if action.edit:
        verb, *arguments = map(_spelled, action.edit)
        parts.append(" ".join([_EDITS.get(verb, verb), *arguments]))
    if count := action.step + action.run:
        grain = action.grain or "step"
        plural = "" if count == 1 else "es" if grain in ("pass", "batch") else "s"
        parts.append(f"{'run' if action.run else 'advance'} {count:,} {grain}{plural}")
    if action.play:
        parts.append("play to the end")
    if action.views is not None:
        parts.append(f"show {' and '.join(action.views)}")
    for key, words in _EMPHASES.items():
        targets = ["an area" if t.startswith("area ") else t for t in getattr(action, key)]
        parts += [f"{words} {target}" for target in targets]
    text = ", ".join(part[0].lower() + part[1:] for part in parts) or "go on"
    return text[0].upper() + text[1:]


def _spelled(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _labelled(action: Action) -> Action:
    return action.model_copy(update={"say": description_of(action)[:_LONGEST_LABEL]})


class ClickRecorder:
    """Listens to a timeline, in whichever thread works on it. Another thread may set `pace` and
    read `clicks` and `obstacle`.

    Recording ends at the first thing that no click can repeat, and `obstacle` then names it:
    later clicks would start from a state that a replay never reaches.
    """

    def __init__(self, pace: RecordedPace) -> None:
        self.pace = pace
        self.clicks: tuple[Action, ...] = ()
        self.obstacle = ""
        self._timeline: Timeline | None = None
        self._advances: list[_Advance] = []  # since the last event, so Step back can undo them
        self._event_is_open = False  # steps that follow it without a rest belong to its click

    def attach(self, timeline: Timeline) -> None:
        """Without a timeline, only `add` makes clicks."""
        self._timeline = timeline
        self._reached = timeline.experiment.copy()  # by the clicks so far
        self._other_listener = timeline.on_change
        timeline.on_change = self._note_change

    def detach(self) -> None:
        if self._timeline:
            self.rest(self._timeline)
            self._timeline.on_change = self._other_listener
            self._timeline = None

    def rest(self, timeline: Timeline) -> None:
        """The run, which is now that of `timeline`, has paused. That ends a click."""
        if self._timeline:
            self._catch_up(self._timeline.experiment)
            self._event_is_open = False
            if timeline is not self._timeline:
                self._give_up("putting another run in this one's place")

    def add(self, action: Action) -> None:
        """A click that leaves the run alone."""
        if self._timeline:
            self.rest(self._timeline)
        self._append(action)

    def _give_up(self, obstacle: str) -> None:
        self.obstacle = self.obstacle or obstacle

    def _append(self, action: Action) -> None:
        if len(self.clicks) >= MOST_CLICKS:
            self._give_up(f"more than {MOST_CLICKS} clicks at a time")
        if not self.obstacle:
            self.clicks = (*self.clicks, _labelled(action))

    def _note_change(self, change: Change) -> None:
        assert self._timeline
        self._other_listener(change)
        move = change.move
        self._catch_up(change.before.now)
        if isinstance(move, Event) and not can_be_written(move):
            self._give_up(_in_words(move))
        if self.obstacle:
            return
        action = action_for(move, "")
        if isinstance(move, Restart) and move.seed == change.before.now.seed:
            action = Action(reset=True)
        if self.clicks and _is_same_slider(self.clicks[-1], action):
            self.clicks = self.clicks[:-1]
        self._append(action)
        self._reached = self._timeline.experiment.copy()
        self._advances.clear()
        self._event_is_open = True

    def _catch_up(self, now: AnyExperiment) -> None:
        if self.obstacle:
            return
        earliest = self._advances[0].start if self._advances else self._reached
        if now.tick < earliest.tick:
            self._give_up("rewinding past a change, or past the start of the recording")
            return
        pace = self.pace
        while now.tick < self._reached.tick:
            place, self._reached, event, pace = self._advances.pop()
            kept = [event] if event else []
            self.clicks = (*self.clicks[:place], *kept, *self.clicks[place + 1 :])
        if now.tick == self._reached.tick:
            return
        event = self.clicks[-1] if self._event_is_open else None
        if event:
            self.clicks = self.clicks[:-1]
        self._advances.append(_Advance(len(self.clicks), self._reached, event, pace))
        advance = _advance_between(self._reached, now, pace)
        self._append((event or Action()).model_copy(update=advance))
        self._reached = now.copy()
        self._event_is_open = False


def _in_words(event: Event) -> str:
    if isinstance(event, SetParameters):
        return "leaving a setting blank"
    return f"the change “{event.verb}”" if event.verb else "a change of the data or the set-up"


def _is_same_slider(earlier: Action, later: Action) -> bool:
    """Whether `later` only moves a slider on from where `earlier` put it."""
    if earlier.step or earlier.run or earlier.play:
        return False
    if later.set:
        numbers = all(isinstance(value, float) for value in earlier.set.values())
        return numbers and earlier.set.keys() == later.set.keys()
    return earlier.edit[:1] == later.edit[:1] == ["hold"]


def _advance_between(
    start: AnyExperiment, end: AnyExperiment, pace: RecordedPace
) -> dict[str, object]:
    """The keys of a click that goes from `start` to `end`: in the lecturer's grain if that
    arrives exactly, and otherwise in ticks."""
    ticks = end.tick - start.tick
    schedule = start.step_schedule
    grain = pace.grain if pace.grain in start.grains else start.grains[0]
    speed = pace.speed
    steps = schedule.steps_within(grain, start.offset, ticks)
    is_whole_run = start.ends_by_itself and twins.ticks_to_finish(start) == ticks
    if is_whole_run and (pace.playing or steps > 1):
        return {"grain": grain, "speed": speed, "play": True}
    later = end.step_schedule
    is_steady = np.array_equal(schedule.ends.get(grain, ()), later.ends.get(grain, ()))
    if not (is_steady and steps and schedule.ticks_to(grain, start.offset, steps) == ticks):
        grain = start.grains[0]
        speed *= max(1, ticks // max(steps, 1))
        steps = ticks
    if pace.playing:
        return {"grain": grain, "speed": speed, "run": steps}
    return {"grain": grain, "step": steps}
