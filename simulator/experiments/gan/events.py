"""What can be done to a GAN."""

from dataclasses import dataclass

from simulator.core.events import Event
from simulator.gan.targets import Target


@dataclass(frozen=True)
class SetTarget(Event):
    """Start over, untrained, on another target."""

    alters_scene = True
    target: Target


@dataclass(frozen=True)
class ExtraTurn(Event):
    """Let this player go next, out of order."""

    verb = "extra-turn"
    handmade = False
    of_generator: bool
