"""Training on several threads gives the bits of stepping pass by pass, and always ends."""

import contextlib
import itertools
import threading

import numpy as np
import pytest

from simulator import InputError, as_examples, train_stack
from simulator.deep import unwatched_batches, unwatched_descent
from simulator.deep.team import Team
from simulator.deep.train_stack import plan_for
from simulator.errors import DivergedError
from simulator.kernels import teamwork
from simulator.kernels.teamwork import FINISHED, take_share
from tests.support import fingerprint

LEVELS = np.random.default_rng(0).integers(0, 256, (450, 75), np.uint8) // 2 * (np.arange(75) % 2)
PLAIN = {"hidden": "170", "epochs": 2, "tuning_epochs": 2, "batch": 31, "then": "stop"}
UNSTABLE = {"optimiser": "sgd", "tuning_rate": 0.08, "tuning_decay": 100}


@pytest.fixture(autouse=True)
def share_small_models(monkeypatch):
    monkeypatch.setattr(unwatched_batches, "LEAST_SHARE", 1)
    monkeypatch.setattr("simulator.deep.team._LEAST_TIMED_SECONDS", np.inf)
    monkeypatch.setattr(unwatched_descent, "LEAST_SHARE", 1)


def trained(levels, settings, threads):
    """The plan at its end, and how many ticks were skipped. Without `threads`, none are."""
    examples = as_examples(levels, np.arange(len(levels)) % 3)
    plan = plan_for(examples, PLAIN | settings, 0, None)
    left, skipped = sum(plan.ticks_left()), 0
    with Team(threads or 1) as team, contextlib.suppress(DivergedError):
        while left:
            made = plan.advance(left if threads else 1, team)
            left -= made
            skipped += made > 1
    return plan, skipped


def state_of(plan):
    names = ("ticks", "rbm", "steps", "means", "chains", "contrast", "classifiers")
    return fingerprint([[getattr(each, name, None) for name in names] for each in plan.trainers])


@pytest.mark.parametrize(
    ("levels", "settings"),
    [
        (LEVELS, {}),
        (LEVELS, {"method": "cd", "k": 3, "gradient": "plain"}),
        (LEVELS, {"momentum": 0.5, "sparsity": 0.1, "k": 2}),
        (LEVELS, {"hidden": "65, 96", "labels": "joined", "batch": 3, "epochs": 1}),
        (255 - LEVELS, {"batch": 70, "rate": 1}),  # so many are on that BLAS takes over
        (LEVELS, {"rate": 100, "decay": 0.1}),
        (LEVELS, {"hidden": "40, 70", "then": "tune"}),
        (LEVELS, {"hidden": "40", "then": "race", "optimiser": "sgd", "tuning_decay": 0.01}),
        (LEVELS, {"hidden": "40", "then": "tune", "batch": 1, "dropout": 0, "epochs": 1}),
        (LEVELS, {"hidden": "48, 32", "then": "tune", "batch": 80, "tuning_decay": 0.01}),
        (LEVELS, {"hidden": "40, 9", "then": "tune", **UNSTABLE}),
    ],
)
def test_any_number_of_threads_gives_the_bits_of_stepping(levels, settings):
    stepped, _ = trained(levels, settings, None)
    diverges = 100 in settings.values()
    assert stepped.finished != diverges
    for threads in (1, 2, 3, 5):
        plan, skipped = trained(levels, settings, threads)
        assert skipped >= len(plan.trainers)
        assert state_of(plan) == state_of(stepped)


def test_parts_cover_everything_and_are_cut_between_tiles():
    for count, shares in itertools.product(range(1, 130), range(1, 7)):
        cuts = unwatched_descent.cuts_of(count, shares)
        assert (len(cuts), cuts[0], cuts[-1]) == (shares + 1, 0, count)
        assert cuts == sorted(cuts)
        assert all(cut % 12 == 0 or cut == count for cut in cuts)
    assert unwatched_descent.cuts_of(100, 2) == [0, 48, 100]


def test_a_script_chooses_the_threads_and_is_left_with_none():
    before = threading.active_count()
    one, three = (train_stack(LEVELS, 100, epochs=2, threads=count) for count in (1, 3))
    assert np.array_equal(one.layers[0].weights, three.layers[0].weights)
    assert threading.active_count() <= before
    with pytest.raises(InputError, match="threads"):
        train_stack(LEVELS, 100, threads=0)


def test_a_team_shrinks_on_busy_cores_and_grows_back():
    team, sizes = Team(5), []
    for running in (0.3, 0.3, 0.3, 0.8, 1, 1, 1):
        team.adapt(team.in_step, running)
        sizes.append(team.in_step)
    assert sizes == [2, 1, 1, 1, 2, 4, 5]


def test_the_shares_of_helpers_that_never_come_are_taken_over():
    board, taken = teamwork.new_board(2, 3), []
    while (share := take_share(board, 1, 3))[0] != FINISHED:
        taken.append(share)
        board[teamwork.DONE] += 1
    assert taken == [(0, 1), (0, 2), (0, 0), (1, 1), (1, 2), (1, 0)]


@pytest.mark.parametrize(("failing", "error"), [(1, MemoryError), (0, KeyboardInterrupt)])
def test_a_thread_that_fails_with_a_share_in_hand_ends_the_work_of_all(failing, error):
    board, has_share = teamwork.new_board(5, 3), threading.Event()

    def work(member):
        if member == failing:
            take_share(board, member, 3)
            has_share.set()
            raise error
        has_share.wait()
        return take_share(board, member, 3)[0] == FINISHED

    with pytest.raises(error), Team(3) as team:
        team.work_through(board, 3, work)
    assert take_share(board, 0, 3)[0] == FINISHED
