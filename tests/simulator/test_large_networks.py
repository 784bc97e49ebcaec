"""Work that is done a piece at a time, for size, gives what doing it at once would."""

import numpy as np
import pytest
from scipy import sparse

from simulator import InputError, Network
from simulator.boltzmann import gibbs_sampler, row_blocks
from simulator.boltzmann import network as networks
from simulator.boltzmann.schedule import temperature_range
from simulator.experiments.search.puzzles import edges_cut
from simulator.files.networks import line_stream
from simulator.files.networks.weight_matrix import problem_in_array
from simulator.files.read_options import ReadOptions
from simulator.files.text_decoding import numbered_lines


def weights_of(seed, size=40):
    """With ties, units that have no links, and one that has more than a block's."""
    random = np.random.default_rng(seed)
    upper = np.triu(random.integers(-4, 5, (size, size)) * (random.random((size, size)) < 0.3), 1)
    upper[2, 3:] = 1
    upper[:, -1] = upper[0] = 0
    return (upper + upper.T) / 10


@pytest.mark.parametrize("seed", range(4))
def test_blocks_of_rows_give_the_results_of_the_whole(seed, monkeypatch):
    weights, on = weights_of(seed), np.random.default_rng(seed).random(40) < 0.5
    whole = Network(weights)
    scales, temperatures = networks.field_scales_of(whole), temperature_range(whole)
    coins = gibbs_sampler.random_coins(whole, 7, seed, 2)
    monkeypatch.setattr(row_blocks, "BLOCK_ENTRIES", 25)
    monkeypatch.setattr(networks, "MOST_DRAWN_EDGES", 60)
    monkeypatch.setattr(gibbs_sampler, "UPDATES_PER_CALL", 100)
    network = Network(sparse.csr_array(weights))
    edges = networks.edges_of(whole)
    strongest = np.argsort(abs(edges.weights), kind="stable")[-60:]
    assert np.array_equal(networks.strongest_edges_of(network), np.array(edges)[:, strongest])
    assert np.array_equal(networks.field_scales_of(network), scales)
    assert temperature_range(network) == temperatures
    assert edges_cut(network, on) == np.count_nonzero(weights[on][:, ~on])
    assert np.array_equal(gibbs_sampler.random_coins(network, 7, seed, 2), coins)


def test_a_matrix_is_checked_and_averaged_in_every_block(monkeypatch):
    monkeypatch.setattr(row_blocks, "BLOCK_ENTRIES", 120)
    weights = weights_of(0)
    weights[[38, 3], [37, 30]] += 1
    with pytest.raises(InputError, match=r"entry \(4, 31\)"):
        problem_in_array(weights, ReadOptions(), print)
    averaged = problem_in_array(weights, ReadOptions(asymmetry="average"), print)
    assert np.array_equal(averaged.network.weights, (weights + weights.T) / 2)


@pytest.mark.parametrize("seed", range(5))
def test_lines_keep_their_numbers_from_piece_to_piece(seed, monkeypatch):
    monkeypatch.setattr(line_stream, "_PIECE_CHARACTERS", 7)
    text = "".join(np.random.default_rng(seed).choice(["1 2", " ", "\n", "\r\n", "\r"], 200))
    assert list(line_stream.each_line(text)) == numbered_lines(text)
