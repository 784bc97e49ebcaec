"""Forward and backward passes through a multilayer perceptron, and its optimisers.

`sizes` lists the layers, input first. The parameters are one vector: for each layer its weights
(inputs × outputs), then its biases. The activity is one vector too, a (B, size) block a layer.
"""

import math

import numpy as np

from simulator.arrays import Ints, Singles
from simulator.kernels.fast_math import fast_sigmoid, flushed
from simulator.kernels.jit import inlined, kernel
from simulator.kernels.simd import use_widest_vectors

SIGMOID, TANH, RELU, LEAKY, LINEAR = range(5)
LEAK = 0.2
_PIECE = 2048  # parameters, which with their moments stay in the fastest cache


@inlined
def block(vector: Singles, start: int, rows: int, columns: int) -> Singles:
    return vector[start : start + rows * columns].reshape(rows, columns)


@inlined
def _activate(values: Singles, activation: int) -> None:
    if activation == SIGMOID:
        for k in range(len(values)):
            values[k] = fast_sigmoid(values[k])
    elif activation == TANH:
        for k in range(len(values)):
            values[k] = np.float32(2) * fast_sigmoid(np.float32(2) * values[k]) - np.float32(1)
    elif activation != LINEAR:
        leak = np.float32(LEAK if activation == LEAKY else 0)
        for k in range(len(values)):
            values[k] *= np.float32(1) if values[k] > 0 else leak


@kernel
def pass_back(slopes: Singles, outputs: Singles, activation: int) -> None:
    """Multiply by the activation's derivative, which its output gives."""
    if activation == SIGMOID:
        for k in range(len(slopes)):
            slopes[k] = flushed(slopes[k] * outputs[k] * (np.float32(1) - outputs[k]))
    elif activation == TANH:
        for k in range(len(slopes)):
            slopes[k] = flushed(slopes[k] * (np.float32(1) - outputs[k] * outputs[k]))
    else:
        leak = np.float32(LEAK if activation == LEAKY else 0)
        for k in range(len(slopes)):
            slopes[k] = flushed(slopes[k] * (np.float32(1) if outputs[k] > 0 else leak))


@kernel
def forward_layer(parameters: Singles, activation: int, below: Singles, above: Singles) -> None:
    """Fill `above` (B, outputs) from `below` (B, inputs). `parameters` begin with this layer's."""
    narrow, wide = below.shape[1], above.shape[1]
    np.dot(below, block(parameters, 0, narrow, wide), above)
    biases = parameters[narrow * wide :]
    for example in range(len(above)):
        for j in range(wide):
            above[example, j] += biases[j]
    _activate(above.reshape(-1), activation)


@kernel
def softmax_slopes(outputs: Singles, numbers: Ints, slopes: Singles) -> None:
    """∂L/∂outputs = (P − one-hot) / B, for P = softmax(outputs) and L = −mean ln P(right class)."""
    batch, classes = outputs.shape
    for example in range(batch):
        top = -np.inf
        for j in range(classes):
            top = max(top, np.float64(outputs[example, j]))
        total = 0.0
        for j in range(classes):
            total += math.exp(outputs[example, j] - top)
        for j in range(classes):
            share = math.exp(outputs[example, j] - top) / total
            slopes[example, j] = (share - (j == numbers[example])) / batch


@inlined
def sum_examples(slopes: Singles, sums: Singles) -> None:
    for j in range(slopes.shape[1]):
        sums[j] = 0
    for example in range(len(slopes)):
        for j in range(slopes.shape[1]):
            sums[j] += slopes[example, j]


@kernel
def forward(parameters: Singles, sizes: Ints, activation: int, inputs: Singles) -> Singles:
    """Every layer's activity. The last layer is linear."""
    batch = len(inputs)
    activity = np.empty(batch * sizes.sum(), np.float32)
    source = inputs.reshape(-1)
    for k in range(len(source)):
        activity[k] = source[k]
    read = start = 0
    for layer in range(len(sizes) - 1):
        narrow = sizes[layer]
        wide = sizes[layer + 1]
        below = block(activity, read, batch, narrow)
        read += batch * narrow
        above = block(activity, read, batch, wide)
        forward_layer(
            parameters[start:], LINEAR if layer == len(sizes) - 2 else activation, below, above
        )
        start += (narrow + 1) * wide
    return activity


