"""Training a GAN from start to finish."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simulator.deep.examples import Examples, as_examples
from simulator.gan import measures
from simulator.gan.game import Game
from simulator.gan.generator import Generator
from simulator.gan.outcome import outcome_of
from simulator.gan.parameters import GanParameters
from simulator.gan.targets import MOST_COLUMNS, Target, pictures_target, points_target
from simulator.kernels.random import Stream, stream_key

_ROUNDS_AT_ONCE = 50  # keeps progress and Ctrl+C prompt
_READINGS = 10
_FEW_PIXELS = 150
_FEW_PICTURES = 300


def suggested_settings(width: int) -> dict[str, Any]:
    """For points. They depend on the number of columns alone, never on where the points lie."""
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


def _settings_for_pictures(target: Target) -> dict[str, Any]:
    """Fewer pictures need fewer rounds, and smaller ones smaller players."""
    width = int(np.clip(16 * math.ceil(math.sqrt(target.width) / 2.4), 64, 192))
    settings = {
        "conditional": "yes" if target.classes else "no",
        "rounds": int(np.clip(round(100 * math.sqrt(len(target.data)), -3), 3000, 9000)),
        "d_rate": 0.002,
        "g_rate": 0.002,
        "final_rate": 0.5,
        "adam_memory": 0.999,
        "batch": 64,
        "noise_size": width // 6,
        "codes": 50,  # without labels, they let G keep the kinds of picture apart
        "g_width": width,
        "d_width": width,
        "dropout": 0.3,
        "centred": "yes",
        "start_scale": 0.4,
        "averaging": 0.998,
    }
    # With few pictures or few pixels, the danger is that G settles on some of them.
    if len(target.data) < _FEW_PICTURES:
        settings["packing"] = 2
    if target.width < _FEW_PIXELS:
        settings |= {"packing": 2, "g_rate": 0.0005, "dropout": 0.1, "start_scale": 1.0}
        settings["rounds"] = 9000  # which take only seconds
    return settings


def settings_for(target: Target) -> dict[str, Any]:
    return _settings_for_pictures(target) if target.shape else suggested_settings(target.width)


def train_gan(
    points: ArrayLike | Examples | Target,
    *,
    labels: ArrayLike | None = None,
    seed: int = 0,
    progress: Callable[[float], object] | None = None,
    **settings: Any,
) -> Generator:
    """Learn to imitate `points`, one a row, in any units; or pictures, which are `Examples`, an
    array (N, rows, columns), or rows with `labels`. With labels, the GAN is conditional."""
    target = _as_target(points, labels)
    game = Game(target, GanParameters.checked(settings_for(target) | settings), seed)
    inputs = game.noise(measures.sample_count(target), stream_key(seed, Stream.WATCHING))
    rounds = np.unique(np.linspace(0, game.parameters.rounds, _READINGS + 1).astype(int))
    qualities = []
    for stop in rounds.tolist():
        play_out(game, progress, stop)
        qualities.append(measures.fit_of(target, game.generate(inputs)))
    coverage = measures.coverage_in_words(target, qualities[-1].covered)
    quality = measures.quality_in_words(target, qualities[-1].good)
    columns = dict(zip(measures.SampleQuality._fields, np.transpose(qualities), strict=True))
    return replace(
        game.trained,
        outcome=outcome_of(game, inputs, rounds, qualities, f"{coverage}, {quality}"),
        history={"round": rounds.astype(float), **columns},
    )


def _as_target(points: ArrayLike | Examples | Target, labels: ArrayLike | None) -> Target:
    if isinstance(points, Target):
        return points
    if isinstance(points, Examples) or labels is not None or getattr(points, "ndim", 0) == 3:
        return pictures_target("pictures", as_examples(points, labels))
    if getattr(points, "ndim", 0) == 2 and np.shape(points)[1] > MOST_COLUMNS:
        return pictures_target("pictures", as_examples(points))
    return points_target("points", points)


def play_out(
    game: Game, progress: Callable[[float], object] | None = None, stop: int | None = None
) -> None:
    """Play to the last planned round, or to the round `stop`."""
    stop = game.parameters.rounds if stop is None else stop
    while game.progress < 1 and game.rounds < stop:
        game.skip(min(_ROUNDS_AT_ONCE, stop - game.rounds) - 1)
        game.play_round()
        if progress:
            progress(game.progress)
