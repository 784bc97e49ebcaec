import itertools

import numpy as np
import pytest
from scipy import sparse, stats

from simulator import Exact, InputError, Network, Sampler, anneal, schedule
from simulator.boltzmann import parallel_reads
from simulator.boltzmann.gibbs_sampler import Chain, random_states
from simulator.boltzmann.greedy_against_annealing import racing
from simulator.kernels.fast_math import fast_log
from simulator.kernels.random import draw_flip_noise, uniforms
from tests.support import plain_distribution, random_network, total_variation


@pytest.mark.parametrize("states", ["pm1", "01"])
@pytest.mark.parametrize("rule", ["gibbs", "metropolis"])
@pytest.mark.parametrize(("order", "clamp"), [("sequential", {}), ("random", {2: 1, 5: 1})])
@pytest.mark.slow
def test_samples_match_enumeration(states, rule, order, clamp):
    network = random_network(8, 2, states)
    samples = Sampler(network, rule=rule, order=order, clamp=clamp).sample(200_000, 1.7)
    assert total_variation(samples, plain_distribution(network, 1.7, clamp)) < 0.02
    assert total_variation(samples, plain_distribution(network, 3.4, clamp)) > 0.1


def test_sequential_metropolis_is_not_trapped_by_ties():
    ring = Network(np.roll(np.eye(4), 1, axis=0) + np.roll(np.eye(4), -1, axis=0))
    samples = Sampler(ring, rule="metropolis", start=[1, -1, 1, -1]).sample(50_000, 2)
    assert total_variation(samples, plain_distribution(ring, 2)) < 0.02
    reads = anneal(ring, reads=20_000, temperatures=[2] * 40, quench=False).states
    assert total_variation(reads, plain_distribution(ring, 2)) < 0.02


def test_a_sampler_goes_on_with_fresh_numbers_and_repeats_by_seed():
    network = random_network(8)
    sampler = Sampler(network, seed=5)
    first, second = sampler.sample(40, 5), sampler.sample(40, 5)
    assert not np.array_equal(first, second)
    assert np.array_equal(np.vstack([first, second]), Sampler(network, seed=5).sample(80, 5))
    assert not np.array_equal(first, Sampler(network, seed=6).sample(40, 5))


@pytest.mark.parametrize("rule", ["gibbs", "metropolis"])
@pytest.mark.parametrize("zero", [0.0, -0.0])
def test_at_zero_temperature_the_energy_only_falls(rule, zero):
    network = random_network(30, 1)
    energies = network.energy(Sampler(network, rule=rule).sample(20, zero))
    assert np.all(np.diff(energies) <= 0)
    assert energies[-1] < energies[0]


def test_everything_may_be_clamped_and_clamps_are_checked():
    network = Network([[0, 1], [1, 0]], names=["a", "b"])
    assert Sampler(network, clamp={"a": 1, "b": -1}).sample(2).tolist() == [[1, -1]] * 2
    assert anneal(network, clamp={"a": 1, "b": -1}).best_energy == 1
    for clamp in ({"c": 1}, {2: 1}, {0: 0}):
        with pytest.raises(InputError, match="clamp"):
            Sampler(network, clamp=clamp)


@pytest.mark.parametrize("states", ["pm1", "01"])
@pytest.mark.parametrize("rule", ["gibbs", "metropolis"])
@pytest.mark.parametrize(
    "path", ["side by side", "one by one", "double precision", "integers", "votes", "signed votes"]
)
@pytest.mark.slow
def test_every_replica_kernel_samples_the_distribution(states, rule, path, monkeypatch):
    if path == "one by one":
        monkeypatch.setattr(parallel_reads, "_DENSE_FROM_UNITS", 0)
    if path == "double precision":
        monkeypatch.setattr(parallel_reads, "_SINGLE_PRECISION_SPAN", 1e-9)
    network, clamp = random_network(5, 4, states), {1: 1}
    if path == "integers":
        whole = (2 * network.weights).round() / (2 if states == "pm1" else 1)
        network = Network(whole, network.biases.round(), states=states)
        plan = parallel_reads.ReplicaPlan(network, None, rule, "sequential", 0)
        assert plan.links.weights.dtype == np.int16
    if path.endswith("votes"):
        signs = np.sign(network.weights) if path == "signed votes" else np.eye(5) - 1
        network = Network(signs, network.biases.round(), states=states)
        links = parallel_reads.ReplicaPlan(network, None, rule, "sequential", 0).links
        assert (bool(links.common), bool(links.mirror)) == (True, path == "signed votes")
    order = "random" if rule == "gibbs" and path != "one by one" else "sequential"
    settings = {"rule": rule, "order": order, "clamp": clamp, "quench": False, "threads": 1}
    result = anneal(network, reads=8000, temperatures=[1.4] * 60, **settings)
    assert total_variation(result.states, plain_distribution(network, 1.4, clamp)) < 0.03


def test_results_depend_on_neither_the_kernel_nor_the_threads(monkeypatch):
    upper = np.triu(np.random.default_rng(0).integers(-3, 4, (130, 130)), 1)
    network, settings = Network(upper + upper.T), {"reads": 40, "sweeps": 30, "seed": 9}
    one, three = (anneal(network, threads=threads, **settings) for threads in (1, 3))
    dense = one.states
    assert np.array_equal(dense, three.states)
    assert np.array_equal(one.energies, three.energies)
    assert np.array_equal(one.energies, network.energy(dense))
    monkeypatch.setattr(parallel_reads, "_DENSE_FROM_UNITS", 10**9)
    assert np.array_equal(dense, anneal(network, threads=2, **settings).states)
    assert len(np.unique(dense, axis=0)) > 30


