"""Shares out a frame's time when steps come too fast to read."""

import math
import time
from collections.abc import Sequence
from typing import TypeVar

_Part = TypeVar("_Part")
_FRAME_SECONDS = 1 / 60
_DUTY, _FLAT_OUT_DUTY = 0.55, 0.2  # flat out, drawing would hold the engine up
_LEAST_RATE, _FLAT_OUT_LEAST_RATE = 5, 3  # turns a second for each part


class RedrawBudget:
    """The stage is drawn in every frame. The other parts take turns, as many to a frame as the
    machine has time for, which on a fast one is all."""

    def __init__(self) -> None:
        self._share = 1.0  # turns to a frame
        self._taken = 0.0
        self._clock = time.perf_counter()
        self._worked = time.thread_time()

    def next(self, parts: Sequence[_Part], speed: float) -> list[_Part]:
        clock = time.perf_counter()
        worked = time.thread_time()
        elapsed = clock - self._clock
        spent = worked - self._worked
        self._clock = clock
        self._worked = worked
        flat_out = math.isinf(speed)
        allowed = (_FLAT_OUT_DUTY if flat_out else _DUTY) * max(_FRAME_SECONDS, 1 / speed)
        self._share = min(max(self._share + 0.1 * max(1 - spent / allowed, -2), 0), len(parts))
        least = len(parts) * elapsed * (_FLAT_OUT_LEAST_RATE if flat_out else _LEAST_RATE)
        first = int(self._taken)
        self._taken += min(max(self._share, least), len(parts))
        return [parts[turn % len(parts)] for turn in range(first, int(self._taken))]
