import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from simulator import InputError, Network, schedule, temperature_range
from simulator.boltzmann.schedule import parse_stages
from tests.support import all_states, plain_distribution, plain_energy, random_network

notations = st.sampled_from(["pm1", "01"])


@given(st.integers(1, 5), st.integers(0, 999), notations)
def test_energy_is_the_sum_over_pairs_whether_dense_or_sparse(size, seed, states):
    dense = random_network(size, seed, states)
    thin = Network(sparse.coo_array(dense.weights), dense.biases, states=states)
    expected = [plain_energy(dense, state) for state in all_states(dense)]
    assert dense.energy(all_states(dense)) == pytest.approx(expected)
    assert thin.energy(all_states(dense)[-1]) == pytest.approx(expected[-1])


@given(st.integers(1, 5), st.integers(0, 999), notations)
def test_conversion_keeps_the_distribution_and_reverses(size, seed, states):
    network = random_network(size, seed, states)
    other = network.converted("01" if states == "pm1" else "pm1")
    assert list(plain_distribution(other, 0.7).values()) == pytest.approx(
        list(plain_distribution(network, 0.7).values())
    )
    assert other.converted(states).biases == pytest.approx(network.biases)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"weights": [[0, 1], [2, 0]]}, r"entry \(1, 2\) is 1.0 and entry \(2, 1\) is 2.0"),
        ({"weights": [[0, 1], [1, 3]]}, r"entry \(2, 2\) must be 0"),
        ({"weights": [[0, 1]]}, "square"),
        ({"weights": [[0, 1], [1]]}, "equal length"),
        ({"weights": [[0, np.nan], [np.nan, 0]]}, "finite"),
        ({"weights": [[0]], "biases": [1, 2]}, "needs 1 numbers"),
        ({"weights": [[0]], "visible": 2}, "visible"),
        ({"weights": [[0]], "states": "binary"}, "pm1, 01"),
        ({"weights": np.zeros((2, 2)), "names": ["a", "a"]}, "more than once"),
    ],
)
def test_bad_networks_are_refused_with_the_cause(arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        Network(**arguments)


def test_a_network_is_cut_off_from_the_array_it_was_made_of():
    weights = np.array([[0.0, 1], [1, 0]])
    network = Network(weights)
    weights[0, 1] = 5
    assert network.weights[0, 1] == 1
    with pytest.raises(ValueError, match="read-only"):
        network.weights[0, 1] = 5


def test_a_state_in_the_other_notation_is_refused():
    with pytest.raises(InputError, match="-1 and 1"):
        random_network(2).energy([0, 1])


def test_schedules_follow_their_formulas():
    assert schedule("constant", 2, 9, 3).tolist() == [2, 2, 2]
    assert schedule("linear", 4, 0, 5).tolist() == [4, 3, 2, 1, 0]
    assert schedule("geometric", 8, 1, 4) == pytest.approx([8, 4, 2, 1])
    assert schedule("stepwise", 16, 1, 10) == pytest.approx([16, 16, 8, 8, 4, 4, 2, 2, 1, 1])
    expected = 6 / (1 + 2 / np.log(9) * np.log(1 + np.arange(9)))
    assert schedule("logarithmic", 6, 2, 9) == pytest.approx(expected)
    assert parse_stages("2@20, 1@0.5").tolist() == [20, 20, 0.5]
    with pytest.raises(InputError, match="linear one can"):
        schedule("geometric", 1, 0, 5)


def test_the_default_range_follows_the_scale_in_either_notation():
    network = random_network(9)
    faint = Network(network.weights / 1000, network.biases / 1000)
    hot, cold = temperature_range(network)
    assert hot > cold > 0
    assert temperature_range(faint) == pytest.approx((hot / 1000, cold / 1000))
    assert temperature_range(network.converted("01")) == pytest.approx((hot, cold))
