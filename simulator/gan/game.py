"""The two players, and their turns."""

import copy
from typing import Any, NamedTuple, Self, get_args

import numpy as np

from simulator.arrays import Array, Floats, Ints, Singles, finite, frozen
from simulator.deep.base_trainer import RUNAWAY
from simulator.deep.mlp import Optimiser, Perceptron, PerceptronOptimiser, random_layers
from simulator.deep.units import logit, sigmoid
from simulator.errors import DivergedError, InputError
from simulator.gan.generator import FARTHEST, Generator
from simulator.gan.parameters import NOISE_KINDS, GanParameters, Loss
from simulator.gan.targets import Target
from simulator.kernels import gan_rounds, gan_turn
from simulator.kernels.random import Stream, generator, stream_key

_NO_LABELS = frozen(np.zeros(0, np.int64))
_GAINS = {"sigmoid": 4.0, "tanh": 1.0, "relu": 2**0.5, "leaky": 2**0.5}
_LOSSES = {name: code for code, name in enumerate(get_args(Loss))}
_FADED_BY = 0.7  # of the planned rounds, so that the last ones see the data sharp


class Turn(NamedTuple):
    """One player's batch. `shown` and `scores` (D's raw outputs) have the fakes first and then,
    on D's turn, the real examples."""

    gradient: Singles
    loss: float
    noise: Singles
    shown: Singles
    scores: Singles
    of_generator: bool
    parameters: GanParameters


