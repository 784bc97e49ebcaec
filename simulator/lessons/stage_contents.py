"""What the stage shows of a step, after some of its clicks."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from simulator.errors import InputError
from simulator.lessons.markup import latex_in, quantities_in
from simulator.lessons.schema import Action, Emphasis, Lesson, Line, Step
from simulator.lessons.targets import ScreenTarget

DIMMED = 0.22  # opacity
Location = tuple[str | int, ...]  # keys and indices within a step


class StageContents(NamedTuple):
    text: str
    formula: str
    points: tuple[str, ...]
    lines: tuple[str, ...]  # of the derivation
    views: tuple[str, ...] | None  # None is all that the desk would show
    opacities: Mapping[ScreenTarget, float]  # of what is dimmed or hidden
    pointed: tuple[ScreenTarget, ...]
    zoomed: tuple[ScreenTarget, ...]
    note: str  # it is held back until the last click


def contents_of(step: Step, clicks: int) -> StageContents:
    done = step.script[:clicks]
    text = step.text
    formula = step.formula
    views = step.views
    opacities = _faded({}, step)
    for action in done:
        text = text if action.text is None else action.text
        formula = formula if action.formula is None else action.formula
        views = views if action.views is None else action.views
        for target in action.reveal:
            opacities.pop(ScreenTarget.parse(target), None)
        opacities = _faded(opacities, action)
    latest: Emphasis = done[-1] if done else step
    return StageContents(
        text,
        formula,
        tuple(step.points[:clicks] if step.one_by_one else step.points),
        tuple(action.line for action in done if isinstance(action, Line)),
        None if views is None else tuple(views),
        opacities,
        tuple(map(ScreenTarget.parse, latest.point)),
        tuple(map(ScreenTarget.parse, latest.zoom))
        if clicks == len(done)
        else (),  # not over the answer
        step.note if clicks >= step.clicks else "",
    )


def _faded(
    opacities: Mapping[ScreenTarget, float], emphasis: Emphasis
) -> dict[ScreenTarget, float]:
    dimmed = dict.fromkeys(map(ScreenTarget.parse, emphasis.dim), DIMMED)
    hidden = dict.fromkeys(map(ScreenTarget.parse, emphasis.hide), 0.0)
    return {**opacities, **dimmed, **hidden}


def needs_stage(step: Step) -> bool:
    """Whether a step is made for the stage, so that the desk shows that in place of the panels."""
    emphases: list[Emphasis] = [step, *step.script]
    emphasised = any(each.hide or each.dim or each.point or each.zoom for each in emphases)
    laid_out = step.views is not None or any(action.views is not None for action in step.script)
    has_pages = step.derivation or step.points or step.slide
    return bool(emphasised or laid_out or has_pages or not step.is_live)


def suits_hall(lesson: Lesson) -> bool:
    """Whether every step has chosen its views. All the desk's panels only fit in smaller type."""
    return all(step.views is not None for step in lesson.steps if step.is_live)


def clicks_of(step: Step) -> Iterator[tuple[Location, Action]]:
    for key in ("derivation", "actions"):
        for place, action in enumerate(getattr(step, key)):
            yield (key, place), action


def maths_of(step: Step) -> Iterator[tuple[Location, str, bool]]:
    """Each piece of LaTeX in a step: where it is, itself, and whether it is inline."""
    texts: list[tuple[Location, str]] = [
        (("title",), step.title),
        (("text",), step.text),
        (("watch",), step.watch),
        (("try",), step.try_),
        (("note",), step.note),
        *((("points", place), point) for place, point in enumerate(step.points)),
    ]
    formulas: list[tuple[Location, str]] = [(("formula",), step.formula)]
    for location, action in clicks_of(step):
        texts.append(((*location, "text"), action.text or ""))
        formulas.append(((*location, "formula"), action.formula or ""))
        formulas.append((location, action.line if isinstance(action, Line) else ""))
    if question := step.question:
        for text in (question.ask, *question.offered, question.hint, question.explain):
            texts.append((("question",), text))
    for location, text in texts:
        yield from ((location, *piece) for piece in latex_in(text=text))
    for location, formula in formulas:
        yield from ((location, *piece) for piece in latex_in(formula=formula))


def quantities_of(step: Step) -> set[str]:
    """The live numbers that a step shows at any time."""
    quantities = set()
    for _, latex, _ in maths_of(step):
        with suppress(InputError):  # which the stage reports in the formula's place
            quantities.update(quantities_in(latex))
    return quantities
