"""The stack's plots."""

import math
from functools import partial

import numpy as np

from gui import theme
from gui.experiments.stack.unit_selection import UnitSelection, layer_name
from gui.plots.curve import Curve
from gui.plots.end_labels import name_ends
from gui.plots.plot import Plot, epoch_range
from gui.widgets.legend import Key, Mark
from gui.widgets.numbers import SteadyScale, number, round_up
from simulator.arrays import Array
from simulator.deep.accuracy import reader_names
from simulator.deep.base_trainer import Trainer
from simulator.deep.classifier import ClassifierTrainer
from simulator.deep.parameters import MOST_LAYERS
from simulator.experiments.stack.monitors import ClassifierMonitor, LabelMonitor, LayerMonitor
from simulator.experiments.stack.snapshot import StackSnapshot

_COLOUR_ROLES = ("accent", "negative", "clamped", "free", "ink")
_STYLES: list[tuple[str, Mark]] = [
    (_COLOUR_ROLES[k % len(_COLOUR_ROLES)], "dashed" if k % 2 else "line")
    for k in range(MOST_LAYERS + 1)
]
_MOST_COUNTED = 50_000


class FreeEnergyPlot(Plot):
    def __init__(self, selection: UnitSelection) -> None:
        super().__init__("epoch", "mean F")
        self._selection = selection

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        trainer, monitor = snapshot.layer(self._selection.layer)
        epochs, train, test, _ = monitor.curves.rows.T
        training = Curve("training: mean F", "accent", epochs, train)
        held_out = Curve("held out: mean F", "negative", epochs, test, "dashed")
        keys = [Key("training", "accent", "line")]
        if monitor.test is not None:
            keys.append(Key("held out", "negative", "dashed"))
            keys.append(Key(f"gap {number(test[-1] - train[-1], 3)}"))
        x_range = epoch_range(epochs[-1], trainer.planned_epochs, 2)
        self.show_curves([training, held_out, training.end_dot(6)], x_range, keys=keys)


class ErrorPlot(Plot):
    def __init__(self, selection: UnitSelection) -> None:
        super().__init__("epoch", "mean error²")
        self._selection = selection

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        trainer, monitor = self._selection.learner(snapshot)
        epochs, *_, error = monitor.curves.rows.T
        curve = Curve("mean squared error", "accent", epochs, error)
        source = "training" if monitor.test is None else "held-out"
        text = f"{layer_name(snapshot, trainer)}{number(error[-1], 3)} a unit, on {source} data"
        self.show_curves(
            [curve, curve.end_dot(6)],
            epoch_range(epochs[-1], trainer.planned_epochs, 2),
            (0, round_up(1.05 * error.max())),
            [Key(text, "accent", "line")],
        )


