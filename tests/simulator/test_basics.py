import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal, stats
from sklearn.linear_model import LogisticRegression
from sklearn.mixture import GaussianMixture

from simulator import InputError
from simulator.basics import divergence, ising
from simulator.basics.chain_mixing import mixing_of
from simulator.basics.divergence import Gaussian1D
from simulator.basics.gaussians import Mixture, maximisation
from simulator.basics.tables import DIRECT_ORDER, conditional, in_direct_order, intervals_hit
from simulator.core.events import SetParameters
from simulator.experiments.basics.mixture import MixtureExperiment, MixtureSetup, Reseed
from simulator.runs.scenes import bundled_scene
from tests.support import bit_rows, finished, finite_differences, scene_from_file


def run(name, ticks=0, seed=None, **changes):
    experiment = bundled_scene(name).varied(changes, seed).experiment()
    if ticks:
        experiment.advance(ticks)
    return experiment


def converged(experiment):
    while experiment.ticks_to_finish() is None:
        experiment.advance(2)
        assert experiment.tick < 5000
    return experiment.snapshot()


def test_the_worked_example_of_two_variables():
    now = run("two-variables", 1).snapshot()
    assert in_direct_order(now.joint) == pytest.approx([0.2, 0.3, 0.4, 0.1])
    assert round(now.draws[0], 4) == 0.55
    assert DIRECT_ORDER[intervals_hit(in_direct_order(now.joint), np.array([0.55]))[0]] == (1, 0)
    assert now.chain_before == (1, 0)
    assert conditional(now.joint, 1)[1] == pytest.approx([0.8, 0.4])
    assert conditional(now.joint, 0)[:, 1] == pytest.approx([0.75, 1 / 3])


def test_the_worked_example_of_bayes_rule():
    bayes = run("bayes-table", 40_000)
    assert bayes.snapshot().joint.sum(axis=1) == pytest.approx([0.5, 0.5])
    assert conditional(bayes.snapshot().joint, 0).diagonal() == pytest.approx([1, 2 / 3])
    assert bayes.metrics()["total_variation"] < 0.01
    assert bayes.snapshot().counts[0, 1] == 0


@pytest.mark.slow
def test_samplers_converge_mix_slowly_or_cannot_cross():
    assert max(run("two-variables", 90_000).metrics().values()) < 0.01
    direct, gibbs = np.mean(
        [[*run("slow-mixing", 3000, s).metrics().values()] for s in range(20)], 0
    )
    assert gibbs > 3 * direct
    direct, gibbs = run("cannot-cross", 30_000).metrics().values()
    assert direct < 0.02
    assert gibbs == 0.5
    assert run("cannot-cross", 300_000, p01=0.01).metrics()["gibbs_total_variation"] < 0.05


@settings(max_examples=40)
@given(st.lists(st.sampled_from([0, 0, 1e-9, 0.3, 7]), min_size=4, max_size=4).filter(any))
def test_no_sampler_visits_an_impossible_cell(entries):
    now = run(
        "two-variables", 300, **dict(zip(("p00", "p01", "p10", "p11"), entries, strict=True))
    ).snapshot()
    assert now.joint.sum() == pytest.approx(1)
    assert not (now.direct + now.gibbs)[now.joint == 0].any()


def test_bad_tables_are_explained():
    for entry, cause in (("1/0", "a fraction such as"), ("-0.1", "greater than or equal to 0")):
        with pytest.raises(InputError, match=f"p11: .*{cause}"):
            run("two-variables", p11=entry)
    with pytest.raises(InputError, match="at least one entry"):
        run("cannot-cross", p00=0, p11=0)


@pytest.mark.parametrize("rule", ["gibbs", "metropolis"])
@pytest.mark.parametrize("density", ["gaussian", "humps"])
def test_walks_sample_their_density(rule, density):
    walk = run("gibbs-walk", 50_000, rule=rule, density=density, correlation=-0.4, gap=2, step=2)
    between = float(density == "humps")
    truth = np.array([[1, -0.4], [-0.4, 1]]) + between
    assert np.cov(walk.snapshot().samples.T) == pytest.approx(truth, abs=0.08)
    assert walk.snapshot().samples.mean(axis=0) == pytest.approx([0, 0], abs=0.06)


