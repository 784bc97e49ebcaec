"""What can be done to a GAN."""

from dataclasses import dataclass

from simulator.core.events import Event
from simulator.deep.generating import place_of_class
from simulator.gan.targets import Target


@dataclass(frozen=True)
class SetTarget(Event):
    """Start over, untrained, on another target. To or from pictures, the settings change too."""

    alters_scene = True
    target: Target


@dataclass(frozen=True)
class ExtraTurn(Event):
    """Let this player go next, out of order."""

    verb = "extra-turn"
    handmade = False
    of_generator: bool


@dataclass(frozen=True)
class AskFor(Event):
    """Show a conditional GAN's samples of this class; or with None, of all of them."""

    verb = "ask-for"
    handmade = False
    label: str | None

    def among(self, classes: tuple[str, ...]) -> str | None:
        return None if self.label is None else classes[place_of_class(self.label, classes)]
