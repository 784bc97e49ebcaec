"""What each live step of lecture-b shows, and the answer to its question, by its title."""

import math

from pytest import approx  # noqa: PT013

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

CLAIMS = {
    "Hebb's rule": (lambda _, __, end: (end.view.energies[-1] < end.view.energies[0]).all()),
    "Associative memory": (recalled),
    "From Hopfield to Boltzmann": (
        lambda _, stuck, __, end: (
            stuck.restless == 0 and stuck.best_overlap < 0.6 and end.best_overlap == 1
        )
    ),
    "The Ising model": (
        lambda _, hot, edge, cold: cold.energy < -1.8 < edge.energy < -1 < hot.energy
    ),
    "Weights are constraints": (lambda _, end: lowest(end)),
    "The first problem: search": (lambda _, end: "solved: 8 queens" in end.experiment.verdict()),
    "The second problem: learning": (lambda start, end: start.largest_weight == 0 and end.kl < 0.2),
    "Search in use: a hidden half": (repaired),
    "Search in use: a corrupted image": (repaired),
    "One neuron's update": (lambda start, end: start.view.network.biases[0] == -1 and end.z == 3),
    "Energy and probability": (lambda _, end: end.view.network.biases[:2] == approx([-1, -2.2])),
    "Equilibrium, in any order": (lambda _, *both: all(k.total_variation < 0.03 for k in both)),
    "Simulated annealing": (annealing_wins),
    "What pairs cannot say": (
        lambda _, end: abs(end.view.rho_plus - end.view.rho_minus).max() < 0.1
    ),
    "Hidden neurons": (lambda _, end: end.kl < 0.2),
    "The 1983 procedure": (phases_then_update),
    "What it can invent: an encoder": (lambda start, _: start.distinct_codes == 1),
    "Exact learning": (
        lambda _, one, other: one.view.seed != other.view.seed and abs(one.kl - other.kl) < 0.002
    ),
    "The restricted Boltzmann machine": (independent),
    "Contrastive divergence": (lambda *stops: stops[-1].free_energy < stops[0].free_energy),
    "Persistent chains": (lambda _, cd, pcd: likelihood(pcd) > likelihood(cd) + 5),
    "Stacking": (
        lambda _, one, two, end: (one.stage, two.stage) == (1, 2) and end.accuracy_pretrained > 0.93
    ),
    "Why pretrain?": (lambda _, end: 0.85 < end.accuracy_pretrained < 0.93),
    "A deep belief net": (dreamt),
    "A deep Boltzmann machine": (mean_field_settles),
}
# Where the words speak of most runs, the one that the class sees should be among those.
AS_STAGED = {
    "Simulated annealing": (lambda _, frozen, annealed: lowest(annealed) and not lowest(frozen)),
}
ANSWERS = {
    "Hebb's rule": (3),
    "The first problem: search": (-8),
    "One neuron's update": (SIGMA_3),
    "Energy and probability": (1 + 2.2 - 4),
    "What pairs cannot say": (math.log(2)),
    "What it can invent: an encoder": (4),
    "The restricted Boltzmann machine": (0),
    "Why pretrain?": ("little better than chance"),
}
TRIES = {}  # beside those in of_tries.py
