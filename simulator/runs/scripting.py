"""A run, written out as a script on the public API. Every value goes through repr."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from simulator.core.events import SetParameters, SetTwin
from simulator.core.recording import Move, Recording, Restart, is_short
from simulator.runs.scenes import Scene, bundled_scenes


def _keywords(values: Mapping[str, Any]) -> list[str]:
    return [f"{name}={value!r}" for name, value in values.items()]


def _line(move: Move, grain: str) -> str:
    if isinstance(move, int):
        return f"run.step({move}, {grain!r})"
    if isinstance(move, Restart):
        return f"run.reset(seed={move.seed})"
    if isinstance(move, SetParameters):
        return f"run.set({', '.join(_keywords(move.changes))})"
    if isinstance(move, SetTwin):
        return f"run.set_twin({', '.join(_keywords(move.changes))})"
    return f"run.edit({', '.join(map(repr, [move.verb, *vars(move).values()]))})"


def _script(opening: list[str], lines: list[str]) -> str:
    start = ["from simulator import Run", "", f"run = Run({', '.join(opening)})"]
    return "\n".join([*start, *lines, "print(run.metrics)", ""])


def script_of(scene: Scene, recording: Recording) -> str | None:
    """A script that repeats the run, or None if that rests on pasted data or drawings."""
    if not scene.origin or recording.prelude is None:
        return None
    if not is_short(moves := [*recording.prelude, *recording.moves()], with_twins=True):
        return None
    usual = bundled_scenes()[scene.origin].parameters if scene.origin in bundled_scenes() else {}
    changed = {k: v for k, v in scene.parameters.items() if k not in usual or usual[k] != v}
    opening = [repr(scene.origin), *_keywords({"seed": scene.seed, **changed})]
    return _script(opening, [_line(move, recording.now.grains[0]) for move in moves])


def replay_of(saved: Path, recording: Recording) -> str:
    """A script that runs a saved experiment again from its start."""
    steps = _line(recording.now.tick - recording.start.tick, recording.now.grains[0])
    return _script([repr(str(saved.resolve()))], ["run.rewind()", steps])
