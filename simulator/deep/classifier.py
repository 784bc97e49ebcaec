"""Reading labels off a stack: fine-tuning by backpropagation, and its rivals."""

from dataclasses import dataclass, replace

import numpy as np

from simulator.arrays import Floats, Ints, Singles, frozen
from simulator.deep.base_trainer import PASSES, Trainer
from simulator.deep.examples import Examples, class_numbers
from simulator.deep.mlp import Optimiser, Perceptron, PerceptronOptimiser, random_layers, with_decay
from simulator.deep.parameters import StackParameters
from simulator.deep.rbm import Rbm
from simulator.deep.team import Team
from simulator.deep.units import CALLS_PER_STEP, Draws, read_only
from simulator.deep.unwatched_descent import after_tuning
from simulator.kernels.mlp import softmax_slopes
from simulator.kernels.random import Stream, generator
from simulator.kernels.tuning_batches import LabelledBatches
from simulator.special import log_softmax

_ROWS_AT_ONCE = 500
_LEAST_AT_ONCE = 2  # batches; for one, the working copy costs what it saves


@dataclass(frozen=True, eq=False)
class Classifier:
    """A perceptron with a softmax on top, fed the hidden means of the frozen RBMs `below`."""

    name: str
    descent: PerceptronOptimiser
    below: tuple[Rbm, ...] = ()

    @property
    def net(self) -> Perceptron:
        return self.descent.net

    def features(self, pixels: Singles) -> Singles:
        for rbm in self.below:
            pixels = rbm.hidden_means(pixels)
        return pixels

    def forward(self, pixels: Singles) -> Singles:
        return self.net.forward(self.features(pixels))

    def named(self, features: Singles) -> Ints:
        """The likeliest class for each row of what the RBMs `below` put out."""
        blocks = np.split(features, range(_ROWS_AT_ONCE, len(features), _ROWS_AT_ONCE))
        return np.concatenate([self.net.outputs_for(b).argmax(axis=1) for b in blocks])

    def log_probabilities(self, activity: Singles) -> Floats:
        """ln P(class | example), (B, classes)."""
        return np.asarray(log_softmax(self.net.outputs(activity).astype(float), axis=1))

    def probabilities(self, pixels: Singles) -> Floats:
        """P(class | example), (B, classes)."""
        return np.exp(self.log_probabilities(self.forward(pixels)))

    def read(self, examples: Examples) -> Ints:
        """The likeliest class of each example."""
        return np.concatenate([self.named(self.features(block)) for block in examples.blocks()])


@dataclass(frozen=True, eq=False)
class ClassifierPass:
    """One classifier's work on a batch so far."""

    activity: Singles
    log_probabilities: Floats
    loss: float | None = None  # the mean cross-entropy, in nats
    gradient: Singles | None = None


@dataclass(frozen=True, eq=False)
class ClassifierBatch:
    """A batch so far. `classifiers` are from before the update."""

    classifiers: tuple[Classifier, ...]
    pixels: Singles
    numbers: Ints
    attempts: tuple[ClassifierPass, ...] = ()
    rate: float | None = None  # once the update is made


def gradient_of(classifier: Classifier, attempt: ClassifierPass, numbers: Ints) -> Singles:
    """The gradient of L = −mean ln P(right class)."""
    outputs = classifier.net.outputs(attempt.activity)
    slopes = np.empty_like(outputs)
    softmax_slopes(outputs, numbers, slopes)
    return classifier.net.backward(attempt.activity, slopes)


def classifier_names(parameters: StackParameters) -> list[str]:
    if parameters.then == "features":
        return ["pixels", "1 RBM", *(f"{k + 1} RBMs" for k in range(1, len(parameters.sizes)))]
    return ["pretrained", "random"] if parameters.then == "race" else ["pretrained"]


def _new_classifiers(
    layers: tuple[Rbm, ...], classes: int, parameters: StackParameters, seed: int
) -> tuple[Classifier, ...]:
    noise = generator(seed, Stream.WEIGHTS, len(layers))
    sizes = [layers[0].visible, *(rbm.hidden for rbm in layers)]

    if parameters.then == "features":
        nets = [(random_layers([size, classes], noise), layers[:k]) for k, size in enumerate(sizes)]
    else:
        *random, top = random_layers([*sizes, classes], noise)
        pretrained = [(rbm.weights, rbm.hidden_biases) for rbm in layers]
        nets = [([*pretrained, top], ()), ([*random, top], ())]
    return tuple(
        Classifier(name, PerceptronOptimiser(Perceptron.of(net)), below)
        for name, (net, below) in zip(classifier_names(parameters), nets, strict=False)
    )