class Game:
    """Arrays are replaced, never changed, so copies are cheap. `start` is a trained (G, D)."""

    def __init__(
        self,
        target: Target,
        parameters: GanParameters,
        seed: int,
        start: tuple[Perceptron, Perceptron] | None = None,
    ) -> None:
        self.target = target
        self.parameters = parameters
        self._key = stream_key(seed, Stream.LEARNING)
        nets = _new_players(target, parameters, seed)
        self.ready_made = start is not None and all(
            (old.sizes, old.activation) == (new.sizes, new.activation)
            for old, new in zip(start, nets, strict=True)
        )
        self.generator, self.discriminator = map(
            PerceptronOptimiser, start if start and self.ready_made else nets
        )
        self.sampler = self.generator.net  # G, or its running mean
        self.rounds = self.turns = 0
        for _ in range(parameters.head_start):
            self.learn(self.turn(of_generator=False))

    def copy(self) -> Self:
        return copy.copy(self)

    @property
    def classes(self) -> tuple[str, ...]:
        """Those that G can be asked for: none, unless the game is conditional."""
        return self.target.classes if self.parameters.conditional == "yes" else ()

    @property
    def codes(self) -> int:
        """G's inputs after the noise, of which one is on: the label, or else a random code."""
        return len(self.classes) or self.parameters.codes

    @property
    def _labels(self) -> Ints:
        labels = self.target.labels
        return labels if labels is not None and self.classes else _NO_LABELS

    @property
    def _optimiser(self) -> Optimiser:
        if self.parameters.optimiser == "adam":
            return Optimiser(True, (0.5, float(self.parameters.adam_memory)))
        return Optimiser(False, (0.0, 0.0))

    def _progress(self, ahead: Any = 0) -> Any:
        """`ahead` is a number of rounds, or an array of them."""
        return np.minimum(1.0, self.ready_made + (self.rounds + ahead) / self.parameters.rounds)

    def _blur(self, ahead: Any = 0) -> Any:
        left = np.maximum(0.0, 1 - self._progress(ahead) / _FADED_BY)
        return self.parameters.instance_noise * left * left * left

    def _rate(self, of_generator: bool, ahead: Any = 0) -> Any:
        parameters = self.parameters
        first = parameters.g_rate if of_generator else parameters.d_rate
        if parameters.frozen == ("g" if of_generator else "d"):
            first = 0.0
        return first * (1 - (1 - parameters.final_rate) * self._progress(ahead))

    def _memory(self, steps: Any) -> Any:
        """A young mean has a short memory, or it would be mostly the random start."""
        return np.minimum(
            self.parameters.averaging, steps / (steps + (0 if self.ready_made else 9))
        )

    @property
    def progress(self) -> float:
        return float(self._progress())

    @property
    def blur(self) -> float:
        return float(self._blur())

    def rate(self, of_generator: bool) -> float:
        return float(self._rate(of_generator))

    def _rules(self, batch: int) -> gan_turn.TurnRules:
        parameters = self.parameters
        return gan_turn.TurnRules(
            self.target.shape is not None,
            batch - batch % parameters.packing,
            NOISE_KINDS[parameters.noise],
            self.codes,
            _LOSSES[parameters.loss],
            float(parameters.smoothing),
            parameters.centred == "yes" and self.target.shape is not None,
            float(parameters.dropout),
        )

    def turn(self, of_generator: bool, key: np.uint64 | None = None, batch: int = 0) -> Turn:
        """The next turn, worked out but not yet learned from; or a trial, with its own `key`."""
        results = gan_turn.take_turn(
            self.generator.net.for_kernels,
            self.discriminator.net.for_kernels,
            self.target.data,
            self._labels,
            self._rules(batch or self.parameters.batch),
            of_generator,
            self.blur,
            self._key if key is None else key,
            self.turns if key is None else 0,
        )
        return Turn(*results, of_generator, self.parameters)

    def learn(self, turn: Turn) -> None:
        """Update the player whose `turn` it was. If that would blow up, raise DivergedError
        instead.
        """
        parameters = self.parameters
        rate = self.rate(turn.of_generator)
        try:
            if rate and turn.of_generator:
                self.generator = self.generator.stepped(turn.gradient, rate, self._optimiser)
                self._follow_generator()
            elif rate:
                stepped = self.discriminator.stepped(turn.gradient, rate, self._optimiser)
                if parameters.loss == "wasserstein":
                    clipped = stepped.net.parameters.clip(-parameters.clip, parameters.clip)
                    stepped = stepped._replace(net=stepped.net.having(clipped))
                self.discriminator = stepped
        except DivergedError as error:
            raise DivergedError(f"{'G' if turn.of_generator else 'D'}'s turn: {error}") from None
        self.turns += 1

    def _follow_generator(self) -> None:
        net = self.generator.net
        if memory := float(self._memory(self.generator.steps)):
            net = net.having(gan_rounds.followed(self.sampler.parameters, net.parameters, memory))
        self.sampler = net

    def skip(self, most: int) -> tuple[Turn, Turn] | None:
        """Play up to `most` rounds in one go. Those that are out of the ordinary, such as the first
        or one that diverges, are left to `play_round`. If all were played, this returns the last
        turns of D and of G."""
        parameters = self.parameters
        maker = self.generator
        judge = self.discriminator
        optimiser = self._optimiser
        ahead = np.arange(max(most, 0))
        rates = self._rate(True, ahead), self._rate(False, ahead)
        if most < 1 or not (maker.optimiser == judge.optimiser == optimiser and np.all(rates)):
            return None
        clip = float(parameters.clip) if parameters.loss == "wasserstein" else 0.0
        memories = self._memory(maker.steps + 1 + ahead)
        plan = gan_rounds.RoundPlan(
            self._blur(ahead), *rates, memories, parameters.k, *optimiser, clip, RUNAWAY
        )
        assert maker.moments is not None
        assert judge.moments is not None
        new_maker, new_judge, mean, made, of_d, of_g = gan_rounds.play_rounds(
            maker.net.for_kernels,
            judge.net.for_kernels,
            (maker.net.parameters, maker.moments, maker.steps),
            (judge.net.parameters, judge.moments, judge.steps),
            self.sampler.parameters,
            self.target.data,
            self._labels,
            self._rules(parameters.batch),
            plan,
            self._key,
            self.turns,
        )
        self.generator, self.discriminator = (
            PerceptronOptimiser(old.net.having(weights), moments, optimiser, steps)
            for old, (weights, moments, steps) in ((maker, new_maker), (judge, new_judge))
        )
        self.sampler = self.sampler.having(mean)
        self.rounds = self.rounds + made
        self.turns = self.turns + made * (parameters.k + 1)
        turns = Turn(*of_d, False, parameters), Turn(*of_g, True, parameters)
        return turns if made == most else None

    def play_round(self) -> None:
        for _ in range(self.parameters.k):
            self.learn(self.turn(of_generator=False))
        self.learn(self.turn(of_generator=True))
        self.rounds += 1

    @property
    def trained(self) -> Generator:
        """G as it stands, or its running mean."""
        target = self.target
        return Generator(
            net=self.sampler,
            noise=self.parameters.noise,
            noise_size=self.parameters.noise_size,
            centre=target.centre,
            scale=target.scale,
            names=target.names,
            shape=target.shape,
            classes=self.classes,
            shares=target.class_shares[: len(self.classes)],
        )

    def noise(self, count: int, key: np.uint64) -> Singles:
        return self.trained.inputs(count, key)

    def generate(self, noise: Array) -> Singles:
        return self.trained.outputs(noise)

    def verdicts(self, scores: Singles) -> Singles:
        """D(x) from its raw output: a probability under the two logarithmic losses."""
        scores = finite(scores).clip(-FARTHEST, FARTHEST)
        return sigmoid(scores) if self.parameters.loss in ("minimax", "non-saturating") else scores

    def judge(
        self, points: Singles, companions: Singles, pulled: bool = True
    ) -> tuple[Singles, Floats]:
        """D(x) for each point, and −∂(G's loss)/∂x, the way that G is pulled there, if wanted.

        Under packing, each point shares its pack with `companions` (packing − 1, d).
        """
        net = self.discriminator.net
        count = len(points)
        activity = net.forward(np.hstack([points, np.tile(companions.ravel(), (count, 1))]))
        scores = net.outputs(activity).ravel()
        slopes = np.empty(count, np.float32)
        if not pulled:
            return self.verdicts(scores), np.zeros(0)
        gan_turn.losses(scores, _LOSSES[self.parameters.loss], 1.0, True, slopes)
        pulls = net.backward(activity, -count * slopes[:, None], to_inputs=True).reshape(count, -1)
        return self.verdicts(scores), finite(pulls[:, : points.shape[1]]).astype(float)


def _new_players(
    target: Target, parameters: GanParameters, seed: int
) -> tuple[Perceptron, Perceptron]:
    if parameters.conditional == "yes" and not target.classes:
        raise InputError("conditional: these examples have no labels to use")
    classes = len(target.classes) if parameters.conditional == "yes" else 0
    gain = _GAINS[parameters.activation] * parameters.start_scale
    noises = [generator(seed, Stream.WEIGHTS, k) for k in (0, 1)]
    making = [
        parameters.noise_size + (classes or parameters.codes),
        *[parameters.g_width] * parameters.g_layers,
        target.width,
    ]
    judging = [
        parameters.packing * target.width,
        *[parameters.d_width] * parameters.d_layers,
        classes or 1,
    ]
    makers, judges = (
        random_layers(s, n, gain) for s, n in zip((making, judging), noises, strict=True)
    )
    _, output_biases = makers[-1]
    output_biases[:] = parameters.offset
    if target.shape and parameters.centred == "no":  # start from the mean picture
        output_biases[:] = logit(target.data.mean(axis=0).clip(0.01, 0.99))
    return Perceptron.of(makers, parameters.activation), Perceptron.of(
        judges, parameters.activation
    )
