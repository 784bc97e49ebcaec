"""One game under observation: its curves, and what it looks like now."""

import copy
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from simulator.arrays import Array, Floats, Singles
from simulator.core.curves import Curves
from simulator.experiments.gan import digits
from simulator.gan.game import Game, Turn
from simulator.gan.measures import fit_of
from simulator.gan.targets import Target
from simulator.kernels.random import Stream, stream_key

_TRIAL_BATCH = 256
_POINT_SAMPLES = 2000
_PICTURE_SAMPLES = 500


class GanMetrics(NamedTuple):
    """One row of the curves, from a trial turn of each player and from fixed noise."""

    round: float
    d_loss: float
    g_loss: float
    d_real: float
    d_fake: float
    d_gradient: float
    g_gradient: float
    mean: float  # of the samples' first coordinate, in the data's units
    kl: float
    js: float
    covered: float
    good: float


def mean_verdicts(game: Game, turn: Turn) -> tuple[float, float]:
    """D's mean output on the real examples (NaN on G's turn) and on the fakes."""
    verdicts = game.verdicts(turn.scores).astype(float)
    if turn.of_generator:
        return np.nan, float(verdicts.mean())
    fake, real = verdicts.reshape(2, -1).mean(axis=1)
    return float(real), float(fake)


def value_terms(turn: Turn) -> tuple[float, float]:
    """The real and the fake term of what D optimises, on one of its turns, without smoothing."""
    fake, real = np.nan_to_num(turn.scores).astype(float).clip(-1e6, 1e6).reshape(2, -1)
    if turn.parameters.loss == "wasserstein":
        return real.mean(), fake.mean()
    if turn.parameters.loss == "least-squares":
        return np.square(real - 1).mean() / 2, np.square(fake).mean() / 2
    return -np.logaddexp(0, -real).mean(), -np.logaddexp(0, fake).mean()


def _finite(loss: float) -> float:
    return float(np.clip(np.nan_to_num(loss), -1e9, 1e9))


def _size(gradient: Array) -> float:
    return float(np.sqrt(np.square(np.nan_to_num(gradient), dtype=float).sum()))


def _trials(game: Game, key: np.uint64) -> tuple[Turn, Turn]:
    """A turn of D and one of G, which nobody learns from."""
    trial = partial(game.turn, key=~key, batch=_TRIAL_BATCH)
    return trial(False), trial(True)


def sample_count(target: Target) -> int:
    """How many samples the curves are measured on."""
    return _PICTURE_SAMPLES if target.shape else _POINT_SAMPLES


@dataclass(eq=False)
class MonitoredGame:
    """Watching draws from a stream of its own, `key`, so it never changes the game.

    The curves measure what G makes of the fixed `noise`. `judged` holds the latest of D's turns
    and of G's, and `turn` is the one under way, or just ended.
    """

    name: str
    game: Game
    key: np.uint64
    noise: Singles
    curves: Curves
    judged: tuple[Turn, Turn]
    turn: Turn | None = None
    class_shares: Floats | None = None

    @staticmethod
    def begin(name: str, game: Game, seed: int) -> "MonitoredGame":
        key = stream_key(seed, Stream.WATCHING)
        least_stride = 100 if game.target.shape else 2
        curves = Curves(
            max(least_stride, min(game.parameters.rounds // 100, 200)), names=GanMetrics._fields
        )
        noise = game.noise(sample_count(game.target), key)
        match = MonitoredGame(name, game, key, noise, curves, _trials(game, key))
        match.record()
        return match

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.game = self.game.copy()
        return twin

    def restart_turn(self) -> None:
        """Drop any turn under way. Until each player has been judged again, a trial stands in."""
        self.turn = None
        self.judged = _trials(self.game, self.key)

    def judge_turn(self) -> None:
        if turn := self.turn:
            self.judged = (self.judged[0], turn) if turn.of_generator else (turn, self.judged[1])

    def column(self, name: str) -> Floats:
        return self.curves.column(name)

    @property
    def latest(self) -> GanMetrics:
        return GanMetrics(*self.curves.rows[-1].tolist())

    def record(self) -> None:
        reading, self.class_shares = self.read()
        self.curves = self.curves.extended(reading)

    def read(self) -> tuple[GanMetrics, Floats | None]:
        game = self.game
        samples = self.game.generate(self.noise)
        fit, shares = (
            digits.judged(samples) if game.target.shape else (fit_of(game.target, samples), None)
        )
        judging, making = _trials(game, self.key)
        reading = GanMetrics(
            game.rounds,
            _finite(judging.loss),
            _finite(making.loss),
            *mean_verdicts(game, judging),
            _size(judging.gradient),
            _size(making.gradient),
            float(game.target.in_own_units(samples.mean(axis=0))[0]),
            *fit,
        )
        return reading, shares

    def judge(self, points: Array, pulled: bool = True) -> tuple[Singles, Floats]:
        """D(x) and G's pull at each point. Under packing, they are means over two fixed packs,
        one filled with real points and one with generated."""
        game = self.game
        spare = self.game.parameters.packing - 1
        points = np.asarray(points, np.float32)
        if not spare:
            return game.judge(points, points[:0], pulled)
        real = np.resize(game.target.data, (spare, game.target.width))
        fillings = real, game.generate(self.noise[:spare])
        verdicts, pulls = zip(
            *(game.judge(points, filling, pulled) for filling in fillings), strict=True
        )
        return np.mean(verdicts, axis=0), np.mean(pulls, axis=0)

    def noise_at(self, points: Array) -> Singles:
        """G's input for places in the plane (or on the line) of z's first coordinates, with the
        others at zero and the first code on."""
        inputs = np.zeros((len(points), self.noise.shape[1]), np.float32)
        size = self.game.parameters.noise_size
        inputs[:, : min(size, points.shape[1])] = points[:, :size]
        inputs[:, size:] = self.noise[0, size:]
        return inputs
