"""What each live step of lecture-a shows, and the answer to its question, by its title."""

import itertools
import math

import numpy as np
from pytest import approx  # noqa: PT013

from simulator import Exact, ExactFit
from simulator.experiments.gan.plot_data import profile_of
from tests.claims.of_scenes import crossings
from tests.claims.outcomes import (
    annealing_wins,
    both_phases,
    independent,
    lowest,
    matched,
    near_the_limit,
    on_the_ring,
    phases_then_update,
    recalled,
    repaired,
)

DATA = {(1, 1, -1): 3 / 6, (-1, 1, 1): 2 / 6, (-1, -1, 1): 1 / 6}  # of the derivations' small net
ENTROPY = -sum(share * math.log(share) for share in DATA.values())


def sigmoid(u):
    return 1 / (1 + math.exp(-u))


def names_its_parts(start, end):
    network = start.view.network
    return (
        network.names[: network.visible] == ("a", "b", "c", "d")
        and network.size == 7
        and (network.weights == network.weights.T).all()
        and (start.view.state != end.view.state).any()
    )


def only_goes_downhill(start, end):
    experiment = start.experiment.copy()
    energies = [start.energy]
    while experiment.tick < end.experiment.tick:
        experiment.advance(1)
        energies.append(experiment.readings()["energy"])
    return np.diff(energies).max() < 1e-9 and recalled(start, end)


def climbs_stairs(*stops):
    moved = np.diff(stops[-1].view.path, axis=0) != 0
    sideways = np.arange(len(moved)) % 2 == 0
    return (moved[:, 0] == sideways).all() and (moved[:, 1] != sideways).all()


def lands_on_one_zero(_, drawn, end):
    return drawn.view.draws[0] == approx(0.55, abs=0.005) and end.direct_total_variation < 0.04


def chain_finds_the_joint(_, redrawn, __, end):
    return tuple(redrawn.view.chain_before) == (1, 0) and end.gibbs_total_variation < 0.04


def first_pair_is_unsatisfied(start):
    state = start.view.state
    return start.view.network.weights[0, 1] * state[0] * state[1] < 0


def each_is_on_if_its_draw_is_lower(_, *stops):
    return all((s.draw < s.probability) == (s.view.state[j] == 1) for j, s in enumerate(stops))


def curve_is_the_plain_sigmoid(start):
    """With states ±1 at T = 2, the factor 2 cancels."""
    experiment = start.experiment.copy()
    experiment.advance(1)
    update = experiment.snapshot().details
    network = start.view.network
    z = network.weights[update.unit] @ start.view.state + network.biases[update.unit]
    return z != 0 and update.probability == approx(sigmoid(z))


def gap_of_neuron_1(stop):
    off, on = (stop.view.network.energy(np.array([x, *stop.view.state[1:]])) for x in (-1, 1))
    return off - on


def conditional_is_the_sigmoid(start):
    others = {j: start.view.state[j] for j in (1, 2)}
    on = Exact(start.view.network, clamp=others).marginals[0]
    return on == approx(sigmoid(gap_of_neuron_1(start)))


def gap_is_twice_the_input(start):
    network = start.view.network
    return gap_of_neuron_1(start) == approx(2 * network.weights[0] @ start.view.state)


def likelihood(stop, nudge=0.0):
    """Of DATA, by enumeration, with `nudge` added to the weight between v1 and h1."""

    def weight(*state):
        energy = stop.view.network.energy(np.array(state)) - nudge * state[0] * state[3]
        return math.exp(-energy)

    total = sum(weight(*state) for state in itertools.product((-1, 1), repeat=4))
    return sum(p * math.log((weight(*v, 1) + weight(*v, -1)) / total) for v, p in DATA.items())


def slope_is_clamped_less_free(start):
    fit = ExactFit(start.view.network, start.view.task.data)
    slope = (likelihood(start, 1e-5) - likelihood(start, -1e-5)) / 2e-5
    return slope == approx(fit.rho_plus[0, 3] - fit.rho_minus[0, 3])


def neuron_2_follows_the_sigmoid(run):
    first, _, third = run.view.state
    return run.step().probability == approx(sigmoid(2 * (first + 0.3 * third + 0.2)))


def cold_keeps_low(_, end):
    cold, hot = (each.state.counts for each in (end.experiment, end.experiment.twin))
    low = np.argsort(Exact(end.view.network).energies)[:3]
    return cold[low].sum() > 0.9 * cold.sum() and hot.min() > 0.03 * hot.sum()


def data_lie_lowest(*stops):
    marginal = Exact(stops[-1].view.network).visible_probabilities
    return both_phases(*stops[:3]) and stops[-1].kl < 0.2 and np.sort(marginal)[-3:].sum() > 0.85


def the_tour_adds_up(_, end):
    """Its formula: the length, less a reward for each of six visits."""
    tour, on = end.view.puzzle.picture, end.view.state > 0
    reward = end.view.network.biases[0]
    return "shortest tour" in end.experiment.verdict() and end.energy == approx(
        tour.length(on) - 6 * reward
    )


def best_d_is_the_datas_share(start):
    profile = profile_of(start.view.matches[0])
    busy = profile.data > 0.05
    return np.allclose(
        profile.best[busy], (profile.data / (profile.data + profile.generated))[busy]
    )