@kernel
def backward(
    parameters: Singles,
    sizes: Ints,
    activation: int,
    activity: Singles,
    slopes: Singles,
    to_inputs: bool,
) -> Singles:
    """Backpropagation from `slopes` = ∂L/∂outputs (B, last size).

    Returns ∂L/∂parameters, or else ∂L/∂inputs, flattened.
    """
    batch = len(slopes)
    gradient = np.empty(0 if to_inputs else len(parameters), np.float32)
    read = len(activity) - batch * sizes[-1]
    start = len(parameters)
    for layer in range(len(sizes) - 2, -1, -1):
        narrow = sizes[layer]
        wide = sizes[layer + 1]
        read = read - batch * narrow
        start = start - (narrow + 1) * wide
        below = block(activity, read, batch, narrow)
        if not to_inputs:
            np.dot(below.T, slopes, block(gradient, start, narrow, wide))
            sum_examples(slopes, gradient[start + narrow * wide :])
        if layer or to_inputs:
            slopes = np.dot(slopes, block(parameters, start, narrow, wide).T)
        if layer:
            pass_back(slopes.reshape(-1), below.reshape(-1), activation)
    return slopes.reshape(-1) if to_inputs else gradient


@kernel
def descend(
    parameters: Singles,
    gradient: Singles,
    moments: Singles,
    adaptive: bool,
    memories: tuple[float, float],
    rate: float,
    count: int,
    limit: float,
) -> tuple[Singles, Singles, int]:
    """The `count`-th step of Adam (Kingma and Ba) if `adaptive`, else of descent with momentum.

    `moments` is (2, n). Returns the new parameters and moments, and how many parameters are not
    within ±`limit`.
    """
    stepped = np.empty_like(parameters)
    kept = np.empty_like(moments)
    runaways = 0
    for start in range(0, len(parameters), _PIECE):
        piece = slice(start, start + _PIECE)
        values, means, squares = stepped[piece], kept[0][piece], kept[1][piece]
        copy_into(parameters[piece], values)
        copy_into(moments[0][piece], means)
        copy_into(moments[1][piece], squares)
        runaways += descend_in_place(
            values, means, squares, gradient[piece], adaptive, memories, rate, count, limit
        )
    return stepped, kept, runaways


@inlined
def copy_into(source: Singles, target: Singles) -> None:
    for k in range(len(source)):
        target[k] = source[k]


@kernel
def descend_in_place(
    parameters: Singles,
    means: Singles,
    squares: Singles,
    gradient: Singles,
    adaptive: bool,
    memories: tuple[float, float],
    rate: float,
    count: int,
    limit: float,
) -> int:
    """`descend`, with the two moments apart, in one pass over the memory."""
    use_widest_vectors()
    first = np.float32(memories[0])
    second = np.float32(memories[1])
    one = np.float32(1)
    bound = np.float32(limit)
    runaways = np.int32(0)
    if adaptive:
        eta = np.float32(rate / (1 - memories[0] ** count))
        correction = np.float32(1 / (1 - memories[1] ** count))
        for k in range(len(parameters)):
            slope = gradient[k]
            mean = flushed(first * means[k] + (one - first) * slope)
            square = flushed(second * squares[k] + (one - second) * slope * slope)
            size = np.sqrt(correction * square) + np.float32(1e-8)
            stepped = parameters[k] - eta * mean / size
            means[k] = mean
            squares[k] = square
            parameters[k] = stepped
            runaways = np.int32(runaways + (not abs(stepped) <= bound))
    else:
        eta = np.float32(rate)
        for k in range(len(parameters)):
            velocity = flushed(first * means[k] + gradient[k])
            stepped = parameters[k] - eta * velocity
            means[k] = velocity
            squares[k] = 0
            parameters[k] = stepped
            runaways = np.int32(runaways + (not abs(stepped) <= bound))
    return int(runaways)
