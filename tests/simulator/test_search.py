import math

import numpy as np
import pytest

from simulator import InputError
from simulator.core.events import SetParameters
from simulator.experiments.network_edits import SetWeight
from simulator.experiments.search import edits
from simulator.experiments.search.events import AnnealAgain, HoldTemperature
from simulator.runs.scenes import bundled_scene
from tests.support import plain_energy


@pytest.fixture
def search():
    return bundled_scene("three-units").experiment()


def test_the_first_update_is_the_lectures_worked_example(search):
    search.advance(1)
    details = search.snapshot().details
    assert (details.unit, details.field) == (0, 1.5)
    assert round(details.probability, 4) == 0.9526


@pytest.mark.parametrize("states", ["pm1", "01"])
@pytest.mark.parametrize("rule", ["gibbs", "metropolis"])
def test_every_number_of_an_update_checks_by_hand(states, rule):
    search = bundled_scene("frustrated").varied({"states": states, "rule": rule}).experiment()
    for _ in range(100):
        before = search.snapshot()
        search.advance(1)
        after = search.snapshot()
        w, flipped = after.details, before.state.copy()
        flipped[w.unit] = 1 + w.off - w.before
        cost = plain_energy(before.network, flipped) - before.energy
        assert w.temperature == after.temperature == after.schedule[(after.tick - 1) // 7]
        assert w.field == pytest.approx(w.weights @ w.inputs + w.bias)
        assert w.flip_cost == pytest.approx(cost)
        assert w.energy_change == pytest.approx(after.energy - before.energy)
        assert after.trace[-1, 1] == pytest.approx(after.energy)
        if rule == "gibbs":
            chance = 1 / (1 + math.exp(cost / w.temperature))
            assert w.probability == pytest.approx(1 - chance if w.before == 1 else chance)
            assert (w.after == 1) == (w.draw < w.probability)
        else:
            chance = min(1, math.exp(-cost / w.temperature)) if w.field else 0.5
            assert w.probability == pytest.approx(chance)
            assert (w.after != w.before) == (w.draw < w.probability)


def test_switching_notation_changes_neither_the_run_nor_the_counts(search):
    twin = search.copy()
    for experiment in (search, twin):
        experiment.advance(100)
    twin.apply(SetParameters({"states": "01"}))
    for experiment in (search, twin):
        experiment.advance(500)
    assert np.array_equal(search.snapshot().histogram.counts, twin.snapshot().histogram.counts)
    assert twin.snapshot().network.weights[0, 1] == 4


def test_counts_converge_and_start_again_when_the_distribution_changes(search):
    search.advance(60_000)
    assert search.metrics()["total_variation"] < 0.02
    for event in (HoldTemperature(2.0), SetWeight("1", "1", 1.0), edits.ToggleClamp("2")):
        search.apply(event)
        assert search.snapshot().histogram.samples == 0
        search.advance(60_000)
        assert search.metrics()["total_variation"] < 0.02


@pytest.mark.parametrize(
    "edit",
    [
        edits.Flip("2"),
        edits.ToggleClamp("2"),
        edits.ToggleHidden("1"),
        SetWeight("3", "1", 0.0),
        SetWeight("2", "2", 7.0),
        edits.AddUnit("x"),
        edits.RemoveUnit("1"),
    ],
)
def test_each_edit_can_be_undone_and_redone(search, edit):
    def design():
        s = search.snapshot()
        parts = (s.network.weights, s.network.biases, s.state, s.clamped)
        return s.network.names, s.network.visible, [part.tolist() for part in parts]

    search.advance(7)
    before = design()
    search.apply(edit)
    edited = design()
    assert edited != before
    search.apply(edits.Undo())
    assert design() == before
    search.apply(edits.Redo())
    assert design() == edited


def test_hiding_keeps_the_order_of_listing_and_sweeping(search):
    untouched = search.copy()
    search.apply(edits.ToggleHidden("1"))
    network = search.snapshot().network
    assert network.names == ("1", "2", "3")
    assert network.is_hidden.tolist() == [True, False, False]
    for each in (search, untouched):
        each.advance(50)
    assert search.snapshot().trace.tolist() == untouched.snapshot().trace.tolist()


def test_the_model_that_leaves_search_lists_hidden_units_last(search):
    search.apply(edits.ToggleHidden("1"))
    network = search.snapshot().machine()
    assert (network.names, network.visible) == (("2", "3", "1"), 2)
    assert network.weights[2].tolist() == [1, -0.5, 0]


def test_a_new_unit_follows_the_last_visible_one(search):
    search.apply(edits.ToggleHidden("3"))
    search.apply(edits.AddUnit("x"))
    assert search.snapshot().network.names == ("1", "2", "x", "3")


def test_the_last_unit_stays_and_all_may_be_clamped(search):
    for edit in (edits.RemoveUnit("1"), edits.RemoveUnit("2"), edits.ToggleClamp("3")):
        search.apply(edit)
    search.advance(5)
    assert search.snapshot().state.tolist() == [-1]
    with pytest.raises(InputError, match="at least one"):
        search.apply(edits.RemoveUnit("3"))


def test_a_restart_keeps_the_network_and_the_start_but_not_later_meddling():
    search = bundled_scene("frustrated").experiment()
    search.apply(edits.Flip("a"))
    search.apply(edits.ToggleClamp("b"))
    start = search.snapshot()
    search.advance(50)
    for event in (edits.ToggleClamp("c"), HoldTemperature(9.0), SetWeight("a", "c", 3.0)):
        search.apply(event)
    search.restart(search.seed)
    again = search.snapshot()
    assert again.state.tolist() == start.state.tolist()
    assert again.clamped.tolist() == start.clamped.tolist()
    assert (again.temperature, again.network.weights[0, 2]) == (3, 3)


def test_the_schedule_is_followed_held_and_begun_again():
    changes = {"schedule": "linear", "start": 4, "end": 1, "sweeps": 4}
    search = bundled_scene("three-units").varied(changes).experiment()
    assert search.ticks_to_finish() == 12
    search.advance(18)
    assert search.snapshot().trace[1:-1:3, 2].tolist() == [4, 3, 2, 1, 1, 1]
    assert search.ticks_to_finish() is None
    search.apply(AnnealAgain())
    assert (search.snapshot().temperature, search.ticks_to_finish()) == (4, 12)
