"""The ledger of a weight, and the energies of the visible states."""

import itertools

import numpy as np
import pytest

from simulator import Exact
from simulator.boltzmann.patterns import as_patterns
from simulator.experiments.learning.landscape import forces_of, free_energies
from simulator.runs.learning_scenes import scene_for_network
from simulator.runs.scenes import bundled_scene
from tests.simulator.test_learning_own_network import GAPPED, ROWS, by_hand, own_network

SETTINGS = [
    {"estimator": "exact"},
    {"estimator": "annealed", "noise_on": 0.2, "order": "random"},
    {"estimator": "persistent", "batch": 2},
]


def experiment_on(rows, states="pm1", **settings):
    scene = scene_for_network(own_network(states), "mine", as_patterns(rows))
    return scene.varied({"repeats": 2, "annealing": "1@2", **settings}).experiment()


@pytest.mark.parametrize("settings", SETTINGS, ids=lambda settings: settings["estimator"])
@pytest.mark.parametrize(("rows", "states"), [(ROWS, "pm1"), (GAPPED, "01")])
def test_the_ledger_adds_up_to_rho_throughout_an_epoch(settings, rows, states):
    experiment = experiment_on(rows, states, **settings)
    length = experiment.step_schedule.length
    experiment.advance(length)
    for ticks in np.diff(np.unique(np.linspace(0, length, 13).astype(int))).tolist():
        experiment.advance(ticks)
        snapshot = experiment.snapshot()
        for j, i in itertools.combinations_with_replacement(range(5), 2):
            rhos = snapshot.rho_plus, snapshot.rho_minus
            for account, rho in zip(snapshot.ledger(j, i), rhos, strict=True):
                assert (account is None) == (rho is None)
                if account:
                    assert account.terms.sum() == pytest.approx(rho[j, i], abs=1e-12)


def test_the_ledger_has_each_patterns_own_exact_mean():
    experiment = experiment_on(GAPPED)
    experiment.advance(1)
    account, _ = experiment.snapshot().ledger(1, 4)
    means = [by_hand(own_network(), [row])[0][1, 4] for row in GAPPED[1:]]
    assert account.means == pytest.approx(means)
    assert account.shares == pytest.approx([0.4, 0.2, 0.2, 0.2])


def test_the_ledger_counts_the_products_that_stepping_shows():
    experiment = experiment_on(ROWS, estimator="annealed")
    plan = experiment.state.learner.plans[0]
    seen = np.zeros((3, 2))
    for tick in range(plan.length):
        experiment.advance(1)
        within = tick % plan.run_length
        if plan.measured(within + 1) > plan.measured(within):
            snapshot = experiment.snapshot()
            seen[snapshot.pattern, int(np.ptp(snapshot.moment.activity[3:]))] += 1
    assert seen.any(axis=0).all()
    assert np.array_equal(experiment.snapshot().ledger(3, 4)[0].outcomes, seen)


def test_the_forces_on_the_free_energies_are_the_learning_rule():
    experiment = experiment_on(GAPPED, rate=1e-6)
    experiment.advance(3)
    snapshot = experiment.snapshot()
    codes = np.arange(8)
    before = free_energies(own_network(), 1, codes)
    model = Exact(own_network())
    assert before == pytest.approx(-np.log(np.exp(-model.energies).reshape(8, 4).sum(axis=1)))
    forces = forces_of(snapshot.learner, snapshot.exact_before)
    work = (forces.up - forces.down) @ (free_energies(snapshot.network, 1, codes) - before)
    assert work == pytest.approx(np.sum(np.triu(snapshot.update.step) ** 2) / 1e-6, rel=1e-4)


def test_in_its_scene_the_arrows_come_to_match_and_the_data_lies_lowest():
    experiment = bundled_scene("what-learning-does").experiment()
    experiment.advance(experiment.ticks_to_finish())
    snapshot = experiment.snapshot()
    forces = forces_of(snapshot.learner, snapshot.exact_before)
    assert forces.up == pytest.approx(forces.down, abs=0.02)
    assert free_energies(snapshot.network, 1, np.arange(8)).argsort()[:3].tolist() == [6, 3, 1]
