"""The changes that the editor makes to a lesson. Each gives a new one, and leaves the old alone."""

import difflib
import math
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.progress import report
from simulator.lessons.lesson_files import check_lesson
from simulator.lessons.schema import Action, Lesson, Line, Question, Step
from simulator.lessons.slides import file_name_of, lesson_of_deck
from simulator.parameters import cause_of

# The keys of a step that say which run it opens on, and those of a click that change the run.
_OPENING = ("scene", "state", "seed", "set", "prepare", "grain", "speed", "panels", "controls")
_MOVES = ("seed", "reset", "set", "edit", "grain", "step", "run", "play", "pin")


def opening_of(step: Step) -> dict[str, Any]:
    return {key: getattr(step, key) for key in (*_OPENING, "working")}


def moves_of(clicks: Sequence[Action]) -> list[list[object]]:
    """What these clicks do to the run, whatever they say or show."""
    return [[getattr(click, key) for key in _MOVES] for click in clicks if click.touches_run]


def with_steps(lesson: Lesson, steps: Sequence[Step]) -> Lesson:
    return lesson.model_copy(update={"steps": list(steps)})


def with_step_changed(lesson: Lesson, place: int, changes: Mapping[str, Any]) -> Lesson:
    steps = list(lesson.steps)
    steps[place] = steps[place].model_copy(update=changes)
    return with_steps(lesson, steps)


def with_inserted(lesson: Lesson, place: int, other: Lesson) -> Lesson:
    """`lesson` with the steps of `other` from `place` on."""
    joined = lesson.followed_by(other.steps, other.states, other.decks)
    own = lesson.steps
    return with_steps(joined, [*own[:place], *joined.steps[len(own) :], *own[place:]])


def with_run_of(lesson: Lesson, place: int, view: Lesson, offered: Collection[str]) -> Lesson:
    """`lesson` with one step opening on the run of `view`'s only step. It keeps its words, slide
    and clicks, and its views if they are among those `offered`."""
    joined = lesson.followed_by(view.steps, view.states)
    *steps, captured = joined.steps
    step = steps[place]
    changes = opening_of(captured)
    if not (step.is_live and set(step.views or ()) <= set(offered)):
        changes["views"] = ["stage"] if step.slide else captured.views
    return with_step_changed(with_steps(joined, steps), place, changes)


def with_slide_apart(lesson: Lesson, place: int) -> Lesson:
    """`lesson` with the slide of a live step on a step of its own, just before it."""
    step = lesson.steps[place]
    pair = Step(slide=step.slide, page=step.page), step.model_copy(update={"slide": "", "page": 1})
    return with_steps(lesson, [*lesson.steps[:place], *pair, *lesson.steps[place + 1 :]])


def with_views_from(step: Step, clicks: int, views: list[str]) -> dict[str, Any]:
    """The changes to `step` that put `views` in the place of those on show after `clicks`."""
    made = len(step.actions) + len(step.derivation) - len(step.script) + clicks
    for place in reversed(range(made)):
        key = "derivation" if place < len(step.derivation) else "actions"
        script = list(getattr(step, key))
        within = place if key == "derivation" else place - len(step.derivation)
        if within < len(script) and script[within].views is not None:
            script[within] = script[within].model_copy(update={"views": views})
            return {key: script}
    return {"views": views}


def lesson_of_slides(paths: Sequence[Path]) -> Lesson:
    """A step for each page and picture, in the order of the files."""
    lesson = lesson_of_deck(paths[0])
    for done, path in enumerate(paths[1:], 1):
        report(done / len(paths))
        lesson = with_inserted(lesson, len(lesson.steps), lesson_of_deck(path))
    return lesson


def deck_named(lesson: Lesson, file_name: str) -> str:
    """What the lesson's steps call the slides that came from a file of this name, or ""."""
    return next(
        (s.slide for s in lesson.steps if s.slide and file_name_of(s.slide) == file_name), ""
    )


def text_of(line: Line) -> str:
    return " ".join(line.line.splitlines())


def reworded(lines: Sequence[Line], texts: Sequence[str], earlier: Sequence[Line]) -> list[Line]:
    """A derivation with these `texts`, in which a line that was moved or reworded still does what
    it did. One may have been cut and pasted, and so be among the `earlier` lines alone."""
    before = [text_of(line) for line in lines]
    known = {text_of(line): line for line in (*earlier, *lines) if line.line.strip()}
    matcher = difflib.SequenceMatcher(None, before, texts, autojunk=False)
    result: list[Line] = []
    for tag, start, end, first, last in matcher.get_opcodes():
        if tag == "equal":
            result += lines[start:end]
            continue
        spare = [line for line in lines[start:end] if text_of(line) not in texts]
        for text in texts[first:last]:
            if text in known and texts.count(text) <= max(before.count(text), 1):
                result.append(known[text])
            elif spare and (text.strip() or last - first <= end - start):
                result.append(spare.pop(0).model_copy(update={"line": text}))
            else:
                result.append(Line(line=text))
    return result


def _lack_of(question: Question) -> str:
    if isinstance(question.answer, float) and math.isnan(question.answer):
        return "it has no answer yet"
    for choice, bounds in list(question.choices.items())[:-1]:  # the last may take all the rest
        if bounds == (-math.inf, math.inf):
            return f"the choice {quoted(choice)} needs the range of readings for which it is right"
    return ""


def check_finished(lesson: Lesson) -> None:
    """Raises InputError, naming the step, for a lesson that should not be saved as it is."""
    for number, step in enumerate(lesson.steps, 1):
        if step.question and (lack := _lack_of(step.question)):
            raise InputError(f"step {number}, question: {lack}")
    check_lesson(lesson)


def require_readable(lesson: Lesson, earlier: Lesson) -> None:
    """Raises InputError for a change that would leave a draft that could not be opened again.
    The changes here go unchecked, and `earlier` is known to be sound."""
    known = set(map(id, earlier.steps))
    for number, step in enumerate(lesson.steps, 1):
        if id(step) not in known:
            try:
                Step.model_validate(step.model_dump(by_alias=True, exclude_defaults=True))
            except ValidationError as error:
                raise InputError(f"step {number}: {cause_of(error.errors()[0])}") from None
