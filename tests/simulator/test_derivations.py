"""The numeric lines of the lectures' derivations: each number is true, and they add up."""

import ast
import itertools
import math
import operator
import re
from collections.abc import Callable

import numpy as np
import pytest

from simulator.lessons.lesson_files import bundled_lesson
from simulator.lessons.markup import rows_of
from simulator.lessons.quantities import quantity
from simulator.lessons.stage_contents import contents_of
from simulator.lessons.staging import pace_at, perform, scene_of_step
from tests.simulator.enumerated_quantities import Net, net_of, opened, sigmoid, truth

# What the symbols on the left of a numeric line mean, whichever quantities the line may name.
Meanings = dict[str, Callable]
_V1_H1 = (0, 3)
_ALL_ON = {3: 1, 4: 1, 5: 1}


def _marginal(bits):
    return lambda net: net.chance(net.pattern(bits), {})


def _whole(net, value):
    return net.chance(net.rest(0) | {0: value}, {})


def _latest(experiment):
    return experiment.snapshot().details.unit


OF_A_NET: Meanings = {
    "u": lambda net: net.gap(1),
    r"\sigma(u)": lambda net: net.chance_on(1),
    "z_1": lambda net: net.input(0),
    "z_3": lambda net: net.input(2),
    r"\sigma(z_3)": lambda net: net.chance_on(2),
    **dict.fromkeys(("E_+", "E_1"), lambda net: net.energy(net.with_neuron(0, 1))),
    **dict.fromkeys(("E_-", "E_0"), lambda net: net.energy(net.with_neuron(0, net.off))),
    r"P(A\midB)": lambda net: net.chance_on(0),
    "p(s)": lambda net: _whole(net, 1),
    "p(s')": lambda net: _whole(net, 0),
    r"p(s')P(s'\tos)": lambda net: _whole(net, 0) * net.chance_on(0),
    r"p(s)P(s\tos')": lambda net: _whole(net, 1) * (1 - net.chance_on(0)),
    "p(s)/p(s')": lambda net: _whole(net, 1) / _whole(net, 0),
    "e^{-(E-E')/T}": lambda net: math.exp(net.gap(0) / net.temperature),
    r"\mathrm{KL}": Net.kl,
    "L": Net.likelihood,
    r"\sum_he^{-E/T}": lambda net: net.total(net.pattern("110")),
    **{f"P({bits})": _marginal(bits) for bits in ("110", "011", "001")},
    "P(++-)": _marginal("110"),
    "P(-++)": _marginal("011"),
    "P(--+)": _marginal("001"),
    r"\rho^+": lambda net: net.rho_plus(*_V1_H1),
    r"\rho^-": lambda net: net.mean(_V1_H1, {}),
    r"\partialL/\partialw": lambda net: net.slope(*_V1_H1),
    r"\DeltaL/\Deltaw": lambda net: net.slope(*_V1_H1),
    **{rf"P(h_{k}=1\midv)": lambda net, k=k: net.chance_on(2 + k) for k in (1, 2, 3)},
    r"P(111\midv)": lambda net: net.chance(_ALL_ON, net.rest(*_ALL_ON)),
    r"e^{-E}/\sum_he^{-E}": lambda net: net.chance(_ALL_ON, net.rest(*_ALL_ON)),
}
OF_A_SWEEP: Meanings = {
    "x": lambda e: net_of(e)[0].state,
    "p": lambda e: net_of(e)[0].chance_on(_latest(e)),
    "u": lambda e: e.snapshot().details.draw,
    **{
        f"x'_{j + 1}": lambda e, j=j: np.sign(net_of(e)[0].chance_on(j) - e.snapshot().details.draw)
        for j in range(3)
    },
}
OF_A_GAME = {"p": "p -2", "q": "q -2", "D^*": "best_D -2", "D": "best_D -2"}
SWEEP = "One sweep, with numbers"

_VALUE = re.compile(r"\\val(?:\[(\+?)(\d?)\])?\{([^{}]*)\}")
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS = {"ln": math.log, "exp": math.exp, "sigma": sigmoid}


def _without_markup(latex):
    latex = re.sub(r"\\term(\[\w+\])?\{[^{}]*\}", r"\\mark", latex)
    while (start := latex.find(r"\mark{")) >= 0:
        body = latex[start + len(r"\mark{") :]
        depths = itertools.accumulate((sign == "{") - (sign == "}") for sign in body)
        end = list(depths).index(-1)
        latex = latex[:start] + body[:end] + body[end + 1 :]
    return re.sub(r"\\[,;!]|\s", "", re.sub(r"\{([+-])\}", r"\1", latex))


