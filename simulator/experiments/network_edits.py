"""The edits that every tab with a graph takes: weights, links and names."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from simulator.boltzmann import editing
from simulator.boltzmann.network import Network
from simulator.core.events import Event


class NetworkEdit(Event, ABC):
    """A change to a network that keeps its units, and leaves their states alone."""

    scriptable = True
    alters_scene = True

    @abstractmethod
    def applied_to(self, network: Network) -> Network: ...


@dataclass(frozen=True)
class SetWeight(NetworkEdit):
    """Sets both w_ji and w_ij; naming one unit twice sets its bias."""

    verb = "weight"
    first: str
    second: str
    value: float

    def applied_to(self, network: Network) -> Network:
        return editing.with_weight(network, self.first, self.second, self.value)


@dataclass(frozen=True)
class AddLink(NetworkEdit):
    """Let a weight exist between two units."""

    verb = "link"
    first: str
    second: str

    def applied_to(self, network: Network) -> Network:
        return editing.with_link(network, self.first, self.second, linked=True)


@dataclass(frozen=True)
class RemoveLink(NetworkEdit):
    """Take a weight away, so that learning cannot bring it back."""

    verb = "unlink"
    first: str
    second: str

    def applied_to(self, network: Network) -> Network:
        return editing.with_link(network, self.first, self.second, linked=False)


class Prune(NetworkEdit):
    """Take away every link whose weight is 0."""

    verb = "prune"

    def applied_to(self, network: Network) -> Network:
        return editing.with_weighted_links(network)


@dataclass(frozen=True)
class RenameUnit(NetworkEdit):
    """Give a unit another name."""

    verb = "rename"
    unit: str
    name: str

    def applied_to(self, network: Network) -> Network:
        return editing.renamed(network, self.unit, self.name)


NETWORK_EDITS = (SetWeight, AddLink, RemoveLink, Prune, RenameUnit)
