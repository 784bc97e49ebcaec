"""The mathematics in a lesson's texts, and what the stage shows of a step after each click."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator import InputError
from simulator.lessons import lesson_files
from simulator.lessons.markup import quantities_in, rows_of, split_text, typeset
from simulator.lessons.schema import Step
from simulator.lessons.stage_contents import DIMMED, contents_of
from simulator.lessons.targets import ScreenTarget
from tests.support import SAMPLES

COMMANDS = [r"\\", r"\val", r"\term", r"\mark", r"\frac", r"\left("]
TEXT = (SAMPLES / "lesson-format-2.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Take $x_1$ first", ["Take ", "x_1", " first"]),
        ("It costs $5, or $6 with tax", ["It costs $5, or $6 with tax"]),
        (r"\$a$ and $b$", ["$a$ and ", "b", ""]),
        ("$ 3 and 4 $", ["$ 3 and 4 $"]),
    ],
)
def test_only_mathematics_is_taken_for_mathematics(text, parts):
    assert split_text(text) == parts


def test_lines_break_and_align_only_outside_environments():
    cases = r"\begin{cases} 1 & z > 0 \\ 0 & z \le 0 \end{cases}"
    formula = rf"\begin{{aligned}} s &= {cases} \\[2pt] &\leftarrow b \\ c \end{{aligned}}"
    assert rows_of(formula) == [("s", f"= {cases}"), ("", r"\leftarrow b"), ("c",)]


def test_a_term_keeps_its_own_symbols_and_a_number_its_place():
    latex = r"a + \term{edge 2 1}{w \mark{\val[+2]{z  1}}}"
    layout, (term, mark, value) = typeset(latex, False, lambda _: "+1.5")
    assert term.target == ScreenTarget.parse("edge 1 2")
    assert (mark.parent, value.parent, value.text) == (1, 2, "+1.5")
    plain, weight = sorted(layout.symbols)
    assert plain.box[2] < weight.box[0] < weight.box[2] <= layout.words[0].box[0]
    assert typeset(latex, False, lambda _: "+7.2").layout is layout
    assert quantities_in(latex) == ["z 1"]


def test_brackets_fit_a_sum_and_a_sign_is_no_subtraction():
    def size_of(latex):
        left, top, right, bottom = typeset(latex, False).layout.box
        return right - left, bottom - top

    assert size_of(r"\left( \sum_i x \right)")[1] < 1.6 * size_of(r"\sum_i x")[1]
    assert size_of("a = -b") == size_of("a = {-}b") != size_of("a = {} - b")


@given(st.lists(st.sampled_from([*"{}^_&[]x1 ", *COMMANDS])))
def test_any_latex_is_typeset_or_explained(tokens):
    outcome = "typeset"
    try:
        for row in rows_of("".join(tokens)):
            for part in row:
                left, top, right, bottom = typeset(part, False).layout.box
                assert left <= right
                assert top <= bottom
    except InputError as error:
        outcome = str(error)
    assert any(word in outcome for word in ("typeset", "\\val", "\\term", "\\mark", "colour"))


def test_a_step_builds_up_click_by_click():
    step = Step.model_validate(
        {
            "scene": "three-units",
            "text": "first",
            "note": "last",
            "views": ["graph"],
            "hide": "neuron 3",
            "derivation": ["a", {"line": "b", "text": "second", "point": "edge 2 1"}],
            "actions": [{"reveal": "neuron 3", "dim": "view graph", "views": ["states"]}],
        }
    )
    opening, _, second, last = (contents_of(step, clicks) for clicks in range(step.clicks + 1))
    assert opening.opacities == {ScreenTarget.parse("neuron 3"): 0}
    assert (second.text, second.lines, second.note) == ("second", ("a", "b"), "")
    assert second.pointed == (ScreenTarget.parse("edge 1 2"),)
    assert last.opacities == {ScreenTarget.parse("view graph"): DIMMED}
    assert (last.views, last.pointed, last.note) == (("states",), (), "last")


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        (r"\frac{P(A, B)}", r"\fraction{P(A, B)}", r"step 3, derivation 1: .*\\fraction is not"),
        ("$Z$ cancels", "$Z^1^2$ cancels", "step 3, derivation 2, text: this LaTeX"),
        (r"\val{z}", r"\val{zed}", "step 3, derivation 4: .*zed"),
        (r"\term{cross}", r"\val{z}", r"step 5, formula: \\val needs a scene"),
        ('point = "neuron 1"', 'point = "unit 1"', "step 3, point: .*neuron"),
        ('point = "neuron 1"', 'point = "edge 1"', "step 3, point: .*needs 2"),
        ('{ zoom = "term cross" }', "{ step = 1 }", "step 5: a step needs a scene"),
        ('answer = "no"', 'answer = "never"', "step 5, question: .*one of the options"),
    ],
)
def test_a_mistake_in_format_2_is_reported_with_its_place(right, wrong, complaint, tmp_path):
    assert right in TEXT
    (path := tmp_path / "mine.toml").write_text(TEXT.replace(right, wrong), encoding="utf-8")
    with pytest.raises(InputError, match=rf"mine.toml: line \d+: {complaint}"):
        lesson_files.read_lesson(path)


@pytest.mark.parametrize("heading", ["format = 1\n", ""])
def test_format_1_still_opens_with_latex_that_it_let_through(heading, tmp_path):
    step = "title = 'One'\nscene = 'three-units'\ntext = 'From $a_$ up'\nformula = '\\odd x'"
    (path := tmp_path / "old.toml").write_text(f"{heading}title = 'Old'\n[[step]]\n{step}")
    assert lesson_files.read_lesson(path).steps[0].formula == r"\odd x"


def test_format_2_survives_writing(tmp_path):
    lesson = lesson_files.read_lesson(SAMPLES / "lesson-format-2.toml")
    lesson_files.write_lesson(lesson, path := tmp_path / "copy.toml")
    assert lesson_files.read_lesson(path) == lesson
