"""The stack's plots."""

import math

import numpy as np

from gui.experiments.stack.focus import Focus, layer_name
from gui.plots.plot import Plot, epoch_range
from gui.plots.series import Series
from gui.widgets.legend import Key, Mark
from gui.widgets.numbers import SteadyScale, number, round_up
from simulator.deep.classifier import ClassifierTrainer
from simulator.deep.parameters import MOST_LAYERS
from simulator.experiments.stack.monitors import ClassifierMonitor
from simulator.experiments.stack.snapshot import StackSnapshot

_COLOUR_ROLES = ("accent", "negative", "clamped", "free", "ink")
_STYLES: list[tuple[str, Mark]] = [
    (_COLOUR_ROLES[k % len(_COLOUR_ROLES)], "dashed" if k % 2 else "line")
    for k in range(MOST_LAYERS + 1)
]
_MOST_COUNTED = 50_000


class FreeEnergyPlot(Plot):
    def __init__(self, focus: Focus) -> None:
        super().__init__("epoch", "mean F")
        self._focus = focus
        self.train = self.name_points(self.add("accent"), "training: mean F")
        self.test = self.name_points(self.add("negative", "dashed"), "held out: mean F")
        self._now = self.add("accent", "dot", 6)

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        trainer, monitor = snapshot.layer(self._focus.layer)
        epochs, train, test, _ = monitor.curves.rows.T
        self.train.set(epochs, train)
        self.test.set(epochs, test)
        self._now.set(epochs[-1:], train[-1:])
        keys = [Key("training", "accent", "line")]
        if monitor.test is not None:
            keys += [
                Key("held out", "negative", "dashed"),
                Key(f"gap {number(test[-1] - train[-1], 3)}"),
            ]
        self.legend.set_keys(keys)
        self.set_ranges(
            epoch_range(epochs[-1], trainer.planned_epochs, 2), self.steady_y([train, test])
        )


class ErrorPlot(Plot):
    def __init__(self, focus: Focus) -> None:
        super().__init__("epoch", "mean error²")
        self._focus = focus
        self.error = self.name_points(self.add("accent"), "mean squared error")
        self._now = self.add("accent", "dot", 6)

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        trainer, monitor = self._focus.learner(snapshot)
        epochs, *_, error = monitor.curves.rows.T
        self.error.set(epochs, error)
        self._now.set(epochs[-1:], error[-1:])
        source = "training" if monitor.test is None else "held-out"
        text = f"{layer_name(snapshot, trainer)}{number(error[-1], 3)} a unit, on {source} data"
        self.legend.set_keys([Key(text, "accent", "line")])
        top = round_up(1.05 * error.max())
        self.set_ranges(epoch_range(epochs[-1], trainer.planned_epochs, 2), (0, top))