class WeightHistogram(Plot):
    def __init__(self, selection: UnitSelection) -> None:
        super().__init__("weight", "count", logarithmic=True)
        self._selection = selection
        self._reach = SteadyScale()

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        trainer, _ = self._selection.learner(snapshot)
        weights = trainer.rbm.weights
        sample = weights[:, : max(1, _MOST_COUNTED // len(weights))]
        reach = self._reach.fit(float(np.abs(sample).max()))
        counts, edges = np.histogram(sample, 41, (-reach, reach))

        def describe(corner: int) -> str:
            k = corner // 2
            return f"{counts[k]:,} weights near {number((edges[k] + edges[k + 1]) / 2, 3)}"

        corners = np.repeat(edges, 2)[1:-1]
        values = np.repeat(counts, 2)
        heights = np.log10(values.clip(0.3))
        portion = "all" if sample.size == weights.size else f"{sample.size:,} of"
        text = f"{layer_name(snapshot, trainer)}{portion} {weights.size:,} weights"
        self.show_curves(
            [Curve("count", "accent", corners, heights, describe=describe, values=values)],
            (-reach, reach),
            (-0.55, math.log10(sample.size) + 0.3),
            [Key(text, "accent", "line")],
        )


class AccuracyPlot(Plot):
    """A curve for each classifier, or for the RBM that has the labels joined to it."""

    def __init__(self) -> None:
        super().__init__("epoch", "accuracy, %")

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        monitor = snapshot.monitors[-1]
        if marked := monitor.labels if isinstance(monitor, LayerMonitor) else monitor:
            self._show(snapshot.active, marked)

    def _show(self, trainer: Trainer, monitor: ClassifierMonitor | LabelMonitor) -> None:
        epochs = monitor.curves.rows[:, 0]
        accuracies = 100 * monitor.curves.rows[:, 1:]
        lines = []
        keys = []
        for k, name in enumerate(reader_names(trainer.parameters)):
            colour_role, mark = _STYLES[k]
            label = f"{name}: % right"
            lines.append(Curve(label, colour_role, epochs, accuracies[:, k], mark, 2.4))
            keys.append(Key(f"{name} {accuracies[-1, k]:.1f}%", colour_role, mark))
        name_ends(self, [*zip(reader_names(trainer.parameters), lines, strict=True)])
        kind = "test" if monitor.held_out else "training"
        if not theme.look.hall:
            keys.append(Key(f"of {len(monitor.truths):,} {kind} examples", "muted"))
        # Once all are good, the first guesses would only squeeze the differences out of sight.
        worst = accuracies[len(epochs) // 4 :].min()
        low = next((floor for floor in (90, 80, 50) if worst > floor + 1), 0)
        self.show_curves(
            [*lines, *(line.end_dot(7) for line in lines)],
            epoch_range(epochs[-1], trainer.planned_epochs, 2),
            (low, 100 + (100 - low) / 40),
            keys,
        )


class LayerGradientPlot(Plot):
    def __init__(self) -> None:
        super().__init__(
            "layer of weights, from the pixels up", "size of ∂L/∂w", counted=True, logarithmic=True
        )

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        monitor = snapshot.monitors[-1]
        trainer = snapshot.active
        if isinstance(monitor, ClassifierMonitor) and isinstance(trainer, ClassifierTrainer):
            self._show(trainer, monitor)

    def _show(self, trainer: ClassifierTrainer, monitor: ClassifierMonitor) -> None:
        powers = np.log10(np.maximum(monitor.gradients, 1e-20))
        layers = 1 + np.arange(powers.shape[1])
        lines = []
        dots = []
        keys = []
        for k, classifier in enumerate(trainer.classifiers):
            colour_role, mark = _STYLES[k]
            name = classifier.name
            describe = partial(_describe_gradient, name, monitor.gradients[k])
            lines.append(Curve("", colour_role, layers, powers[k], mark, 2.4))
            dots.append(Curve(name, colour_role, layers, powers[k], "dot", 7, describe=describe))
            keys.append(Key(name, colour_role, mark))
        if not theme.look.hall:
            keys.append(Key("root mean square, on one fixed batch", "muted"))
        low = min(-5, math.floor(powers.min()))
        high = max(-1, math.ceil(powers.max()))
        if self.y_range[0] < low <= self.y_range[0] + 2.5 and trainer.updates:
            low = math.ceil(self.y_range[0])  # hold still while the lowest layer catches up
        self.show_curves(lines + dots, (0.7, len(layers) + 0.3), (low - 0.15, high + 0.15), keys)


def _describe_gradient(name: str, sizes: Array, layer: int) -> str:
    return f"{name}, layer {layer + 1}\nroot mean square ∂L/∂w = {number(sizes[layer], 3)}"


class MeanFieldPlot(Plot):
    def __init__(self) -> None:
        super().__init__("mean-field pass", "bound gained", counted=True)
        self.legend.set_keys([Key("bound on ln P(v), in nats over pass 1", "free", "line")])

    def show_snapshot(self, snapshot: StackSnapshot) -> None:
        if comparison := snapshot.comparison:
            gains = comparison.bounds - comparison.bounds[0]
            passes = 1 + np.arange(len(gains))
            curves = [
                Curve("", "free", passes, gains),
                Curve("nats gained", "free", passes, gains, "dot", 7),
            ]
            self.show_curves(curves, (0.7, len(gains) + 0.3), keys=self.legend.keys)
