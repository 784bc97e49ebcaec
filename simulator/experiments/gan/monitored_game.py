"""One game under observation: its curves, and what it looks like now."""

import copy
import math
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from simulator.arrays import Array, Floats, Singles, finite
from simulator.core.curves import Curves
from simulator.experiments.gan import digits
from simulator.gan.game import Game, Turn
from simulator.gan.measures import SampleQuality, fit_of, sample_count
from simulator.kernels.random import Stream, stream_key
from simulator.weak_cache import weakly_cached

_TRIAL_BATCH = 256
_MOST_UNREAD = 3  # readings put off; each keeps both players and their optimisers in memory
# Each time that the rounds double, until they are a stride apart. One of pictures outlasts a frame.
_EARLY_READINGS = 4
_EARLY_PICTURE_READINGS = 1


class GanMetrics(NamedTuple):
    """One row of the curves, from a turn of each player and from fixed noise."""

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
    return math.sqrt(np.square(finite(gradient), dtype=float).sum())


def _trials(game: Game, key: np.uint64) -> tuple[Turn, Turn]:
    """A turn of D and one of G, which nobody learns from."""
    trial = partial(game.turn, key=~key, batch=_TRIAL_BATCH)
    return trial(False), trial(True)


def _of_turns(game: Game, judging: Turn, making: Turn) -> dict[str, float]:
    """The part of a reading that comes from a turn of D and one of G."""
    real, fake = mean_verdicts(game, judging)
    return {
        "d_loss": _finite(judging.loss),
        "g_loss": _finite(making.loss),
        "d_real": real,
        "d_fake": fake,
        "d_gradient": _size(judging.gradient),
        "g_gradient": _size(making.gradient),
    }


@dataclass(eq=False)
class MonitoredGame:
    """Watching draws from a stream of its own, `key`, so it never changes the game.

    The curves measure what G makes of the fixed `noise`. `judged` holds the latest of D's turns
    and of G's, and `turn` is the one under way, or just ended. The curves take their losses
    from `judged`, as the diagram does. With `trial_curves` they take them from trial turns instead,
    and have no early readings.
    """

    name: str
    game: Game
    key: np.uint64
    noise: Singles
    curves: Curves
    judged: tuple[Turn, Turn]
    turn: Turn | None = None
    class_shares: Floats | None = None
    trial_curves: bool = False
    _unread: tuple["MonitoredGame", ...] = ()  # as it stood when readings fell due

    @staticmethod
    def begin(name: str, game: Game, seed: int, trial_curves: bool = False) -> "MonitoredGame":
        key = stream_key(seed, Stream.WATCHING)
        least_stride = 100 if game.target.shape else 2
        curves = Curves(
            max(least_stride, min(game.parameters.rounds // 100, 200)), names=GanMetrics._fields
        )
        noise = game.noise(sample_count(game.target), key)
        match = MonitoredGame(
            name, game, key, noise, curves, _trials(game, key), trial_curves=trial_curves
        )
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

    def until_due(self) -> int:
        """The rounds until the next reading."""
        rounds = self.game.rounds
        left = self.curves.until_due(rounds)
        early = _EARLY_PICTURE_READINGS if self.game.target.shape else _EARLY_READINGS
        step = 1 << max(0, (rounds // early).bit_length() - 1)
        if self.trial_curves or step >= self.curves.stride:
            return left
        return min(left, step - rounds % step)

    def record(self) -> None:
        self.record_later()
        self.catch_up()

    def record_later(self) -> None:
        """By the end of the next `catch_up`. Readings need the GIL, so they come last in a slice,
        when the window has finished drawing."""
        self._unread += (replace(self.copy(), _unread=()),)
        room = self.curves.most_rows - len(self.curves.rows)  # past it, the stride changes
        if len(self._unread) > min(room, _MOST_UNREAD):
            self.catch_up()

    def catch_up(self) -> None:
        for earlier in self._unread:
            reading, self.class_shares = earlier.read(trials=self.trial_curves)
            self.curves = self.curves.extended(reading)
        self._unread = ()

    def read(self, trials: bool) -> tuple[GanMetrics, Floats | None]:
        """A reading, and the digits' shares. `trials` are steadier than the latest turns."""
        game = self.game
        samples = self.game.generate(self.noise)
        fit, shares = (
            digits.judged(samples) if game.target.digits else (fit_of(game.target, samples), None)
        )
        reading = GanMetrics(
            round=game.rounds,
            mean=float(game.target.in_own_units(samples.mean(axis=0))[0]),
            **_of_turns(game, *(_trials(game, self.key) if trials else self.judged)),
            **fit._asdict(),
        )
        return reading, shares

    @property
    def qualities(self) -> list[SampleQuality]:
        columns = np.column_stack([self.column(name) for name in SampleQuality._fields])
        return [SampleQuality(*row) for row in columns.tolist()]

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


@weakly_cached
def of_latest_turns(match: MonitoredGame) -> dict[str, float]:
    """The losses, D's outputs and the gradients' sizes, wherever they are shown. For a snapshot's
    games, which no longer change."""
    return _of_turns(match.game, *match.judged)


def measured_now(match: MonitoredGame) -> MonitoredGame:
    """A snapshot's game with a reading of G as it stands, which takes some milliseconds."""
    return match if match.latest.round == match.game.rounds else _with_one_more_reading(match)


@weakly_cached
def _with_one_more_reading(match: MonitoredGame) -> MonitoredGame:
    fresh = match.copy()
    fresh.curves = replace(match.curves, most_rows=len(match.curves.rows) + 1)
    fresh.record()
    return fresh


def series(match: MonitoredGame, name: str) -> tuple[Floats, Floats]:
    """The rounds and the values of one curve. One that comes from turns ends on the latest."""
    rounds, values = match.column("round"), match.column(name)
    if (now := of_latest_turns(match).get(name)) is None:
        return rounds, values
    past = rounds < match.game.rounds
    return np.append(rounds[past], match.game.rounds), np.append(values[past], now)
