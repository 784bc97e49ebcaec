"""What can be done to a small RBM, besides the edits of any network."""

from dataclasses import dataclass

from simulator.core.events import Event


@dataclass(frozen=True)
class SetPatterns(Event):
    """Keep the weights, and go on learning on these rows, such as "011" or "0?1"."""

    verb = "patterns"
    scriptable = True
    alters_scene = True
    rows: tuple[str, ...]
