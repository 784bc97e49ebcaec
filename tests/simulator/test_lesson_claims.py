"""Each step of the bundled lessons is played out, and its suggestion is followed.

`python -m tests.benchmarks DATA claims` does the same over many seeds.
"""

import pytest

from tests.claims.of_steps import ANSWERS, CLAIMS, STEPS, step_claims
from tests.claims.of_tries import TRIES


@pytest.mark.parametrize("title", STEPS)
def test_a_step_shows_what_it_says(title):
    assert [words for words, held in step_claims(title) if not held] == []


def test_every_step_question_and_try_has_an_entry():
    steps = [step for _, step in STEPS.values()]
    assert set(CLAIMS) == set(STEPS)
    assert set(ANSWERS) == {step.title for step in steps if step.question}
    assert set(TRIES) == {step.try_ for step in steps if step.try_}
