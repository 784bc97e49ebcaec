"""The small RBM: its sums against enumeration, and its steps against a calculation by hand."""

import itertools

import numpy as np
import pytest
from scipy.special import expit, logsumexp

from simulator import InputError, Network, Rbm, Run, Stack, train_stack
from simulator.core.events import SetParameters
from simulator.deep.examples import Dataset, as_examples
from simulator.deep.small.weight_table import table_of
from simulator.deep.two_layers import two_layer_network
from simulator.errors import DivergedError
from simulator.experiments.network_edits import RemoveLink, RenameUnit, SetWeight
from simulator.experiments.stack.experiment import StackExperiment
from simulator.experiments.stack.small_rbm.events import SetPatterns
from simulator.experiments.stack.small_rbm.experiment import SmallRbmExperiment
from simulator.experiments.stack.small_rbm.state import SmallRbmSetup
from simulator.files.read_options import ReadOptions
from simulator.runs.opening import find_scene
from simulator.runs.stack_scenes import scene_for_model

GAPPED = ("1?0", "011", "??1", "011", "10?")


def random_network(states="01", hidden=2):
    random = np.random.default_rng(3)
    return two_layer_network(
        random.normal(size=(3, hidden)), random.normal(size=3 + hidden), states
    )


def experiment_on(network, rows=GAPPED, **parameters):
    return SmallRbmExperiment(SmallRbmSetup(network, rows), parameters, 0)


def log_likelihood(table, off, rows):
    """By listing every joint state."""
    visible = len(table) - 1
    states = np.array(list(itertools.product((off, 1), repeat=sum(table.shape) - 2)))
    v, h = (np.column_stack([part, np.ones(len(states))]) for part in np.hsplit(states, [visible]))
    harmony = np.einsum("si,ij,sj->s", v, table, h)

    def agreeing(row):
        return np.all([(v[:, i] > 0) == (bit == "1") for i, bit in enumerate(row) if bit != "?"], 0)

    return np.mean([logsumexp(harmony[agreeing(row)]) for row in rows]) - logsumexp(harmony)


def gradient(table, off, rows):
    result = np.zeros_like(table)
    for entry in np.ndindex(table.shape):
        nudge = np.zeros_like(table)
        nudge[entry] = 1e-5
        result[entry] = log_likelihood(table + nudge, off, rows)
        result[entry] -= log_likelihood(table - nudge, off, rows)
    return result / 2e-5


def one_update(experiment):
    before = table_of(experiment.snapshot().rbm)
    experiment.advance(experiment.step_schedule.ticks_to("batch", experiment.offset, 1))
    return table_of(experiment.snapshot().rbm) - before


@pytest.mark.parametrize(("states", "off", "hidden"), [("01", 0, 2), ("pm1", -1, 2), ("01", 0, 5)])
def test_the_exact_step_is_the_gradient_of_the_marginal_likelihood(states, off, hidden):
    network = random_network(states, hidden)
    experiment = experiment_on(network, method="exact", rate=1)
    truth = log_likelihood(table_of(network), off, GAPPED)
    assert experiment.metrics()["log_likelihood"] == pytest.approx(truth)
    assert one_update(experiment) == pytest.approx(
        gradient(table_of(network), off, GAPPED), abs=1e-7
    )


@pytest.mark.parametrize(("states", "off"), [("01", 0), ("pm1", -1)])
def test_sampled_steps_with_gaps_average_to_that_gradient(states, off):
    network = random_network().converted(states)
    experiment = experiment_on(network, GAPPED * 400, k=20, products="means", rate=1)
    truth = gradient(table_of(network), off, GAPPED)
    assert one_update(experiment) == pytest.approx(truth, abs=0.03 * (1 - off))


