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

from simulator.core.events import SetParameters
from simulator.core.recording import Move, Restart, is_short
from simulator.core.timeline import Timeline
from simulator.errors import InputError
from simulator.lessons.schema import Action, Lesson, Step
from simulator.runs.run import event_of
from simulator.runs.saving import fill_saved, read_saved
from simulator.runs.scenes import Scene, bundled_scene, bundled_scenes

_QUICK_SECONDS = 0.1  # of computing, up to which a view is stored as the moves that led to it


def acting(action: Action, timeline: Timeline, grain: str) -> Iterator[int]:
    """All of `action` but its `run` or `play`. None of it counts as the user's own work."""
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


def perform(action: Action, timeline: Timeline, grain: str) -> None:
    """To its end, at full speed. Play without a planned end makes no step."""
    deque(acting(action, timeline, grain), maxlen=0)
    ending = action.play and timeline.experiment.ends_by_itself
    steps = 2**50 if ending else action.run
    deque(timeline.stepping(action.grain or grain, steps, until_finished=ending), maxlen=0)


def _prepare(step: Step, grain: str, timeline: Timeline) -> None:
    for action in step.prepare:
        perform(action, timeline, grain)


def scene_of_step(lesson: Lesson, step: Step) -> Scene:
    scene = bundled_scene(step.scene) if step.scene else _unpacked(lesson, step.state)
    scene = scene.varied(step.set, step.seed)
    given = {}
    for name in ("panels", "controls"):
        if (names := getattr(step, name)) is not None:
            given[name] = tuple(names)
    grain = step.grain or scene.grain
    return replace(
        scene,
        grain=grain,
        speed=step.speed or scene.speed,
        panels=given.get("panels", scene.panels),
        controls=given.get("controls", scene.controls),
        show_formula=step.working,
        staged=True,
        preparation=partial(_prepare, step, grain) if step.prepare else None,
    )


def readied(scene: Scene) -> Scene:
    """With its preparation done, so that it opens at once."""
    return replace(scene, recording=scene.timeline().recording(), preparation=None)


def _unpacked(lesson: Lesson, key: str) -> Scene:
    if key not in lesson.states:
        raise InputError(f"there is no state named {key[:40]!r}")
    with tempfile.TemporaryDirectory() as folder:
        try:
            (path := Path(folder) / "state.bms").write_bytes(base64.b64decode(lesson.states[key]))
        except ValueError:
            raise InputError(f"the state {key[:40]!r} is damaged") from None
        return replace(read_saved(path), name=key)


def _packed(scene: Scene) -> str:
    with tempfile.TemporaryDirectory() as folder:
        fill_saved(scene, path := Path(folder) / "state.bms")
        return base64.encodebytes(path.read_bytes()).decode()


def _action_for(move: Move, grain: str) -> Action:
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
    fields: dict[str, Any] = {"title": scene.title, "text": scene.caption, "try": scene.suggestion}
    fields |= {name: getattr(scene, name) for name in ("grain", "speed", "panels")}
    fields["working"] = scene.show_formula
    moves = [*(recording.prelude or ()), *recording.moves()]
    states = lesson.states
    blank = any(None in m.changes.values() for m in moves if isinstance(m, SetParameters))
    usual = bundled_scenes().get(scene.origin)
    plain = usual and not (scene.staged or scene.unsaved) and usual.parameters == scene.parameters
    spelled = recording.prelude is not None and is_short(moves) and not blank  # TOML has no None
    if plain and spelled and seconds < _QUICK_SECONDS and not scene.places:
        prepare = [_action_for(move, recording.now.grains[0]) for move in moves]
        fields |= {"scene": scene.origin, "seed": scene.seed, "prepare": prepare}
    else:
        packed = _packed(scene)
        fields["state"] = key = hashlib.sha256(packed.encode()).hexdigest()[:8]
        states = {**states, key: packed}
    steps = [*lesson.steps, Step.model_validate(fields)]
    return lesson.model_copy(update={"steps": steps, "states": states})
