"""What can be done to a stack."""

from dataclasses import dataclass

from simulator.arrays import Singles
from simulator.core.events import Event
from simulator.deep.examples import Dataset
from simulator.experiments.stack.snapshot import StackMode


@dataclass(frozen=True)
class SetData(Event):
    """Start over, untrained, on other data."""

    alters_scene = True
    data: Dataset


@dataclass(frozen=True)
class LearnOn(Event):
    """Keep the weights as they stand, and go on learning on other data."""

    alters_scene = True
    data: Dataset


@dataclass(frozen=True)
class Retrain(Event):
    """Forget this layer (from 0) and all above it."""

    verb = "retrain"
    handmade = False
    layer: int


@dataclass(frozen=True)
class SetStackMode(Event):
    """Train on, or fix the weights to draw or to dream."""

    verb = "mode"
    scriptable = True
    handmade = False
    mode: StackMode


@dataclass(frozen=True, eq=False)
class SetPicture(Event):
    """Send this picture, (V,) from 0 to 1, up the stack."""

    verb = "picture"
    picture: Singles
