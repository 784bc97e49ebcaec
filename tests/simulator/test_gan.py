"""The GAN's gradients against finite differences, its timeline, and what its scenes claim."""

import itertools
import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial import KDTree
from scipy.spatial.distance import jensenshannon
from scipy.special import expit

from simulator import InputError, as_examples, train_gan
from simulator.core.events import SetParameters
from simulator.core.timeline import Timeline
from simulator.experiments.gan.digits import digits_target, judged
from simulator.experiments.gan.events import ExtraTurn
from simulator.experiments.gan.experiment import GanExperiment
from simulator.experiments.gan.monitored_game import value_terms
from simulator.experiments.gan.plot_data import gan_with_nearest, profile_of
from simulator.experiments.gan.state import GanSetup
from simulator.gan.game import Game
from simulator.gan.measures import divergences, fit_of
from simulator.gan.parameters import GanParameters
from simulator.gan.targets import bundled_target, pictures_target
from simulator.gan.train_gan import settings_for, suggested_settings
from simulator.kernels.neighbours import neighbours
from simulator.runs.scenes import bundled_scene
from tests import support
from tests.benchmarks import gan_claims
from tests.benchmarks.gan_claims import played
from tests.support import drain, finished, finite_differences, read_anything

ACTIVATIONS = {
    "sigmoid": expit,
    "tanh": np.tanh,
    "relu": lambda x: np.maximum(x, 0),
    "leaky": lambda x: np.maximum(x, 0.2 * x),
}
# D's loss from its raw outputs on real and on fake, with the real label at 0.9; and G's.
LOSSES = {
    "minimax": (
        lambda r, f: -(0.9 * np.log(expit(r)) + 0.1 * np.log(expit(-r)) + np.log(expit(-f))),
        lambda f: np.log(1 - expit(f)),
    ),
    "least-squares": (lambda r, f: ((r - 0.9) ** 2 + f**2) / 2, lambda f: (f - 1) ** 2 / 2),
    "wasserstein": (lambda r, f: f - r, lambda f: -f),
}
LOSSES["non-saturating"] = LOSSES["minimax"][0], lambda f: -np.log(expit(f))


def plain_forward(net, parameters, values):
    *hidden, (weights, biases) = net.layers(parameters)
    for inner, shifts in hidden:
        values = ACTIVATIONS[net.activation](values @ inner + shifts)
    return values @ weights + biases


@pytest.mark.parametrize("pictures", [False, True])
@pytest.mark.parametrize(("loss", "activation"), list(itertools.product(LOSSES, ACTIVATIONS)))
def test_every_gradient_matches_finite_differences(loss, activation, pictures):
    target = bundled_target("moons")
    if pictures:
        target = pictures_target("", as_examples(np.random.default_rng(0).random((9, 3))))
    parameters = GanParameters(
        loss=loss,
        activation=activation,
        smoothing=0.1,
        batch=9,
        clip=5,
        g_width=4,
        d_width=5,
        packing=1 + pictures,
        codes=3 * pictures,
        instance_noise=0.2 * pictures,
    )
    game = Game(target, parameters, seed=1)
    for _ in range(3):  # so that no bias is zero, and no unit sits on its kink
        game.play_round()
    maker, judge, (d_loss, g_loss) = game.generator.net, game.discriminator.net, LOSSES[loss]

    def scores(weights, shown):
        return plain_forward(judge, weights, shown.reshape(-1, judge.sizes[0])).ravel()

    def fakes(weights):
        made = plain_forward(maker, weights, turn.noise.astype(float))
        return expit(made) if pictures else made

    def judging(weights):
        fake, real = scores(weights, turn.shown.astype(float)).reshape(2, -1)
        return d_loss(real, fake).mean()

    def making(weights):
        blur = turn.shown - fakes(maker.parameters)
        assert pictures or np.abs(blur).max() < 1e-5
        return g_loss(scores(judge.parameters, fakes(weights) + blur)).mean()

    for of_generator, net, objective in ((False, judge, judging), (True, maker, making)):
        turn, weights = game.turn(of_generator), net.parameters.astype(float)
        assert turn.loss == pytest.approx(objective(weights), abs=1e-5)
        slopes = finite_differences(objective, [weights], 1e-7)[0]
        assert turn.gradient == pytest.approx(slopes, abs=2e-5)


