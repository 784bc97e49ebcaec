"""Names for the array types that the engine passes around."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Bytes = NDArray[np.uint8]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Array = NDArray[Any]

_Scalar = TypeVar("_Scalar", bound=np.generic)


def frozen(array: NDArray[_Scalar]) -> NDArray[_Scalar]:
    """Make `array` read-only, so that threads and checkpoints can share it."""
    array.flags.writeable = False
    return array


def finite(array: NDArray[_Scalar]) -> NDArray[_Scalar]:
    """`np.nan_to_num`, less its six passes over an array that needs none."""
    return array if np.isfinite(array).all() else np.nan_to_num(array)
