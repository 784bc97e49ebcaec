"""One player's turn in a GAN: draw a batch, judge it, and pass the loss back."""

import math
from typing import NamedTuple

import numpy as np

from simulator.arrays import Ints, Singles
from simulator.kernels.fast_math import fast_log, fast_sigmoid, fast_softplus, flushed
from simulator.kernels.jit import inlined, kernel
from simulator.kernels.mlp import backward, forward
from simulator.kernels.random import fast_uniform, halves, random_bits, uniform

MINIMAX, NON_SATURATING, LEAST_SQUARES, WASSERSTEIN = range(4)
GAUSSIAN, UNIFORM = range(2)

Net = tuple[Singles, Ints, int]
TurnResults = tuple[Singles, float, Singles, Singles, Singles]  # see `take_turn`


class TurnRules(NamedTuple):
    """The settings that one turn of either player needs."""

    squashed: bool  # a sigmoid on G's output
    batch: int
    noise_kind: int
    codes: int
    loss: int
    smoothing: float
    centred: bool  # D sees 2x − 1
    dropout: float  # the share of D's inputs that are set to 0


@kernel
def draw_noise(kind: int, rows: int, columns: int, key: np.uint64) -> Singles:
    """G's noise: standard normal, or uniform on ±√3, which has the same variance."""
    low, high = halves(key)
    noise = np.empty((rows, columns), np.float32)
    flat = noise.reshape(-1)
    count = rows * columns
    if kind == UNIFORM:
        for k in range(count):
            flat[k] = (2 * fast_uniform(low, high, k) - 1) * np.float32(math.sqrt(3))
        return noise
    for k in range(count):  # Box and Muller: a radius, then an angle
        flat[k] = np.sqrt(np.float32(-2) * fast_log(fast_uniform(low, high, k)))
    for k in range(count):
        flat[k] *= np.cos(np.float32(2 * math.pi) * fast_uniform(low, high, count + k))
    return noise


@kernel
def draw_inputs(kind: int, rows: int, columns: int, codes: int, key: np.uint64) -> Singles:
    """G's input: `columns` of noise, then `codes` units, of which one at random is on."""
    noise = draw_noise(kind, rows, columns, key)
    inputs = np.zeros((rows, columns + codes), np.float32)
    for row in range(rows):
        for k in range(columns):
            inputs[row, k] = noise[row, k]
        if codes:  # as strong as the same number of units of noise
            inputs[row, columns + int(uniform(key, row) * codes)] = math.sqrt(codes)
    return inputs


@inlined
def _loss(score: np.float32, loss: int, wanted: float, of_generator: bool) -> tuple[float, float]:
    """One example's loss and its derivative by D's raw output; `wanted` is the label aimed at."""
    if loss == WASSERSTEIN:
        sign = -1.0 if wanted else 1.0
        return sign * float(score), sign
    if loss == LEAST_SQUARES:
        return 0.5 * (float(score) - wanted) ** 2, float(score) - wanted
    if loss == MINIMAX and of_generator:  # ln(1 − D)
        return -float(fast_softplus(score)), -float(fast_sigmoid(score))
    entropy = wanted * fast_softplus(-score) + (1 - wanted) * fast_softplus(score)
    return float(entropy), float((1 - wanted) * fast_sigmoid(score) - wanted * fast_sigmoid(-score))


@kernel
def losses(scores: Singles, loss: int, wanted: float, of_generator: bool, slopes: Singles) -> float:
    """The mean loss over `scores`; its derivative by each goes into `slopes`."""
    total = 0.0
    for k in range(len(scores)):
        value, slope = _loss(scores[k], loss, wanted, of_generator)
        total += value
        slopes[k] = flushed(np.float32(slope / len(scores)))
    return total / len(scores)


@inlined
def _real_rows(labels: Ints, examples: int, batch: int, packing: int, key: np.uint64) -> Ints:
    """`batch` rows of the data, at random. With `labels`, those of one pack are of one class."""
    rows = np.empty(batch, np.int64)
    for k in range(batch):
        bits = random_bits(key, 2 + batch + k)
        rows[k] = bits % np.uint64(examples)
        while len(labels) and labels[rows[k]] != labels[rows[k - k % packing]]:
            bits = random_bits(bits, 0)
            rows[k] = bits % np.uint64(examples)
    return rows