@pytest.mark.parametrize("loss", LOSSES)
def test_the_arrows_and_the_value_on_screen_are_the_losss(loss):
    game = Game(bundled_target("ring"), GanParameters(loss=loss, activation="tanh"), 0)
    net, points = game.discriminator.net, game.target.data[:5]
    total = lambda x: LOSSES[loss][1](plain_forward(net, net.parameters, x)).sum()  # noqa: E731
    slopes = finite_differences(total, [points.astype(float)])[0]
    assert game.judge(points, points[:0])[1] == pytest.approx(-slopes, abs=1e-5)
    real, fake = value_terms(turn := game.turn(of_generator=False))
    expected = {"wasserstein": fake - real, "least-squares": real + fake}.get(loss, -real - fake)
    assert turn.loss == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("kind", "law"), [("gaussian", stats.norm()), ("uniform", stats.uniform(-(3**0.5), 12**0.5))]
)
def test_the_noise_follows_its_law(kind, law):
    game = Game(bundled_target("ring"), GanParameters(noise=kind, codes=4), 0)
    noise = game.noise(20_000, np.uint64(1))
    assert stats.kstest(noise[:, :2].ravel(), law.cdf).pvalue > 0.01
    assert abs(np.corrcoef(noise[:, 0], noise[:, 1])[0, 1]) < 0.03
    assert (np.count_nonzero(noise[:, 2:], axis=1) == 1).all()
    assert (noise[:, 2:] > 0).mean(axis=0) == pytest.approx([0.25] * 4, abs=0.015)


def test_the_measures_match_their_definitions():
    p, q = np.array([5000, 3000, 2000]), np.array([1000, 4000, 5000])
    assert divergences(p, q) == pytest.approx((stats.entropy(p, q), jensenshannon(p, q) ** 2), 1e-3)
    for name in ("ring8", "moons"):
        target = bundled_target(name)
        real = target.data[-4000:]
        whole, half = fit_of(target, real), fit_of(target, real[real[:, 0] + real[:, 1] / 9 > 0])
        assert (whole.js < 0.01, whole.covered > 0.98, whole.good > 0.97) == (True,) * 3
        assert half.covered == pytest.approx(0.5, abs=0.05)
        assert fit_of(target, real + 50)[1:] == pytest.approx((np.log(2), 0, 0))


def small(**changes):
    setup = GanSetup(bundled_target("blobs"), twin={"packing": 2}, names=("a", "b"))
    return GanExperiment(setup, {"k": 2, "batch": 8, "rounds": 9, "averaging": 0.9} | changes, 0)


def fingerprint(experiment):
    s = experiment.snapshot()
    nets = [net for m in s.matches for net in (m.game.sampler, m.game.discriminator.net)]
    parts = [*(net.parameters for net in nets), *(m.curves.rows for m in s.matches)]
    parts += [turn.scores for turn in s.matches[0].judged]
    return s.tick, s.clock, s.sub_step, [part.tobytes() for part in parts]


@pytest.mark.slow
def test_every_grain_and_the_library_give_one_trajectory():
    whole = finished(small())
    for grain in whole.grains:
        timeline = Timeline(small())
        while timeline.experiment.tick < whole.tick:
            drain(timeline.stepping(grain, 1))
        assert fingerprint(timeline.experiment) == fingerprint(whole)
    trained = train_gan(bundled_target("blobs"), **whole.parameters.model_dump())
    assert np.array_equal(
        trained.net.parameters, whole.snapshot().matches[0].game.sampler.parameters
    )


EVENTS = [
    *(ExtraTurn(player) for player in (False, True)),
    *(SetParameters({"k": k}) for k in (1, 3)),
    *(SetParameters({"loss": loss}) for loss in LOSSES),
    *(SetParameters({"frozen": player}) for player in ("d", "g", "neither")),
    SetParameters({"optimiser": "sgd", "batch": 16, "instance_noise": 0.1}),
]


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(1, 12), st.sampled_from(EVENTS)), min_size=1, max_size=6))
def test_rewinding_replays_events(moves):
    timeline, seen = Timeline(small()), {}
    for ticks, event in moves:
        drain(timeline.stepping("sub-step", ticks))
        timeline.apply(event)
        seen[timeline.experiment.tick] = fingerprint(timeline.experiment)
    drain(timeline.seeking(0))
    for tick, expected in seen.items():
        drain(timeline.stepping("sub-step", tick - timeline.experiment.tick))
        assert fingerprint(timeline.experiment) == expected