def d_nears_the_best(start, end):
    def error(stop):
        profile = profile_of(stop.view.matches[0])
        return np.abs(profile.verdicts - profile.best)[profile.data > 0.05].mean()

    return error(end) < 0.06 < error(start)


def d_can_only_guess(start, end):
    profile = profile_of(end.view.matches[0])
    return end.js < 0.03 < start.js and abs(profile.verdicts - 0.5)[profile.data > 0.05].max() < 0.1


CLAIMS = {
    "The Boltzmann machine": (names_its_parts),
    "Its goal: completing deficient input": (repaired),
    "Its forerunner, the Hopfield net": (lambda start, end: start.best_overlap < end.best_overlap),
    "Recall and energy": (only_goes_downhill),
    "Gibbs sampling": (climbs_stairs),
    "What is a sample worth?": (lambda _, end: end.acceptance == 1 and end.view.tick >= 5000),
    "One sweep, with numbers": (each_is_on_if_its_draw_is_lower),
    "Two variables: direct sampling": (lands_on_one_zero),
    "Two variables: a conditional": (lambda start: start.view.joint[:, 1].sum() == approx(0.5)),
    "Two variables: Gibbs sampling": (chain_finds_the_joint),
    "Two phases: waking and sleep": (
        lambda *stops: both_phases(*stops) and stops[1].view.rho_plus[0, 1] == 0
    ),
    "The energy of a state": (first_pair_is_unsatisfied),
    "One flip": (lambda start, end: start.energy - end.energy == approx(2 * 1.5)),
    "The Gibbs distribution": (
        lambda _, few, many: many.total_variation < 0.03 < few.total_variation
    ),
    r"The sigmoid $\sigma$": (curve_is_the_plain_sigmoid),
    "From the joint to the sigmoid": (conditional_is_the_sigmoid),
    "The energy gap is local": (gap_is_twice_the_input),
    "One neuron, both ways": (
        lambda start: start.temperature == 1 and gap_is_twice_the_input(start)
    ),
    "One update, slowly": (lambda _, end: end.draw < end.probability and end.view.state[0] == 1),
    "Cold and hot": (cold_keeps_low),
    "Annealing": (annealing_wins),
    "KL, with numbers": (lambda start: start.kl == approx(-ENTROPY - start.log_likelihood)),
    "The likelihood of the data": (
        lambda start: start.view.network.names == ("v1", "v2", "v3", "h1")
    ),
    "The likelihood, with numbers": (
        lambda start: start.log_likelihood == approx(likelihood(start))
    ),
    "How high can the likelihood go?": (near_the_limit),
    "The slope of a log-sum": (lambda start: start.view.network.weights[0, 3] == 1),
    "The gradient: clamped less free": (slope_is_clamped_less_free),
    "The gradient, with numbers": (lambda start: likelihood(start, 0.01) > likelihood(start)),
    "What learning does": (data_lie_lowest),
    "One weight learns": (lambda *stops: phases_then_update(*stops[:4]) and matched(*stops)),
    "Why it is slow, and a way out": (independent),
    "A generative model knows the joint": (lambda _, end: end.total_variation < 0.06),
    "A discriminative model knows the posterior": (
        lambda start: start.view.joint[1].sum() == approx(1 / 2)
    ),
    "From noise to samples": (on_the_ring),
    "How far apart are two distributions?": (
        lambda start: 1.3 < start.kl_forward < 1.4 < start.kl_reverse / 2
    ),
    "Fitting by KL divergence": (lambda start, end: end.kl_forward < 0.01 < start.kl_forward),
    "Expectation-maximisation": (lambda *s: np.diff([k.log_likelihood for k in s]).min() >= 0),
    "Generative adversarial nets": (lambda start: 0 < start.d_fake < 1 and 0 < start.d_real < 1),
    "Two players, two objectives": (lambda start: start.experiment.parameters.loss == "minimax"),
    "Playing the game": (d_can_only_guess),
    "The best D for a fixed G": (best_d_is_the_datas_share),
    "The best D, with numbers": (d_nears_the_best),
    "Lab 1: the Metropolis chain": (lambda _, small, big: 4 * crossings(small) < crossings(big)),
    "Lab 1: is bigger better?": (lambda _, end: end.acceptance < 0.05),
    "Lab 2: annealing against hill climbing": (annealing_wins),
    "Lab 3: raw pixels against RBM features": (lambda _, end: 0.88 < end.accuracy_pixels < 0.925),
}
# Where the words speak of most runs, the one that the class sees should be among those.
AS_STAGED = {
    "Annealing": (lambda _, end: lowest(end)),
    "Lab 2: annealing against hill climbing": (the_tour_adds_up),
}
ANSWERS = {
    "What is a sample worth?": ("a few hundred"),
    "Two variables: a conditional": (0.2 / (0.2 + 0.3)),
    "One flip": (1.2 - 2 * 1.5),
    "One neuron, both ways": (sigmoid(3)),
    "How high can the likelihood go?": (r"$\ln (1/4) = {-}1.39$"),
    "A discriminative model knows the posterior": (2 / 3),
    "How far apart are two distributions?": ("larger"),
    "Playing the game": (0.5),
    "Lab 1: is bigger better?": ("hardly any"),
    "Lab 3: raw pixels against RBM features": ("clearly better"),
}
TRIES = {  # beside those in of_tries.py
    "step on, and check neuron 2 in the same way.": neuron_2_follows_the_sigmoid,
}