@pytest.mark.parametrize("rule", ["gibbs", "metropolis"])
def test_rounded_rows_decide_as_double_precision_does(rule, monkeypatch):
    """Each unit has one huge weight, cancelled by a bias, that rounds its others to nearly 0."""
    weights, biases = random_network(140, 5).weights.copy(), np.full(140, -50_000.0)
    weights[0, 1:] = weights[1:, 0] = 50_000
    settings = {"temperatures": np.linspace(9, 0, 40), "clamp": {1: -1}, "rule": rule, "reads": 40}
    biases[0] = 1e8
    network = Network(weights, biases)
    rounded = anneal(network, quench=False, **settings)
    monkeypatch.setattr(parallel_reads, "_DENSE_FROM_UNITS", 10**9)
    double = anneal(network, quench=False, **settings)
    assert np.array_equal(rounded.states, double.states)
    assert double.energies == pytest.approx(network.energy(double.states), rel=1e-12)
    assert len(np.unique(double.states, axis=0)) > 10


def test_votes_are_not_counted_in_bytes_where_they_would_overflow():
    star = np.zeros((400, 400))
    star[0, 1:201] = star[1:201, 0] = 1
    clamp = dict.fromkeys(range(1, 400), 1)
    assert np.all(anneal(Network(star), temperatures=[0], clamp=clamp, quench=False).states == 1)


@pytest.mark.parametrize("scale", [1e-60, 1, 1e60])
def test_annealing_finds_the_ground_state_at_any_scale(scale):
    base = random_network(18, 7, "01")
    network = Network(base.weights * scale, base.biases * scale, states="01")
    result = anneal(network, reads=16, sweeps=300)
    assert result.best_energy / scale == pytest.approx(Exact(base).energies.min())
    assert network.energy(result.best_state) == pytest.approx(result.best_energy)


def test_a_sparse_network_is_never_made_dense():
    size = 100_000
    ring = sparse.eye_array(size, k=1) + sparse.eye_array(size, k=-1)
    assert anneal(Network(ring), reads=1, sweeps=20).best_energy < -0.8 * size


def test_the_race_pairs_its_starts_and_knows_the_true_minimum():
    network = random_network(14, 11)
    *_, race = racing(network, schedule("geometric", 3, 0.1, 200), 100, seed=0)
    assert race.target == pytest.approx(Exact(network).energies.min())
    assert np.array_equal(race.greedy[:, 0], race.annealed[:, 0])
    assert np.all(np.diff(race.greedy) <= 0)
    assert race.successes(race.annealed) > race.successes(race.greedy)


def test_the_fast_logarithm_is_good_to_single_precision():
    values = np.geomspace(1e-8, 1e8, 3001).astype(np.float32)
    assert [fast_log(v) for v in values] == pytest.approx(np.log(values.astype(float)), abs=2e-6)


def test_random_streams_are_uniform_and_unrelated():
    first, second = (uniforms(np.uint64(1), row, 100_000) for row in (0, 1))
    assert np.histogram(first, 10, (0, 1))[0] == pytest.approx([10_000] * 10, abs=400)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.015
    assert abs(np.corrcoef(first[1:], first[:-1])[0, 1]) < 0.015
    assert not np.intersect1d(first, second).size


@pytest.mark.parametrize("states", ["pm1", "01"])
@pytest.mark.parametrize("rule", ["gibbs", "metropolis"])
@pytest.mark.parametrize("size", [16, 20, 21])  # with a table of fields, and without
def test_a_long_run_decides_as_single_updates_worked_out_in_full_do(states, rule, size):
    network = random_network(size, 3, states)
    start = random_states(network, 1, 0)[0]
    whole, single = (
        Chain(network, start, np.zeros(size, bool), np.uint64(7), rule) for _ in range(2)
    )
    energies = whole.advance(3000, np.array([2.0]), False)[0]
    for energy in energies:
        single.advance(1, np.array([2.0]), False)
        assert single.energy == energy
    assert np.array_equal(whole.state, single.state)
    assert whole.energy == pytest.approx(network.energy(whole.state))
    assert len(set(energies.round(6))) > 100


@pytest.mark.parametrize(("gibbs", "law"), [(True, stats.logistic), (False, stats.expon)])
@pytest.mark.parametrize("stride", [1, 32])
@pytest.mark.slow
def test_flip_noise_follows_its_law_and_no_read_foretells_another(gibbs, law, stride):
    noise = np.empty(1_000_000, np.float32)
    draw_flip_noise(noise, np.uint64(12345678901234567), 3, stride, gibbs)
    assert stats.kstest(noise, law.cdf).statistic < 0.002
    assert np.mean(noise > 8) == pytest.approx(law.sf(8), rel=0.2)
    for lag in range(1, 34):
        assert abs(np.corrcoef(noise[lag:], noise[:-lag])[0, 1]) < 0.005


def test_reads_share_no_stretch_of_their_noise():
    """Free units at any temperature record their draws as bits."""
    network, windows = Network(np.zeros((400, 400))), []
    for seed, sweeps in itertools.product((0, 1), (1, 2, 3)):
        settings = {"rule": "gibbs", "quench": False, "seed": seed}
        states = anneal(network, reads=70, temperatures=[1] * sweeps, **settings).states
        stretches = np.lib.stride_tricks.sliding_window_view(states > 0, 64, axis=1)
        windows.append(np.ascontiguousarray(np.packbits(stretches, axis=2)).view(np.uint64))
    assert len(np.unique(windows)) == np.size(windows)
