"""How long a run still needs, from how fast its work has been shrinking."""

import math
import time
from collections import deque

_WINDOW_SECONDS = 5.0
_LEAST_SECONDS = 0.7


class TimeLeft:
    def __init__(self) -> None:
        self._seen: deque[tuple[float, float]] = deque()

    def text(self, work_left: float, playing: bool) -> str:
        """Call with each frame. Blank until there is enough to go on."""
        now = time.perf_counter()
        seen = self._seen
        if not playing or (seen and work_left > seen[-1][1]):
            seen.clear()
        if playing:
            seen.append((now, work_left))
        while len(seen) > 2 and now - seen[1][0] > _WINDOW_SECONDS:
            seen.popleft()
        if not seen or now - seen[0][0] < _LEAST_SECONDS or seen[0][1] == work_left:
            return ""
        return f"{duration(work_left * (now - seen[0][0]) / (seen[0][1] - work_left))} left"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.0f} h"
