"""What an experiment hands to its views."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from simulator.boltzmann.network import Network
from simulator.boltzmann.update_details import UpdateDetails
from simulator.deep.stack import Stack
from simulator.gan.generator import Generator
from simulator.parameters import Parameters


class NeuronUpdate(NamedTuple):
    """One neuron's Gibbs or Metropolis update, with its name and the energy after it."""

    details: UpdateDetails
    name: str
    energy: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    """An immutable picture of an experiment, safe to read from another thread.

    It is derived from the state for drawing, and is never saved.
    """

    tick: int
    seed: int
    parameters: Parameters
    clock: str  # where we are, in the experiment's own words: "sweep 412"
    altered: bool = False  # the network or the data is no longer the scene's own

    def machine(self) -> Network | Stack | None:
        """The model, where it has a file format of its own."""
        return None

    def generator(self) -> Generator | None:
        """A GAN's G, as it stands."""
        return None

    def is_learning(self) -> bool:
        """Whether running on from here trains a model, as against sampling from one."""
        return False

    def last_update(self) -> NeuronUpdate | None:
        """The update that the last tick made, if it made one."""
        return None

    def readings(self) -> dict[str, float]:
        """Numbers on show that a lesson may ask about; NaN while there is none."""
        if (update := self.last_update()) is None:
            return dict.fromkeys(("z", "probability", "draw"), math.nan)
        details = update.details
        return {"z": details.field, "probability": details.probability, "draw": details.draw}
