"""Taking the temperature over, and giving it back. Edits to the network are in `edits`."""

from dataclasses import dataclass

from simulator.core.events import Event


@dataclass(frozen=True)
class HoldTemperature(Event):
    """Take the temperature over by hand, until the schedule is begun again."""

    verb = "hold"
    scriptable = True
    handmade = False
    value: float


class AnnealAgain(Event):
    """Begin the schedule again from the current state."""

    verb = "anneal"
    scriptable = True
    handmade = False