class ClassifierTrainer(Trainer):
    """Trains its classifiers on the same batches. The passes are input, forward, loss, backward
    and Δw. A `start` replaces the first classifier's perceptron."""

    def __init__(
        self,
        examples: Examples,
        parameters: StackParameters,
        seed: int,
        layers: tuple[Rbm, ...],
        start: Perceptron | None = None,
    ) -> None:
        super().__init__(examples, parameters, seed, len(layers))
        self._numbers = class_numbers(examples, examples.classes)
        self.classifiers = _new_classifiers(layers, len(examples.classes), parameters, seed)
        if start:
            self.classifiers = (replace(self.classifiers[0], descent=PerceptronOptimiser(start)),)
        self.latest_batch: ClassifierBatch | None = None

    @property
    def planned_epochs(self) -> int:
        return self.parameters.tuning_epochs

    @property
    def nbytes(self) -> int:
        nets = [classifier.net for classifier in self.classifiers]
        return sum(7 * n.parameters.nbytes + 8 * self.parameters.batch * sum(n.sizes) for n in nets)

    def _make_pass(self, number: int, draws: Draws) -> None:
        latest_batch = self.latest_batch
        if number == 0 or latest_batch is None:
            self.latest_batch = self._present(draws)
            return
        if number == 4:
            self.latest_batch = replace(latest_batch, rate=self._learn(latest_batch))
            return
        attempts = []
        for k, classifier in enumerate(self.classifiers):
            if number == 1:
                activity = classifier.forward(latest_batch.pixels)
                attempts.append(ClassifierPass(activity, classifier.log_probabilities(activity)))
            elif number == 2:
                right = np.take_along_axis(
                    latest_batch.attempts[k].log_probabilities, latest_batch.numbers[:, None], 1
                )
                attempts.append(replace(latest_batch.attempts[k], loss=-float(right.mean())))
            else:
                gradient = gradient_of(classifier, latest_batch.attempts[k], latest_batch.numbers)
                gradient = with_decay(classifier.net, gradient, self.parameters.tuning_decay)
                attempts.append(replace(latest_batch.attempts[k], gradient=gradient))
        self.latest_batch = replace(latest_batch, attempts=tuple(attempts))

    @property
    def _optimiser(self) -> Optimiser:
        return Optimiser(adaptive=self.parameters.optimiser == "adam")

    def _make_batches(self, count: int, team: Team) -> int:
        parameters = self.parameters
        if count < _LEAST_AT_ONCE or parameters.then == "features":
            return 0
        if any(each.descent.optimiser != self._optimiser for each in self.classifiers):
            return 0
        level, values = self._dropout()
        batches = LabelledBatches(
            read_only(self.examples.levels),
            self._numbers,
            self._shuffle(),
            self._ends(count),
            np.array([self._scheduled(parameters.tuning_rate, ahead) for ahead in range(count)]),
            (self.ticks + PASSES * np.arange(count)) * CALLS_PER_STEP,
            self._key,
            values,
            frozen(np.full(self.examples.width if level < 255 else 0, level, np.uint8)),
        )
        tuned = []
        for classifier in self.classifiers:
            descent, made = after_tuning(classifier.descent, batches, parameters.tuning_decay, team)
            if made < count:  # the last good weights are overwritten, so they are made again
                return self._make_batches(made, team)
            tuned.append(replace(classifier, descent=descent))
        self.classifiers = tuple(tuned)
        return count

    def _dropout(self) -> tuple[int, Singles]:
        """255 × the chance that an input is kept, and what each of its 256 levels then counts."""
        dropout = self.parameters.dropout if self.parameters.applies("dropout") else 0
        level = round(255 * (1 - dropout))
        return level, np.arange(256, dtype=np.uint8) * np.float32(1 / 255) * np.float32(255 / level)

    def _present(self, draws: Draws) -> ClassifierBatch:
        rows = self._rows()
        level, values = self._dropout()
        pixels = values.take(self.examples.levels[rows])
        if level < 255:
            pixels *= draws.levels(np.full(pixels.shape, level, np.uint8))
        return ClassifierBatch(self.classifiers, pixels, self._numbers[rows])

    def _learn(self, latest_batch: ClassifierBatch) -> float:
        rate = self._scheduled(self.parameters.tuning_rate)
        optimiser = self._optimiser
        self.classifiers = tuple(
            replace(
                classifier, descent=classifier.descent.stepped(attempt.gradient, rate, optimiser)
            )
            for classifier, attempt in zip(self.classifiers, latest_batch.attempts, strict=True)
            if attempt.gradient is not None
        )
        return rate
