"""What each step of the bundled lessons promises to show, and the answer to its question."""

import math

import numpy as np
from pytest import approx  # noqa: PT013

from simulator import Exact, ExactFit
from simulator.files.bundled import bundled_model
from simulator.lessons.lesson_files import BUNDLED, bundled_lesson
from simulator.lessons.staging import scene_of_step
from tests.claims.of_scenes import crossings
from tests.claims.of_tries import TRIES, likelihood
from tests.claims.player import Player, race_of
from tests.support import parity_rows

SIGMA_3 = 1 / (1 + math.exp(-3))


class Stop:
    """The scene as it opens, or after an action. Its readings are attributes."""

    def __init__(self, experiment):
        self.view, self.experiment = experiment.snapshot(), experiment.copy()
        vars(self).update(experiment.readings())


def lowest(stop):
    return stop.energy == approx(Exact(stop.view.network).energies.min())


def repaired(_, end):
    return end.wrong_pixels < 0.8 * end.wrong_without_model


def recalled(start, end):
    return start.best_overlap < 0.7 and end.best_overlap == 1 and end.energy < start.energy


def matched(*stops):
    return (
        stops[-1].kl < 0.1 and abs(stops[-1].view.rho_plus - stops[-1].view.rho_minus).max() < 0.2
    )


def dreamt(_, end):
    judge = bundled_model("classifier")
    return (judge.classify(end.view.dreams.pixels()) == judge.classes).sum() >= 7


def on_the_ring(start, end):
    return start.good < 0.3 < 0.8 < end.good and end.covered > 0.7


def independent(start, end):
    return start.dependence > 0.05 and end.dependence < 1e-12 and end.edges_cut == 9


def both_phases(_, *stops):
    clamped = [stop.view for stop in stops if stop.view.rho_minus is None]
    return clamped and clamped[-1].rho_plus is not None and stops[-1].view.rho_minus is not None


def phases_then_update(*stops):
    return stops[-2].epoch == 0 and stops[-1].epoch == 1 and both_phases(*stops)


def near_the_limit(_, end):
    fit = ExactFit(end.view.network, parity_rows(3))
    return math.log(1 / 4) - 0.1 < fit.log_likelihood == approx(end.log_likelihood)


def mean_field_settles(_, end):
    gains = np.diff(end.view.comparison.bounds)
    return abs(gains[-1]) < 0.05 * gains[0]


def annealing_wins(*stops):
    greedy, annealed = race_of(stops[-1].view)
    return annealed > max(0.5, 2 * greedy)


