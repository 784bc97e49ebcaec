"""A sampled number's error covers the truth, or it comes with a warning."""

import json

import numpy as np
import pytest
from scipy.special import comb, expit
from scipy.stats import binom

from main import main
from simulator import Exact, Network, Rbm, as_examples, score
from simulator.basics.shares import share_error
from simulator.deep.completion import fill_rows
from simulator.deep.network_likelihood import mean_field_bound
from simulator.deep.scoring import Score, at_most_zero
from simulator.runs.sweeps import Sweep, SweptRun
from tests.known_likelihoods import FAMILIES, STRENGTHS, needle, spin_glass, trial, two_mode_rbm
from tests.support import random_rbm

MAGNET = Network(0.5 * (1 - np.eye(31)), np.full(31, 0.05), visible=1)


def magnet_truth():
    """ln P(the first unit is on), from the number of units that are on."""
    on = np.arange(32)
    total = 2 * on - 31
    weights = comb(31, on) * np.exp(0.25 * total**2 + 0.05 * total)
    return np.log(weights @ on / 31 / weights.sum())


def test_the_sum_over_hidden_units_takes_the_budget_and_adds_its_error():
    assert magnet_truth() == pytest.approx(-0.044, abs=5e-4)
    few, many = (score(MAGNET, [[1]], chains=chains, steps=1000) for chains in (50, 400))
    for result in (few, many):
        assert abs(result.log_likelihood - magnet_truth()) < 2 * result.error
    own = [np.sqrt(result.error**2 - result.log_z_error**2) for result in (few, many)]
    assert 0 < own[1] < own[0] / 2


@pytest.mark.slow
def test_errors_cover_the_truth_over_models_with_known_answers():
    trials = [
        trial(family, strength, seed, steps=steps, chains=50)
        for family in FAMILIES
        for seed, strength in enumerate(STRENGTHS)
        for steps in (20, 200)
    ]
    off, warned = np.array(trials).T
    quiet = off[warned == 0]
    assert len(quiet) > len(trials) / 2
    assert np.mean(quiet <= 2) > 0.85
    assert quiet.max() < 4
    assert np.median(quiet) > 0.3  # or the errors are needlessly wide


def test_reverse_chains_find_the_mode_that_the_climb_misses():
    results = [trial(two_mode_rbm, 10, seed, steps=200) for seed in range(4)]
    assert all(result.warned or result.errors_off < 3 for result in results)
    assert any(result.warned for result in results)


def test_the_mean_field_bound_holds_and_finds_a_narrow_mode():
    for seed, strength in enumerate(STRENGTHS):
        network = spin_glass(np.random.default_rng(seed), strength)[0].converted("01")
        bound = mean_field_bound(network.weights, network.biases, np.uint64(seed))
        assert -2 < bound - Exact(network).log_z < 1e-9
    results = [trial(needle, 10, seed, steps=200) for seed in range(6)]
    assert all(result.warned or result.errors_off < 3 for result in results)
    assert any(result.warned for result in results)


def test_grey_pixels_add_an_error_and_bits_add_none():
    biases = np.array([2.0, -1, 3])
    rbm = Rbm(np.zeros((3, 1)), biases, [0])
    result = score(rbm, as_examples(np.full((2000, 3), 0.4)))
    assert result.error == pytest.approx(np.sqrt(0.24 * (biases @ biases) / 2000), rel=0.1)
    assert (result.method, result.log_z_error) == ("exact", 0)
    assert score(rbm, [[1, 0, 1]]).error == 0


def test_a_log_likelihood_is_never_above_zero():
    sampled = at_most_zero(Score(1.82, 5, "ais", 0.08))
    assert sampled.log_likelihood == 0
    assert "+1.8" in sampled.warnings[0]
    assert at_most_zero(Score(1e-7, 5, "exact")) == Score(0, 5, "exact")


def test_the_command_warns_on_standard_error_and_in_json(tmp_path, capsys):
    content = {"visible": 1, "weights": MAGNET.weights.tolist(), "biases": MAGNET.biases.tolist()}
    (model := tmp_path / "magnet.json").write_text(json.dumps(content))
    (data := tmp_path / "one.csv").write_text("1\n")
    assert main(["score", str(model), str(data), "--steps", "3", "--json"]) == 0
    printed = capsys.readouterr()
    warnings = json.loads(printed.out)["warnings"]
    assert "ln Z" in warnings[0]
    assert "hidden units" in warnings[1]
    assert all(warning in printed.err for warning in warnings)


@pytest.mark.parametrize("trials", [5, 24, 200])
def test_two_errors_of_a_share_cover_its_probability(trials):
    counts = np.arange(trials + 1)
    reach = 2 * np.array([share_error(count, trials) for count in counts])
    for probability in np.linspace(0.01, 0.99, 50):
        covered = np.abs(counts / trials - probability) <= reach
        assert binom.pmf(counts, trials, probability) @ covered > 0.9


def test_a_sweep_gives_errors_and_says_what_its_means_leave_out():
    runs = [SweptRun(0, seed, {"kl": float(seed)}) for seed in range(5)]
    sweep = Sweep("rate", [1, 9], 10, False, None, tuple(runs))
    assert sweep.errors("kl") == pytest.approx([np.sqrt(2.5 / 5), np.nan], nan_ok=True)
    assert not sweep.warnings
    runs += [SweptRun(1, 0, {}), SweptRun(1, 1, {"kl": 0.0})]
    diverged, few = Sweep("rate", [1, 9], 10, False, None, tuple(runs)).warnings
    assert diverged.startswith("1 of 7 runs diverged")
    assert "fewer than 5" in few


def test_completion_measures_its_error_and_notices_stuck_chains():
    rbm = random_rbm(20, 1)
    row = np.where(np.arange(20) < 3, 1, np.nan)
    weights = rbm.weights[:, 0]
    free = rbm.visible_biases[3:]
    gain = np.logaddexp(0, free + weights[3:]) - np.logaddexp(0, free)
    on = expit(rbm.hidden_biases[0] + weights[:3].sum() + gain.sum())
    truth = on * expit(free + weights[3:]) + (1 - on) * expit(free)
    filled = fill_rows(rbm, [row])
    assert (np.abs(filled.probabilities[0, 3:] - truth) < 3 * filled.errors[0, 3:]).all()
    assert not filled.stuck.any()
    two_modes = Rbm(8 * np.tile([1, -1], (20, 1)), np.zeros(20), [-80, 80])
    assert "different answers" in fill_rows(two_modes, [np.full(20, np.nan)]).warnings[-1]
