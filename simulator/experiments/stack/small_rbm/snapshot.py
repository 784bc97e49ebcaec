"""What the small RBM hands to its view."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.arrays import Bools, Floats
from simulator.boltzmann.network import OFF_VALUE, Network
from simulator.boltzmann.patterns import ON, UNKNOWN
from simulator.boltzmann.update_details import UpdateDetails
from simulator.core.curves import Curves
from simulator.core.snapshot import NeuronUpdate, Snapshot
from simulator.deep.rbm import rbm_of
from simulator.deep.small.exact_sums import SmallFit, as_states
from simulator.deep.small.learning_step import DrawnLayer, LearningStep
from simulator.deep.small.parameters import SmallRbmParameters
from simulator.deep.stack import Stack
from simulator.deep.two_layers import links_between, usual_names
from simulator.experiments.stack.small_rbm.state import SmallRbmSetup
from simulator.experiments.stack.small_rbm.ticks import EpochTicks, TickPlace


@dataclass(frozen=True, eq=False, kw_only=True)
class SmallRbmSnapshot(Snapshot):
    """`step` is the update under way, which has got as far as `place`; or else, with no place,
    the one just made. Its batch begins at `first_row` of the set-up's rows."""

    parameters: SmallRbmParameters
    setup: SmallRbmSetup
    ticks: EpochTicks
    rbm: Network
    epoch: float
    last_epoch: int  # as planned
    fit: SmallFit
    history: Curves
    step: LearningStep | None
    place: TickPlace | None
    first_row: int

    @property
    def off(self) -> float:
        return OFF_VALUE[self.rbm.states]

    @property
    def updated(self) -> bool:
        """Whether the latest tick changed the weights."""
        return self.step is not None and self.place is None

    @property
    def drawn(self) -> DrawnLayer | None:
        """The pass in which the latest tick drew a neuron."""
        if self.step is None or self.place is None:
            return None
        return next((each for each in self.step.passes if each.role == self.place.role), None)

    def drawn_so_far(self, row: int, number: int) -> int:
        """How many units of the step's pass `number` are done, for pattern `row` of the batch."""
        assert self.step is not None
        roles = [drawn.role for drawn in self.step.passes]
        width = int(self.step.passes[number].after.shape[1])
        if (place := self.place) is None:
            return width
        asked = row, number % len(roles)
        reached = place.row, roles.index(place.role) if place.role else -1
        if asked == reached:
            return place.unit + 1
        return width if asked < reached else 0

    @cached_property
    def state(self) -> Floats:
        """Every neuron's value, (n,), in the chain of the latest pattern."""
        step = self.step
        place = self.place
        if step and place and (drawn := self.drawn):
            done = np.arange(drawn.after.shape[1]) <= place.unit
            own = np.where(done, drawn.after[place.row], drawn.before[place.row])
            given = drawn.given[place.row]
            return np.append(given, own) if drawn.role.hidden else np.append(own, given)
        if step and step.passes and not place:
            return np.append(step.passes[-1].given[-1], step.passes[-1].after[-1])
        on = np.zeros(self.rbm.size, bool)
        if step and place:
            on[: self.rbm.visible] = step.marks[place.row] == ON
        return as_states(on, self.off)

    @property
    def clamped(self) -> Bools:
        clamped = np.zeros(self.rbm.size, bool)
        place = self.place
        if self.step and place and (place.role is None or place.role.phase != "free"):
            clamped[: self.rbm.visible] = self.step.marks[place.row] != UNKNOWN
        return clamped

    @cached_property
    def details(self) -> UpdateDetails | None:
        if (drawn := self.drawn) is None or (place := self.place) is None:
            return None
        unit = place.unit + (self.rbm.visible if drawn.role.hidden else 0)
        assert self.rbm.links is not None
        neighbours = np.flatnonzero(self.rbm.links[unit])
        cell = place.row, place.unit
        return UpdateDetails(
            unit=unit,
            rule="gibbs",
            off=self.off,
            neighbours=neighbours,
            weights=self.rbm.weights[unit, neighbours],
            inputs=self.state[neighbours],
            bias=float(self.rbm.biases[unit]),
            field=float(drawn.inputs[cell]),
            temperature=1.0,
            probability=float(drawn.probabilities[cell]),
            draw=float(drawn.draws[cell]),
            before=float(drawn.before[cell]),
            after=float(drawn.after[cell]),
        )

    def last_update(self) -> NeuronUpdate | None:
        if (details := self.details) is None:
            return None
        return NeuronUpdate(details, self.rbm.names[details.unit], self.rbm.energy(self.state))

    def is_learning(self) -> bool:
        return True

    def network(self) -> Network:
        return self.rbm

    def machine(self) -> Network | Stack:
        """A stack, as elsewhere in this tab, unless its file would lose something."""
        network = self.rbm
        links = links_between(network)
        if network.states == "01" and links.all() and network.names == usual_names(*links.shape):
            rbm = rbm_of(network)
            assert rbm is not None
            return Stack((rbm,))
        return network
