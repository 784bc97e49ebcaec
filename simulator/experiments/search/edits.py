"""Edits to the Search tab's network, as pure functions from one design to the next.

Units are addressed by name, since an index may be stale by the time that an edit is carried out.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from simulator.arrays import Bools, Ints
from simulator.boltzmann.network import Network
from simulator.core.events import Event
from simulator.errors import InputError


@dataclass(frozen=True, eq=False)
class EditableNetwork:
    """A network, with which of its units are `on` and which are `clamped`."""

    network: Network
    on: Bools
    clamped: Bools

    def index(self, name: str) -> int:
        if name not in self.network.names:
            raise InputError(f"There is no neuron named {name!r} any more.")
        return self.network.names.index(name)

    def with_network(self, **changes: Any) -> "EditableNetwork":
        old = self.network
        parts = {"weights": old.sparse_weights, "biases": old.biases, "names": old.names}
        network = Network(**{"states": old.states, "visible": old.visible, **parts, **changes})
        return replace(self, network=network)

    def selecting(self, units: Ints, visible: int) -> "EditableNetwork":
        """The same network with only `units`, in that order."""
        old = self.network
        design = self.with_network(
            weights=old.sparse_weights[units][:, units],
            biases=old.biases[units],
            names=[old.names[unit] for unit in units],
            visible=visible,
        )
        return replace(design, on=self.on[units], clamped=self.clamped[units])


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
        unit = design.index(self.unit)
        visible = design.network.visible
        visible += -1 if unit < visible else 1
        others = np.delete(np.arange(design.network.size), unit)
        return design.selecting(
            np.insert(others, min(visible, design.network.visible), unit), visible
        )


@dataclass(frozen=True)
class SetWeight(Edit):
    """Sets both w_ji and w_ij; naming one unit twice sets its bias."""

    verb = "weight"
    first: str
    second: str
    value: float

    def applied(self, design: EditableNetwork) -> EditableNetwork:
        j, i = design.index(self.first), design.index(self.second)
        if i == j:
            biases = design.network.biases.copy()
            biases[j] = self.value
            return design.with_network(biases=biases)
        old = design.network.sparse_weights.tocoo()
        kept = ~(np.isin(old.row, (i, j)) & np.isin(old.col, (i, j)))
        places = np.append(old.row[kept], (i, j)), np.append(old.col[kept], (j, i))
        values = np.append(old.data[kept], (self.value, self.value))
        return design.with_network(weights=sparse.coo_array((values, places), shape=old.shape))


@dataclass(frozen=True)
class AddUnit(Edit):
    """A visible, unconnected unit."""

    verb = "add"
    name: str

    def applied(self, design: EditableNetwork) -> EditableNetwork:
        old = design.network
        grown = design.with_network(
            weights=sparse.block_diag([old.sparse_weights, sparse.csr_array((1, 1))]),
            biases=np.append(old.biases, 0),
            names=(*old.names, self.name),
        )
        on = np.append(design.on, False)
        clamped = np.append(design.clamped, False)
        order = np.insert(np.arange(old.size), old.visible, old.size)
        return replace(grown, on=on, clamped=clamped).selecting(order, old.visible + 1)


@dataclass(frozen=True)
class RemoveUnit(Edit):
    """Take a unit out, with its weights."""

    verb = "remove"
    unit: str

    def applied(self, design: EditableNetwork) -> EditableNetwork:
        unit = design.index(self.unit)
        old = design.network
        if old.size == 1:
            raise InputError("A network needs at least one neuron.")
        kept = np.delete(np.arange(old.size), unit)
        return design.selecting(kept, old.visible - (unit < old.visible))


ALL = (Flip, ToggleClamp, ToggleHidden, SetWeight, AddUnit, RemoveUnit, Undo, Redo)


def unused_name(network: Network) -> str:
    """The next letter for a net named by letters, otherwise the next number."""
    taken = set(network.names)
    if all(name.isalpha() and len(name) == 1 for name in taken):
        for letter in "abcdefghijklmnopqrstuvwxyz":
            if letter not in taken:
                return letter
    return next(
        str(k) for k in range(network.size + 1, 2 * network.size + 2) if str(k) not in taken
    )