CLAIMS = {
    "Welcome": lambda _, end: lowest(end) and "seen from" in end.experiment.verdict(),
    "Every number can be checked": lambda _, one, end: one.z == 1.5 and end.total_variation < 0.05,
    "It learns": matched,
    "It remembers": repaired,
    "It dreams": dreamt,
    "Now it is yours": on_the_ring,
    "The Boltzmann machine": lambda _, end: end.view.network.visible == end.view.network.size - 3,
    "Its goal: completing deficient input": repaired,
    "Its forerunner, the Hopfield net": recalled,
    "Gibbs sampling": lambda *stops: stops[-1].acceptance == 1,
    "Two variables: direct sampling": lambda *stops: stops[-1].direct_total_variation < 0.04,
    "Two variables: Gibbs sampling": lambda *stops: stops[-1].row1_given_column1 == approx(0.4),
    "Two phases: waking and sleep": both_phases,
    "The energy of a state": lambda start, _: (
        start.energy == approx(1.2)
        and start.view.state.tolist() == [-1, 1, -1]
        and start.view.network.biases.tolist() == [0, 0.2, -0.4]
    ),
    "The Gibbs distribution": lambda _, few, many: (
        many.total_variation < 0.03 < few.total_variation
    ),
    "From the joint to the sigmoid": lambda _, end: end.z == 1.5,
    "Annealing": annealing_wins,
    "The visible marginal and the likelihood": near_the_limit,
    "The gradient: ρ⁺ − ρ⁻": lambda *stops: phases_then_update(*stops[:4]) and matched(*stops),
    "Why it is slow": independent,
    "Discriminative or generative": lambda _, drawn, __: drawn.total_variation < 0.06,
    "From noise to samples": on_the_ring,
    "KL divergence": lambda start, _: 0 < start.kl_forward < start.kl_reverse / 2,
    "Expectation-maximisation": lambda *s: np.diff([k.log_likelihood for k in s]).min() >= 0,
    "Generative adversarial nets": lambda start, end: end.js < 0.03 < start.js,
    "Metropolis: step size, length, burn-in": lambda _, small, middle, large: (
        4 * crossings(small) < crossings(middle) and large.acceptance < 0.05
    ),
    "Annealing against hill climbing": annealing_wins,
    "Raw pixels against RBM features": lambda _, end: 0.88 < end.accuracy_pixels < 0.925,
    "Hebb's rule": lambda _, __, end: (end.view.energies[-1] < end.view.energies[0]).all(),
    "Associative memory": recalled,
    "From Hopfield to Boltzmann": lambda _, stuck, __, end: (
        stuck.restless == 0 and stuck.best_overlap < 0.6 and end.best_overlap == 1
    ),
    "The Ising model": lambda _, hot, edge, cold: (
        cold.energy < -1.8 < edge.energy < -1 < hot.energy
    ),
    "Weights are constraints": lambda _, end: lowest(end),
    "The first problem: search": lambda _, end: "solved: 8 queens" in end.experiment.verdict(),
    "The second problem: learning": lambda start, end: start.largest_weight == 0 and end.kl < 0.2,
    "Search in use: a hidden half": repaired,
    "Search in use: a corrupted image": repaired,
    "One neuron's update": lambda start, end: start.view.network.biases[0] == -1 and end.z == 3,
    "Energy and probability": lambda _, end: end.view.network.biases[:2] == approx([-1, -2.2]),
    "Equilibrium, in any order": lambda _, *both: all(k.total_variation < 0.03 for k in both),
    "Simulated annealing": annealing_wins,
    "What pairs cannot say": lambda _, end: abs(end.view.rho_plus - end.view.rho_minus).max() < 0.1,
    "Hidden neurons": lambda _, end: end.kl < 0.2,
    "The 1983 procedure": phases_then_update,
    "What it can invent: an encoder": lambda start, _: start.distinct_codes == 1,
    "Exact learning": lambda _, one, other: (
        one.view.seed != other.view.seed and abs(one.kl - other.kl) < 0.002
    ),
    "The restricted Boltzmann machine": independent,
    "Contrastive divergence": lambda *stops: stops[-1].free_energy < stops[0].free_energy,
    "Persistent chains": lambda _, cd, pcd: likelihood(pcd) > likelihood(cd) + 5,
    "Stacking": lambda _, one, two, end: (
        (one.stage, two.stage) == (1, 2) and end.accuracy_pretrained > 0.93
    ),
    "Why pretrain?": lambda _, end: 0.85 < end.accuracy_pretrained < 0.93,
    "A deep belief net": dreamt,
    "A deep Boltzmann machine": mean_field_settles,
}
# Where the words speak of most runs, the one that the class sees should be among those.
AS_STAGED = {
    "Annealing": lambda _, end: lowest(end),
    "Annealing against hill climbing": lambda _, end: "shortest tour" in end.experiment.verdict(),
    "Simulated annealing": lambda _, frozen, annealed: lowest(annealed) and not lowest(frozen),
}
ANSWERS = {
    "Gibbs sampling": "a few hundred",
    "Two variables: Gibbs sampling": "on the joint",
    "The energy of a state": 1.2 - 2 * 1.5,
    "From the joint to the sigmoid": SIGMA_3,
    "The visible marginal and the likelihood": math.log(1 / 4),
    "Discriminative or generative": 1 / 4,
    "KL divergence": 0,
    "Generative adversarial nets": 0.5,
    "Metropolis: step size, length, burn-in": "hardly any",
    "Raw pixels against RBM features": "clearly more",
    "Hebb's rule": 3,
    "The first problem: search": -8,
    "One neuron's update": SIGMA_3,
    "Energy and probability": 1 + 2.2 - 4,
    "What pairs cannot say": math.log(2),
    "What it can invent: an encoder": 4,
    "The restricted Boltzmann machine": 0,
    "Why pretrain?": "little better than chance",
}
STEPS = {step.title: (name, step) for name in BUNDLED for step in bundled_lesson(name).steps}


def step_claims(title, seed=None):
    """Plays a step out, then follows its suggestion. Yields each part, and whether it held."""
    name, step = STEPS[title]
    run = Player(scene_of_step(bundled_lesson(name), step), seed)
    stops = [Stop(run.experiment), *(Stop(run.act(action).experiment) for action in step.actions)]
    yield "what it shows", CLAIMS[title](*stops)
    if seed is None and title in AS_STAGED:
        yield "the run on show is a typical one", AS_STAGED[title](*stops)
    if question := step.question:
        value = getattr(stops[-1], question.measure)
        if question.choices:
            yield question.ask, question.choice_for(value) == ANSWERS[title]
        else:
            yield question.ask, abs(value - ANSWERS[title]) <= question.within
    if step.try_ and (comes_true := TRIES[step.try_]):
        yield step.try_, comes_true(run)
