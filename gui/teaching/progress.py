"""Where a lesson stands, and how that is worded."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from gui.widgets.numbers import number
from simulator.lessons.schema import Lesson, Line, Question, Step

Guess = str | float


def letter_of(place: int) -> str:
    return chr(ord("A") + place)


def is_right(question: Question, guess: Guess, value: float) -> bool:
    """`value` is the model's reading, if the question has a measure."""
    truth = value if question.answer is None else question.answer
    if isinstance(guess, str):
        return guess == (question.choice_for(value) if question.measure else truth)
    return not isinstance(truth, str) and abs(guess - truth) <= question.within


@dataclass(frozen=True, eq=False)
class LessonProgress:
    """Where a lesson stands.

    `clicks` have been made in step `place`; the place after the last step is the end. `value` is
    the model's answer, once revealed. `tries` has, for each question that was answered, the try
    that was right, or 0.
    """

    lesson: Lesson
    place: int
    clicks: int = 0
    guess: Guess | None = None
    value: float | None = None
    hint: str = ""  # it follows a first wrong guess
    tries: Mapping[int, int] = field(default_factory=dict)

    @property
    def ended(self) -> bool:
        return self.place == len(self.lesson.steps)

    @cached_property
    def step(self) -> Step:
        if self.ended:
            return Step(title="The end", text=self.score or self.lesson.title.replace("$", r"\$"))
        return self.lesson.steps[self.place]

    @property
    def score(self) -> str:
        """Nothing if no question was answered, as in a hall."""
        if not self.tries:
            return ""
        asked = sum(step.question is not None for step in self.lesson.steps)
        tries = list(self.tries.values())
        score = f"Your score: {tries.count(1)} of {asked} right at once"
        if second := tries.count(2):
            score += f", and {second} more after the hint"
        skipped = asked - len(tries)
        return f"{score}. You skipped {skipped}." if skipped else f"{score}."

    @property
    def revealed(self) -> bool:
        return self.step.question is not None and self.clicks == self.step.clicks

    @property
    def position(self) -> str:
        return "End" if self.ended else f"{self.place + 1} / {len(self.lesson.steps)}"

    @property
    def coming(self) -> str:
        """What the next click does."""
        script = self.step.script
        if self.clicks < len(script):
            action = script[self.clicks]
            return action.say or ("Next line" if isinstance(action, Line) else "Go on")
        if self.clicks < self.step.clicks:
            return "Show the answer"
        if self.ended:
            return "Leave the lesson"
        return "Next" if self.place + 1 < len(self.lesson.steps) else "Finish"

    @property
    def _is_known(self) -> bool:
        question = self.step.question
        if question is None or not self.revealed:
            return False
        return not question.measure or not (self.value is None or math.isnan(self.value))

    @property
    def right_choice(self) -> str | None:
        question = self.step.question
        if question is None or not self._is_known:
            return None
        if question.measure:
            return question.choice_for(self.value or 0.0)
        return question.answer if isinstance(question.answer, str) else None

    @property
    def guessed_right(self) -> bool | None:
        """None without a guess, and until the answer is known."""
        question = self.step.question
        if question is None or self.guess is None or not self._is_known:
            return None
        return is_right(question, self.guess, self.value or 0.0)

    @property
    def _found(self) -> str:
        question = self.step.question
        assert question
        source = "The model says" if question.measure else "The answer"
        if choice := self.right_choice:
            return f"{source}: {letter_of(question.offered.index(choice))}, {choice}."
        if question.offered:
            return f"{source}: none of these."
        if isinstance(question.answer, float):
            return f"{source}: {number(question.answer, 6)}."
        places = 1 - math.floor(math.log10(max(question.within, 1e-12)))  # no 3e−7 for a 0
        return f"{source}: {number(round(self.value or 0.0, places))}."

    @property
    def answer(self) -> str:
        if (question := self.step.question) is None or not self.revealed:
            return ""
        if not self._is_known:
            return "" if self.value is None else "The model has no answer yet."
        verdict = {True: "✓ Right. ", False: "✗ Not quite. ", None: ""}[self.guessed_right]
        return f"{verdict}{self._found} {question.explain}".strip()

    @property
    def answer_on_stage(self) -> str:
        """The stage rings the right choice, and so need not repeat it."""
        question = self.step.question
        return question.explain if question and self.right_choice else self.answer

    @property
    def answer_to_expect(self) -> str:
        """About as long as `answer_on_stage` will be."""
        question = self.step.question
        if question is None:
            return ""
        return (
            question.explain if question.offered else f"The model says: 0.0000. {question.explain}"
        )
