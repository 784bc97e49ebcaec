"""What a lesson file holds. The classes are its format; docs/teaching.md describes it."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

FORMAT = 1
_Count = Annotated[int, Field(ge=0, le=10**12, strict=True)]
_Speed = Annotated[float, Field(ge=1)]
_Text = Annotated[str, Field(max_length=2000)]


def lines_of(formula: str) -> list[str]:
    """Two backslashes break a line."""
    return [line.strip() for line in formula.split(r"\\") if line.strip()]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, populate_by_name=True)


class Action(_Part):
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


class Question(_Part):
    """The model answers it: with the reading named `measure`, or the choice whose range has it."""

    ask: _Text
    measure: str
    within: Annotated[float, Field(ge=0)] = 0.01
    choices: Annotated[dict[str, tuple[float, float]], Field(max_length=5)] = {}
    explain: _Text = ""

    def choice_for(self, value: float) -> str | None:
        return next(
            (text for text, (low, high) in self.choices.items() if low <= value < high), None
        )


class Step(_Part):
    topic: _Text = ""
    title: _Text
    text: _Text = ""
    formula: Annotated[str, Field(max_length=300)] = ""
    watch: _Text = ""
    try_: _Text = Field(default="", alias="try")
    note: _Text = ""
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
        """Before the next step: one for each action, and one to reveal any answer."""
        return len(self.actions) + (self.question is not None)


class Lesson(_Part):
    format: Literal[1] = 1
    title: _Text
    steps: list[Step] = Field(default=[], alias="step", max_length=500)
    states: dict[str, str] = {}  # saved experiments, in base 64
