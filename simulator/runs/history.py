"""A run's metrics from its start to the present, as arrays."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from simulator.arrays import Array, frozen
from simulator.core.experiment import AnyExperiment
from simulator.core.recording import Recording
from simulator.core.timeline import Timeline

_MOST_INTERVALS = 1000


def history_of(recording: Recording, grain: str) -> dict[str, Array]:
    """Each metric at step 0 and after each whole step of `grain`, with the numbers of those steps
    as "step". A long run gives about a thousand rows, evenly spaced.

    The run is replayed, so that stepping need not pay for metrics that nobody may ask for.
    """
    timeline = Timeline.resuming(replace(recording, now=recording.start), 0)
    end = recording.now.tick
    least_ticks = (end - timeline.experiment.tick) // _MOST_INTERVALS
    steps = [0]
    rows = [_metrics_of(timeline.experiment)]
    while left := _steps_within(timeline.experiment, grain, end - timeline.experiment.tick):
        stride = max(1, _steps_within(timeline.experiment, grain, least_ticks))
        count = min(stride, left)
        deque(timeline.stepping(grain, count), maxlen=0)
        if timeline.experiment.tick > end:  # an edit on the way made the steps longer
            break
        steps.append(steps[-1] + count)
        rows.append(_metrics_of(timeline.stepped_to))
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: np.array([row.get(name, math.nan) for row in rows], float) for name in names}
    return {name: frozen(column) for name, column in ({"step": np.array(steps)} | columns).items()}


def _steps_within(experiment: AnyExperiment, grain: str, ticks: int) -> int:
    return experiment.step_schedule.steps_within(grain, experiment.offset, ticks)


def _metrics_of(experiment: AnyExperiment) -> dict[str, float]:
    twin = experiment.twin.metrics() if experiment.twin else {}
    return experiment.metrics() | {f"twin_{name}": value for name, value in twin.items()}