def test_a_large_rbm_leaves_gaps_free_too():
    table = table_of(random_network()) * [2, 2, 1]
    start = Rbm(table[:-1, :-1], table[:-1, -1], table[-1, :-1])
    rows = [[np.nan if bit == "?" else int(bit) for bit in row] for row in GAPPED * 1000]
    settings = {"method": "cd", "k": 30, "gradient": "plain", "decay": 0, "batch": 5000}
    learned = train_stack(rows, start=start, rate=1, epochs=1, **settings).layers[0]
    step = table_of(learned.as_network()) - table
    assert step == pytest.approx(gradient(table, 0, GAPPED), abs=0.02)


@pytest.mark.parametrize(("states", "off"), [("01", 0), ("pm1", -1)])
@pytest.mark.parametrize("products", ["states", "means"])
def test_cd_1_checks_by_hand_neuron_by_neuron(states, off, products):
    network = random_network(states)
    experiment = experiment_on(network, ("101", "011"), batch=1, products=products)
    weights = network.weights[:3, 3:]
    layers = [np.array([1, off, 1])]
    means = []
    experiment.advance(1)
    for matrix, biases in itertools.islice(
        itertools.cycle([(weights, network.biases[3:]), (weights.T, network.biases[:3])]), 3
    ):
        probabilities = expit((1 - off) * (layers[-1] @ matrix + biases))
        drawn = []
        for probability in probabilities:
            experiment.advance(1)
            details = experiment.snapshot().details
            assert details.probability == pytest.approx(probability)
            assert details.field == pytest.approx(details.weights @ details.inputs + details.bias)
            drawn.append(1 if details.draw < probability else off)
            assert details.after == drawn[-1]
        layers.append(np.array(drawn))
        means.append(off + (1 - off) * probabilities)
    v0, h0, v1, h1 = layers
    if products == "means":
        h0, _, h1 = means
    step = one_update(experiment)
    assert step[:-1, :-1] == pytest.approx(0.1 * (np.outer(v0, h0) - np.outer(v1, h1)))
    assert step[:-1, -1] == pytest.approx(0.1 * (v0 - v1))
    assert step[-1, :-1] == pytest.approx(0.1 * (h0 - h1))


def test_momentum_and_decay_are_as_written():
    network = random_network()
    experiment = experiment_on(network, method="exact", momentum=0.5, decay=0.2)
    first = one_update(experiment)
    table = table_of(network) + first
    pull = gradient(table, 0, GAPPED) - 0.2 * np.pad(table[:-1, :-1], (0, 1))
    assert one_update(experiment) == pytest.approx(0.1 * pull + 0.5 * first, abs=1e-7)


def test_ticks_may_be_grouped_in_any_way():
    whole, single = (experiment_on(random_network(), method="pcd", batch=2, k=2) for _ in "ab")
    whole.advance(400)
    for _ in range(400):
        single.advance(1)
        single.snapshot().last_update()
    assert np.array_equal(single.snapshot().rbm.weights, whole.snapshot().rbm.weights)
    assert (single.offset, single.metrics()) == (whole.offset, whole.metrics())


def test_the_other_notation_is_the_same_distribution():
    run = Run("small-rbm")
    run.step(3, "epoch")
    kl = run.metrics["kl"]
    run.set(states="pm1")
    assert (run.model.states, run.metrics["kl"]) == ("pm1", pytest.approx(kl))


def test_edits_outlast_learning_a_restart_and_another_number_of_hidden_units():
    experiment = experiment_on(random_network())
    experiment.apply(SetWeight("v1", "h1", 0.25))
    experiment.advance(500)
    for edit in (RemoveLink("v2", "h1"), RenameUnit("h1", "h3")):
        experiment.apply(edit)
    with pytest.raises(InputError, match="v1 and v2 are both visible"):
        experiment.apply(SetWeight("v1", "v2", 1.0))
    experiment.advance(500)
    assert experiment.snapshot().network().weights[1, 3] == 0
    experiment.parameters = experiment.parameters.changed({"hidden": 3})
    experiment.restart(5)
    network = experiment.snapshot().network()
    assert network.names[3:] == ("h3", "h2", "h4")
    assert (network.weights[0, 3], network.links[1, 3]) == (0.25, False)


