"""Reading labels off a stack: fine-tuning by backpropagation, and its rivals."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_softmax

from simulator.arrays import Floats, Ints, Singles
from simulator.deep.examples import Examples, class_numbers
from simulator.deep.parameters import StackRecipe
from simulator.deep.perceptron import Descent, Optimiser, Perceptron, random_layers
from simulator.deep.rbm import Rbm
from simulator.deep.trainer import Trainer
from simulator.deep.units import Draws
from simulator.kernels.random import Stream, generator

_ROWS_AT_ONCE = 500


@dataclass(frozen=True, eq=False)
class Classifier:
    """A perceptron with a softmax on top, fed the hidden means of the frozen RBMs `below`."""

    name: str
    descent: Descent
    below: tuple[Rbm, ...] = ()

    @property
    def net(self) -> Perceptron:
        return self.descent.net

    def _features(self, pixels: Singles) -> Singles:
        for rbm in self.below:
            pixels = rbm.hidden_means(pixels)
        return pixels

    def forward(self, pixels: Singles) -> Singles:
        return self.net.forward(self._features(pixels))

    def named(self, features: Singles) -> Ints:
        """The likeliest class for each row of what the RBMs `below` put out."""
        blocks = np.split(features, range(_ROWS_AT_ONCE, len(features), _ROWS_AT_ONCE))
        return np.concatenate(
            [self.net.outputs(self.net.forward(b)).argmax(axis=1) for b in blocks]
        )

    def log_chances(self, activity: Singles) -> Floats:
        """ln P(class | example), (B, classes)."""
        return np.asarray(log_softmax(self.net.outputs(activity).astype(float), axis=1))

    def chances(self, pixels: Singles) -> Floats:
        """P(class | example), (B, classes)."""
        return np.exp(self.log_chances(self.forward(pixels)))

    def read(self, examples: Examples) -> Ints:
        """The likeliest class of each example."""
        blocks = (slice(k, k + _ROWS_AT_ONCE) for k in range(0, len(examples), _ROWS_AT_ONCE))
        return np.concatenate([self.named(self._features(examples.chances(b))) for b in blocks])


@dataclass(frozen=True, eq=False)
class Attempt:
    """One classifier's work on a batch so far."""

    activity: Singles
    log_chances: Floats
    loss: float | None = None  # the mean cross-entropy, in nats
    gradient: Singles | None = None


@dataclass(frozen=True, eq=False)
class Lesson:
    """A batch so far. `classifiers` are from before the update."""

    classifiers: tuple[Classifier, ...]
    pixels: Singles
    numbers: Ints
    attempts: tuple[Attempt, ...] = ()
    rate: float | None = None  # once the update is made


def gradient_of(classifier: Classifier, attempt: Attempt, numbers: Ints) -> Singles:
    """For L = −mean ln P(right class): ∂L/∂outputs = (P − one-hot) / B, passed back."""
    slopes = np.exp(attempt.log_chances)
    slopes[np.arange(len(numbers)), numbers] -= 1
    return classifier.net.backward(attempt.activity, slopes / len(numbers))


def entrant_names(recipe: StackRecipe) -> list[str]:
    if recipe.then == "features":
        return ["pixels", "1 RBM", *(f"{k + 1} RBMs" for k in range(1, len(recipe.sizes)))]
    return ["pretrained", "random"] if recipe.then == "race" else ["pretrained"]


def _entrants(
    layers: tuple[Rbm, ...], classes: int, recipe: StackRecipe, seed: int
) -> tuple[Classifier, ...]:
    noise = generator(seed, Stream.WEIGHTS, len(layers))
    sizes = [layers[0].visible, *(rbm.hidden for rbm in layers)]

    if recipe.then == "features":
        nets = [(random_layers([size, classes], noise), layers[:k]) for k, size in enumerate(sizes)]
    else:
        *random, top = random_layers([*sizes, classes], noise)
        pretrained = [(rbm.weights, rbm.hidden_biases) for rbm in layers]
        nets = [([*pretrained, top], ()), ([*random, top], ())]
    return tuple(
        Classifier(name, Descent(Perceptron.of(net)), below)
        for name, (net, below) in zip(entrant_names(recipe), nets, strict=False)
    )


class ClassifierTrainer(Trainer):
    """Trains its classifiers on the same batches. The passes are input, forward, loss, backward
    and Δw. A `start` replaces the first classifier's perceptron."""

    def __init__(
        self,
        examples: Examples,
        recipe: StackRecipe,
        seed: int,
        layers: tuple[Rbm, ...],
        start: Perceptron | None = None,
    ) -> None:
        super().__init__(examples, recipe, seed, len(layers))
        self._numbers = class_numbers(examples, examples.classes)
        self.classifiers = _entrants(layers, len(examples.classes), recipe, seed)
        if start:
            self.classifiers = (replace(self.classifiers[0], descent=Descent(start)),)
        self.lesson: Lesson | None = None

    @property
    def planned_epochs(self) -> int:
        return self.recipe.tuning_epochs

    @property
    def nbytes(self) -> int:
        nets = [classifier.net for classifier in self.classifiers]
        return sum(7 * n.parameters.nbytes + 8 * self.recipe.batch * sum(n.sizes) for n in nets)

    def _make_pass(self, number: int, draws: Draws) -> None:
        lesson = self.lesson
        if number == 0 or lesson is None:
            self.lesson = self._present(draws)
            return
        if number == 4:
            self.lesson = replace(lesson, rate=self._learn(lesson))
            return
        attempts = []
        for k, classifier in enumerate(self.classifiers):
            if number == 1:
                activity = classifier.forward(lesson.pixels)
                attempts.append(Attempt(activity, classifier.log_chances(activity)))
            elif number == 2:
                right = np.take_along_axis(
                    lesson.attempts[k].log_chances, lesson.numbers[:, None], 1
                )
                attempts.append(replace(lesson.attempts[k], loss=-float(right.mean())))
            else:
                gradient = gradient_of(classifier, lesson.attempts[k], lesson.numbers)
                attempts.append(replace(lesson.attempts[k], gradient=gradient))
        self.lesson = replace(lesson, attempts=tuple(attempts))

    def _present(self, draws: Draws) -> Lesson:
        rows = self._rows()
        pixels = self.examples.chances(rows)
        if self.recipe.dropout and self.recipe.applies("dropout"):
            level = round(255 * (1 - self.recipe.dropout))
            pixels *= draws.levels(np.full(pixels.shape, level, np.uint8)) * np.float32(255 / level)
        return Lesson(self.classifiers, pixels, self._numbers[rows])

    def _learn(self, lesson: Lesson) -> float:
        rate = self._scheduled(self.recipe.tuning_rate)
        optimiser = Optimiser(adaptive=self.recipe.optimiser == "adam")
        self.classifiers = tuple(
            replace(
                classifier, descent=classifier.descent.stepped(attempt.gradient, rate, optimiser)
            )
            for classifier, attempt in zip(self.classifiers, lesson.attempts, strict=True)
            if attempt.gradient is not None
        )
        return rate
