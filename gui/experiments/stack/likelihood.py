"""The true log-likelihood, worked out in the background on frozen copies of the weights."""

import time
from collections.abc import Generator, Iterable, Iterator

import numpy as np

from gui import theme
from gui.experiments.stack.unit_selection import UnitSelection, layer_name
from gui.plots.curve import Curve, error_bars
from gui.plots.plot import Plot, epoch_range
from gui.runtime import compiler
from gui.runtime.background_task import LatestTask
from gui.widgets.legend import Key
from gui.widgets.numbers import number
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.deep.scoring import Score, at_most_zero, is_rough
from simulator.experiments.stack.monitors import LayerMonitor
from simulator.experiments.stack.snapshot import StackSnapshot
from simulator.runs.results import LikelihoodCurve, LikelihoodPoint

_ERRORS_SHOWN = 3  # standard errors each way
_ROUGH = "Rough: so short an AIS run may flatter the model.\nThe command score runs a longer one."
_MOST_POINTS = 300
_REST_PER_WORK = 3  # during training, since the window needs the second core too
_MOST_CURVES = 24  # those of runs that are gone are kept for a while, since Undo brings them back


def _estimate(
    trainer: RbmTrainer, work: Generator[float, None, Score]
) -> Iterator[LikelihoodPoint | None]:
    while True:
        try:
            next(work)
        except StopIteration as end:
            yield LikelihoodPoint(trainer.updates, trainer.epochs, end.value)
            return
        yield None


class LikelihoodPlot(Plot):
    def __init__(self, selection: UnitSelection) -> None:
        super().__init__("epoch", "ln P(v)")
        self._selection = selection
        self.background = LatestTask[LikelihoodPoint]("Estimating ln Z", compiler.ready["stack"])
        self.points: dict[object, list[LikelihoodPoint]] = {}  # by the trainer's token
        self._subject: tuple[RbmTrainer, LayerMonitor] | None = None
        self._name = ""
        self._asked: tuple[object, int] = (None, 0)
        self._began = self._rested = 0.0

    @property
    def busy(self) -> bool:
        return self.isVisible() and (self.background.task is not None or self._stale)

    @property
    def _stale(self) -> bool:
        if self._subject is None:
            return False
        points = self._reached(self._subject[0])
        return not points or points[-1].updates != self._subject[0].updates

    def _reached(self, trainer: RbmTrainer) -> list[LikelihoodPoint]:
        """That trainer's points, without any that are ahead of a rewind."""
        points = self.points.get(trainer.token, [])
        return [point for point in points if point.updates <= trainer.updates]

    def curves(self) -> tuple[LikelihoodCurve, ...]:
        return tuple(LikelihoodCurve(token, tuple(points)) for token, points in self.points.items())

    def restore(self, curves: Iterable[LikelihoodCurve]) -> None:
        for curve in curves:
            self._keep(curve.trainer, list(curve.points))

    def _keep(self, token: object, points: list[LikelihoodPoint]) -> None:
        self.points.pop(token, None)
        self.points[token] = points
        self.points = dict(list(self.points.items())[-_MOST_CURVES:])

    def follow(self, snapshot: StackSnapshot, rewound: bool) -> None:
        """Even while hidden. Points ahead of the run go once its recorded future has gone."""
        reached = {trainer.token: trainer.updates for trainer in snapshot.trainers}
        for trainer in snapshot.trainers:
            if isinstance(trainer, RbmTrainer) and trainer.token in self.points and not rewound:
                self._keep(trainer.token, self._reached(trainer))
        if reached.get(self._asked[0], -1) < self._asked[1]:
            self.background.cancel()
        subject = snapshot.layer(self._selection.layer)
        self._subject = subject if snapshot.data.train.gaps is None else None
        self._name = layer_name(snapshot, subject[0])

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        if snapshot.data.train.gaps is not None:
            self.set_message("With gaps in the examples, only a small RBM's can be worked out.")
        self._draw_points()

    def poll(self, playing: bool) -> None:
        now = time.perf_counter()
        task = self.background.task
        if not self.isVisible():
            self.background.cancel()
        elif task and task.done:
            self.background.cancel()
            self._rested = now + max(_REST_PER_WORK * (now - self._began), 0.15)
            if task.result:
                points = self.points.get(self._asked[0], [])
                points = [*points[:: 1 + len(points) // _MOST_POINTS], task.result]
                self._keep(self._asked[0], sorted(points, key=lambda point: point.updates))
                self._draw_points()
            else:
                self._subject = None
                self.set_message(str(task.error or ""))
        elif not task and self._subject and self._stale and (now > self._rested or not playing):
            trainer, monitor = self._subject
            self._asked = (trainer.token, trainer.updates)
            self._began = now
            self.background.start(_estimate(trainer, monitor.likelihood(trainer)))

    def _draw_points(self) -> None:
        if self._subject is None:
            return
        trainer, monitor = self._subject
        points = self._reached(trainer)
        self.set_message("" if points else "Working out ln Z…")
        if not points:
            return
        epochs = np.array([point.epochs for point in points])
        values = np.array([at_most_zero(point.score).log_likelihood for point in points])
        spans = _ERRORS_SHOWN * np.array([point.score.error for point in points])
        rough = np.array([is_rough(point.score) for point in points])

        def with_error(k: int, digits: int) -> str:
            return number(values[k], digits) + (f" ± {number(spans[k], 2)}" if spans[k] else "")

        def describe(k: int) -> str:
            text = (
                f"log-likelihood = {with_error(k, 5)}\n"
                f"ln Z = {number(points[k].score.log_z, 5)}\nepoch {number(epochs[k])}"
            )
            return f"{text}\n{_ROUGH}" if rough[k] else text

        # The labelled curve is the one that a pin keeps, and from afar dots are too faint.
        line_label, dots_label = ("ln P(v)", "") if theme.look.hall else ("", "ln P(v)")
        curves = [
            error_bars("accent", epochs, values, spans),
            Curve(line_label, "accent", epochs, values, describe=describe),
            Curve(dots_label, "accent", epochs, values, "dot", 6, describe=describe),
            Curve("", "heat", epochs[rough], values[rough], "dot", 6),
        ]
        keys = [Key(f"{self._name}{with_error(-1, 4)} nats", "accent", "dot")]
        if rough.any():  # before the method, which a narrow panel may leave off
            keys.append(Key("rough", "heat", "dot"))
        exact = points[-1].score.method == "exact"
        source = "training" if monitor.test is None else "held out"
        keys.append(Key(f"{source}, {'exact' if exact else 'AIS ± 3σ'}", "muted"))
        # Room for a first rise, so that the noise of an untrained model does not fill the plot.
        on_show = np.minimum([*(values - spans), *(values + spans), values[0] + 10], 0)
        span = epoch_range(trainer.epochs, trainer.planned_epochs, 2)
        self.show_curves(curves, span, self.steady_y(on_show), keys)
