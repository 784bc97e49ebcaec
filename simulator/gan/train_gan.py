"""Training a GAN on points from start to finish."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Floats
from simulator.errors import require_count
from simulator.gan.game import Game
from simulator.gan.parameters import GanParameters
from simulator.gan.targets import Target, points_target
from simulator.kernels.random import Stream, stream_key

_ROUNDS_AT_ONCE = 50  # keeps progress and Ctrl+C prompt
_SAMPLES_AT_ONCE = 10_000
MOST_SAMPLES = 10**7


def suggested_settings(width: int) -> dict[str, Any]:
    """They depend on the number of columns alone, never on where the points lie."""
    return {
        "rounds": 36_000,
        "activation": "relu",
        "noise_size": max(2, width),
        "codes": 128,
        "g_width": max(48, 2 * width),
        "d_layers": 3,
        "d_width": max(64, 2 * width),
        "packing": 2,
        "instance_noise": 0.2,
        "averaging": 0.99,
    }


class Generator:
    """A trained G, which answers in the units of the points that it learned."""

    def __init__(self, game: Game) -> None:
        self._game = game

    def sample(self, count: int, seed: int = 0) -> Floats:
        """`count` new points, one a row."""
        require_count("count", count, 1, MOST_SAMPLES)
        game = self._game
        blocks = []
        for first in range(0, count, _SAMPLES_AT_ONCE):
            key = stream_key(seed, Stream.PROBE, first)
            blocks.append(game.generate(game.noise(min(_SAMPLES_AT_ONCE, count - first), key)))
        return game.target.in_own_units(np.vstack(blocks))


def train_gan(
    points: ArrayLike | Target,
    *,
    seed: int = 0,
    progress: Callable[[float], object] | None = None,
    **settings: Any,
) -> Generator:
    """Learn to imitate `points`, one a row, in any units."""
    target = points if isinstance(points, Target) else points_target("points", points)
    game = Game(target, GanParameters.checked(suggested_settings(target.width) | settings), seed)
    play_out(game, progress)
    return Generator(game)


def play_out(game: Game, progress: Callable[[float], object] | None = None) -> None:
    while game.progress < 1:
        game.skip(min(_ROUNDS_AT_ONCE, game.parameters.rounds - game.rounds) - 1)
        game.play_round()
        if progress:
            progress(game.progress)
