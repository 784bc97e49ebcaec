"""Counter-based random numbers: each is a pure function of a key and a position.

There is no generator state to save, so a run can be cut into slices of any size, rewound or
spread over threads, and it still sees the same numbers.
"""

import enum

import numpy as np

from simulator.arrays import Floats, Singles
from simulator.errors import require_count
from simulator.kernels.fast_math import fast_log
from simulator.kernels.jit import inlined, kernel
from simulator.kernels.simd import use_widest_vectors

_GOLDEN = np.uint32(0x9E3779B9)


class Stream(enum.IntEnum):
    """What a key is for. The numbers are part of every seeded result, so they never change."""

    START = 0
    CHAIN = 1
    REPLICAS = 2
    WEIGHTS = 3
    LEARNING = 4
    PROBE = 5
    ORDER = 6
    SCORING = 7
    WATCHING = 8


def _entropy(seed: int, stream: Stream, path: tuple[int, ...]) -> np.random.SeedSequence:
    require_count("seed", seed, 0)
    return np.random.SeedSequence(int(seed), spawn_key=(int(stream), *path))


def stream_key(seed: int, stream: Stream, *path: int) -> np.uint64:
    """The key of one stream of a seed.

    `path` tells apart several users of one stream, such as the layers of a stack.
    """
    return np.uint64(_entropy(seed, stream, path).generate_state(1, np.uint64)[0])


def generator(seed: int, stream: Stream, *path: int) -> np.random.Generator:
    """A NumPy generator, for draws at the start of a run that must not wait for the compiler."""
    return np.random.Generator(np.random.PCG64(_entropy(seed, stream, path)))


def draw_rows(seed: int, stream: Stream, first: int, count: int, width: int) -> Floats:
    """Rows `first` onwards of an endless table of uniform draws, without the compiler."""
    source = np.random.PCG64(_entropy(seed, stream, ())).advance(first * width)
    return np.random.Generator(source).random((count, width))


@inlined
def _scramble(bits: np.uint64) -> np.uint64:
    """The SplitMix64 finaliser (Steele, Lea and Flood): a bijection on 64 bits."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def random_bits(key: np.uint64, position: int) -> np.uint64:
    """64 bits, also usable as a key. The key enters between two scrambles, so two streams
    are different functions of the position, never shifted copies of one sequence."""
    return _scramble(_scramble(np.uint64(position) * np.uint64(0x9E3779B97F4A7C15)) ^ key)


@inlined
def uniform(key: np.uint64, position: int) -> float:
    """A draw from [0, 1)."""
    return float(np.int64(random_bits(key, position) >> np.uint64(11))) * 2.0**-53


@kernel
def uniforms(key: np.uint64, row: int, count: int) -> Floats:
    """`count` draws from the `row`-th sub-stream of `key`."""
    row_key = random_bits(key, row)
    draws = np.empty(count)
    for position in range(count):
        draws[position] = uniform(row_key, position)
    return draws


@inlined
def halves(key: np.uint64) -> tuple[np.uint32, np.uint32]:
    """A key's low and high 32 bits."""
    return np.uint32(key & np.uint64(0xFFFFFFFF)), np.uint32(key >> np.uint64(32))


@inlined
def _hashed_uniform(counter: np.uint32, high: np.uint32) -> np.float32:
    """The multipliers are Wellons's "lowbias32"."""
    bits = np.uint32(np.uint32(counter ^ (counter >> np.uint32(16))) * np.uint32(0x7FEB352D))
    bits = np.uint32(bits ^ high)
    bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(15))) * np.uint32(0x846CA68B))
    return (np.float32(np.int32(bits >> np.uint32(9))) + np.float32(0.5)) * np.float32(2.0**-23)


@inlined
def fast_uniform(low: np.uint32, high: np.uint32, position: int) -> np.float32:
    """A draw from (0, 1), to 23 bits.

    `low` and `high` are the halves of a key: 32-bit products vectorise on every processor,
    64-bit ones do not.
    """
    return _hashed_uniform(np.uint32(np.uint32(np.uint32(position) * _GOLDEN) + low), high)


@kernel
def draw_flip_noise(noise: Singles, key: np.uint64, first: int, stride: int, gibbs: bool) -> None:
    """Noise η such that "flip if ΔE < T η" is the update rule, from the `fast_uniform` draws at
    the positions first + k × stride.

    Gibbs's is logistic, so that P(flip) = σ(−ΔE/T); Metropolis's is exponential.
    """
    use_widest_vectors()
    low, high = halves(key)
    counter = np.uint32(first * _GOLDEN + low)
    step = np.uint32(stride * _GOLDEN)
    for k in range(len(noise)):
        draw = _hashed_uniform(counter, high)
        noise[k] = draw / (np.float32(1) - draw) if gibbs else draw
        counter = np.uint32(counter + step)
    for k in range(len(noise)):  # apart, since the processor overlaps short loops better
        noise[k] = -fast_log(noise[k])
