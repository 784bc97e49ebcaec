"""What each live step of lecture-a shows, and the answer to its question, by its title."""

import math

import numpy as np
from pytest import approx  # noqa: PT013

from tests.claims.of_scenes import crossings
from tests.claims.outcomes import (
    SIGMA_3,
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

CLAIMS = {
    "The Boltzmann machine": (lambda _, end: end.view.network.visible == end.view.network.size - 3),
    "Its goal: completing deficient input": (repaired),
    "Its forerunner, the Hopfield net": (recalled),
    "Gibbs sampling": (lambda *stops: stops[-1].acceptance == 1),
    "Two variables: direct sampling": (lambda *stops: stops[-1].direct_total_variation < 0.04),
    "Two variables: Gibbs sampling": (lambda *stops: stops[-1].row1_given_column1 == approx(0.4)),
    "Two phases: waking and sleep": (both_phases),
    "The energy of a state": (
        lambda start, _: (
            start.energy == approx(1.2)
            and start.view.state.tolist() == [-1, 1, -1]
            and start.view.network.biases.tolist() == [0, 0.2, -0.4]
        )
    ),
    "The Gibbs distribution": (
        lambda _, few, many: many.total_variation < 0.03 < few.total_variation
    ),
    "From the joint to the sigmoid": (lambda _, end: end.z == 1.5),
    "Annealing": (annealing_wins),
    "The visible marginal and the likelihood": (near_the_limit),
    "The gradient: ρ⁺ − ρ⁻": (lambda *stops: phases_then_update(*stops[:4]) and matched(*stops)),
    "Why it is slow": (independent),
    "Discriminative or generative": (lambda _, drawn, __: drawn.total_variation < 0.06),
    "From noise to samples": (on_the_ring),
    "KL divergence": (lambda start, _: 0 < start.kl_forward < start.kl_reverse / 2),
    "Expectation-maximisation": (lambda *s: np.diff([k.log_likelihood for k in s]).min() >= 0),
    "Generative adversarial nets": (lambda start, end: end.js < 0.03 < start.js),
    "Metropolis: step size, length, burn-in": (
        lambda _, small, middle, large: (
            4 * crossings(small) < crossings(middle) and large.acceptance < 0.05
        )
    ),
    "Annealing against hill climbing": (annealing_wins),
    "Raw pixels against RBM features": (lambda _, end: 0.88 < end.accuracy_pixels < 0.925),
}
# Where the words speak of most runs, the one that the class sees should be among those.
AS_STAGED = {
    "Annealing": (lambda _, end: lowest(end)),
    "Annealing against hill climbing": (lambda _, end: "shortest tour" in end.experiment.verdict()),
}
ANSWERS = {
    "Gibbs sampling": ("a few hundred"),
    "Two variables: Gibbs sampling": ("on the joint"),
    "The energy of a state": (1.2 - 2 * 1.5),
    "From the joint to the sigmoid": (SIGMA_3),
    "The visible marginal and the likelihood": (math.log(1 / 4)),
    "Discriminative or generative": (1 / 4),
    "KL divergence": (0),
    "Generative adversarial nets": (0.5),
    "Metropolis: step size, length, burn-in": ("hardly any"),
    "Raw pixels against RBM features": ("clearly more"),
}
TRIES = {}  # beside those in of_tries.py
