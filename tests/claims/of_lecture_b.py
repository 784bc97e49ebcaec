"""What each live step of lecture-b shows, and the answer to its question, by its title."""

import math

import numpy as np
from pytest import approx  # noqa: PT013
from scipy.special import expit

from simulator import Exact
from simulator.lessons.quantities import quantity
from tests.claims.of_tries import likelihood
from tests.claims.outcomes import (
    SIGMA_3,
    annealing_wins,
    dreamt,
    independent,
    lowest,
    mean_field_settles,
    phases_then_update,
    recalled,
    repaired,
)


def number(stop, name):
    return quantity(stop.experiment, name)


def stores(_, one, end):
    first, second, change = one.view.growth
    deeper = end.view.energies[-1] < end.view.energies[0]
    return {first, second} == {0, 1} and change > 0 and deeper.all()


def heat_frees_it(stuck, warm, cool):
    in_a_mixture = stuck.restless == 0 and stuck.view.likeness.kind == "mixture"
    return in_a_mixture and warm.restless > 0 and cool.view.overlaps.max() == 1


def settles_on_a_cube(start, end):
    signs_as_said = number(start, "weight A B") > 0 > number(start, "weight A a")
    return signs_as_said and lowest(end) and "seen from" in end.experiment.verdict()


def digs_valleys(start, end):
    fit = end.view.assessment.fit
    data, model = fit.data_probabilities, fit.visible_probabilities
    first, second = np.triu_indices(9, 1)
    in_line = (first // 3 == second // 3) | (first % 3 == second % 3)
    signs_as_said = ((end.view.network.weights[first, second] > 0) == in_line).all()
    in_the_valleys = model[data > 0].min() > model[data == 0].max()
    return start.largest_weight == 0 and end.kl < 0.2 and signs_as_said and in_the_valleys


def follows_the_sigmoid(_, end):
    update = end.view.details
    by_the_draw = (end.view.state[update.unit] == 1) == (end.draw < end.probability)
    return update.unit == 1 and by_the_draw and end.probability == approx(expit(4 - 2.2))


def is_the_likeliest(start):
    exact = Exact(start.view.network)
    likeliest = exact.states(np.array([exact.probabilities.argmax()]))
    return lowest(start) and likeliest.tolist() == [[1, 1, 0]]


def gap_is_the_input(start):
    gap = number(start, "energy 1=off") - number(start, "energy 1=on")
    return gap == approx(number(start, "input 1")) == 3


def flows_balance(start):
    seldom_off = number(start, "P 1=off rest") < 0.05 < 0.4 < number(start, "P 1=on rest")
    return seldom_off and number(start, "flow 1=on") == approx(number(start, "flow 1=off"))


def cold_keeps_to_the_lowest(_, end):
    cold, hot = (run.state.counts for run in (end.experiment, end.experiment.twin))
    ground = Exact(end.view.network).energies.argmin()
    return cold[ground] > 2 * hot[ground] and hot.min() > 0.03 * hot.sum()


def pulls_pushes_and_balances(_, clamped, free, end):
    fit = end.view.assessment.fit
    data, model = fit.data_probabilities, fit.visible_probabilities
    in_turn = clamped.view.rho_minus is None and free.view.rho_minus is not None
    in_the_valleys = model[data > 0].min() > model[data == 0].max()
    return in_turn and (data > 0).sum() == 3 and in_the_valleys and abs(data - model).max() < 0.05


def spreads_evenly(_, end):
    return abs(end.view.assessment.fit.visible_probabilities - 1 / 8).max() < 0.04


def one_phase_a_click(*stops):
    *_, clamped, free, _ = stops
    all_vectors_done = clamped.view.rho_plus[0, 1] == 1 / 4  # both are on in the last alone
    return all_vectors_done and free.view.rho_minus is not None and phases_then_update(*stops)


def slope_is_the_difference(start):
    difference = number(start, "rho_plus v1 h1") - number(start, "rho_minus v1 h1")
    return number(start, "slope v1 h1") == approx(difference) and difference < 0


def is_a_product(start):
    each = [number(start, f"P h{j}=on | rest") for j in (1, 2, 3)]
    return number(start, "P h1=on h2=on h3=on | rest") == approx(math.prod(each))


def favours_the_digit(start, _, end):
    batch = end.view.active.contrast

    def lead(stop):
        free_energy = stop.view.active.rbm.free_energy
        return (free_energy(batch.fantasy.states) - free_energy(batch.data)).item()

    return lead(end) > lead(start)


def gradient_vanishes(_, end):
    pretrained, random = end.view.monitors[-1].gradients
    shrinks = (np.diff(random) > 0).all() and random[0] < pretrained[0] / 100
    return shrinks and 0.85 < end.accuracy_pretrained < 0.93


CLAIMS = {
    "Hebb's rule": stores,
    "Associative memory": recalled,
    "From Hopfield to Boltzmann": heat_frees_it,
    "The Ising model": lambda hot, edge, cold: cold.energy < -1.8 < edge.energy < -1 < hot.energy,
    "Weights are constraints": settles_on_a_cube,
    "The first problem: search": lambda _, end: "solved: 8 queens" in end.experiment.verdict(),
    "The second problem: learning": digs_valleys,
    "Search in use: a hidden half": repaired,
    "Search in use: a corrupted image": repaired,
    r"The sigmoid $\sigma$": lambda start: start.temperature == 1,  # so that the curve is σ itself
    "The sigmoid, with numbers": lambda start: number(start, "input 3") > 0,
    "One neuron's update": follows_the_sigmoid,
    "The energy of a state": lambda start: start.view.state.tolist() == [1, 1, 0],
    "Lower energy, higher probability": is_the_likeliest,
    "From the joint to the sigmoid": lambda start: (
        number(start, "P 1=on | rest") == approx(SIGMA_3)
    ),
    "The energy gap is local": gap_is_the_input,
    "One neuron, both ways": gap_is_the_input,
    "Equilibrium, by detailed balance": lambda start: (
        number(start, "odds 1 | rest") == approx(math.exp(number(start, "input 1")))
    ),
    "Detailed balance, with numbers": lambda start: (
        flows_balance(start) and gap_is_the_input(start)
    ),
    "Equilibrium, in any order": lambda _, *both: all(k.total_variation < 0.03 for k in both),
    "Hot against cold": cold_keeps_to_the_lowest,
    "Simulated annealing": annealing_wins,
    "KL, with numbers": lambda start: start.kl > 0,
    "Learning parity": spreads_evenly,
    "Hidden neurons": lambda _, end: end.kl < 0.2,
    "The likelihood of the data": lambda start: (
        start.kl == approx(-number(start, "data_entropy") - start.log_likelihood)
    ),
    "The likelihood, with numbers": lambda start: start.view.network.size == 4,  # 16 states
    "The slope of a log-sum": slope_is_the_difference,
    "The gradient: clamped less free": slope_is_the_difference,
    "The gradient, with numbers": lambda start: (
        slope_is_the_difference(start)
        and number(start, "mean v1 h1 | v1=on v2=on v3=off") == approx(SIGMA_3)
    ),
    "What learning does": pulls_pushes_and_balances,
    "The 1983 procedure": one_phase_a_click,
    "What it can invent: an encoder": lambda start, _: start.distinct_codes == 1,
    "The price of an exact gradient": lambda start: (
        start.view.rho_minus[0, 1] == approx(number(start, "mean v1 v2"))
    ),
    "One optimum, or many": lambda one, other: (
        one.view.seed != other.view.seed and abs(one.kl - other.kl) < 0.002
    ),
    "The restricted Boltzmann machine": independent,
    "Why an RBM's hidden neurons are independent": is_a_product,
    "The product, with numbers": is_a_product,
    "Contrastive divergence": favours_the_digit,
    "Persistent chains": lambda _, cd, pcd: likelihood(pcd) > likelihood(cd) + 5,
    "Stacking": lambda one, two, end: (
        (one.stage, two.stage) == (1, 2) and end.accuracy_pretrained > 0.93
    ),
    "Why pretrain?": gradient_vanishes,
    "A deep belief net": dreamt,
    "A deep Boltzmann machine": lambda start: mean_field_settles(start, start),
}
# Where the words speak of most runs, the one that the class sees should be among those.
AS_STAGED = {
    "From Hopfield to Boltzmann": lambda _, warm, __: (
        warm.best_overlap < 0.85
    ),  # speckles to be seen
    "Simulated annealing": lambda _, frozen, annealed: (
        lowest(annealed) and frozen.energy > annealed.energy + 3
    ),
}
ANSWERS = {
    "The first problem: search": "$-8$",
    "The energy of a state": 1 + 2.2 - 4,
    "One neuron, both ways": SIGMA_3,
    "Learning parity": "no better than guessing",
    "What it can invent: an encoder": 4,
    "The restricted Boltzmann machine": "not at all",
    "The product, with numbers": expit(-0.5) * expit(1.5) * (1 - expit(0.5)),
    "Why pretrain?": "little better than guessing",
}
TRIES = {  # beside those in of_tries.py
    "step on, and see the other neurons take their turns.": lambda run: (
        [run.step().view.details.unit for _ in range(2)] == [2, 0]
    ),
    "step by sweep at a higher temperature, and every memory melts.": lambda run: (
        run.set(temperature=1.5).step(30, "sweep").best_overlap < 0.5
    ),
    "press V, and add a layer under the diagram.": None,
    "press V and play, to compare what the two rebuild and dream.": None,
}
