"""The least KL without hidden units, against closed forms."""

import math

import numpy as np
import pytest

from simulator.boltzmann.exact import Exact, decode
from simulator.boltzmann.network import Network
from simulator.boltzmann.pairwise_limit import pairwise_limit
from simulator.boltzmann.patterns import Patterns

STATES = decode(np.arange(8), 3) > 0


@pytest.mark.parametrize("even", [1, 0.8, 0.5])
def test_pairs_see_nothing_of_parity(even):
    """Every pair is uniform, so the best model is too."""
    shares = np.where(STATES.sum(axis=1) % 2, 1 - even, even) / 4
    seen = shares > 0
    expected = math.log(8) + shares[seen] @ np.log(shares[seen])
    assert pairwise_limit(Patterns(STATES[seen], shares[seen])) == pytest.approx(expected, abs=1e-9)


def test_a_machines_own_distribution_is_within_reach():
    network = Network(np.array([[0, 1, -0.5], [1, 0, 0.3], [-0.5, 0.3, 0]]), np.array([0, 0.2, -1]))
    assert pairwise_limit(Patterns(STATES, Exact(network).probabilities)) < 1e-7