def test_step_size_and_correlation_do_what_the_scenes_say():
    small, good, large = (finished(run("metropolis-walk", step=s)).snapshot() for s in (0.3, 3, 30))
    assert small.acceptance > 0.8 > good.acceptance > 0.03 > large.acceptance
    crossings = [np.count_nonzero(np.diff(s.samples.sum(axis=1) > 0)) for s in (small, good)]
    assert 4 * crossings[0] < crossings[1]
    stuck = finished(run("metropolis-walk", step=1, gap=9)).snapshot()
    assert stuck.mixing.finding == "settled"
    assert abs(stuck.samples[:, 0].mean()) > 4
    loose, tight = (finished(run("gibbs-walk", correlation=r)).metrics() for r in (0.9, 0.99))
    assert loose["effective_samples"] > 4 * tight["effective_samples"]


def test_mixing_matches_an_autoregression():
    noise = np.random.default_rng(0).normal(size=100_000)
    mixing = mixing_of(signal.lfilter([1], [1, -0.8], noise))
    assert mixing.correlations[:6] == pytest.approx(0.8 ** np.arange(6), abs=0.02)
    assert mixing.time == pytest.approx(1.8 / 0.2, rel=0.08)
    series = (noise, noise[:60], noise[:5], np.ones(99), noise[:900] + np.linspace(0, 4, 900))
    findings = [mixing_of(values).finding for values in series]
    assert findings == ["settled", "thin", "short", "frozen", "drifting"]


@pytest.mark.slow
def test_the_search_tab_judges_equilibrium_once_it_stops_cooling():
    search = run("three-units", 3000)
    assert search.snapshot().mixing.finding == "settled"
    assert search.snapshot().steady[-1] == pytest.approx(search.snapshot().energy)
    search.apply(SetParameters({"temperature": 2}))
    assert search.snapshot().mixing.finding == "short"
    assert run("necker-cube", 50).snapshot().cooling


@pytest.mark.parametrize(("temperature", "energy"), [(2, -1.745565), (3, -0.817310)])
@pytest.mark.slow
def test_a_lattice_of_64_meets_onsager(temperature, energy):
    assert ising.onsager_energy(np.array(temperature)) == pytest.approx(energy, abs=1e-6)
    metrics = run("ising", 8000, side=64, temperature=temperature).metrics()
    assert metrics["energy"] == pytest.approx(energy, abs=0.01)
    truth = ising.onsager_magnetisation(np.array(temperature))
    assert metrics["magnetisation"] == pytest.approx(truth, abs=0.06)
    assert abs(ising.CRITICAL_TEMPERATURE - 2.269185) < 1e-6


def test_a_small_lattice_in_a_field_matches_enumeration():
    spins = (2 * bit_rows(16) - 1).reshape(-1, 4, 4)
    energies = -(spins * (np.roll(spins, 1, 1) + np.roll(spins, 1, 2) + 0.3)).sum(axis=(1, 2))
    weights = np.exp(-energies / 3) / np.exp(-energies / 3).sum()
    lattice, means = run("ising", side=4, temperature=3, field=0.3), []
    for _ in range(30):
        lattice.advance(4000)
        means.append(lattice.snapshot().series.mean(axis=0))
    truth = [weights @ energies / 16, weights @ spins.mean(axis=(1, 2))]
    assert np.mean(means, axis=0) == pytest.approx(truth, abs=0.01)


def test_warming_traces_onsagers_curve():
    temperatures, energies, _ = finished(run("onsager")).snapshot().measured.T
    assert len(temperatures) == 22
    assert energies == pytest.approx(ising.onsager_energy(temperatures), abs=0.04)


@settings(max_examples=30)
@given(*[st.floats(-5, 5), st.floats(0.2, 4)] * 2)
def test_divergences_match_the_closed_form(m1, s1, m2, s2):
    def kl(m1, s1, m2, s2):
        return np.log(s2 / s1) + (s1**2 + (m1 - m2) ** 2) / (2 * s2**2) - 0.5

    experiment = run("kl-divergence", p_mean=m1, p_deviation=s1, q_mean=m2, q_deviation=s2)
    forward, reverse, js = experiment.metrics().values()
    assert [forward, reverse] == pytest.approx([kl(m1, s1, m2, s2), kl(m2, s2, m1, s1)], abs=1e-6)
    assert 0 <= js <= min(np.log(2), (forward + reverse) / 4) + 1e-9


