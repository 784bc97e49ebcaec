"""What a lesson file holds. The classes are its format; see docs/lesson-files.md."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    InstanceOf,
    model_validator,
)

from simulator.errors import InputError
from simulator.lessons.decks import Deck
from simulator.lessons.ink import MOST_STROKES, checked_stroke
from simulator.lessons.targets import ScreenTarget

FORMAT = 2
# A draft may pass the limits on what the editor can change, so `read_lesson` enforces those.
MOST_STEPS = 500
MOST_POINTS = 20
LONGEST_TEXT = 2000
LONGEST_IN_STEP = {
    "title": LONGEST_TEXT,
    "text": LONGEST_TEXT,
    "formula": 600,
    "speaker": 10 * LONGEST_TEXT,
    "watch": LONGEST_TEXT,
    "try_": LONGEST_TEXT,
    "note": LONGEST_TEXT,
}
_Count = Annotated[int, Field(ge=0, le=10**12, strict=True)]
_Speed = Annotated[float, Field(ge=1)]
_Text = Annotated[str, Field(max_length=LONGEST_TEXT)]
_Formula = Annotated[str, Field(max_length=LONGEST_IN_STEP["formula"])]
_Views = Annotated[list[str], Field(max_length=3)]  # two, and perhaps the strip
Ink = Annotated[
    list[Annotated[str, AfterValidator(checked_stroke)]], Field(max_length=MOST_STROKES)
]


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _named_rightly(targets: list[str]) -> list[str]:
    for target in targets:
        try:
            ScreenTarget.parse(target)
        except InputError as error:
            raise ValueError(str(error)) from None
    return targets


_Targets = Annotated[
    list[str], BeforeValidator(_listed), Field(max_length=50), AfterValidator(_named_rightly)
]


class _LessonTable(BaseModel):
    """A table in a lesson's TOML file."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, populate_by_name=True)


class Emphasis(_LessonTable):
    """What a step or a click does to targets. Pointing and zooming last until the next click;
    hiding and dimming, until the target is revealed."""

    hide: _Targets = []
    dim: _Targets = []
    point: _Targets = []
    zoom: _Targets = []


class Action(Emphasis):
    """One click. What it does to the run is carried out in this order."""

    say: str = ""
    text: str | None = None  # these three replace the step's
    formula: _Formula | None = None
    views: _Views | None = None
    reveal: _Targets = []
    pin: bool = False  # the curves on show stay under those to come
    seed: _Count | None = None
    reset: bool = False
    set: dict[str, Any] = {}
    edit: list[str | float] = []
    grain: str = ""
    speed: _Speed | None = None
    step: _Count = 0  # at once
    run: _Count = 0  # at the speed, to be watched
    play: bool = False  # to the planned end

    @property
    def touches_run(self) -> bool:
        starts_over = self.reset or self.seed is not None
        changes = self.pin or self.set or self.edit or self.grain or self.speed
        return bool(starts_over or changes or self.step or self.run or self.play)


class Line(Action):
    """A click that adds a line to the derivation."""

    line: str


def _as_table(line: object) -> object:
    return {"line": line} if isinstance(line, str) else line


class Question(_LessonTable):
    """The running model answers it: with the reading named `measure`, or with the choice whose
    range holds that reading. A question that has no measure gives its own `answer`."""

    ask: str
    measure: str = ""
    within: Annotated[float, Field(ge=0)] = 0.01
    choices: Annotated[dict[str, tuple[float, float]], Field(max_length=5)] = {}
    options: Annotated[list[str], Field(max_length=5)] = []  # choices without a measure
    answer: str | float | None = None  # one of the options, or a number
    hint: str = ""
    explain: str = ""

    @model_validator(mode="after")
    def _has_one_answer(self) -> Self:
        if bool(self.measure) == (self.answer is not None):
            raise ValueError("a question needs either a measure or an answer")
        if self.options if self.measure else self.choices:
            raise ValueError("choices go with a measure, and options with an answer")
        if (self.options or isinstance(self.answer, str)) and self.answer not in self.options:
            raise ValueError("the answer must be one of the options or, without those, a number")
        return self

    @property
    def offered(self) -> list[str]:
        """What there is to choose from. It is lettered in this order."""
        return [*self.choices, *self.options]

    def choice_for(self, value: float) -> str | None:
        return next(
            (text for text, (low, high) in self.choices.items() if low <= value < high), None
        )


