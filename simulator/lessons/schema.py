"""What a lesson file holds. The classes are its format; docs/teaching.md describes it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

FORMAT = 1
# A draft may pass the limits on what the editor can change, so `read_lesson` enforces those.
MOST_STEPS = 500
LONGEST_TEXT = 2000
LONGEST_IN_STEP = {
    "title": LONGEST_TEXT,
    "text": LONGEST_TEXT,
    "formula": 300,
    "watch": LONGEST_TEXT,
    "try_": LONGEST_TEXT,
    "note": LONGEST_TEXT,
}
_Count = Annotated[int, Field(ge=0, le=10**12, strict=True)]
_Speed = Annotated[float, Field(ge=1)]
_Text = Annotated[str, Field(max_length=LONGEST_TEXT)]


def lines_of(formula: str) -> list[str]:
    """The lines of a formula, which two backslashes separate."""
    return [line.strip() for line in formula.split(r"\\") if line.strip()]


class _LessonTable(BaseModel):
    """A table in a lesson's TOML file."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, populate_by_name=True)


class Action(_LessonTable):
    """One click. Its parts are carried out in this order."""

    say: _Text = ""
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


class Question(_LessonTable):
    """A question that the running model answers: with the reading named `measure`, or with the
    choice whose range holds that reading."""

    ask: _Text
    measure: str
    within: Annotated[float, Field(ge=0)] = 0.01
    choices: Annotated[dict[str, tuple[float, float]], Field(max_length=5)] = {}
    explain: _Text = ""

    def choice_for(self, value: float) -> str | None:
        return next(
            (text for text, (low, high) in self.choices.items() if low <= value < high), None
        )


class Step(_LessonTable):
    """One page of a lesson: a scene, its text, and what each click does."""

    topic: _Text = ""
    title: str
    text: str = ""
    formula: str = ""
    watch: str = ""
    try_: str = Field(default="", alias="try")
    note: str = ""
    scene: str = ""
    state: str = ""  # or a key of the lesson's `states`
    seed: _Count | None = None
    grain: str = ""
    speed: _Speed | None = None
    panels: Annotated[list[str], Field(max_length=3)] | None = None
    working: bool = True  # the panel that puts this step's numbers into its formula
    controls: list[str] | None = None
    set: dict[str, Any] = {}
    prepare: list[Action] = []
    actions: list[Action] = []
    question: Question | None = None

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if bool(self.scene) == bool(self.state):
            raise ValueError("a step needs either a scene or a state")
        return self

    @property
    def formula_lines(self) -> list[str]:
        return lines_of(self.formula)

    @property
    def clicks(self) -> int:
        """The clicks before the next step: one for each action, and one to reveal any answer."""
        return len(self.actions) + (1 if self.question else 0)


class OverlongField(NamedTuple):
    """A field that is longer than a lesson file allows."""

    step: int | None  # None for a field of the lesson itself
    field: str
    length: int
    limit: int

    @property
    def cause(self) -> str:
        unit = "steps" if self.field == "steps" else "characters"
        return f"has {self.length:,} {unit}, and the limit is {self.limit:,}"


class Lesson(_LessonTable):
    """A whole lesson file."""

    format: Literal[1] = 1
    title: str
    steps: list[Step] = Field(default=[], alias="step")
    states: dict[str, str] = {}  # saved experiments, in base 64

    def excesses(self) -> Iterator[OverlongField]:
        """Everything that is too long for a lesson file."""
        if len(self.title) > LONGEST_TEXT:
            yield OverlongField(None, "title", len(self.title), LONGEST_TEXT)
        if len(self.steps) > MOST_STEPS:
            yield OverlongField(None, "steps", len(self.steps), MOST_STEPS)
        for index, step in enumerate(self.steps):
            for field, limit in LONGEST_IN_STEP.items():
                if (length := len(getattr(step, field))) > limit:
                    yield OverlongField(index, field, length, limit)

    def followed_by(self, steps: Iterable[Step], states: Mapping[str, str]) -> Self:
        """This lesson with more steps. A state of theirs is renamed if its key is taken here."""
        all_steps = list(self.steps)
        all_states = dict(self.states)
        for step in steps:
            key = step.state
            if key in states:
                while all_states.setdefault(key, states[step.state]) != states[step.state]:
                    key += "-2"
            all_steps.append(step.model_copy(update={"state": key}))
        return self.model_copy(update={"steps": all_steps, "states": all_states})