def test_each_direction_fits_in_its_own_way():
    now = converged(run("kl-two-humps"))
    covering, seeking = now.fits
    assert covering == pytest.approx((0, np.hypot(2.5, 0.6)), abs=0.02)
    assert seeking == pytest.approx((2.5, 0.6), abs=0.02)
    assert now.values[1] == pytest.approx(np.log(2), abs=1e-3)
    assert (np.diff(now.history.rows[:, 1:3], axis=0) <= 0).all()
    assert max(converged(run("kl-divergence")).values) < 1e-4
    for direction in ("forward", "reverse"):

        def value(q, direction=direction):
            return divergence.area(
                divergence.directed(now.log_p, Gaussian1D(q[0], np.exp(q[1])), direction)
            )

        slope = finite_differences(value, [np.array([0.7, 0.0])])[0]
        assert divergence.gradient(now.log_p, Gaussian1D(0.7, 1), direction) == pytest.approx(
            slope, 1e-5
        )


def test_mixtures_match_scipy_and_their_conditionals_the_joint():
    model = run("em", 4).snapshot().model
    parts = zip(model.weights, model.means, model.covariances, strict=True)
    points = np.column_stack([np.full(9, 0.7), np.linspace(-3, 3, 9)])
    truth = np.log(sum(w * stats.multivariate_normal(m, c).pdf(points) for w, m, c in parts))
    assert model.log_density(points) == pytest.approx(truth)
    chain = model.marginal(0).log_density(points[:, :1]) + model.given(0, 0.7).log_density(
        points[:, 1:]
    )
    assert chain == pytest.approx(truth)
    one = Mixture(np.ones(1), model.means[:1], model.covariances[:1])
    samples = one.sample(np.random.default_rng(0).random((40_000, 3)))[:, 1:]
    assert np.cov(samples.T) == pytest.approx(one.covariances[0], abs=0.06)


def test_both_classifiers_classify_and_the_regression_matches_scikit_learn():
    experiment = run("two-classifiers", 3000, gap=1.5)
    train = experiment.snapshot().train
    peer = LogisticRegression(C=1e9, tol=1e-9).fit(train[:, 1:], train[:, 0])
    assert experiment.snapshot().weights == pytest.approx(
        [*peer.coef_[0], *peer.intercept_], abs=1e-3
    )
    assert min(run("two-classifiers", 100).metrics().values()) > 0.93


@pytest.mark.filterwarnings("ignore:Best performing initialization")
@pytest.mark.parametrize("seed", [3, 8])
def test_em_agrees_with_scikit_learn_from_the_same_start(seed):
    start, now = run("em", seed=seed).snapshot().model, run("em", 24, seed).snapshot()
    peer = GaussianMixture(
        3,
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=np.linalg.inv(start.covariances),
        reg_covar=0,
        tol=0,
        max_iter=12,
    ).fit(now.scatter.points)
    assert now.likelihood == pytest.approx(peer.score(now.scatter.points), abs=1e-9)
    assert now.model.covariances == pytest.approx(peer.covariances_, abs=1e-8)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(1, 25), st.integers(1, 8))
def test_em_never_lowers_the_likelihood_even_on_repeated_or_collinear_points(seed, count, parts):
    points = np.random.default_rng(seed).integers(0, 4, (count, 2)) * [1.0, seed % 2]
    em = MixtureExperiment(
        MixtureSetup(points, np.array([[-1, -1], [4, 4]])), {"components": parts}, seed
    )
    em.advance(40)
    assert (np.diff(em.snapshot().history.rows[:, 1]) >= -1e-9).all()


def test_a_collapse_is_flagged_and_can_be_mended():
    em = run("em-collapse")
    now = converged(em)
    assert now.model.weights[now.collapsed] == pytest.approx([1 / len(now.scatter.points)])
    assert "collapsed" in em.verdict()
    em.apply(Reseed())
    assert not converged(em).collapsed.any()
    unused = maximisation(np.eye(2), np.array([[1.0, 0], [1, 0]]), np.full(2, 0.1))[0]
    assert np.isfinite(unused.log_density(np.eye(2))).all()


def test_points_open_for_a_mixture_in_their_own_units(tmp_path):
    rows = itertools.product((150, 160, 175, 190), (0.001, 0.002, 0.004))
    (path := tmp_path / "p.csv").write_text(
        "height,dose\n" + "".join(f"{a},{b}\n" for a, b in rows)
    )
    em = scene_from_file(path, "mixture").varied({"components": 1}).experiment()
    assert converged(em).model.means[0] == pytest.approx([168.75, 0.007 / 3])
    path.write_text("1\n2\n3.5\n")
    with pytest.raises(InputError, match=r"p\.csv: .*two coordinates"):
        scene_from_file(path, "mixture")
