"""Results that the window holds beside a run, and saves with it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.deep.scoring import Score
from simulator.files.saved.fields import ANY, IDENTITY, Fields, Packed, pack_optional
from simulator.runs.run_facts import RunFacts, pack_facts, unpack_facts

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
    run: RunFacts | None = None


class PinnedBars(NamedTuple):
    """A run's histogram in the plot with this name: two heights for each of some `states` of the
    units with these `names`. The states are numbered as by `encode`, and rise."""

    plot: str
    names: tuple[str, ...]
    states: Ints
    filled: Floats
    outlined: Floats
    run: RunFacts | None = None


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
    pinned_bars: tuple[PinnedBars, ...] = ()


def pack_results(results: Results) -> Packed:
    packed = {
        "pinned": [_pack_plot(plot) for plot in results.pinned],
        "likelihoods": [_pack_likelihood(curve) for curve in results.likelihoods],
    }
    if results.pinned_bars:
        packed["pinned_bars"] = [_pack_bars(bars) for bars in results.pinned_bars]
    return packed


def unpack_results(saved: Fields) -> Results:
    return Results(
        tuple(map(_unpack_plot, saved.parts("pinned"))),
        tuple(map(_unpack_likelihood, saved.parts("likelihoods"))),
        tuple(map(_unpack_bars, saved.parts("pinned_bars"))) if saved.has("pinned_bars") else (),
    )


def _pack_plot(plot: PinnedPlot) -> Packed:
    return {
        "plot": plot.plot,
        "x_range": plot.x_range,
        "y_range": plot.y_range,
        "curves": [_pack_curve(curve) for curve in plot.curves],
        "run": pack_optional(plot.run, pack_facts),
    }


def _unpack_plot(saved: Fields) -> PinnedPlot:
    return PinnedPlot(
        saved.text("plot"),
        _unpack_range(saved, "x_range"),
        _unpack_range(saved, "y_range"),
        tuple(map(_unpack_curve, saved.parts("curves"))),
        saved.optional("run", unpack_facts),
    )


def _pack_bars(bars: PinnedBars) -> Packed:
    return bars._asdict() | {"run": pack_optional(bars.run, pack_facts)}


def _unpack_bars(saved: Fields) -> PinnedBars:
    states = saved.array("states", np.int64, ANY)
    if not len(states) or (np.diff(states) <= 0).any():
        saved.refuse("states", "rising")
    filled, outlined = (saved.array(key, np.float64, len(states)) for key in ("filled", "outlined"))
    if not np.isfinite(filled + outlined).all():
        saved.refuse("filled", "finite, and so must the outlined heights")
    names = saved.each("names", Fields.text)
    run = saved.optional("run", unpack_facts)
    return PinnedBars(saved.text("plot"), names, states, filled, outlined, run)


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
