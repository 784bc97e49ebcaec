"""Reading, checking and writing lesson files."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TextIO

import tomli_w
from pydantic import ValidationError

from simulator.errors import InputError, require_choice
from simulator.files.bundled import ASSETS
from simulator.files.error_messages import naming, quoted
from simulator.files.export.typesetting import outline_of
from simulator.files.export.writing import writing_text
from simulator.files.progress import report
from simulator.files.text_decoding import read_text
from simulator.lessons.deck_storage import embedding_decks, find_deck, keeping_decks_in
from simulator.lessons.markup import latex_in, quantities_in, typeset
from simulator.lessons.quantities import quantity
from simulator.lessons.schema import FORMAT, Lesson, Step
from simulator.lessons.slides import is_deck_file, lesson_of_deck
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
    """A PDF opens as a lesson too."""
    return str(path).lower().endswith(SUFFIX) or is_deck_file(path)


@cache
def bundled_lesson(name: str) -> Lesson:
    text = (ASSETS / "lessons" / f"{name}{SUFFIX}").read_text(encoding="utf-8")
    return _parse_lesson(text)[0]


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
        lesson, embedded = _parse_lesson(read_text(path))
    decks = {}
    for name in {step.slide for step in lesson.steps if step.slide}:
        with suppress(InputError):
            decks[name] = find_deck(name, embedded, path.parent)
    return lesson.model_copy(update={"format": FORMAT, "decks": decks})


def read_lesson(path: Path) -> Lesson:
    """The lesson in a file, or one made of a PDF's pages. Every step is tried out, so that no
    mistake waits for the lecture."""
    if is_deck_file(path):
        return lesson_of_deck(path)
    with naming(path):
        text = read_text(path)
        try:
            lesson, embedded = _parse_lesson(text)
            lesson = _with_decks(lesson, embedded, path.parent)
            _check_lesson(lesson)
        except _LessonError as error:
            raise InputError(f"{_describe_location(error.location, text)}: {error}") from None
    return lesson.model_copy(update={"format": FORMAT})


def check_lesson(lesson: Lesson) -> None:
    """Raises InputError, naming the step and its key, if `read_lesson` would refuse its file."""
    try:
        _check_lesson(lesson)
    except _LessonError as error:
        raise InputError(f"{_in_words(error.location)}: {error}") from None


def write_lesson(lesson: Lesson, path: Path, is_draft: bool = False) -> None:
    """Writes a lesson as TOML, with the states and slides that its steps use. A draft keeps its
    slides in a folder beside it."""
    embedded: dict[str, str] = {}
    if is_draft:
        lesson = keeping_decks_in(path.parent, lesson)
    else:
        lesson, embedded = embedding_decks(lesson)
    used = {step.state for step in lesson.steps}
    states = {key: encoded for key, encoded in lesson.states.items() if key in used}
    with writing_text(path) as file:
        file.write(tomli_w.dumps({"format": FORMAT, "title": lesson.title}))
        for step in lesson.steps:
            fields = step.model_dump(by_alias=True, exclude_defaults=True)
            if (lines := fields.get("derivation")) and all(len(line) == 1 for line in lines):
                fields["derivation"] = [line["line"] for line in lines]
            # Nested, so that its tables are named step.set and so on.
            written = tomli_w.dumps({"step": fields}).removeprefix("[step]\n")
            file.write(f"\n[[step]]\n{written}")
        _write_encoded(file, "states", states)
        _write_encoded(file, "slides", embedded)


def _write_encoded(file: TextIO, name: str, table: Mapping[str, str]) -> None:
    if table:
        file.write(f"\n[{name}]\n")
    for key, encoded in table.items():
        if _BASE_64.fullmatch(encoded):  # tomli-w would take a minute to escape a large one
            name_part = tomli_w.dumps({key: 0}).removesuffix(_PLACEHOLDER)
            file.writelines((name_part, "'''\n", encoded, "'''\n"))
        else:
            file.write(tomli_w.dumps({key: encoded}))


def _parse_lesson(text: str) -> tuple[Lesson, dict[str, str]]:
    """The lesson without its decks, and those that the file holds, in base 64."""
    try:
        fields = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        raise InputError(f"this is not valid TOML: {error}") from None
    version = fields.setdefault("format", 1)
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"format {version} comes from a newer Boltzmann Studio; please upgrade")
    embedded = fields.pop("slides", {})
    if not (isinstance(embedded, dict) and all(isinstance(v, str) for v in embedded.values())):
        raise _LessonError(["slides"], "must be a table of files in base 64")
    try:
        return Lesson.model_validate(fields), embedded
    except ValidationError as error:
        fault = error.errors()[0]
        raise _LessonError(fault["loc"], cause_of(fault)) from None


def _with_decks(lesson: Lesson, embedded: dict[str, str], folder: Path) -> Lesson:
    decks = {}
    for number, step in enumerate(lesson.steps):
        if step.slide and step.slide not in decks:
            try:
                decks[step.slide] = find_deck(step.slide, embedded, folder)
            except InputError as error:
                raise _LessonError(["step", number, "slide"], str(error)) from None
    return lesson.model_copy(update={"decks": decks})


def _in_words(location: _Location) -> str:
    parts = (str(part + 1 if isinstance(part, int) else part) for part in location)
    return re.sub(r", (\d+)", r" \1", ", ".join(parts))


def _describe_location(location: _Location, text: str) -> str:
    """A location as "line 12: step 3, actions 2, run". The line is the key's, or else the
    step's."""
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
    return f"line {text.count(chr(10), 0, position) + 1}: {_in_words(location)}"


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
    location[:] = ["slide"]
    if step.slide and step.slide not in lesson.decks:
        raise InputError(f"{quoted(step.slide)} is missing")
    location[:] = ["page"]
    if step.slide and step.page > (pages := lesson.decks[step.slide].pages):
        raise InputError(f"it is {step.page}, but {quoted(step.slide)} ends at {pages}")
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
