"""One parameter tried at several values, each with several seeds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simulator.arrays import Floats
from simulator.basics.shares import share_error
from simulator.core.events import SetParameters
from simulator.core.experiment import AnyExperiment
from simulator.core.timeline import Timeline
from simulator.errors import DivergedError, InputError, require_count
from simulator.experiments.search.experiment import SearchExperiment
from simulator.files.value_parsing import parse_number

_MOST_VALUES = 100
_MOST_SEEDS = 1000
_LEAST_SEEDS = 5  # for their spread to be a fair measure of the error
_ENDLESS = 2**50


def parse_values(text: str) -> list[str]:
    """The values in a list with commas, or semicolons if it has any; 1..4 is 1, 2, 3, 4."""
    values: list[str] = []
    for word in filter(None, map(str.strip, text.split(";" if ";" in text else ","))):
        span = re.fullmatch(r"(\d{1,9})\s*\.\.\s*(\d{1,9})", word, re.ASCII)
        values += (
            map(str, range(int(span[1]), int(span[2]) + 1)[: _MOST_VALUES + 1]) if span else [word]
        )
    if not 1 <= len(values) <= _MOST_VALUES:
        raise InputError(f"give 1 to {_MOST_VALUES} values, such as 10, 30, 100 or 0..4")
    return values


def suits_logarithms(values: Floats) -> bool:
    """Whether `values` rise by factors, like 1, 2, 4, 8, more than by steps, like 12, 24, 36."""
    values = np.unique(values)
    if len(values) < 3 or values[0] <= 0 or values[-1] < 8 * values[0]:
        return False
    steps, factors = np.diff(values), np.diff(np.log(values))
    return bool(factors.std() / factors.mean() < 0.5 * steps.std() / steps.mean())


@dataclass(frozen=True)
class SweptRun:
    """The end of one run of a sweep."""

    place: int  # of its value
    seed: int
    metrics: dict[str, float]  # none, if the run diverged


@dataclass(frozen=True, eq=False)
class Sweep:
    """The runs so far. In a search, a run is a success if it ends at `lowest`, the true minimum,
    or where that is not known at the lowest energy of any run."""

    name: str
    values: list[Any]
    planned: int
    searching: bool
    lowest: float | None
    finished: tuple[SweptRun, ...] = ()

    @property
    def numbers(self) -> Floats | None:
        """The values as numbers, even where the parameter holds them as text; None for words."""
        parsed = [parse_number(str(value)) for value in self.values]
        return None if None in parsed else np.array(parsed, float)

    @property
    def outcomes(self) -> list[SweptRun]:
        if not (self.searching and self.finished):
            return list(self.finished)
        energies = np.array([run.metrics["energy"] for run in self.finished])
        target = energies.min() if self.lowest is None else self.lowest
        hits = energies <= target + 1e-9 * np.abs(energies).max()
        pairs = zip(self.finished, hits, strict=True)
        return [replace(run, metrics={"success": float(hit), **run.metrics}) for run, hit in pairs]

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(name for run in self.outcomes for name in run.metrics))

    def _samples(self, metric: str) -> list[list[float]]:
        """The results of each value's runs."""
        samples: list[list[float]] = [[] for _ in self.values]
        for run in self.outcomes:
            if metric in run.metrics:
                samples[run.place].append(run.metrics[metric])
        return samples

    def summary(self, metric: str) -> Floats:
        """Rows of the mean and the standard deviation for each value; NaN before its first run."""
        rows = np.full((len(self.values), 2), np.nan)
        for place, own in enumerate(self._samples(metric)):
            if own:
                rows[place] = np.mean(own), np.std(own, ddof=len(own) > 1)
        return rows

    def errors(self, metric: str) -> Floats:
        """The standard error of each value's mean; NaN before its second run."""
        errors = np.full(len(self.values), np.nan)
        for place, own in enumerate(self._samples(metric)):
            if len(own) > 1 and metric == "success":
                errors[place] = share_error(sum(own), len(own))
            elif len(own) > 1:
                errors[place] = np.std(own, ddof=1) / np.sqrt(len(own))
        return errors

    @property
    def warnings(self) -> list[str]:
        """Why the means of the finished runs may mislead."""
        warnings = []
        if diverged := sum(not run.metrics for run in self.finished):
            warnings.append(
                f"{diverged} of {len(self.finished)} runs diverged, and the means leave them out."
            )
        places = [run.place for run in self.finished if run.metrics]
        if places and np.unique(places, return_counts=True)[1].min() < _LEAST_SEEDS:
            warnings.append(
                f"A mean of fewer than {_LEAST_SEEDS} runs may differ from the next by luck alone."
            )
        if self.searching and self.lowest is None:
            warnings.append("Success is the lowest energy of these runs; the minimum may be lower.")
        return warnings

    def table(self) -> list[list[object]]:
        names = self.metrics
        runs = sorted(self.outcomes, key=lambda run: run.place)
        rows = [
            [self.values[r.place], r.seed, *(r.metrics.get(n, "") for n in names)] for r in runs
        ]
        return [[self.name, "seed", *names], *rows]


def sweeping(
    start: AnyExperiment,
    name: str,
    values: Sequence[str],
    seeds: int,
    grain: str,
    steps: int | None,
) -> Iterator[Sweep | None]:
    """Each run goes from `start`'s set-up, for `steps` of `grain` or to its planned end. Faults
    in the plan are raised at once. Yields the results after each run, and None in between."""
    start = start.copy()
    start.restart(start.seed)
    require_count("seeds", seeds, 1, _MOST_SEEDS)
    checked = [getattr(start.parameters.changed({name: value}), name) for value in values]
    if not start.parameters.applies(name):
        raise InputError(f"{name} has no effect under the other settings")
    if not steps and not start.ends_by_itself:
        raise InputError("this scene has no planned end, so give a number of steps")
    # The two notations' energies differ by a constant, so they have no common target.
    search = start if isinstance(start, SearchExperiment) and name != "states" else None
    lowest = search.lowest_energy() if search else None
    sweep = Sweep(name, checked, seeds * len(values), search is not None, lowest)

    def runs(sweep: Sweep) -> Iterator[Sweep | None]:
        yield sweep
        for seed in range(start.seed, start.seed + seeds):
            for place, value in enumerate(checked):
                experiment = start.copy()
                experiment.apply(SetParameters({name: value}))
                experiment.restart(seed)
                if not steps and not experiment.ends_by_itself:
                    raise InputError(f"with {name} = {value} there is no planned end; give steps")
                try:
                    for _ in Timeline(experiment, 0).stepping(grain, steps or _ENDLESS, not steps):
                        yield None
                    metrics = experiment.metrics()
                except DivergedError:
                    metrics = {}
                sweep = replace(sweep, finished=(*sweep.finished, SweptRun(place, seed, metrics)))
                yield sweep

    return runs(sweep)
