"""Outcomes that steps of several lessons promise. Each takes the `Stop`s of a step."""

import math

import numpy as np
from pytest import approx  # noqa: PT013

from simulator import Exact, ExactFit
from simulator.files.bundled import bundled_model
from tests.claims.player import race_of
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
