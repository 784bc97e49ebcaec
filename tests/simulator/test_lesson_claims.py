"""Each step of the bundled lessons is played out, and its suggestion is followed.

`python -m tests.benchmarks DATA claims` does the same over many seeds.
"""

import pytest

from tests.claims.of_steps import PROMISES, STEPS, TRIES, step_claims


@pytest.mark.parametrize("key", STEPS)
def test_a_step_shows_what_it_says(key):
    assert [words for words, held in step_claims(key) if not held] == []


@pytest.mark.parametrize("lesson", PROMISES)
def test_every_step_question_and_try_has_an_entry(lesson):
    steps = [step for name, step in STEPS.values() if name == lesson]
    measured = {step.title for step in steps if step.question and step.question.measure}
    assert set(PROMISES[lesson].CLAIMS) == {step.title for step in steps}
    assert set(PROMISES[lesson].ANSWERS) == measured
    assert set(TRIES) >= {step.try_ for step in steps if step.try_}
