"""Every argument of every public function and method, given values of the wrong type."""

import contextlib
import inspect
import pickle
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import simulator as sim
from simulator import InputError

WEIGHTS = [[0.0, 1.0], [1.0, 0.0]]
ROWS = [[0, 1], [1, 0], [1, 1], [0, 0]]
NETWORK = sim.Network(WEIGHTS)
RBM = sim.Rbm([[1.0], [-1.0]], [0, 0], [0])
STACK = sim.Stack((RBM,))

# No argument takes these.
NEVER_RIGHT = [object(), {"a": [1]}, {1, 2}, [[0, 1], [1]], [object()], 1j, b"bytes"]
# These suit some arguments.
SELDOM_RIGHT = [
    *(None, "text", 2.5, -1, float("nan"), [], ["a", "b"], WEIGHTS, np.array(WEIGHTS), np.array(1)),
    *(NETWORK, RBM, STACK, sim.Problem(NETWORK), sim.as_examples(ROWS), sim.Learned(NETWORK, 0.0)),
]
RESULTS = {"Annealed", "Examples", "Generator", "InputError", "Learned", "Patterns", "Score"}
GAN = {"rounds": 1, "g_width": 4, "d_width": 4, "codes": 2, "d_layers": 1}


def run():
    return sim.Run("three-units")


def generator():
    return sim.train_gan(ROWS, **GAN)


def classifier():
    return sim.train_stack(sim.as_examples(ROWS, list("abab")), 2, epochs=1, tuning_epochs=1)


# Each call that works, as a way to get the function and its arguments.
CALLS = {
    "Exact": (lambda: sim.Exact, {"network": NETWORK}),
    "Exact.states": (lambda: sim.Exact(NETWORK).states, {}),
    "ExactFit": (lambda: sim.ExactFit, {"network": NETWORK, "patterns": ROWS}),
    "Generator.sample": (lambda: generator().sample, {"count": 1}),
    "Network": (lambda: sim.Network, {"weights": WEIGHTS}),
    "Network.converted": (lambda: NETWORK.converted, {"states": "01"}),
    "Network.energy": (lambda: NETWORK.energy, {"state": [1, 1]}),
    "Problem": (lambda: lambda network: sim.Problem(network), {"network": NETWORK}),
    "Problem.objective": (lambda: sim.Problem(NETWORK).objective, {"state": [1, 1]}),
    "Rbm": (lambda: sim.Rbm, {"weights": [[1]], "visible_biases": [0], "hidden_biases": [0]}),
    "Rbm.free_energy": (lambda: RBM.free_energy, {"visible": ROWS}),
    "Rbm.hidden_means": (lambda: RBM.hidden_means, {"visible": ROWS}),
    "Rbm.visible_means": (lambda: RBM.visible_means, {"hidden": [[1]]}),
    "Run": (
        lambda: lambda scene, seed=None, **settings: sim.Run(scene, seed=seed, **settings),
        {"scene": "three-units", "temperature": 1},
    ),
    "Run.edit": (
        lambda: lambda verb, unit: run().edit(verb, unit),
        {"verb": "flip", "unit": "1"},
    ),
    "Run.picture": (lambda: run().picture, {}),
    "Run.reset": (lambda: run().reset, {}),
    "Run.save": (lambda: run().save, {"path": "run.bms"}),
    "Run.send_to": (lambda: run().send_to, {"tab": "search"}),
    "Run.set": (lambda: run().set, {"temperature": 1}),
    "Run.set_twin": (lambda: run().set_twin, {"temperature": 3}),
    "Run.step": (lambda: run().step, {}),
    "Run.train_on": (lambda: sim.Run(NETWORK).train_on, {"data": ROWS}),
    "Sampler": (lambda: sim.Sampler, {"network": NETWORK}),
    "Sampler.sample": (lambda: sim.Sampler(NETWORK).sample, {"sweeps": 1}),
    "Stack": (lambda: lambda layers: sim.Stack(layers), {"layers": (RBM,)}),
    "Stack.classify": (lambda: classifier().classify, {"examples": ROWS}),
    "Stack.features": (lambda: STACK.features, {"examples": ROWS}),
    "anneal": (lambda: sim.anneal, {"network": NETWORK, "reads": 1}),
    "as_examples": (lambda: sim.as_examples, {"rows": ROWS}),
    "bundled_digits": (lambda: sim.bundled_digits, {"small": True}),
    "complete": (lambda: sim.complete, {"model": NETWORK, "rows": [[1, np.nan]]}),
    "learn": (
        lambda: sim.learn,
        {"patterns": ROWS, "hidden": 0, "epochs": 1, "estimator": "exact", "states": "01"},
    ),
    "read_examples": (lambda: sim.read_examples, {"path": "rows.csv"}),
    "read_model": (lambda: sim.read_model, {"path": "network.json"}),
    "read_patterns": (lambda: sim.read_patterns, {"path": "rows.csv", "header": "no"}),
    "read_problem": (lambda: sim.read_problem, {"path": "network.json"}),
    "schedule": (lambda: sim.schedule, {"kind": "linear", "start": 2, "end": 1, "sweeps": 3}),
    "score": (lambda: sim.score, {"model": RBM, "examples": ROWS}),
    "temperature_range": (lambda: sim.temperature_range, {"network": NETWORK}),
    "train_gan": (lambda: sim.train_gan, {"points": ROWS, **GAN}),
    "train_stack": (
        lambda: sim.train_stack,
        {"examples": ROWS, "hidden": 1, "epochs": 1, "batch": 2, "method": "cd"},
    ),
    "write_generator": (
        lambda: partial(sim.write_generator, generator=generator()),
        {"path": "gan.npz"},
    ),
    "write_network": (lambda: sim.write_network, {"network": NETWORK, "path": "out.json"}),
    "write_stack": (lambda: sim.write_stack, {"stack": STACK, "path": "out.npz"}),
}