def test_new_patterns_keep_the_weights_and_everything_survives_saving(tmp_path):
    run = Run("small-rbm", method="pcd", momentum=0.5, epochs=5)
    run.step(2, "epoch")
    weights = run.model.layers[0].weights
    with pytest.raises(InputError, match="pattern 1 has 2 values, but the model has 3"):
        run.edit("patterns", ["01"])
    run.edit("patterns", list(GAPPED))
    assert np.array_equal(run.model.layers[0].weights, weights)
    run.edit("rename", "v1", "rain")
    run.set(states="pm1")
    run.step(150, "neuron")
    run.save(tmp_path / "small.bms")
    reopened = Run(tmp_path / "small.bms")
    for each in (run, reopened):
        each.step(2, "epoch")
    assert reopened.model.names == run.model.names
    assert np.array_equal(reopened.model.weights, run.model.weights)


def test_a_model_learns_nothing_until_it_has_patterns():
    given = Stack((Rbm([[0.1], [0.7]], [0, 0], [0.3]),))
    experiment = scene_for_model(given, "Mine").experiment()
    experiment.advance(200)
    assert experiment.snapshot().network().weights[2].tolist() == [0.1, 0.7, 0]
    experiment.apply(SetPatterns(("11",)))
    experiment.advance(experiment.ticks_to_finish())
    assert experiment.metrics()["kl"] < 0.05


def test_a_network_is_taken_as_it_is_or_refused_with_the_reason():
    network = random_network("pm1")
    shown = scene_for_model(network, "Mine").experiment().snapshot().network()
    assert (shown.states, shown.weights.tolist()) == ("pm1", network.weights.tolist())
    with pytest.raises(InputError, match="4 values each, but the model has 3"):
        scene_for_model(network, "Mine", Dataset("Wide", as_examples(np.eye(4))))
    with pytest.raises(InputError, match="hidden neurons 2 and 3 are joined by 1"):
        scene_for_model(Network(1 - np.eye(3), visible=1), "Mine")


def test_divergence_keeps_the_last_good_weights():
    experiment = experiment_on(random_network(), rate=1e6, method="exact")
    with pytest.raises(DivergedError):
        experiment.advance(5)
    assert np.array_equal(experiment.snapshot().rbm.weights, random_network().weights)


@pytest.mark.parametrize("text", ["1,?,0\n0,1,1\n", "a,b,c\n1,,-1\n-1,1,1\n", "1?0\n011\n"])
def test_a_small_table_with_gaps_opens_as_a_graph_unless_it_is_given_layers(tmp_path, text):
    (tmp_path / "bits.csv").write_text(text)
    scene = find_scene(tmp_path / "bits.csv", ReadOptions(use="stack"))
    assert scene.experiment().setup.rows == ("1?0", "011")
    deep = scene.varied({"hidden": "3, 2", "epochs": 3}).experiment()
    assert isinstance(deep, StackExperiment)
    deep.advance(deep.ticks_to_finish())
    assert deep.snapshot().stack.sizes == (3, 3, 2)
    assert deep.setup.data.train.gaps.tolist() == [[False, True, False], [False] * 3]


def test_an_edit_keeps_the_given_weights_of_hidden_units_that_are_left_out():
    experiment = experiment_on(random_network(), hidden=1)
    experiment.apply(SetWeight("v1", "h1", 0.25))
    experiment.apply(SetParameters({"hidden": 2}))
    expected = table_of(random_network())
    expected[0, 0] = 0.25
    assert np.array_equal(table_of(experiment.snapshot().rbm), expected)


def test_a_fault_among_gaps_is_named_rather_than_the_first_gap(tmp_path):
    (tmp_path / "bits.csv").write_text("1,?,0\n0,1,1\n0,7,1\n")
    with pytest.raises(InputError, match="line 3, column 2"):
        find_scene(tmp_path / "bits.csv", ReadOptions(use="stack"))
