"""Measuring a trainer on fixed examples as it goes. Monitors are immutable, and draw from a
random stream of their own, so watching never changes a run."""

from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import Bytes, Floats, Ints, Singles
from simulator.core.curves import Curves
from simulator.deep.accuracy import joined_stack, labelled
from simulator.deep.base_trainer import Trainer
from simulator.deep.classifier import Classifier, ClassifierPass, ClassifierTrainer, gradient_of
from simulator.deep.dbm import DbmTrainer
from simulator.deep.examples import Dataset, Examples, class_numbers
from simulator.deep.rbm import Rbm
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.deep.scoring import Score, ScoringBudget, rbm_log_z
from simulator.deep.stack import label_energies
from simulator.deep.units import Draws
from simulator.kernels.random import Stream, stream_key
from simulator.weak_cache import weakly_cached

_ENERGY_ROWS = 1000
_SLOW_ROWS = 100
_TEST_ROWS = 2000
_PICTURES = 40
_LIVE_EFFORT = ScoringBudget(most_terms=1e9, chains=40, steps=1500)


def watched(data: Dataset) -> Examples:
    """The held-out examples, or the training ones where there are none."""
    return data.test or data.train


def _stride(trainer: Trainer) -> int:
    """Batches between measurements: more of them when they are small, and so cheap."""
    return min(trainer.batches, max(50, 500 // trainer.parameters.batch))


def reconstructed(trainer: RbmTrainer, states: Bytes) -> Singles:
    """The visible means after one trip up and down."""
    if isinstance(trainer, DbmTrainer):
        return trainer.machine.lower.visible_means(trainer.settled(states).first)
    return trainer.rbm.visible_means(trainer.rbm.hidden_means(states))


@dataclass(frozen=True, eq=False)
class LabelMonitor:
    """How often an RBM with joined labels names the right one for `examples`.

    The curves' columns are epochs and that accuracy.
    """

    examples: Examples
    truths: Ints
    held_out: bool
    curves: Curves

    @staticmethod
    def of(trainer: RbmTrainer, data: Dataset) -> "LabelMonitor":
        source = labelled(data)
        examples = source.subset(source.spread_rows(_ENERGY_ROWS))
        truths = class_numbers(examples, trainer.classes)
        return LabelMonitor(examples, truths, source is data.test, Curves(_stride(trainer)))

    def measured(self, trainer: RbmTrainer) -> "LabelMonitor":
        energies = label_energies(joined_stack(trainer), _features(trainer.below, self.examples))
        accuracy = (energies.argmin(axis=1) == self.truths).mean()
        return replace(self, curves=self.curves.extended([trainer.epochs, accuracy]))


@dataclass(frozen=True, eq=False)
class LayerMonitor:
    """The measurements of one RBM.

    The curves' columns are epochs, the mean free energy of `train` and of `test`, and the mean
    squared error of reconstructions.
    """

    train: Bytes
    test: Bytes | None
    pictures: Singles  # the examples behind the first few `states`
    curves: Curves
    labels: LabelMonitor | None = None  # if they are joined to this RBM

    @staticmethod
    def of(trainer: RbmTrainer, data: Dataset) -> "LayerMonitor":
        draws = Draws(stream_key(trainer.seed, Stream.WATCHING, trainer.place))

        usable = data.test and (data.test.classes or not trainer.classes)
        sets = [data.train, data.test] if data.test and usable else [data.train]
        # Shuffled, so that the first few are a mixture even if the data is sorted by class.
        rows = [np.random.default_rng(1).permutation(s.spread_rows(_ENERGY_ROWS)) for s in sets]
        train, *test = (
            trainer.visible_states(*pair, draws) for pair in zip(sets, rows, strict=True)
        )
        pictures = sets[-1].probabilities(rows[-1][:_PICTURES])
        curves = Curves(_stride(trainer))
        labels = LabelMonitor.of(trainer, data) if trainer.classes else None
        return LayerMonitor(train, test[0] if test else None, pictures, curves, labels)

    @property
    def states(self) -> Bytes:
        return self.train if self.test is None else self.test

    def measured(self, trainer: RbmTrainer) -> "LayerMonitor":
        few = self.states[:_SLOW_ROWS]
        error = np.square(reconstructed(trainer, few) - few).mean()
        # A deep machine has no free energy in closed form.
        sets = (None, None) if isinstance(trainer, DbmTrainer) else (self.train, self.test)
        energies = [np.nan if s is None else trainer.rbm.free_energy(s).mean() for s in sets]
        curves = self.curves.extended([trainer.epochs, *energies, error])
        return replace(self, curves=curves, labels=self.labels and self.labels.measured(trainer))

    def likelihood(self, trainer: RbmTrainer) -> Generator[float, None, Score]:
        """The log-likelihood of the RBM's own visible states, under its present weights."""
        rbm = trainer.rbm
        key = stream_key(trainer.seed, Stream.SCORING, trainer.ticks)
        log_z = yield from rbm_log_z(rbm, self.train, _LIVE_EFFORT, key)
        mean = -float(rbm.free_energy(self.states).mean())
        return Score(mean - log_z.value, log_z.value, log_z.method, log_z.error)


@dataclass(frozen=True, eq=False)
class ClassifierMonitor:
    """The measurements of the classifiers.

    The curves' columns are epochs, then each classifier's accuracy on `examples`.

    `readings` are the classes that each names for them, and `gradients` its root mean square ∂L/∂w
    in each layer, on one fixed batch of training examples.
    """

    examples: Examples
    truths: Ints
    held_out: bool
    leader: int  # the classifier whose mistakes are on show
    curves: Curves
    readings: tuple[Ints, ...] = ()
    gradients: tuple[Floats, ...] = ()

    @staticmethod
    def of(trainer: ClassifierTrainer, data: Dataset) -> "ClassifierMonitor":
        source = labelled(data)
        examples = source.subset(source.spread_rows(_TEST_ROWS))
        truths = class_numbers(examples, data.train.classes)
        leader = len(trainer.classifiers) - 1 if trainer.parameters.then == "features" else 0
        return ClassifierMonitor(
            examples, truths, source is data.test, leader, Curves(_stride(trainer))
        )

    def measured(self, trainer: ClassifierTrainer) -> "ClassifierMonitor":
        return self._marked(trainer)._probed(trainer)

    def up_to_date(self, trainer: ClassifierTrainer) -> "ClassifierMonitor":
        """The monitor for a snapshot between measurements, with whatever is cheap taken afresh."""
        if trainer.epochs == self.curves.rows[-1, 0] or trainer.parameters.then == "tune":
            return self
        return self._probed(trainer) if trainer.parameters.then == "race" else self._marked(trainer)

    def _marked(self, trainer: ClassifierTrainer) -> "ClassifierMonitor":
        readings = tuple(c.named(_features(c.below, self.examples)) for c in trainer.classifiers)
        accuracies = [float((reading == self.truths).mean()) for reading in readings]
        curves = self.curves.extended([trainer.epochs, *accuracies])
        return replace(self, curves=curves, readings=readings)

    def _probed(self, trainer: ClassifierTrainer) -> "ClassifierMonitor":
        batch = trainer.examples.subset(trainer.examples.spread_rows(_SLOW_ROWS))
        numbers = class_numbers(batch, trainer.examples.classes)
        sizes = tuple(_gradient_sizes(c, batch, numbers) for c in trainer.classifiers)
        return replace(self, gradients=sizes)

    def confusion(self, classifier: int, classes: int) -> Ints:
        """Counts by true class (rows) and by class named (columns)."""
        pairs = self.truths * classes + self.readings[classifier]
        return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)


@weakly_cached
def _latest_features(_examples: Examples) -> dict[int, tuple[tuple[Rbm, ...], Singles]]:
    """By depth, with the RBMs that made them."""
    return {}


def _features(below: tuple[Rbm, ...], examples: Examples) -> Singles:
    """What the frozen RBMs make of the examples. It is kept, as it takes longer than a frame."""
    kept = _latest_features(examples)
    if (known := kept.get(len(below))) and known[0] == below:
        return known[1]
    if below:
        features = below[-1].hidden_means(_features(below[:-1], examples))
    else:
        features = examples.probabilities(slice(None))
    kept[len(below)] = below, features
    return features


def _gradient_sizes(classifier: Classifier, batch: Examples, numbers: Ints) -> Floats:
    activity = classifier.forward(batch.probabilities(slice(None)))
    gradient = gradient_of(
        classifier, ClassifierPass(activity, classifier.log_probabilities(activity)), numbers
    )
    layers = classifier.net.layers(gradient)
    return np.array([np.sqrt(np.square(weights, dtype=float).mean()) for weights, _ in layers])


Monitor = LayerMonitor | ClassifierMonitor


def measured(monitor: Monitor | None, trainer: Trainer, data: Dataset) -> Monitor:
    """`monitor`, or a new one, with one more measurement."""
    if isinstance(trainer, ClassifierTrainer):
        known = isinstance(monitor, ClassifierMonitor) and monitor
        return (known or ClassifierMonitor.of(trainer, data)).measured(trainer)
    assert isinstance(trainer, RbmTrainer)
    layer = isinstance(monitor, LayerMonitor) and monitor
    return (layer or LayerMonitor.of(trainer, data)).measured(trainer)
