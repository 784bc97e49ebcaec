"""A run as a table with a row for each step."""

from collections.abc import Iterator
from dataclasses import replace

from simulator.core.experiment import AnyExperiment
from simulator.core.recording import Recording
from simulator.core.timeline import Timeline

MOST_REPLAYED = 100_000
_UPDATE = ("unit", "z", "probability", "draw", "state")
Cells = list[object]


class Tracer:
    """A row has the step's number and the metrics; a neuron's step has its details too, and a
    twin's metrics come last."""

    def __init__(self, experiment: AnyExperiment, grain: str, metrics: bool = True) -> None:
        self._names = list(experiment.metrics()) if metrics or grain != "neuron" else []
        self._update: list[str] = []
        if grain == "neuron":
            self._update = [name for name in (*_UPDATE, "energy") if name not in self._names]
        self._twin = list(experiment.twin.metrics()) if experiment.twin else []
        self._own = ["step", *self._names, *self._update]
        self.header = [*self._own, *(f"twin_{name}" for name in self._twin)]

    def row(self, step: int, experiment: AnyExperiment) -> Cells:
        metrics = experiment.metrics() if self._names else {}
        update = experiment.snapshot().last_update() if self._update else None
        if update and "temperature" in metrics:  # the metric is already the next update's
            metrics["temperature"] = update.details.temperature
        cells: Cells = [step, *(metrics.get(name, "") for name in self._names)]
        if update:
            details = update.details
            numbers = details.field, details.probability, details.draw, int(details.after)
            cells += [update.name, *numbers, update.energy][: len(self._update)]
        cells += [""] * (len(self._own) - len(cells))
        twin = experiment.twin.metrics() if experiment.twin else {}
        return cells + [twin.get(name, "") for name in self._twin]


def replayed(recording: Recording, grain: str) -> Iterator[tuple[float, Cells | None]]:
    """The share done, with the header and then each row of the run so far, or None in between.
    A long run gives its first MOST_REPLAYED steps."""
    timeline = Timeline.resuming(replace(recording, now=recording.start), 0)
    end = recording.now.tick
    tracer = Tracer(timeline.experiment, grain, metrics=False)
    yield 0, list(tracer.header)
    for step in range(1, MOST_REPLAYED + 1):
        if timeline.experiment.tick >= end:
            return
        share = max(timeline.experiment.tick / end, step / MOST_REPLAYED)
        for _ in timeline.stepping(grain, 1):
            yield share, None
        if timeline.experiment.tick <= end:
            yield share, tracer.row(step, timeline.stepped_to)
