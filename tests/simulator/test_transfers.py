"""A machine keeps its distribution, names and links wherever it is sent."""

import numpy as np
import pytest

from main import main
from simulator import (
    Exact,
    InputError,
    Network,
    Rbm,
    Run,
    Stack,
    read_problem,
    write_network,
    write_stack,
)
from simulator.boltzmann import editing
from simulator.runs.scenes import bundled_scenes

XOR = [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]


def two_layers(seed, states):
    random = np.random.default_rng(seed)
    links = np.zeros((5, 5), bool)
    links[:3, 3:] = random.random((3, 2)) < 0.8
    upper = random.normal(size=(5, 5)) * links
    names = ["rain", "wet", "=1+1", "h", "g"]
    biases = random.normal(size=5)
    return Network(
        upper + upper.T, biases, states=states, visible=3, names=names, links=links | links.T
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_round_trip_through_every_tab_changes_nothing(seed):
    network = two_layers(seed, ("pm1", "01")[seed % 2])
    back = Run(network).send_to("learning").send_to("stack").send_to("search").model
    assert (back.names, back.states, back.visible) == (network.names, network.states, 3)
    assert back.links.tolist() == network.links.tolist()
    assert back.weights == pytest.approx(network.weights, abs=1e-12)
    assert back.biases == pytest.approx(network.biases, abs=1e-12)


def test_patterns_travel_with_their_shares():
    learning = Run(two_layers(0, "01")).train_on([*XOR, XOR[0], [1, np.nan, 1]])
    stack = learning.send_to("stack")
    for run in (stack, stack.send_to("learning")):
        assert run.metrics["log_likelihood"] == pytest.approx(learning.metrics["log_likelihood"])


def test_a_hopfield_net_arrives_in_its_state_at_zero_temperature():
    memory = Run("hopfield")
    search = memory.send_to("search")
    assert search.metrics["temperature"] == 0
    assert search.metrics["energy"] == pytest.approx(memory.metrics["energy"])


def test_a_learned_net_keeps_its_temperature():
    run = Run("parity-hidden", temperature=2.5)
    assert run.send_to("search").metrics["temperature"] == 2.5


@pytest.mark.parametrize(
    ("scene", "tab", "reason"),
    [
        ("frustrated", "stack", "RBM stack: .*(hidden|within a layer)"),
        ("gan-plane", "search", "no Boltzmann machine"),
        ("ten-dreams", "search", "single RBM"),
        ("frustrated", "gan", "the tab"),
    ],
)
def test_an_impossible_transfer_says_why(scene, tab, reason):
    with pytest.raises(InputError, match=reason):
        Run(scene).send_to(tab)


@pytest.mark.parametrize("name", [n for n, s in bundled_scenes().items() if s.tab == "search"])
def test_a_prepared_network_is_trained_with_only_its_own_links(name):
    run = Run(name)
    assert run.send_to("learning").model.links.tolist() == (run.model.weights != 0).tolist()


def test_links_survive_a_file_and_must_cover_the_weights(tmp_path):
    network = editing.with_link(two_layers(1, "pm1"), "rain", "wet", linked=True)
    write_network(network, tmp_path / "net.json")
    assert read_problem(tmp_path / "net.json").network.links.tolist() == network.links.tolist()
    for links, fault in (
        ("[[0, 0], [0, 0]]", r"line 2: links: entry \(1, 2\) is 0"),
        ("[[0, 1], [0, 0]]", "line 2: links must be symmetric"),
        ("[[0, 1]]", "line 2: links must be a 2 × 2 table"),
        ("[[0, 2], [2, 0]]", "line 2: links"),
    ):
        (tmp_path / "net.json").write_text(f'{{"weights": [[0, 1], [1, 0]],\n"links": {links}}}')
        with pytest.raises(InputError, match=fault):
            read_problem(tmp_path / "net.json")


def test_the_commands_take_a_saved_rbm_as_a_network(tmp_path):
    rbm = Rbm([[2.0, -1.0], [-1.5, 1.0], [0.5, 0.5]], [0.25, -0.5, 0], [-1, 0.5])
    write_stack(Stack((rbm,)), tmp_path / "rbm.npz")
    assert main(["states", str(tmp_path / "rbm.npz"), "--out", str(tmp_path / "s.csv")]) == 0
    table = np.loadtxt(tmp_path / "s.csv", delimiter=",", skiprows=1)
    truth = np.exp(-rbm.free_energy(table[::4, :3]))
    assert table[:, -1].reshape(8, 4).sum(axis=1) == pytest.approx(truth / truth.sum(), rel=1e-5)
    assert Exact(rbm).probabilities == pytest.approx(table[:, -1])


def test_a_small_saved_rbm_still_does_what_stacks_do(tmp_path):
    rbm = Rbm([[2.0, -1.0], [-1.5, 1.0], [0.5, 0.5]], [0.25, -0.5, 0], [-1, 0.5])
    write_stack(Stack((rbm,)), tmp_path / "rbm.npz")
    dreaming = Run(tmp_path / "rbm.npz")
    with pytest.raises(InputError, match="no neuron named 'x'"):
        dreaming.edit("rename", "x", "y")
    dreaming.edit("mode", "dream")
    dreaming.step(3, "pass")
    assert dreaming.model.layers[0].weights.tolist() == rbm.weights.tolist()
    deeper = Run(tmp_path / "rbm.npz")
    deeper.set(hidden="2, 3", gradient="plain")
    deeper.step(2, "epoch")
    assert deeper.model.sizes == (3, 2, 3)
