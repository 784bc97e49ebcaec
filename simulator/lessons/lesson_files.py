"""Reading, checking and writing lesson files."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import tomli_w
from pydantic import ValidationError

from simulator.errors import InputError, require_choice
from simulator.files.bundled import ASSETS
from simulator.files.error_messages import naming
from simulator.files.export.typesetting import outline_of
from simulator.files.export.writing import writing_text
from simulator.files.progress import report
from simulator.files.text_decoding import read_text
from simulator.lessons.schema import FORMAT, Lesson, Step
from simulator.lessons.staging import acting, scene_of_step
from simulator.parameters import cause_of

BUNDLED = ("tour", "lecture-a", "lecture-b")
SUFFIX = ".toml"
_BASE_64 = re.compile(r"[A-Za-z0-9+/=\n]*")
_NOUGHT = "0\n"
_Place = Sequence[str | int]


class _MistakeError(InputError):
    def __init__(self, place: _Place, cause: str) -> None:
        super().__init__(cause)
        self.place = place


def is_lesson_file(path: str | Path) -> bool:
    return str(path).lower().endswith(SUFFIX)


@cache
def bundled_lesson(name: str) -> Lesson:
    return _parsed((ASSETS / "lessons" / f"{name}{SUFFIX}").read_text(encoding="utf-8"))


def find_lesson(name_or_path: str) -> Lesson:
    if name_or_path in BUNDLED:
        return bundled_lesson(name_or_path)
    if not Path(name_or_path).suffix and not Path(name_or_path).exists():
        raise InputError(f"no lesson is named {name_or_path!r}; there are {', '.join(BUNDLED)}")
    return read_lesson(Path(name_or_path))


def read_draft(path: Path) -> Lesson:
    """Unchecked, so that it can be mended."""
    with naming(path):
        return _parsed(read_text(path))


def read_lesson(path: Path) -> Lesson:
    """Every step is tried out, so that no mistake waits for the lecture."""
    with naming(path):
        text = read_text(path)
        try:
            check(lesson := _parsed(text))
        except _MistakeError as error:
            raise InputError(f"{_spelled(error.place, text)}: {error}") from None
    return lesson


def write_lesson(lesson: Lesson, path: Path) -> None:
    fields = lesson.model_dump(by_alias=True, exclude_defaults=True)
    used = {step.state for step in lesson.steps}
    states = {key: packed for key, packed in lesson.states.items() if key in used}
    with writing_text(path) as file:
        file.write(tomli_w.dumps({"format": FORMAT, "title": lesson.title}))
        for step in fields.get("step", ()):
            # Nested, so that its tables are named step.set and so on.
            written = tomli_w.dumps({"step": step}).removeprefix("[step]\n")
            file.write(f"\n[[step]]\n{written}")
        if states:
            file.write("\n[states]\n")
        for key, packed in states.items():
            if _BASE_64.fullmatch(packed):  # tomli-w would take a minute to escape a large one
                file.write(f"{tomli_w.dumps({key: 0}).removesuffix(_NOUGHT)}'''\n{packed}'''\n")
            else:
                file.write(tomli_w.dumps({key: packed}))


def _parsed(text: str) -> Lesson:
    try:
        fields = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        raise InputError(f"this is not valid TOML: {error}") from None
    if isinstance(version := fields.get("format"), int) and version > FORMAT:
        raise InputError(f"format {version} comes from a newer Boltzmann Studio; please upgrade")
    try:
        return Lesson.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise _MistakeError(fault["loc"], cause_of(fault)) from None


def _spelled(place: _Place, text: str) -> str:
    """As "line 12: step 3, actions 2, run"; the line is the key's, or else the step's."""
    words = re.sub(
        r", (\d+)", r" \1", ", ".join(str(p + 1 if isinstance(p, int) else p) for p in place)
    )
    starts = [match.start() for match in re.finditer(r"(?m)^[ \t]*\[\[step\]\]", text)]
    at = 0
    end = len(text)
    if len(place) > 1 and isinstance(place[1], int) and place[1] < len(starts):
        at = starts[place[1]]
        end = [*starts, end][place[1] + 1]
    for key in (part for part in place[2 * (len(place) > 1) :] if isinstance(part, str)):
        found = re.compile(rf"\b{re.escape(key)}\s*[=\]]").search(text, at, end)
        at = found.start() if found else at
    return f"line {text.count(chr(10), 0, at) + 1}: {words}"


def check(lesson: Lesson) -> None:
    if not lesson.steps:
        raise _MistakeError(["step"], "a lesson needs at least one [[step]]")
    if excess := next(lesson.excesses(), None):
        within: _Place = [] if excess.step is None else ["step", excess.step]
        key = {"try_": "try", "steps": "step"}.get(excess.field, excess.field)
        raise _MistakeError([*within, key], f"it {excess.cause}")
    for number, step in enumerate(lesson.steps):
        report(number / len(lesson.steps))
        place: list[str | int] = []
        try:
            _check_step(lesson, step, place)
        except InputError as error:
            raise _MistakeError(["step", number, *place], str(error)) from None


def _check_step(lesson: Lesson, step: Step, place: list[str | int]) -> None:
    """`place` follows along. Settings and edits are made, but no steps are."""
    place[:] = ["formula"]
    for line in step.formula_lines:
        outline_of(line)
    place[:] = ["scene" if step.scene else "state"]
    scene_of_step(lesson, step.model_copy(update={"set": {}}))
    place[:] = ["set"]
    scene = scene_of_step(lesson, step.model_copy(update={"prepare": []}))
    timeline = scene.timeline()
    grains = timeline.experiment.grains
    parameters = type(timeline.experiment.parameters)
    place[:] = ["grain"]
    require_choice("it", scene.grain, grains)
    place[:] = ["controls"]
    for name in scene.controls:
        require_choice("each", name, parameters.model_fields)
    for key in ("prepare", "actions"):
        for number, action in enumerate(getattr(step, key)):
            place[:] = [key, number]
            require_choice("the grain", action.grain or scene.grain, grains)
            list(acting(action.model_copy(update={"step": 0}), timeline, scene.grain))
    if step.question:
        place[:] = ["question", "measure"]
        require_choice("it", step.question.measure, timeline.experiment.readings())
