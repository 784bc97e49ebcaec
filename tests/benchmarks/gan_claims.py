"""What the GAN scenes claim, seed by seed. The tests run the quick ones on fewer seeds."""

import numpy as np

from simulator.core.events import SetParameters
from simulator.experiments.gan.plot_data import profile_of
from simulator.experiments.gan.snapshot import outcome
from simulator.runs.scenes import bundled_scene
from tests.support import finished


def begun(name, seed, **changes):
    return bundled_scene(name).varied(changes, seed).experiment()


def played(name, seed, **changes):
    return finished(begun(name, seed, **changes)).snapshot().matches


def after_rounds(experiment, rounds):
    experiment.advance(rounds * experiment.step_schedule.length)
    return experiment.snapshot().matches[0]


def the_ring_is_learned(seed):
    (match,) = played("gan-plane", seed)
    return outcome(match).kind == "learned"


def d_settles_on_the_best_answer_and_then_g_catches_up(seed):
    experiment = begun("gan-equilibrium", seed, frozen="g")
    profile = profile_of(after_rounds(experiment, 300))
    busy = profile.data + profile.generated > 0.05
    settled = np.abs(profile.verdicts - profile.best)[busy].mean() < 0.06
    experiment.apply(SetParameters({"frozen": "neither"}))
    (match,) = finished(experiment).snapshot().matches
    return settled and match.latest.covered == 1 and match.latest.js < match.column("js")[0] / 2


def the_plain_game_collapses_and_its_twin_does_not(seed):
    plain, cured = played("gan-collapse", seed)
    return plain.latest.covered < 1 == cured.latest.covered and "collapsed" in str(outcome(plain))


def either_remedy_alone_finds_most_blobs(seed):
    remedies = {"instance_noise": 1.2}, {"packing": 2}
    return all(played("gan-collapse", seed, **one)[0].latest.covered >= 0.75 for one in remedies)


def d_wins_against_the_minimax_loss(seed):
    return "D has won" in str(outcome(played("gan-saturation", seed)[0]))


def adam_moves_the_minimax_generator(seed):
    stuck, moved = (played("gan-saturation", seed, optimiser=name)[0] for name in ("sgd", "adam"))
    return abs(moved.latest.mean) < stuck.latest.mean / 2


def smaller_rates_only_slow_the_swing(seed):
    usual, slow = (played("gan-oscillation", seed, d_rate=r, g_rate=r)[0] for r in (0.03, 0.01))
    crossings = [np.count_nonzero(np.diff(np.sign(m.column("mean")))) for m in (usual, slow)]
    wide = np.ptp(slow.column("mean")[-50:]) > 3
    return wide and 0 < crossings[1] < crossings[0] / 2 and outcome(usual).kind == "stuck"


def the_non_saturating_loss_damps_the_swing(seed):
    (match,) = played("gan-oscillation", seed, loss="non-saturating")
    return np.ptp(match.column("mean")[-25:]) < 1


def without_codes_g_draws_bridges(seed, rounds=36_000):
    jumping, bridging = (played("gan-grid", seed, codes=n, rounds=rounds)[0] for n in (128, 0))
    return 1 - bridging.latest.good > 1.5 * (1 - jumping.latest.good)


def labelled_digits_are_soon_readable(seed):
    reading = after_rounds(begun("gan-labels", seed), 400).latest
    return reading.covered == 1 and reading.good > 0.7


def labels_make_more_digits_readable(seed, rounds=9000):
    plain, told = (
        played("gan-digits", seed, rounds=rounds, conditional=c)[0] for c in ("no", "yes")
    )
    return plain.latest.good + 0.05 < told.latest.good


QUICK = (
    the_ring_is_learned,
    d_settles_on_the_best_answer_and_then_g_catches_up,
    d_wins_against_the_minimax_loss,
    adam_moves_the_minimax_generator,
    smaller_rates_only_slow_the_swing,
    the_non_saturating_loss_damps_the_swing,
)
SLOWER = (
    the_plain_game_collapses_and_its_twin_does_not,
    either_remedy_alone_finds_most_blobs,
    labelled_digits_are_soon_readable,
)
SLOWEST = (without_codes_g_draws_bridges, labels_make_more_digits_readable)


def measure(_data):
    for claims, seeds in ((QUICK + SLOWER, 10), (SLOWEST, 3)):
        for claim in claims:
            held = sum(bool(claim(seed)) for seed in range(seeds))
            print(f"{claim.__name__.replace('_', ' ')}: {held} of {seeds} seeds", flush=True)
