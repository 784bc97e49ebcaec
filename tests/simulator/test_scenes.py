"""Each scene produces what its caption claims, and what its suggestion implies.

`python -m tests.benchmarks DATA claims` checks the same over many seeds.
"""

import itertools

import numpy as np
import pytest

from simulator import Exact, anneal
from simulator.experiments.search.puzzles import queens, salesman
from simulator.runs.scenes import bundled_scene, bundled_scenes
from tests.claims.of_scenes import SCENES, scene_claims
from tests.claims.player import race_of


def finished(name, **changes):
    experiment = bundled_scene(name).varied(changes).experiment()
    experiment.advance(experiment.ticks_to_finish())
    return experiment


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_does_what_it_says_and_suggests(name):
    scene = bundled_scene(name)
    claims = dict(scene_claims(name))
    assert [words for words, held in claims.items() if not held] == []
    text = f"{scene.caption} {scene.suggestion}"
    assert [words for words in claims if words not in text] == [], "the scene says other words now"
    assert any(words in scene.suggestion for words in claims), "its suggestion is not followed"


def test_every_scene_with_a_suggestion_has_an_entry():
    """The stack's scenes and the GAN's are followed in those tabs' own tests."""
    scenes = bundled_scenes().values()
    suggesting = {s.name for s in scenes if s.suggestion and s.tab not in ("stack", "gan")}
    assert suggesting == set(SCENES)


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
    greedy, annealed = race_of(bundled_scene(name).experiment().snapshot())
    assert annealed >= max(0.5, 2 * greedy)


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
