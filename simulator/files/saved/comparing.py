"""Whether a replayed state is the state that was saved."""

from typing import Any

import numpy as np

from simulator.files.saved.fields import IDENTITY

# Another processor rounds sums differently. One different random draw changes far more than this.
_ROUNDING = 1e-4  # of an array's largest value
_DUST = 1e-9


def agree(first: Any, second: Any) -> bool:
    """Whether two packed values are equal but for rounding. Identities are passed over."""
    if first is second:
        return True
    if isinstance(first, dict) and isinstance(second, dict):
        keys = first.keys() - {IDENTITY}
        same_keys = keys == second.keys() - {IDENTITY}
        return same_keys and all(agree(first[key], second[key]) for key in keys)
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(agree, first, second))
    ours, theirs = np.asarray(first), np.asarray(second)
    if not (ours.dtype.kind == theirs.dtype.kind == "f" and ours.shape == theirs.shape):
        return np.array_equal(ours, theirs)
    largest = np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
    return np.allclose(ours, theirs, rtol=0, atol=_DUST + _ROUNDING * largest, equal_nan=True)