@inlined
def _drop(values: Singles, share: float, key: np.uint64) -> None:
    """Set `share` of the values to 0, and scale up the rest so that their means stay the same."""
    low, high = halves(key)
    least = np.float32(share)
    gain = np.float32(1 / (1 - share))
    for k in range(len(values)):
        values[k] *= gain if fast_uniform(low, high, k) >= least else np.float32(0)


@kernel
def take_turn(
    generator: Net,
    discriminator: Net,
    data: Singles,
    labels: Ints,
    rules: TurnRules,
    of_generator: bool,
    blur: float,
    key: np.uint64,
    number: int,
) -> TurnResults:
    """One player's turn. Returns its gradient and loss, the noise, D's inputs and D's raw outputs.

    D is shown `batch` fakes and, on its own turn, as many real examples after them. If its input is
    wider than an example, it takes them in packs.

    `labels` has each example's class, or is empty. With them the game is conditional: G's code is
    the class of a real example, and of D's outputs, one for each class, only that one counts.
    """
    squashed, batch, noise_kind, codes, loss, smoothing, centred, dropout = rules
    weights, sizes, activation = discriminator
    own = random_bits(key, number)
    width = data.shape[1]
    packing = sizes[0] // width
    rows = _real_rows(labels, len(data), batch, packing, own)
    noise_size = generator[1][0] - codes
    noise = draw_inputs(noise_kind, batch, noise_size, codes, random_bits(own, 0))
    for row in range(batch if len(labels) else 0):
        for code in range(codes):
            noise[row, noise_size + code] = math.sqrt(codes) * (code == labels[rows[row]])
    made = forward(generator[0], generator[1], generator[2], noise)
    fakes = made[len(made) - batch * width :]
    if squashed:
        for k in range(len(fakes)):
            fakes[k] = fast_sigmoid(fakes[k])
    shown = np.empty((batch if of_generator else 2 * batch, width), np.float32)
    flat = shown.reshape(-1)
    for k in range(len(fakes)):
        flat[k] = fakes[k]
    for row in range(len(shown) - batch):
        real = data[rows[row]]
        place = shown[batch + row]
        for k in range(width):
            place[k] = real[k]
    if blur:
        gaussian = noise_kind * 0 + GAUSSIAN  # Numba would compile a copy for a bare constant
        shake = draw_noise(gaussian, len(shown), width, random_bits(own, 1)).reshape(-1)
        for k in range(len(flat)):
            flat[k] += np.float32(blur) * shake[k]
    if centred:
        for k in range(len(flat)):
            flat[k] = np.float32(2) * flat[k] - np.float32(1)
    if dropout:
        _drop(flat, dropout, random_bits(own, 2))
    judged = forward(weights, sizes, activation, flat.reshape(-1, sizes[0]))
    packs = batch // packing
    count = len(shown) // packing
    outputs = judged[len(judged) - count * sizes[-1] :].reshape(count, sizes[-1])
    heads = np.zeros(count, np.int64)
    scores = np.empty(count, np.float32)
    for k in range(count):
        if len(labels):
            heads[k] = labels[rows[k * packing % batch]]
        scores[k] = outputs[k, heads[k]]
    slopes = np.empty(count, np.float32)
    value = losses(scores[:packs], loss, 1.0 * of_generator, of_generator, slopes[:packs])
    if not of_generator:
        value += losses(scores[packs:], loss, 1 - smoothing, of_generator, slopes[packs:])
    by_output = np.zeros((count, sizes[-1]), np.float32)
    for k in range(count):
        by_output[k, heads[k]] = slopes[k]
    gradient = backward(weights, sizes, activation, judged, by_output, of_generator)
    if of_generator:
        if dropout:
            _drop(gradient, dropout, random_bits(own, 2))
        if centred:
            for k in range(len(gradient)):
                gradient[k] *= np.float32(2)
        if squashed:
            for k in range(len(fakes)):
                gradient[k] = flushed(gradient[k] * fakes[k] * (np.float32(1) - fakes[k]))
        pulls = gradient.reshape(batch, width)
        gradient = backward(generator[0], generator[1], generator[2], made, pulls, not of_generator)
    return gradient, value, noise, shown, scores
