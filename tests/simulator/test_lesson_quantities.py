"""The live numbers that a lesson can name."""

import math

import pytest

from simulator.errors import InputError
from simulator.lessons.quantities import quantity, values_of
from tests.simulator.enumerated_quantities import net_of, opened, sigmoid, truth

OF_ANY_NET = [
    *("weight {a} {c}", "bias {b}", "state {a}", "state {c}", "input {a}", "gap {c}"),
    *("input {a} | {c}=on", "gap {a} | {c}=off", "sigmoid gap {b}", "sigmoid P {a}=on | rest"),
    *("energy", "energy {a}=on {b}=off", "boltzmann_weight", "boltzmann_weight {c}=1"),
    *("Z", "Z {a}=-1", "ln_Z", "ln_Z {a}=+1 {c}=0", "P rest", "P {a}=on rest", "P {b}=on"),
    *("P {a}=on {c}=off", "P {a}=on | {b}=off", "P {c}=off | rest", "P {c}=on | {a}=on rest"),
    *("ln_P {a}=off | {c}=on", "odds {a}", "odds {c} | rest", "flow {a}=on", "flow {c}=off"),
    *("mean {a}", "mean {a} {c}", "mean {a} {c} | {b}=on", "mean {a} {c} | {a}=off"),
    "mean {c} | rest",
]
OF_A_LEARNER = [
    *("data {a}=on", "data {a}=off {b}=on", "data_entropy", "clamped_term", "log_likelihood"),
    *("kl", "rho_plus {a} {c}", "rho_minus {c} {a}", "rho_plus {c}", "rho_minus {b}"),
    *("slope {a} {c}", "slope {c}", "nudged_L {a} {c} -0.3", "nudged_L {b} 0.2"),
]


@pytest.mark.parametrize("states", ["pm1", "01"])
@pytest.mark.parametrize(
    ("scene", "steps", "settings"),
    [
        ("three-units", 4, {"temperature": 1.7}),
        ("what-learning-does", 0, {"temperature": 0.8, "spread": 1}),
        ("small-rbm", 57, {}),
    ],
)
def test_every_quantity_of_a_net_agrees_with_enumeration(scene, steps, settings, states):
    experiment = opened(scene, {"step": steps}, states=states, **settings)
    net, neurons = net_of(experiment)
    forms = OF_ANY_NET + (OF_A_LEARNER if net.rows else [])
    names = [form.format(a=neurons[0], b=neurons[1], c=neurons[-1]) for form in forms]
    assert values_of(experiment, names) == {name: truth(experiment, name) for name in names}


def test_the_games_quantities_agree_with_closed_forms():
    experiment = opened("gan-equilibrium")
    names = [f"{word} {x}" for word in ("p", "q", "best_D", "D") for x in (-2, -1.2, 1.5)]
    assert values_of(experiment, names) == {name: truth(experiment, name) for name in names}


@pytest.mark.parametrize(
    ("scene", "name", "message"),
    [
        ("three-units", "wieght 1 2", "one of temperature, .* weight, bias, "),
        ("three-units", "rho_plus 1 2", "must be one of"),
        ("three-units", "__import__('os')", "must be one of"),
        ("three-units", "weight 1", "takes 2 of the neurons' names, not 1"),
        ("three-units", "bias 9", "'bias 9': There is no neuron named '9'"),
        ("three-units", "P", "needs the values of some neurons"),
        ("three-units", "P 1", "as in a=on"),
        ("three-units", "P 1=2", "one of on, off"),
        ("three-units", "P 1=on | 1=off", "twice"),
        ("three-units", "flow rest", "one neuron and its new value"),
        ("three-units", 'bias "1', "not closed"),
        ("three-units", "sigmoid sigmoid z", "but another sigmoid"),
        ("eight-queens", "Z", "64 neurons, and a lesson stops at 16"),
        ("small-rbm", "data h1=on", "visible neurons only"),
        ("small-rbm", "nudged_L v1 h1", "and then a number"),
        ("gan-equilibrium", "p 99", "one number x, from -4"),
        ("gan-plane", "D 0", "on a line, and this has 2 columns"),
    ],
)
def test_a_bad_name_is_refused_with_its_cause(scene, name, message):
    experiment = opened(scene)
    with pytest.raises(InputError, match=message):
        quantity(experiment, name)
    assert math.isnan(values_of(experiment, [name])[name])


def test_what_has_no_value_is_nan():
    assert math.isnan(quantity(opened("small-rbm"), "batch"))
    showing_means = opened("what-learning-does", {"step": 2})
    for name in ("state h1", "energy", "input v1", "P h1=on | rest"):
        assert math.isnan(quantity(showing_means, name))


def test_a_large_net_still_gives_one_neurons_conditional():
    experiment = opened("eight-queens", schedule="constant", temperature=9)
    name = experiment.snapshot().network.names[5]
    expected = sigmoid(net_of(experiment)[0].gap(5) / 9)
    assert quantity(experiment, f"P {name}=on | rest") == pytest.approx(expected)


def test_a_name_with_a_space_goes_in_quotes():
    experiment = opened("small-rbm", {"edit": ["rename", "h1", "left eye"]})
    assert quantity(experiment, 'weight v2 "left eye"') == -1
    assert quantity(experiment, 'P "left eye"=on | rest') == pytest.approx(0.5)


def test_the_readings_are_worked_out_once_at_most(monkeypatch):
    experiment = opened("three-units")
    readings = experiment.readings()
    calls = []
    monkeypatch.setattr(experiment, "readings", lambda: calls.append(1) or readings)
    values_of(experiment, ["Z", "weight 1 2"])
    assert not calls
    values_of(experiment, ["z", "draw", "temperature"])
    assert len(calls) == 1
