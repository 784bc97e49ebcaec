"""Results that the window holds beside a run, and saves with it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats
from simulator.deep.scoring import Score
from simulator.files.saved.fields import ANY, Fields, Packed

Range = tuple[float, float]


class PinnedCurve(NamedTuple):
    """`colour`, `mark` and `size` are as the window names them."""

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


class Likelihood(NamedTuple):
    """The log-likelihood of the RBM at `layer`, from 0, after this many updates."""

    layer: int
    updates: int
    epochs: float
    score: Score


@dataclass(frozen=True)
class Results:
    """Neither can be replayed: pinned runs are gone, and estimates are made as time allows."""

    pinned: tuple[PinnedPlot, ...] = ()
    likelihoods: tuple[Likelihood, ...] = ()


def pack_results(results: Results) -> Packed:
    return {
        "pinned": [_pack_plot(plot) for plot in results.pinned],
        "likelihoods": [_pack_likelihood(point) for point in results.likelihoods],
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
        "curves": [curve._asdict() for curve in plot.curves],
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


def _pack_likelihood(point: Likelihood) -> Packed:
    score = point.score
    return {
        "layer": point.layer,
        "updates": point.updates,
        "epochs": point.epochs,
        "log_likelihood": score.log_likelihood,
        "log_z": score.log_z,
        "method": score.method,
        "error": score.error,
    }


def _unpack_likelihood(saved: Fields) -> Likelihood:
    score = Score(
        saved.number("log_likelihood"),
        saved.number("log_z"),
        saved.choice("method", ("exact", "ais")),
        saved.number("error"),
    )
    return Likelihood(
        saved.integer("layer"), saved.integer("updates"), saved.number("epochs"), score
    )
