"""Edits to the Search tab's network, as pure functions from one design to the next.

Those that other tabs take too are in `simulator.experiments.network_edits`.
"""

import itertools
import string
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from simulator.arrays import Bools, Ints
from simulator.boltzmann import editing
from simulator.boltzmann.network import Network, changed
from simulator.core.events import Event
from simulator.errors import InputError, require_count
from simulator.experiments.network_edits import NETWORK_EDITS, AddLink, NetworkEdit, RemoveLink


@dataclass(frozen=True, eq=False)
class EditableNetwork:
    """A network, with which of its units are `on` and which are `clamped`."""

    network: Network
    on: Bools
    clamped: Bools

    def index(self, name: str) -> int:
        return editing.index_of(self.network, name)

    def selecting(self, units: Ints) -> "EditableNetwork":
        """The same network with only `units`, in that order."""
        network = editing.selected(self.network, units)
        return EditableNetwork(network, self.on[units], self.clamped[units])


class Edit(Event, ABC):
    """A change to the network or its state, which can be undone."""

    scriptable = True

    @abstractmethod
    def applied(self, design: EditableNetwork) -> EditableNetwork: ...


class Undo(Event):
    """Take the last edit back."""

    verb = "undo"
    scriptable = True


class Redo(Event):
    """Make the last undone edit again."""

    verb = "redo"
    scriptable = True


def _toggled(flags: Bools, unit: int) -> Bools:
    toggled = flags.copy()
    toggled[unit] ^= True
    return toggled


@dataclass(frozen=True)
class Flip(Edit):
    """Turn a unit on if it is off, and off if it is on."""

    verb = "flip"
    unit: str

    def applied(self, design: EditableNetwork) -> EditableNetwork:
        return replace(design, on=_toggled(design.on, design.index(self.unit)))


@dataclass(frozen=True)
class ToggleClamp(Edit):
    """Clamp a unit at its present value, or release it."""

    verb = "clamp"
    unit: str

    def applied(self, design: EditableNetwork) -> EditableNetwork:
        return replace(design, clamped=_toggled(design.clamped, design.index(self.unit)))


@dataclass(frozen=True)
class ToggleHidden(Edit):
    """Make a visible unit hidden, or a hidden one visible."""

    verb = "hide"
    unit: str

    def applied(self, design: EditableNetwork) -> EditableNetwork:
        is_hidden = _toggled(design.network.is_hidden, design.index(self.unit))
        return replace(design, network=changed(design.network, is_hidden))


@dataclass(frozen=True)
class HideAndMove(ToggleHidden):
    """Hiding as format 1 recorded it, which also moved the unit to between the two kinds."""

    verb = "hide_and_move"
    scriptable = False

    def applied(self, design: EditableNetwork) -> EditableNetwork:
        unit = design.index(self.unit)
        toggled = super().applied(design)
        others = np.delete(np.arange(design.network.size), unit)
        place = min(toggled.network.visible, design.network.visible)
        return toggled.selecting(np.insert(others, place, unit))


@dataclass(frozen=True)
class AddUnit(Edit):
    """A visible, unconnected unit, listed after the last visible one."""

    verb = "add"
    name: str

    def applied(self, design: EditableNetwork) -> EditableNetwork:
        old = design.network
        network = changed(
            old,
            is_hidden=np.append(old.is_hidden, False),
            weights=sparse.block_diag([old.sparse_weights, sparse.csr_array((1, 1))]),
            biases=np.append(old.biases, 0),
            names=(*old.names, self.name),
            links=None if old.links is None else np.pad(old.links, (0, 1)),
        )
        on = np.append(design.on, False)
        clamped = np.append(design.clamped, False)
        place = np.flatnonzero(~old.is_hidden).max(initial=-1) + 1
        order = np.insert(np.arange(old.size), place, old.size)
        return EditableNetwork(network, on, clamped).selecting(order)


@dataclass(frozen=True)
class RemoveUnit(Edit):
    """Take a unit out, with its weights."""

    verb = "remove"
    unit: str

    def applied(self, design: EditableNetwork) -> EditableNetwork:
        unit = design.index(self.unit)
        if design.network.size == 1:
            raise InputError("A network needs at least one neuron.")
        return design.selecting(np.delete(np.arange(design.network.size), unit))


@dataclass(frozen=True)
class SetFreeUnits(Edit):
    """Put the free units in the state with this number, counted in binary, first unit highest."""

    verb = "state"
    number: int

    def applied(self, design: EditableNetwork) -> EditableNetwork:
        free = np.flatnonzero(~design.clamped)
        require_count("the state's number", self.number, 0, 2 ** len(free) - 1)
        on = design.on.copy()
        on[free] = [self.number >> place & 1 for place in reversed(range(len(free)))]
        return replace(design, on=on)


ALL = (
    Flip,
    ToggleClamp,
    ToggleHidden,
    HideAndMove,
    AddUnit,
    RemoveUnit,
    SetFreeUnits,
    Undo,
    Redo,
    *NETWORK_EDITS,
)


def applied(edit: Edit | NetworkEdit, design: EditableNetwork) -> EditableNetwork:
    if isinstance(edit, Edit):
        return edit.applied(design)
    network = design.network
    if isinstance(edit, AddLink | RemoveLink) and network.links is None:
        # Search draws such a network's weights and no others, so those are the links meant.
        network = editing.with_weighted_links(network)
    return replace(design, network=edit.applied_to(network))


def unused_name(network: Network) -> str:
    """The next letter for a net named by letters, the next of v1, v2, … where it has those, and
    otherwise the next number."""
    taken = set(network.names)
    if taken and all(name.isalpha() and len(name) == 1 for name in taken):
        for letter in string.ascii_lowercase:
            if letter not in taken:
                return letter
    if "v1" in taken:
        candidates = (f"v{k}" for k in itertools.count(1))
    else:
        candidates = (str(k) for k in itertools.count(network.size + 1))
    return next(name for name in candidates if name not in taken)