def test_divergence_keeps_both_games_as_they_were():
    experiment = small(g_rate=1e5)
    experiment.advance(8)
    before = fingerprint(experiment)
    with pytest.raises(InputError, match=r"G's turn: .* diverged"):
        experiment.advance(1)
    assert fingerprint(experiment) == before


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_a_healthy_game_ends_with_d_at_one_half(seed):
    (match,) = played("gan-equilibrium", seed)
    assert np.abs(match.judge(match.game.target.data[:500])[0] - 0.5).mean() < 0.03
    assert sum(value_terms(match.judged[False])) == pytest.approx(-np.log(4), abs=0.02)
    assert match.latest.js < 0.02 < match.column("js")[0]


def test_against_a_frozen_generator_d_finds_the_best_answer():
    profile = profile_of(played("gan-equilibrium", 0, frozen="g")[0])
    busy = profile.data + profile.generated > 0.05
    assert np.ptp(profile.best[busy]) > 0.5
    assert np.abs(profile.verdicts - profile.best)[busy].mean() < 0.03


@pytest.mark.slow
def test_modes_collapse_and_the_twin_is_cured():
    """The game is chaotic, so one seed's outcome depends on how the processor rounds."""
    games = [played("gan-collapse", seed) for seed in range(3)]
    outcomes = [(a.latest.covered, b.latest.covered, b.latest.good) for a, b in games]
    plain, cured, good = np.median(outcomes, axis=0)
    assert plain <= 5 / 8
    assert (cured, good > 0.7) == (1, True)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_the_minimax_loss_saturates_and_its_twin_does_not(seed):
    minimax, other = played("gan-saturation", seed)
    assert minimax.column("g_gradient")[0] < other.column("g_gradient")[0] / 100
    assert abs(other.latest.mean) < 1 < 4 < minimax.latest.mean


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_linear_players_swing_without_settling(seed):
    (match,) = played("gan-oscillation", seed)
    means = match.column("mean")[match.column("round") % match.curves.stride == 0]
    assert np.count_nonzero(np.diff(np.sign(means))) >= 10
    assert np.ptp(means[-25:]) > 0.8 * np.ptp(means[:25]) > 2


@pytest.mark.slow
def test_the_defaults_find_the_eight_modes_even_in_a_short_run():
    target = bundled_target("ring8")
    samples = train_gan(target.in_own_units(target.data), rounds=6000).sample(2500)
    fit = fit_of(target, target.scaled(samples))
    assert (fit.covered, fit.good > 0.9) == (1, True)
    assert bundled_scene("gan-grid").parameters == suggested_settings(2)


def test_the_trained_gan_makes_every_digit_and_copies_none():
    (match,) = bundled_scene("gan-trained").experiment().snapshot().matches
    _, shares = judged(match.game.generate(match.game.noise(2500, np.uint64(0))))
    assert shares.min() >= 0.03
    made, nearest = gan_with_nearest(match).reshape(2, -1, 784)
    distances = np.linalg.norm(match.game.target.data - made[0], axis=1)
    assert np.linalg.norm(made[0] - nearest[0]) == pytest.approx(distances.min())
    assert np.linalg.norm(made - nearest, axis=1).min() > 1


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-20\n2.5,10\n11,10\n1,1\n1,1\n",
        "Survey\n\nid;a;b\n1;1,5;−20\n2;2,5;10\n3;11;10\n4;1;1\n5;1;1\n",
        'a b\n- -\n"1.5" "-20"\n２.５ 10\n11 1e1\n1 1\n1 1\n',
    ],
)
def test_points_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "p.csv").write_text(text, encoding="utf-8")
    for target in (read_anything(tmp_path / "p.csv", use="gan"), read_anything(tmp_path / "p.csv")):
        assert target.in_own_units(target.data).ravel() == pytest.approx(
            [1.5, -20, 2.5, 10, 11, 10, 1, 1, 1, 1]
        )


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "empty"),
        ("x,y\n", "line 1: expected a row of numbers"),
        ("3,4\n3,4\n", "every point is the same"),
        ("x,y\nn/a,4.5\n3,5\n", "line 2, column 1"),
        ("about 2,4.5\n3,5\n4,6\n", "line 1, column 1"),
        ("NaN\n3\n5\n", "line 1, column 1"),
        ("1,2\n1e200,3\n", "row 2, column 1"),
    ],
)
def test_unusable_points_are_explained(tmp_path, text, complaint):
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(InputError, match=f"p.csv: .*{complaint}"):
        read_anything(tmp_path / "p.csv", use="gan")