class Step(Emphasis):
    """One page of a lesson: its text, any scene or slide, and what each click does."""

    topic: _Text = ""
    title: str = ""
    text: str = ""
    formula: str = ""
    points: list[str] = []  # an outline, or references
    one_by_one: bool = False  # each of the points takes a click
    watch: str = ""
    try_: str = Field(default="", alias="try")
    note: str = ""
    speaker: str = ""  # for the lecturer alone
    slide: str = ""  # a PDF or a picture, relative to the lesson
    page: Annotated[int, Field(ge=1, strict=True)] = 1
    scene: str = ""
    state: str = ""  # or a key of the lesson's `states`
    seed: _Count | None = None
    grain: str = ""
    speed: _Speed | None = None
    views: _Views | None = None  # on the stage; without them, all that the desk would show
    panels: Annotated[list[str], Field(max_length=3)] | None = None
    working: bool = True  # the panel that puts this step's numbers into its formula
    controls: list[str] | None = None
    set: dict[str, Any] = {}
    prepare: list[Action] = []
    derivation: list[Annotated[Line, BeforeValidator(_as_table)]] = []
    actions: list[Action] = []
    question: Question | None = None
    ink: Ink = []  # what was drawn over it

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if self.scene and self.state:
            raise ValueError("a step has either a scene or a state, not both")
        if self.is_live:
            return self
        if self.set or self.views or any(a.touches_run or a.views for a in self.script):
            raise ValueError("a step needs a scene or a state to set, run or view")
        if self.prepare or (self.question and self.question.measure):
            raise ValueError("a step needs a scene or a state to prepare or measure")
        return self

    @property
    def is_live(self) -> bool:
        """Whether it has a model running."""
        return bool(self.scene or self.state)

    @property
    def script(self) -> list[Action]:
        """What each click does, in order: any points, then the derivation, then the actions."""
        points = [Action(say=point) for point in self.points if self.one_by_one]
        return [*points, *self.derivation, *self.actions]

    @property
    def clicks(self) -> int:
        """The clicks before the next step: those of the script, and one to reveal any answer."""
        return len(self.script) + (1 if self.question else 0)


def _limited_texts(step: Step) -> Iterator[tuple[str, str, int]]:
    """Each text that the editor can change, with the step's key that holds it and its limit."""
    for field, limit in LONGEST_IN_STEP.items():
        yield field, getattr(step, field), limit
    yield from (("points", point, LONGEST_TEXT) for point in step.points)
    yield from (("derivation", each.line, LONGEST_IN_STEP["formula"]) for each in step.derivation)
    for field in ("derivation", "actions"):
        for action in getattr(step, field):
            yield from ((field, text or "", LONGEST_TEXT) for text in (action.say, action.text))
    if question := step.question:
        for text in (question.ask, *question.offered, question.hint, question.explain):
            yield "question", text, LONGEST_TEXT


class OverlongField(NamedTuple):
    """A field that is longer than a lesson file allows."""

    step: int | None  # None for a field of the lesson itself
    field: str
    length: int
    limit: int
    unit: str = "characters"

    @property
    def cause(self) -> str:
        return f"has {self.length:,} {self.unit}, and the limit is {self.limit:,}"


class Lesson(_LessonTable):
    """A whole lesson file."""

    format: Literal[1, 2] = 2
    title: str
    steps: list[Step] = Field(default=[], alias="step")
    states: dict[str, str] = {}  # saved experiments, in base 64
    # By the names in the steps' `slide`. A draft lacks any that could not be read.
    decks: Annotated[dict[str, InstanceOf[Deck]], Field(exclude=True)] = {}

    def excesses(self) -> Iterator[OverlongField]:
        """Everything that is too long for a lesson file."""
        if len(self.title) > LONGEST_TEXT:
            yield OverlongField(None, "title", len(self.title), LONGEST_TEXT)
        if len(self.steps) > MOST_STEPS:
            yield OverlongField(None, "steps", len(self.steps), MOST_STEPS, "steps")
        for index, step in enumerate(self.steps):
            if len(step.points) > MOST_POINTS:
                yield OverlongField(index, "points", len(step.points), MOST_POINTS, "points")
            for field, text, limit in _limited_texts(step):
                if len(text) > limit:
                    yield OverlongField(index, field, len(text), limit)

    def followed_by(
        self,
        steps: Iterable[Step],
        states: Mapping[str, str],
        decks: Mapping[str, Deck] | None = None,
    ) -> Self:
        """This lesson with more steps. A state or a deck of theirs is renamed if its name is taken
        here."""
        all_steps = list(self.steps)
        all_states = dict(self.states)
        all_decks = dict(self.decks)
        for step in steps:
            key = step.state
            if key in states:
                while all_states.setdefault(key, states[step.state]) != states[step.state]:
                    key += "-2"
            name = step.slide
            if decks and name in decks:
                while all_decks.setdefault(name, decks[step.slide]) != decks[step.slide]:
                    name = f"other/{name}"
            all_steps.append(step.model_copy(update={"state": key, "slide": name}))
        update = {"steps": all_steps, "states": all_states, "decks": all_decks}
        return self.model_copy(update=update)
