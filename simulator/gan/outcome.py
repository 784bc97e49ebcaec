"""Whether a finished GAN learned, is still improving or is stuck, and what to try."""

from collections.abc import Sequence

import numpy as np

from simulator.arrays import Array, Singles
from simulator.gan.game import Game
from simulator.gan.measures import SampleQuality, copied_share
from simulator.learning_outcome import Outcome

_COVERED = 0.9
_GOOD = 0.8
_DIVERGENCE = 0.1  # Jensen-Shannon; two samples of the same data are up to 0.04 apart
_VARIED = 0.85  # of the data's standard deviation
_COLLAPSED = 0.6
_MOST = 0.75  # of the data covered: G misses the rest, but has not collapsed
_SLACK = 0.05  # of the data's variance
_FEWEST_ROUNDS = 100
_EARLIER = 0.7  # of the run
_D_HAS_WON = 0.8  # D(real) − D(fake)
_TRIAL_KEY = np.uint64(1)
_TRIAL_BATCH = 256


def variety(game: Game, inputs: Singles) -> float:
    """The samples' standard deviation over the data's; with labels, both within each class."""
    target = game.target
    rows = slice(None, None, max(1, len(target.data) // 2000))
    asked = np.zeros(len(inputs), int)
    labels = np.zeros(len(target.data), int)
    if game.classes and target.labels is not None:
        asked = inputs[:, game.parameters.noise_size :].argmax(axis=1)
        labels = target.labels
    # A class that hardly varies, next to the whole, asks for no variety.
    slack = _SLACK * float(target.data[rows].var(axis=0).sum()) * bool(game.classes) + 1e-9
    real = _scatter(target.data[rows], labels[rows])
    return float(np.sqrt((_scatter(game.generate(inputs), asked) + slack) / (real + slack)))


def _scatter(rows: Array, groups: Array) -> float:
    """The mean squared distance of the rows from the means of their groups."""
    parts = (rows[groups == group].astype(float) for group in np.unique(groups))
    return float(sum(len(part) * part.var(axis=0).sum() for part in parts) / len(rows))


def outcome_of(
    game: Game, inputs: Singles, rounds: Array, qualities: Sequence[SampleQuality], measured: str
) -> Outcome:
    """`qualities` are those of G(`inputs`) after each of `rounds`; `measured` words the last."""
    last = qualities[-1]
    varied = variety(game, inputs)
    covers = last.covered >= (_COVERED if game.target.modes is None else 1)
    if covers and last.good >= _GOOD and last.js <= _DIVERGENCE and varied >= _VARIED:
        if game.target.shape and copied_share(game.target, game.generate(inputs)) > 0.5:
            advice = "Most samples are copies of training pictures; new ones need more pictures."
            return Outcome("learned", measured, advice)
        return Outcome("learned", measured)
    if varied < _VARIED:
        measured += f", with {varied:.0%} of the data's spread"
    elif covers and last.good >= _GOOD:
        measured += f", but in the wrong proportions (JS = {last.js:.2f})"
    if (frozen := game.parameters.frozen) != "neither":
        return Outcome("stuck", f"{frozen.upper()} is frozen; {measured}", "Let both players move.")
    if rounds[-1] < _FEWEST_ROUNDS:
        return Outcome("unknown", f"the run was too short; {measured}", "Try more rounds.")
    earlier = [
        each for at, each in zip(rounds, qualities, strict=True) if at <= _EARLIER * rounds[-1]
    ]
    if _is_best_yet(last, earlier):
        return Outcome("improving", measured, "Try more rounds.")
    if _lead_of_d(game) > _D_HAS_WON:
        advice = "Try instance noise or a lower rate for D."
        if game.parameters.loss == "minimax":
            advice = "Try the non-saturating loss."
        return Outcome("stuck", f"D has won; {measured}", advice)
    if varied < _COLLAPSED or (last.good >= 0.5 and not covers):
        advice = _remedy(game, "Try packing, with instance noise.")
        collapsed = varied < _COLLAPSED or last.covered < _MOST
        fault = "has collapsed onto" if collapsed else "misses"
        return Outcome("stuck", f"G {fault} a part of the data; {measured}", advice)
    advice = "Try more rounds, or wider players."
    if game.parameters.loss != "non-saturating":
        advice = "Try the non-saturating loss, or more rounds."
    return Outcome("stuck", measured, _remedy(game, advice))


def _is_best_yet(last: SampleQuality, earlier: Sequence[SampleQuality]) -> bool:
    """Against the best so far, so that a swing past the data does not count as progress."""
    if not earlier:
        return True
    closer = last.js < min(each.js for each in earlier) - 0.02
    return closer or last.covered * last.good > max(q.covered * q.good for q in earlier) + 0.04


def _lead_of_d(game: Game) -> float:
    """D(real) − D(fake), where those are probabilities."""
    if game.parameters.loss == "wasserstein":
        return 0.0
    scores = game.turn(False, _TRIAL_KEY, _TRIAL_BATCH).scores
    fake, real = game.verdicts(scores).reshape(2, -1).mean(axis=1)
    return float(real - fake)


def _remedy(game: Game, usual: str) -> str:
    if game.target.classes and not game.classes:
        return "Try using the labels."
    return "Try more rounds, or more pictures." if game.target.shape else usual
