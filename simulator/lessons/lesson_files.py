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
from simulator.lessons.markup import latex_in, quantities_in, typeset
from simulator.lessons.quantities import quantity
from simulator.lessons.schema import FORMAT, Lesson, Step
from simulator.lessons.stage_contents import clicks_of, maths_of
from simulator.lessons.staging import acting, scene_of_step
from simulator.parameters import cause_of

BUNDLED = ("tour", "lecture-a", "lecture-b")
SUFFIX = ".toml"
_BASE_64 = re.compile(r"[A-Za-z0-9+/=\n]*")
_PLACEHOLDER = "0\n"  # how tomli-w writes the value 0, which stands in for a state
_Location = Sequence[str | int]  # keys and indices, from the top of the file down


class _LessonError(InputError):
    """A mistake in a lesson, and where it is."""

    def __init__(self, location: _Location, cause: str) -> None:
        super().__init__(cause)
        self.location = location


def is_lesson_file(path: str | Path) -> bool:
    return str(path).lower().endswith(SUFFIX)


@cache
def bundled_lesson(name: str) -> Lesson:
    return _parse_lesson((ASSETS / "lessons" / f"{name}{SUFFIX}").read_text(encoding="utf-8"))


def find_lesson(name_or_path: str) -> Lesson:
    """The bundled lesson of this name, or else the lesson in this file."""
    if name_or_path in BUNDLED:
        return bundled_lesson(name_or_path)
    if not Path(name_or_path).suffix and not Path(name_or_path).exists():
        raise InputError(f"no lesson is named {name_or_path!r}; there are {', '.join(BUNDLED)}")
    return read_lesson(Path(name_or_path))


def read_draft(path: Path) -> Lesson:
    """A lesson whose steps are not tried out, so that it can be mended."""
    with naming(path):
        return _parse_lesson(read_text(path))


def read_lesson(path: Path) -> Lesson:
    """The lesson in a file. Every step is tried out, so that no mistake waits for the lecture."""
    with naming(path):
        text = read_text(path)
        try:
            lesson = _parse_lesson(text)
            _check_lesson(lesson)
        except _LessonError as error:
            raise InputError(f"{_describe_location(error.location, text)}: {error}") from None
    return lesson


def write_lesson(lesson: Lesson, path: Path) -> None:
    """Writes a lesson as TOML, with only the states that its steps use."""
    fields = lesson.model_dump(by_alias=True, exclude_defaults=True)
    for step in fields.get("step", ()):
        for place, line in enumerate(lines := step.get("derivation", [])):
            lines[place] = line["line"] if len(line) == 1 else line
    used = {step.state for step in lesson.steps}
    states = {key: encoded for key, encoded in lesson.states.items() if key in used}
    with writing_text(path) as file:
        file.write(tomli_w.dumps({"format": FORMAT, "title": lesson.title}))
        for step in fields.get("step", ()):
            # Nested, so that its tables are named step.set and so on.
            written = tomli_w.dumps({"step": step}).removeprefix("[step]\n")
            file.write(f"\n[[step]]\n{written}")
        if states:
            file.write("\n[states]\n")
        for key, encoded in states.items():
            if _BASE_64.fullmatch(encoded):  # tomli-w would take a minute to escape a large one
                file.write(
                    f"{tomli_w.dumps({key: 0}).removesuffix(_PLACEHOLDER)}'''\n{encoded}'''\n"
                )
            else:
                file.write(tomli_w.dumps({key: encoded}))


def _parse_lesson(text: str) -> Lesson:
    try:
        fields = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        raise InputError(f"this is not valid TOML: {error}") from None
    version = fields.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"format {version} comes from a newer Boltzmann Studio; please upgrade")
    try:
        return Lesson.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise _LessonError(fault["loc"], cause_of(fault)) from None


def _describe_location(location: _Location, text: str) -> str:
    """A location as "line 12: step 3, actions 2, run". The line is the key's, or else the
    step's."""
    words = re.sub(
        r", (\d+)", r" \1", ", ".join(str(p + 1 if isinstance(p, int) else p) for p in location)
    )
    starts = [match.start() for match in re.finditer(r"(?m)^[ \t]*\[\[step\]\]", text)]
    position = 0
    end = len(text)
    if len(location) > 1 and isinstance(location[1], int) and location[1] < len(starts):
        position = starts[location[1]]
        end = [*starts, end][location[1] + 1]
    within_step = location[2:] if len(location) > 1 else location
    for key in (part for part in within_step if isinstance(part, str)):
        found = re.compile(rf"\b{re.escape(key)}\s*[=\]]").search(text, position, end)
        if found:
            position = found.start()
    return f"line {text.count(chr(10), 0, position) + 1}: {words}"


def _check_lesson(lesson: Lesson) -> None:
    if not lesson.steps:
        raise _LessonError(["step"], "a lesson needs at least one [[step]]")
    if excess := next(lesson.excesses(), None):
        within: _Location = [] if excess.step is None else ["step", excess.step]
        key = {"try_": "try", "steps": "step"}.get(excess.field, excess.field)
        raise _LessonError([*within, key], f"it {excess.cause}")
    for number, step in enumerate(lesson.steps):
        report(number / len(lesson.steps))
        location: list[str | int] = []
        try:
            _check_step(lesson, step, location)
        except InputError as error:
            raise _LessonError(["step", number, *location], str(error)) from None


def _check_as_format_1(formula: str) -> None:
    """It let through any LaTeX that gave a picture line by line, unknown commands included. The
    stage reports those."""
    try:
        for latex, inline in latex_in(formula=formula):
            typeset(latex, inline)
    except InputError:
        for line in filter(str.strip, formula.split(r"\\")):
            outline_of(line.strip())


def _check_step(lesson: Lesson, step: Step, location: list[str | int]) -> None:
    """Tries out a step's settings and edits, but runs nothing. `location` is kept at the key being
    checked, for the caller's message."""
    maths = list(maths_of(step))
    if lesson.format == 1:
        location[:] = ["formula"]
        _check_as_format_1(step.formula)
        maths = []
    for place, latex, inline in maths:
        location[:] = place
        typeset(latex, inline)
        if quantities_in(latex) and not step.is_live:
            raise InputError(r"\val needs a scene or a state")
    if not step.is_live:
        return
    location[:] = ["scene" if step.scene else "state"]
    scene_of_step(lesson, step.model_copy(update={"set": {}}))
    location[:] = ["set"]
    scene = scene_of_step(lesson, step.model_copy(update={"prepare": []}))
    timeline = scene.timeline()
    grains = timeline.experiment.grains
    parameters = type(timeline.experiment.parameters)
    location[:] = ["grain"]
    require_choice("it", scene.grain, grains)
    location[:] = ["controls"]
    for name in scene.controls:
        require_choice("each", name, parameters.model_fields)
    preparations = [(("prepare", number), action) for number, action in enumerate(step.prepare)]
    for place, action in (*preparations, *clicks_of(step)):
        location[:] = place
        require_choice("the grain", action.grain or scene.grain, grains)
        list(acting(action.model_copy(update={"step": 0}), timeline, scene.grain))
    for place, latex, _ in maths:
        location[:] = place
        for name in quantities_in(latex):
            quantity(timeline.experiment, name)
    if step.question and step.question.measure:
        location[:] = ["question", "measure"]
        quantity(timeline.experiment, step.question.measure)