@pytest.mark.parametrize(
    ("text", "complaint"), [("3,4\n" * 9, "the same"), ("-3.5,4\n" * 9 + "2,?", "line 10")]
)
def test_the_window_explains_faulty_points_as_points(tmp_path, text, complaint):
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(InputError, match=complaint):
        read_anything(tmp_path / "p.csv")


@pytest.mark.parametrize(
    "settings",
    [
        {"rounds": 30},
        {"loss": "wasserstein", "k": 3, "optimiser": "sgd", "final_rate": 0.1},
        {"averaging": 0.99, "instance_noise": 0.3, "packing": 2, "codes": 4, "rounds": 50},
    ],
)
def test_rounds_played_at_once_equal_those_played_turn_by_turn(settings):
    quick, slow = (Game(bundled_target("ring8"), GanParameters(**settings), 0) for _ in range(2))
    quick.play_round()
    last_turns = quick.skip(40)
    for _ in range(40):
        slow.play_round()
    turns = []
    for of_generator in [False] * slow.parameters.k + [True]:
        turns.append(slow.turn(of_generator))
        slow.learn(turns[-1])
    slow.rounds += 1
    assert support.fingerprint(quick) == support.fingerprint(slow)
    assert support.fingerprint(last_turns) == support.fingerprint(tuple(turns[-2:]))


@pytest.mark.slow
@pytest.mark.parametrize("claim", gan_claims.QUICK, ids=lambda claim: claim.__name__)
def test_what_a_scene_suggests_holds(claim):
    assert in_most_runs(claim)


@pytest.mark.slow
def test_with_labels_digits_are_soon_readable():
    assert gan_claims.labelled_digits_are_soon_readable(0)
    for name, labels in (("gan-labels", "yes"), ("gan-digits", "no")):
        usual = settings_for(digits_target()) | {"conditional": labels}
        assert bundled_scene(name).parameters == usual


@pytest.mark.slow
def test_either_remedy_helps_and_codes_spare_g_its_bridges():
    assert in_most_runs(gan_claims.either_remedy_alone_finds_most_blobs)
    assert in_most_runs(lambda seed: gan_claims.without_codes_g_draws_bridges(seed, rounds=10_000))


def in_most_runs(claim):
    """Another processor's rounding may make seed 0 an exception; gan_claims tries ten seeds."""
    return claim(0) or (claim(1) and claim(2))


def test_early_rounds_are_each_on_the_curves_and_later_ones_thinned():
    experiment = bundled_scene("gan-plane").experiment()
    losses = [gan_claims.after_rounds(experiment, 1).judged[True].loss for _ in range(8)]
    match = gan_claims.after_rounds(experiment, 492)
    assert match.column("g_loss")[1:9].tolist() == losses
    assert np.count_nonzero(match.column("round") <= 20) == 14
    assert len(match.curves.rows) < 40


@pytest.mark.parametrize("width", [1, 2])
def test_the_nearest_neighbours_are_those_of_a_tree(width):
    points, others = np.split(np.random.default_rng(0).normal(size=(500, width)), [301])
    distances, rows = neighbours(points, others)
    true_distances, true_rows = KDTree(others).query(points)
    assert distances == pytest.approx(true_distances)
    assert np.array_equal(rows, true_rows)


def test_measuring_a_game_does_not_keep_its_data_alive():
    target = pictures_target("Mine", as_examples(np.eye(16)))
    fit_of(target, target.data)
    alive = weakref.ref(target)
    del target
    assert alive() is None
