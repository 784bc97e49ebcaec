"""Lets threads go through many short phases together, without going back to Python in between.

Each phase is cut into the same number of shares, and begins when all of the last one's are done.
A thread takes its own share, whose data its cache still holds, and then any that nobody has begun.
So no one waits for a thread that is late or has no core, but only for work that is under way.
"""

import numpy as np

from simulator.arrays import Ints
from simulator.kernels.jit import Intrinsic, inlined, kernel

atomic_load = Intrinsic("atomic_load")
atomic_add = Intrinsic("atomic_add")
atomic_replace = Intrinsic("atomic_replace")

# A board holds these counts, each in cache lines of its own.
_APART = 16
DONE = 0  # shares, over all phases
PHASES = _APART  # lowering it ends the work early
_CLAIMS = 2 * _APART  # for each share, the phases in which it has been taken

FINISHED = -1
WAITING = -2
_SPINS = 10_000  # about a tenth of a millisecond


def new_board(phases: int, shares: int) -> Ints:
    board = np.zeros(_CLAIMS + shares * _APART, np.int64)
    board[PHASES] = phases
    return board


@kernel
def take_share(board: Ints, member: int, shares: int) -> tuple[int, int]:
    """A phase and a share of it, which the caller must do and then `hand_in`. In place of a phase
    comes FINISHED, or WAITING if the caller had better give up its core for a while."""
    for _ in range(_SPINS // shares):
        phase = atomic_load(board, DONE) // shares
        if phase >= atomic_load(board, PHASES):
            return FINISHED, 0
        for turn in range(member, member + shares):
            share = turn if turn < shares else turn - shares
            claim = _CLAIMS + share * _APART
            if atomic_load(board, claim) == phase and atomic_replace(
                board, claim, phase, phase + 1
            ):
                return phase, share
    return WAITING, 0


@inlined
def hand_in(board: Ints) -> None:
    atomic_add(board, DONE, 1)


@inlined
def end_after(board: Ints, phase: int) -> None:
    """For the holder of one share of `phase`."""
    atomic_replace(board, PHASES, atomic_load(board, PHASES), phase + 1)


@inlined
def part_of(count: int, grain: int, share: int, shares: int) -> tuple[int, int]:
    """A share's first and end among `count` things, which are dealt out `grain` at a time."""
    grains = -(-count // grain)
    return grains * share // shares * grain, min(grains * (share + 1) // shares * grain, count)
