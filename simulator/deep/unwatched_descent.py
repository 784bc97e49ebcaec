"""Many batches of fine-tuning in one go, on a working copy, shared out where that changes no bit.

BLAS may sum a part of a product in another order than the whole. The order depends on the shapes
alone, so one trial with random numbers tells.
"""

from functools import lru_cache, partial

import numpy as np

from simulator.arrays import Ints, frozen
from simulator.deep.base_trainer import RUNAWAY
from simulator.deep.mlp import Optimiser, Perceptron, PerceptronOptimiser, random_layers
from simulator.deep.team import Team
from simulator.kernels import teamwork
from simulator.kernels.tuning_batches import (
    BACKWARD,
    FORWARD,
    LEARN,
    LOSS,
    PRESENT,
    Descent,
    LabelledBatches,
    Workspace,
    tune_batches,
)

LEAST_SHARE = 50_000  # parameters; with fewer each, threads spend what they gain on handing over
_TILE = 12  # rows that OpenBLAS sums together with AVX2; a cut through them changes the bits


def after_tuning(
    start: PerceptronOptimiser, batches: LabelledBatches, decay: float, team: Team
) -> tuple[PerceptronOptimiser, int]:
    """For an optimiser that has begun. The second result counts the batches before any that
    diverges; unless that is all of them, the first is of no use."""
    shares = max(1, min(team.in_step, len(start.net.parameters) // LEAST_SHARE))
    counts = tuple(np.unique(np.diff(batches.ends)).tolist())
    phases = shared_phases(start.net.sizes, counts, shares)
    descent, _, made = _worked_through(start, batches, decay, phases, team)
    # A late helper would compile the kernel once more, if it found the arrays frozen.
    net = start.net.having(descent.parameters.view())
    return PerceptronOptimiser(net, descent.moments, start.optimiser, start.steps + made), made


def _worked_through(
    start: PerceptronOptimiser, batches: LabelledBatches, decay: float, phases: Ints, team: Team
) -> tuple[Descent, Workspace, int]:
    assert start.moments is not None
    assert start.optimiser is not None
    net = start.net
    state = np.array(net.sizes), net.parameters.copy(), start.moments.copy()
    descent = Descent(*state, *start.optimiser, start.steps, float(decay), RUNAWAY)
    cells = int(np.diff(batches.ends).max()) * sum(net.sizes)
    activity, slopes = np.zeros((2, cells), np.float32)
    space = Workspace(activity, slopes, np.empty_like(net.parameters), np.zeros(1, np.int64))
    shares = phases.shape[1] - 3
    board = teamwork.new_board(len(batches.rates) * len(phases), shares)
    shared = phases, batches, descent, space
    team.work_through(
        board, min(shares, team.size), lambda member: tune_batches(board, member, *shared)
    )
    made = (int(board[teamwork.PHASES]) - int(space.runaways[0])) // len(phases)
    return descent, space, made


def cuts_of(count: int, shares: int) -> list[int]:
    """The ends of the shares, from 0. Some shares may be empty."""
    tiles = (round(count * share / shares / _TILE) for share in range(shares))
    return [*(min(_TILE * tile, count) for tile in tiles), count]


@lru_cache(64)
def shared_phases(sizes: tuple[int, ...], counts: tuple[int, ...], shares: int) -> Ints:
    """The phases of a batch, for `tune_batches`. `counts` are the batches' sizes."""
    top = len(sizes) - 2
    steps = [(PRESENT, 0), *((FORWARD, layer) for layer in range(top + 1)), (LOSS, top)]
    for layer in range(top, -1, -1):
        steps += [(BACKWARD, layer), (LEARN, layer)] if layer else [(LEARN, layer)]
    lengths = [sizes[layer] if kind >= BACKWARD else max(counts) for kind, layer in steps]
    phases = np.column_stack([steps, np.zeros(len(steps), int), *[lengths] * shares])
    if shares == 1:
        return frozen(phases)
    trial = partial(_trial, *_trial_problem(sizes, max(counts)), counts)
    whole = trial(phases)
    for number, length in enumerate(lengths):
        cut = phases.copy()
        cut[number, 2:] = cuts_of(length, shares)
        if steps[number][0] != LOSS and trial(cut) == whole:
            phases = cut
    return frozen(phases)


def _trial(
    start: PerceptronOptimiser, batches: LabelledBatches, counts: tuple[int, ...], phases: Ints
) -> list[bytes]:
    """All that the caller alone works out in one batch of each size."""
    results = []
    for count in counts:
        batch = batches._replace(ends=np.array([0, count]))
        space = _worked_through(start, batch, 0, frozen(phases.view()), Team())[1]
        results += [array.tobytes() for array in space]
    return results


def _trial_problem(
    sizes: tuple[int, ...], examples: int
) -> tuple[PerceptronOptimiser, LabelledBatches]:
    noise = np.random.default_rng(0)
    net = Perceptron.of(random_layers(sizes, noise))
    moments = np.zeros((2, len(net.parameters)), np.float32)
    batches = LabelledBatches(
        levels=frozen(noise.integers(256, size=(examples, sizes[0]), dtype=np.uint8)),
        numbers=noise.integers(sizes[-1], size=examples),
        order=np.arange(examples),
        ends=np.array([0, examples]),
        rates=np.zeros(1),
        calls=np.zeros(1, np.int64),
        key=np.uint64(0),
        values=noise.random(256, np.float32),
        keeping=frozen(np.zeros(0, np.uint8)),
    )
    return PerceptronOptimiser(net, moments, Optimiser(adaptive=False)), batches
