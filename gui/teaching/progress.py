"""Where a lesson stands, and how that is worded."""

import math
from dataclasses import dataclass

from gui.widgets.numbers import number
from simulator.lessons.schema import Lesson, Step


@dataclass(frozen=True, eq=False)
class LessonProgress:
    """Where a lesson stands.

    `clicks` have been made in step `place`. `value` is the model's answer, once revealed.
    """

    lesson: Lesson
    place: int
    clicks: int = 0
    guess: str | float | None = None
    value: float | None = None

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.place]

    @property
    def revealed(self) -> bool:
        return self.step.question is not None and self.clicks == self.step.clicks

    @property
    def position(self) -> str:
        count = f"{self.place + 1} of {len(self.lesson.steps)}"
        return f"{self.step.topic} · {count}" if self.step.topic else count

    @property
    def coming(self) -> str:
        """What the next click does."""
        actions = self.step.actions
        if self.clicks < len(actions):
            return actions[self.clicks].say or "Go on"
        if self.clicks < self.step.clicks:
            return "Show the answer"
        return "Next" if self.place + 1 < len(self.lesson.steps) else "Finish"

    @property
    def answer(self) -> str:
        if (question := self.step.question) is None or not self.revealed:
            return ""
        if self.value is None or math.isnan(self.value):
            return "The model has no answer yet."
        choice = question.choice_for(self.value)
        verdict = ""
        if self.guess is not None:
            near = isinstance(self.guess, float) and abs(self.guess - self.value) <= question.within
            verdict = "✓ Right. " if near or self.guess == choice else "✗ Not quite. "
        places = 1 - math.floor(math.log10(max(question.within, 1e-12)))  # no 3e−7 for a 0
        found = choice or "none of these" if question.choices else number(round(self.value, places))
        return f"{verdict}The model says: {found}. {question.explain}".strip()