class WeightHistogram(Plot):
    def __init__(self, focus: Focus) -> None:
        super().__init__("weight", "count")
        self.take_logarithms_along_y()
        self._focus = focus
        self._reach = SteadyScale()
        self.outline = self.add("accent")

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        trainer, _ = self._focus.learner(snapshot)
        weights = trainer.rbm.weights
        sample = weights[:, : max(1, _MOST_COUNTED // len(weights))]
        reach = self._reach.fit(float(np.abs(sample).max()))
        counts, edges = np.histogram(sample, 41, (-reach, reach))
        self.outline.set(np.repeat(edges, 2)[1:-1], np.log10(np.repeat(counts, 2).clip(0.3)))
        self.outline.values = np.repeat(counts, 2)
        self.outline.explain = lambda k: (
            f"{counts[k // 2]:,} weights near {number((edges[k // 2] + edges[k // 2 + 1]) / 2, 3)}"
        )
        share = "all" if sample.size == weights.size else f"{sample.size:,} of"
        text = f"{layer_name(snapshot, trainer)}{share} {weights.size:,} weights"
        self.legend.set_keys([Key(text, "accent", "line")])
        self.set_ranges((-reach, reach), (-0.55, math.log10(sample.size) + 0.3))


class _RacePlot(Plot):
    """A curve for each classifier."""

    def __init__(self, x_label: str, y_label: str) -> None:
        super().__init__(x_label, y_label)
        self.curves: list[Series] = [
            self.add(colour_role, mark, 2.4) for colour_role, mark in _STYLES
        ]
        self._dots = [self.add(colour_role, "dot", 7) for colour_role, _ in _STYLES]

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        monitor = snapshot.monitors[-1]
        trainer = snapshot.active
        if isinstance(monitor, ClassifierMonitor) and isinstance(trainer, ClassifierTrainer):
            for unused in (
                *self.curves[len(trainer.classifiers) :],
                *self._dots[len(trainer.classifiers) :],
            ):
                unused.set([], [])
            self._show(trainer, monitor)

    def _show(self, trainer: ClassifierTrainer, monitor: ClassifierMonitor) -> None:
        raise NotImplementedError


class AccuracyPlot(_RacePlot):
    def __init__(self) -> None:
        super().__init__("epoch", "% read rightly")

    def _show(self, trainer: ClassifierTrainer, monitor: ClassifierMonitor) -> None:
        epochs = monitor.curves.rows[:, 0]
        accuracies = 100 * monitor.curves.rows[:, 1:]
        keys = []
        for k, classifier in enumerate(trainer.classifiers):
            self.name_points(self.curves[k], f"{classifier.name}: % right").set(
                epochs, accuracies[:, k]
            )
            self._dots[k].set(epochs[-1:], accuracies[-1:, k])
            keys.append(Key(f"{classifier.name} {accuracies[-1, k]:.1f}%", *_STYLES[k]))
        kind = "test" if monitor.held_out else "training"
        self.legend.set_keys([*keys, Key(f"of {len(monitor.truths):,} {kind} examples", "muted")])
        # Once all are good, the first guesses would only squeeze the differences out of sight.
        worst = accuracies[len(epochs) // 4 :].min()
        low = next((floor for floor in (90, 80, 50) if worst > floor + 1), 0)
        self.set_ranges(
            epoch_range(epochs[-1], trainer.planned_epochs, 2), (low, 100 + (100 - low) / 40)
        )


class LayerGradientPlot(_RacePlot):
    def __init__(self) -> None:
        super().__init__("layer of weights, from the pixels up", "size of ∂L/∂w")
        self.count_along_x()
        self.take_logarithms_along_y()

    def _show(self, trainer: ClassifierTrainer, monitor: ClassifierMonitor) -> None:
        keys = []
        powers = np.log10(np.maximum(monitor.gradients, 1e-20))
        layers = 1 + np.arange(powers.shape[1])
        for k, classifier in enumerate(trainer.classifiers):
            self.curves[k].set(layers, powers[k])
            self._dots[k].set(layers, powers[k])
            texts = [
                f"{classifier.name}, layer {layer}\nroot mean square ∂L/∂w = {number(size, 3)}"
                for layer, size in zip(layers, monitor.gradients[k], strict=True)
            ]
            self._dots[k].name = classifier.name
            self._dots[k].explain = texts.__getitem__
            keys.append(Key(classifier.name, *_STYLES[k]))
        self.legend.set_keys([*keys, Key("root mean square, on one fixed batch", "muted")])
        low, high = min(-5, math.floor(powers.min())), max(-1, math.ceil(powers.max()))
        if self.y_range[0] < low <= self.y_range[0] + 2.5 and trainer.updates:
            low = math.ceil(self.y_range[0])  # hold still while the lowest layer catches up
        self.set_ranges((0.7, len(layers) + 0.3), (low - 0.15, high + 0.15))


class MeanFieldPlot(Plot):
    def __init__(self) -> None:
        super().__init__("mean-field pass", "bound gained")
        self.count_along_x()
        self._curves = self.add("free"), self.name_points(self.add("free", "dot", 7), "nats gained")
        self.legend.set_keys([Key("bound on ln P(v), in nats over pass 1", "free", "line")])

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        if comparison := snapshot.comparison:
            gains = (bounds := comparison.bounds) - bounds[0]
            for curve in self._curves:
                curve.set(1 + np.arange(len(gains)), gains)
            self.set_ranges((0.7, len(gains) + 0.3), self.steady_y(gains))
