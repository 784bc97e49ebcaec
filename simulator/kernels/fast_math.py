"""exp and log in single precision, as polynomials, since Numba's own do not vectorise."""

import math

import numpy as np

from simulator.kernels.jit import inlined

# σ(−30) is 1e-13: beyond it nothing changes, and products could become slow subnormal numbers.
_WIDEST_EXPONENT = np.float32(30)
NEGLIGIBLE = np.float32(1e-24)


@inlined
def fast_log(value: np.float32) -> np.float32:
    """ln(value) for positive normal floats, to single precision, in a form that vectorises.

    With value = 2^e (1 + r) and 1 + r in [√½, √2): ln value = e ln 2 + r p(r), where p is the
    Chebyshev interpolant of ln(1 + r) / r, of degree 7.
    """
    root_half = np.int32(0x3F3504F3)
    shifted = np.int32(np.float32(value).view(np.int32) - root_half)
    exponent = np.float32(np.int32(shifted >> np.int32(23)))
    rest = np.int32((shifted & np.int32(0x7FFFFF)) + root_half).view(np.float32) - np.float32(1)
    square = rest * rest  # in pairs, which the processor can work on at once
    series = np.float32(0.16126248) + rest * np.float32(-0.098953507)
    series = np.float32(0.19913348) + rest * np.float32(-0.17278206) + square * series
    series = np.float32(0.33334606) + rest * np.float32(-0.24968907) + square * series
    series = np.float32(0.99999997) + rest * np.float32(-0.50000375) + square * series
    return np.float32(exponent * np.float32(math.log(2)) + rest * series)


@inlined
def fast_exp(value: np.float32) -> np.float32:
    """e^value, with value held within ±30: 2^n e^r for whole n and |r| ≤ ½ ln 2."""
    held = value if value < _WIDEST_EXPONENT else _WIDEST_EXPONENT
    held = held if held > -_WIDEST_EXPONENT else -_WIDEST_EXPONENT
    power = np.floor(held * np.float32(1 / math.log(2)) + np.float32(0.5))
    rest = held - power * np.float32(math.log(2))
    series = np.float32(1 / 24) + rest * (np.float32(1 / 120) + rest * np.float32(1 / 720))
    series = np.float32(1 / 2) + rest * (np.float32(1 / 6) + rest * series)
    series = np.float32(1) + rest * (np.float32(1) + rest * series)
    scale = np.int32(np.int32(np.int32(power) + np.int32(127)) << np.int32(23)).view(np.float32)
    return np.float32(series * scale)


@inlined
def fast_sigmoid(value: np.float32) -> np.float32:
    return np.float32(np.float32(1) / (np.float32(1) + fast_exp(-value)))


@inlined
def fast_softplus(value: np.float32) -> np.float32:
    """ln(1 + e^value)."""
    positive = value if value > np.float32(0) else np.float32(0)
    return np.float32(positive + fast_log(np.float32(1) + fast_exp(-abs(value))))


@inlined
def flushed(value: np.float32) -> np.float32:
    """Zero for a value that is decaying towards the subnormal numbers, which are very slow."""
    return np.float32(0) if abs(value) < NEGLIGIBLE else value
