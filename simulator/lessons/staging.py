"""From a lesson's step to a scene and back, and carrying out its actions."""

import base64
import hashlib
import tempfile
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from simulator.core.events import Event, SetParameters
from simulator.core.recording import Move, Restart, is_short
from simulator.core.timeline import Timeline
from simulator.errors import InputError
from simulator.lessons.schema import Action, Lesson, Step
from simulator.runs.saving import fill_saved, read_saved
from simulator.runs.scenes import Scene, bundled_scene, bundled_scenes

_QUICK_SECONDS = 0.1  # of computing, up to which a view is stored as the moves that led to it


def acting(action: Action, timeline: Timeline, grain: str) -> Iterator[int]:
    """Carries out all of `action` but its `run` or `play`, yielding counts of steps made. None of
    it counts as the user's own work."""
    from simulator.runs.run import event_of

    effort = timeline.effort
    try:
        if action.reset or action.seed is not None:
            timeline.reset(action.seed)
        if action.set:
            timeline.apply(SetParameters(action.set))
        if action.edit:
            timeline.apply(event_of(timeline.experiment, str(action.edit[0]), action.edit[1:]))
    finally:
        timeline.effort = effort
    yield from timeline.stepping(action.grain or grain, action.step)


def performing(action: Action, timeline: Timeline, grain: str) -> Iterator[int]:
    """Carries out all of `action`, at full speed. Play without a planned end makes no step."""
    yield from acting(action, timeline, grain)
    to_the_end = action.play and timeline.experiment.ends_by_itself
    steps = 2**50 if to_the_end else action.run
    yield from timeline.stepping(action.grain or grain, steps, until_finished=to_the_end)


def perform(action: Action, timeline: Timeline, grain: str) -> None:
    deque(performing(action, timeline, grain), maxlen=0)


def pace_at(step: Step, click: int, scene: Scene) -> tuple[str, float]:
    """The grain and the speed of a click, counted from 0. The step opened on `scene`."""
    latest_first = step.script[: click + 1][::-1]
    grain = next((action.grain for action in latest_first if action.grain), scene.grain)
    speed = next((action.speed for action in latest_first if action.speed), scene.speed)
    return grain, speed


def _prepare(step: Step, grain: str, timeline: Timeline) -> None:
    for action in step.prepare:
        perform(action, timeline, grain)


def scene_of_step(lesson: Lesson, step: Step) -> Scene:
    """The scene that a step opens on, with the step's settings."""
    scene = bundled_scene(step.scene) if step.scene else _decode_state(lesson, step.state)
    scene = scene.varied(step.set, step.seed)
    grain = step.grain or scene.grain
    return replace(
        scene,
        grain=grain,
        speed=step.speed or scene.speed,
        panels=scene.panels if step.panels is None else tuple(step.panels),
        controls=scene.controls if step.controls is None else tuple(step.controls),
        show_formula=step.working,
        staged=True,
        preparation=partial(_prepare, step, grain) if step.prepare else None,
    )


def readied(scene: Scene) -> Scene:
    """The scene with its preparation done, so that it opens at once."""
    return replace(scene, recording=scene.timeline().recording(), preparation=None)


def _decode_state(lesson: Lesson, key: str) -> Scene:
    """The saved experiment that the lesson holds under `key`."""
    if key not in lesson.states:
        raise InputError(f"there is no state named {key[:40]!r}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "state.bms"
        try:
            path.write_bytes(base64.b64decode(lesson.states[key]))
        except ValueError:
            raise InputError(f"the state {key[:40]!r} is damaged") from None
        return replace(read_saved(path), name=key)


def _encode_state(scene: Scene) -> str:
    """The scene as a saved experiment, in base 64."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "state.bms"
        fill_saved(scene, path)
        encoded = path.with_suffix(".txt")
        with path.open("rb") as source, encoded.open("wb") as target:
            base64.encode(source, target)  # in memory, it would take five times the run's size
        return encoded.read_text("ascii")


def can_be_written(event: Event) -> bool:
    """Whether a click can hold it. TOML has no None, and an edit takes only words and numbers."""
    if isinstance(event, SetParameters):
        return None not in event.changes.values()
    return event.scriptable and all(isinstance(v, str | int | float) for v in vars(event).values())


def action_for(move: Move, grain: str) -> Action:
    if isinstance(move, int):
        return Action(step=move, grain=grain)
    if isinstance(move, Restart):
        return Action(seed=move.seed)
    if isinstance(move, SetParameters):
        return Action(set=dict(move.changes))
    return Action(edit=[move.verb, *vars(move).values()])


def with_view(lesson: Lesson, scene: Scene, seconds: float) -> Lesson:
    """`lesson` and a last step that opens on `scene`, whose recording took `seconds` to make."""
    recording = scene.recording
    assert recording
    fields: dict[str, Any] = {"title": scene.title}
    bundled = bundled_scenes().get(scene.origin)
    if bundled:  # the texts of any other scene only say how to work the desk
        fields |= {"text": scene.caption, "try": scene.suggestion}
    fields |= {name: getattr(scene, name) for name in ("grain", "speed", "panels")}
    fields["working"] = scene.show_formula
    fields["views"] = ["stage", *scene.panels[:1]]
    moves = [*(recording.prelude or ()), *recording.moves()]
    states = lesson.states
    writable = all(can_be_written(move) for move in moves if isinstance(move, Event))
    is_bundled = (
        bundled and not (scene.staged or scene.unsaved) and bundled.parameters == scene.parameters
    )
    can_replay = recording.prelude is not None and is_short(moves) and writable
    if is_bundled and can_replay and seconds < _QUICK_SECONDS and not scene.places:
        prepare = [action_for(move, recording.now.grains[0]) for move in moves]
        fields |= {"scene": scene.origin, "seed": scene.seed, "prepare": prepare}
    else:
        encoded = _encode_state(scene)
        key = hashlib.sha256(encoded.encode()).hexdigest()[:8]
        fields["state"] = key
        states = {**states, key: encoded}
    steps = [*lesson.steps, Step.model_validate(fields)]
    return lesson.model_copy(update={"steps": steps, "states": states})
