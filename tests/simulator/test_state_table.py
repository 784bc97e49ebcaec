import csv
import itertools
import json
import math

import numpy as np
import pytest

from main import main
from simulator import Network, Rbm, Sampler, anneal, write_network
from simulator.boltzmann.network import changed
from simulator.boltzmann.state_table import exponential, state_table


def random_network(seed, size=5, states="pm1"):
    random = np.random.default_rng(seed)
    upper = np.triu(random.normal(size=(size, size)), 1)
    network = Network(upper + upper.T, random.normal(size=size), states=states)
    return changed(network, random.random(size) < 0.4)


def by_hand(network, temperature):
    """Each state's weight, from a double loop."""
    values = (-1 if network.states == "pm1" else 0, 1)
    weights = {}
    for x in itertools.product(values, repeat=network.size):
        pairs = itertools.combinations(range(network.size), 2)
        energy = -sum(network.weights[j, i] * x[j] * x[i] for j, i in pairs) - network.biases @ x
        weights[x] = math.exp(-energy / temperature)
    return weights


@pytest.mark.parametrize("seed", range(8))
def test_tables_match_a_double_loop_wherever_units_are_hidden_or_clamped(seed):
    network = random_network(seed, states=("pm1", "01")[seed % 2])
    clamp = {seed % 5: 1} if seed > 3 else {}
    weights = {
        x: weight
        for x, weight in by_hand(network, 1.7).items()
        if all(x[unit] == value for unit, value in clamp.items())
    }
    z = sum(weights.values())
    table = state_table(network, 1.7, clamp)
    assert table.log_z == pytest.approx(math.log(z))
    for part in (table, table.visible):
        rows = [row for block in part.blocks() for row in block]
        assert len(rows) == len({tuple(np.take(x, part.units)) for x in weights})
        for *state, energy, weight, probability in rows:
            total = sum(w for x, w in weights.items() if list(np.take(x, part.units)) == state)
            assert (weight, probability) == pytest.approx((total, total / z))
            assert energy == pytest.approx(-1.7 * math.log(total))


def test_at_zero_a_visible_state_counts_once_for_each_lowest_state():
    # E = −v·h1 − v·h2 + h1 + h2 over 0/1: v = 1 ties four ways, and v = 0 only one.
    network = Network([[0, 1, 1], [1, 0, 0], [1, 0, 0]], [0, -1, -1], states="01", visible=1)
    assert state_table(network, 0).visible.probabilities == pytest.approx([0.2, 0.8])


def test_weights_beyond_floating_point_are_still_written():
    assert exponential(1000, 4) == "1.97e+434"
    assert exponential(-1000, 4) == "5.076e-435"


def test_the_command_writes_every_state_by_name(tmp_path, capsys):
    network = Network([[0, 1, -0.5], [1, 0, 0.8], [-0.5, 0.8, 0]], [0.1, 0, 0], names="abc")
    write_network(network, tmp_path / "net.json")
    out = tmp_path / "states.csv"
    arguments = ["states", str(tmp_path / "net.json"), "--out", str(out), "--json"]
    assert main([*arguments, "--temperature", "2"]) == 0
    weights = by_hand(network, 2)
    assert json.loads(capsys.readouterr().out)["log_z"] == pytest.approx(
        math.log(sum(weights.values()))
    )
    header, *rows = csv.reader(out.read_text().splitlines())
    assert header == ["a", "b", "c", "energy", "weight", "probability"]
    assert {tuple(map(int, row[:3])): float(row[4]) for row in rows} == pytest.approx(weights)
    assert main([*arguments, "--temperature", "0"]) == 2
    assert "above 0" in capsys.readouterr().err


def test_an_rbm_is_sampled_and_annealed_as_its_network():
    rbm = Rbm([[2.0, -1.0], [-1.5, 1.0], [0.5, 0.5]], [0.2, -0.3, 0.1], [-1, 0.5])
    visible = np.array(list(itertools.product((0, 1), repeat=3)))
    truth = np.exp(-rbm.free_energy(visible))
    samples = Sampler(rbm, seed=1).sample(40_000)
    seen = np.bincount(samples[:, :3] @ [4, 2, 1], minlength=8) / len(samples)
    assert seen == pytest.approx(truth / truth.sum(), abs=0.01)
    lowest = -math.log(max(by_hand(rbm.as_network(), 1).values()))
    assert anneal(rbm, reads=8, sweeps=50).best_energy == pytest.approx(lowest)