def test_the_table_covers_the_whole_api():
    assert set(sim.__all__) - RESULTS <= set(CALLS)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", CALLS)
def test_a_wrong_type_raises_input_error_and_nothing_else(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text("0,1\n1,0\n")
    sim.write_network(NETWORK, "network.json")
    make, right = CALLS[name]
    function = make()
    function(**right)
    parameters = inspect.signature(function).parameters.values()
    faults = []
    for argument in {*right, *(one.name for one in parameters if one.kind != one.VAR_KEYWORD)}:
        for value in [*NEVER_RIGHT, *SELDOM_RIGHT]:
            try:
                with contextlib.suppress(InputError):
                    function(**right | {argument: value})
                    if any(value is never for never in NEVER_RIGHT):
                        faults.append(f"{argument}={value!r} was accepted")
            except Exception as error:
                faults.append(f"{argument}={value!r}: {error!r}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: sim.score(np.array(WEIGHTS), ROWS), r"not ndarray; Network\(weights\) makes one"),
        (lambda: sim.write_network(sim.Learned(NETWORK, 0.0), "x"), r"pass its \.network"),
        (lambda: sim.learn("rows.csv", 2), r"read_patterns\(path\) reads a file"),
        (lambda: sim.anneal("G1.txt"), r"read_model\(path\)"),
        (lambda: sim.Exact(NETWORK, clamp=[1, 1]), "clamp must be a dict"),
        (lambda: sim.Exact(NETWORK).states([4]), "numbered from 0 to 3"),
    ],
)
def test_the_refusal_says_what_to_pass(call, advice):
    with pytest.raises(InputError, match=advice):
        call()


def test_numpys_own_numbers_and_arrays_are_accepted():
    exact = sim.Exact(NETWORK, np.float32(1), clamp={np.int64(0): np.int8(1)})
    assert exact.marginals[1] == pytest.approx(1 / (1 + np.exp(-2)))
    assert sim.train_stack(ROWS, np.array([3, 2]), seed=np.int64(1), epochs=1).sizes == (2, 3, 2)


def test_public_functions_keep_their_help_and_can_be_sent_to_other_processes():
    assert list(inspect.signature(sim.learn).parameters)[:2] == ["patterns", "hidden"]
    for name in sim.__all__:
        assert pickle.loads(pickle.dumps(getattr(sim, name))) is getattr(sim, name)
    assert sim.anneal.__doc__.startswith("Cool `reads` runs")
