"""How long a view has for acting a step out."""

from gui.experiments.host import Host
from gui.graph.act import Timing

_SINGLE_STEP_SECONDS = 1.3
_MOST_SECONDS = 4.0
_SHARE_OF_STEP = 0.9  # the rest shows its end


def timing_of(host: Host, tick: int, reach: int) -> Timing:
    """A step has at most `reach` ticks. A speed below one a second slows single steps too."""
    if not host.watchable:
        return Timing(tick, reach, 0)
    seconds = min(_SHARE_OF_STEP / host.pace.speed, _MOST_SECONDS)
    return Timing(tick, reach, seconds if host.playing else max(seconds, _SINGLE_STEP_SECONDS))