def _worked_out(node):
    match node:
        case ast.Constant(value):
            return value
        case ast.Tuple(parts):
            return tuple(map(_worked_out, parts))
        case ast.UnaryOp(sign, operand):
            return _OPERATORS[type(sign)](_worked_out(operand))
        case ast.BinOp(left, sign, right):
            return _OPERATORS[type(sign)](_worked_out(left), _worked_out(right))
        case ast.Call(ast.Name(name), [argument]):
            return _FUNCTIONS[name](_worked_out(argument))
    raise AssertionError(f"no arithmetic: {ast.unparse(node)}")


def by_hand(side):
    """What a calculator makes of the digits on show. Live numbers are between « and »."""
    side = re.sub(r"«(.*?)»", r"(\1)", side).replace("}{", ")/(")
    for latex, plain in {r"\frac": "", r"\cdot": "*", "e^": "exp", "\\": ""}.items():
        side = side.replace(latex, plain)
    side = side.replace("{", "(").replace("}", ")")
    return _worked_out(ast.parse(re.sub(r"\)(?=[(a-z])", ")*", side), mode="eval").body)


def equations_in(latex, show):
    """Each chain of equal things on the board, as its sides. A row may go on from the last."""
    chains = []
    for row in rows_of(latex):
        text = _without_markup(_VALUE.sub(show, " ".join(row)))
        if len(row) == 2 and not row[0]:
            chains[-1] += text
        else:
            chains += text.split(r",\quad")
    return [re.split(r"=(?![^()]*\)|[^()]*\\mid)", chain) for chain in chains if "«" in chain]


def meaning_of(symbols, step, experiment):
    """A KeyError means that a lecture has a numeric line which this test does not cover."""
    if experiment.name == "gan":
        return truth(experiment, OF_A_GAME[symbols]).expected
    if step.title == SWEEP:
        return OF_A_SWEEP[symbols](experiment)
    return OF_A_NET[symbols](net_of(experiment)[0])


def check_board(latex, step, experiment):
    last_places = {}

    def show(found):
        value = quantity(experiment, found[3])
        assert value == truth(experiment, found[3]), found[3]
        text = f"{value + 0:.{found[2] or 4}g}"
        power = math.floor(math.log10(abs(value) or 1))
        last_places[f"«{text}»"] = 10.0 ** (power + 1 - int(found[2] or 4))
        return f"«{text}»"

    for symbols, *sides in equations_in(latex, show):
        meant = meaning_of(symbols, step, experiment)
        numeric = [side for side in sides if "«" in side and r"\mid" not in side]
        assert numeric, symbols
        # A student who rounds as the board does must get the very digits that it shows.
        slack = 0.5001 * last_places.get(numeric[-1], 1e-4)
        for side in numeric:
            assert by_hand(side) == pytest.approx(by_hand(numeric[-1]), abs=slack), side
        slack = 0.04 * meant + 0.004 if experiment.name == "gan" else slack
        assert by_hand(numeric[-1]) == pytest.approx(meant, abs=slack), symbols


def numeric_steps(name):
    lesson = bundled_lesson(name)
    for step in lesson.steps:
        board = [step.formula, *(line.line for line in step.derivation)]
        if step.title == SWEEP or (step.derivation and r"\val" in "".join(board)):
            yield pytest.param(lesson, step, id=f"{name}: {step.title}")


@pytest.mark.parametrize(
    ("lesson", "step"), [*numeric_steps("lecture-a"), *numeric_steps("lecture-b")]
)
def test_a_derivations_numbers_are_true_and_add_up_at_every_click(lesson, step):
    scene = scene_of_step(lesson, step)
    timeline = scene.timeline()
    for clicks in range(len(step.script) + 1):
        if clicks:
            perform(step.script[clicks - 1], timeline, pace_at(step, clicks - 1, scene)[0])
        contents = contents_of(step, clicks)
        check_board(r" \\ ".join([contents.formula, *contents.lines]), step, timeline.experiment)
    if step.question and (measure := step.question.measure):
        assert quantity(timeline.experiment, measure) == truth(timeline.experiment, measure)


@pytest.mark.parametrize(
    ("name", "topics"),
    [("lecture-a", {"A3", "A7", "A8", "A9", "A14"}), ("lecture-b", {"B7", "B8", "B10", "B13"})],
)
def test_each_derivation_is_done_with_numbers(name, topics):
    assert {case.values[1].topic for case in numeric_steps(name)} >= topics


@pytest.mark.parametrize(
    ("line", "error"),
    [
        (r"z_1 &= \val{weight 1 2} + \val{weight 1 3} = \val{input 1}", AssertionError),
        (r"z_1 &= \val{input 2}", AssertionError),
        (r"P(A \mid B) &= \sigma(\val{input 1} / \val{temperature})", AssertionError),
        (r"y &= \val{input 1}", KeyError),
    ],
)
def test_a_wrong_or_unknown_line_is_caught(line, error):
    with pytest.raises(error):
        check_board(line, bundled_lesson("tour").steps[0], opened("three-units"))
