"""Results that the window holds beside a run, and saves with it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats
from simulator.deep.scoring import Score
from simulator.files.saved.fields import ANY, IDENTITY, Fields, Packed

Range = tuple[float, float]


class PinnedCurve(NamedTuple):
    """A curve of an earlier run. `colour`, `mark` and `size` are as the window names them."""

    name: str
    colour: str
    mark: str
    size: float
    x: Floats
    y: Floats


class PinnedPlot(NamedTuple):
    """An earlier run's curves in the plot with this name, and the ranges that showed them."""

    plot: str
    x_range: Range
    y_range: Range
    curves: tuple[PinnedCurve, ...]


class LikelihoodPoint(NamedTuple):
    updates: int
    epochs: float
    score: Score


class LikelihoodCurve(NamedTuple):
    """The log-likelihood of one RBM as it learned. `trainer` is its trainer's token."""

    trainer: object
    points: tuple[LikelihoodPoint, ...]


@dataclass(frozen=True)
class Results:
    """What cannot be replayed: pinned runs, which are gone, and estimates made as time allowed."""

    pinned: tuple[PinnedPlot, ...] = ()
    likelihoods: tuple[LikelihoodCurve, ...] = ()


def pack_results(results: Results) -> Packed:
    return {
        "pinned": [_pack_plot(plot) for plot in results.pinned],
        "likelihoods": [_pack_likelihood(curve) for curve in results.likelihoods],
    }


def unpack_results(saved: Fields) -> Results:
    return Results(
        tuple(map(_unpack_plot, saved.parts("pinned"))),
        tuple(map(_unpack_likelihood, saved.parts("likelihoods"))),
    )


def _pack_plot(plot: PinnedPlot) -> Packed:
    return {
        "plot": plot.plot,
        "x_range": plot.x_range,
        "y_range": plot.y_range,
        "curves": [_pack_curve(curve) for curve in plot.curves],
    }


def _unpack_plot(saved: Fields) -> PinnedPlot:
    return PinnedPlot(
        saved.text("plot"),
        _unpack_range(saved, "x_range"),
        _unpack_range(saved, "y_range"),
        tuple(map(_unpack_curve, saved.parts("curves"))),
    )


def _unpack_range(saved: Fields, key: str) -> Range:
    low, high = saved.each(key, Fields.number, 2, 2)
    if not np.isfinite(high - low):
        saved.refuse(key, "finite")
    return low, high


def _pack_curve(curve: PinnedCurve) -> Packed:
    return {
        "name": curve.name,
        "colour": curve.colour,
        "mark": curve.mark,
        "size": curve.size,
        "x": curve.x,
        "y": curve.y,
    }


def _unpack_curve(saved: Fields) -> PinnedCurve:
    x = saved.array("x", np.float64, ANY)
    return PinnedCurve(
        saved.text("name"),
        saved.text("colour"),
        saved.text("mark"),
        saved.number("size"),
        x,
        saved.array("y", np.float64, len(x)),
    )


def _pack_likelihood(curve: LikelihoodCurve) -> Packed:
    scores = [point.score for point in curve.points]
    return {
        IDENTITY: id(curve.trainer),
        "updates": np.array([point.updates for point in curve.points], np.int64),
        "epochs": np.array([point.epochs for point in curve.points], float),
        "scores": np.array([[s.log_likelihood, s.log_z, s.error] for s in scores]).reshape(-1, 3),
        "exact": np.array([score.method == "exact" for score in scores], bool),
    }


def _unpack_likelihood(saved: Fields) -> LikelihoodCurve:
    updates = saved.array("updates", np.int64, ANY).tolist()
    epochs = saved.array("epochs", np.float64, len(updates)).tolist()
    numbers = saved.array("scores", np.float64, len(updates), 3).tolist()
    exact = saved.array("exact", np.bool, len(updates))
    scores = (
        Score(log_likelihood, log_z, "exact" if is_exact else "ais", error)
        for (log_likelihood, log_z, error), is_exact in zip(numbers, exact, strict=True)
    )
    return LikelihoodCurve(saved.identity(), tuple(map(LikelihoodPoint, updates, epochs, scores)))
