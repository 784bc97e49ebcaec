"""Each scene produces what its caption claims."""

import itertools
import math

import numpy as np
import pytest

from simulator import Exact, anneal
from simulator.boltzmann.greedy_against_annealing import racing
from simulator.experiments.learning.events import SetCue, SetLearningMode
from simulator.experiments.search.puzzles import queens, salesman
from simulator.runs.scenes import bundled_scene

PUBLISHED_SHIFTER = [0.50, 0.71, 0.81, 0.86, 0.89, 0.82, 0.66]


def finished(name, **changes):
    experiment = bundled_scene(name).varied(changes).experiment()
    experiment.advance(experiment.ticks_to_finish())
    return experiment


def race_of(name, **changes):
    snapshot = bundled_scene(name).varied(changes).experiment().snapshot()
    *_, race = racing(snapshot.network, snapshot.schedule, 200, seed=snapshot.seed)
    return race.successes(race.greedy), race.successes(race.annealed)


def test_the_necker_cube_has_two_readings_and_a_clamp_decides():
    puzzle = bundled_scene("necker-cube").make_setup().puzzle
    network, exact = puzzle.problem.network, Exact(puzzle.problem.network, 0)
    lowest = exact.states(np.flatnonzero(exact.probabilities))
    assert sorted(puzzle.picture.reading(state > 0) for state in lowest) == [0, 1]
    assert puzzle.picture.reading(anneal(network, clamp={"a": 1}).best_state > 0) == 1
    assert "seen from" in finished("necker-cube").verdict()


def test_no_state_of_the_frustrated_net_pleases_every_weight():
    snapshot = bundled_scene("frustrated").experiment().snapshot()
    for state in Exact(snapshot.network).states():
        assert (snapshot.network.weights * np.outer(state, state) < 0).any()
    assert len(snapshot.histogram.space.landscape.minima) >= 3


@pytest.mark.parametrize("name", ["frustrated", "max-cut", "eight-queens", "salesman"])
def test_annealing_beats_greedy_descent(name):
    greedy, annealed = race_of(name)
    assert annealed >= max(100, 2 * greedy)


@pytest.mark.parametrize(("name", "sweeps"), [("max-cut", 4), ("salesman", 20)])
def test_hasty_annealing_does_worse(name, sweeps):
    assert race_of(name, sweeps=sweeps)[1] < 0.8 * race_of(name)[1]


def test_the_lowest_states_of_small_puzzles_are_their_solutions():
    board = Exact(queens(4).problem.network, 0)
    assert (board.energies.min(), np.count_nonzero(board.probabilities)) == (-4, 2)
    square = salesman([[0, 0], [1, 1], [0, 1], [1, 0]])
    tours = Exact(square.problem.network, 0)
    lowest = tours.states(np.flatnonzero(tours.probabilities))
    assert [square.picture.length(state > 0) for state in lowest] == [4] * 8


def test_the_puzzles_are_solved_as_they_open():
    assert "solved: 8 queens" in finished("eight-queens").verdict()
    assert "the shortest tour" in finished("salesman").verdict()
    cut = finished("max-cut")
    snapshot = cut.snapshot()
    pairs = itertools.combinations(range(20), 2)
    crossing = sum(
        snapshot.network.weights[j, i] != 0 and snapshot.state[j] != snapshot.state[i]
        for j, i in pairs
    )
    assert cut.metrics()["cut"] == crossing
    assert snapshot.energy == Exact(snapshot.network).energies.min()


@pytest.mark.parametrize(
    ("name", "bound"),
    [
        ("visible-only", 0.1),
        ("parity-hidden", 0.06),
        ("bars-and-stripes", 0.1),
        ("your-patterns", 0.15),
    ],
)
def test_learning_scenes_fit_their_data(name, bound):
    assert finished(name).metrics()["kl"] < bound


def test_parity_without_hidden_units_ends_at_ln_2():
    assert finished("parity-visible").metrics()["kl"] == pytest.approx(math.log(2), abs=0.01)


def test_the_parity_net_completes_the_third_bit():
    experiment = finished("parity-hidden")
    for first, second in itertools.product((0, 1), repeat=2):
        experiment.apply(SetCue((first, second, -1)))
        experiment.advance(200 * experiment.step_schedule.length)
        mean = experiment.snapshot().completion_mean
        assert mean == pytest.approx([first, second, first ^ second], abs=0.2)


def test_the_bars_net_dreams_bars_and_stripes():
    experiment = finished("bars-and-stripes")
    experiment.apply(SetLearningMode("dream"))
    experiment.advance(24 * experiment.step_schedule.length)
    snapshot = experiment.snapshot()
    known = {row.tobytes() for row in snapshot.task.data.on}
    assert len(known) == 14
    assert sum(dream.tobytes() in known for dream in snapshot.completions) >= 20


@pytest.mark.parametrize(("name", "codes"), [("encoder-4-2-4", 4), ("encoder-8-3-8", 8)])
def test_the_encoders_find_their_codes(name, codes):
    experiment = finished(name)
    assert experiment.metrics()["distinct_codes"] == codes
    assert not experiment.snapshot().network.weights[:codes, codes : 2 * codes].any()


def test_the_shifter_is_as_accurate_as_published():
    metrics = finished("shifter").metrics()
    for bits, published in enumerate(PUBLISHED_SHIFTER, start=1):
        assert metrics[f"accuracy_{bits}"] >= published
