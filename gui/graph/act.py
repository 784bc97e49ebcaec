"""One step of a run, acted out: what a graph shows on the way from one state to the next."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gui.graph.drawing import MOST_PAINTED_UNITS
from gui.graph.graph_state import GraphState
from gui.widgets.motion import Beat, Motion, eased
from simulator.arrays import Floats
from simulator.boltzmann.network import Edges
from simulator.boltzmann.update_details import UpdateDetails

_MOST_PULSES = 36
_FLIGHT = 0.6  # the share of its beat for which one pulse or drop is under way


class Timing(NamedTuple):
    """Where a state lies in its run, and how long the step that led to it may take."""

    tick: int
    reach: int  # the most ticks of a step; more than that is a jump
    seconds: float  # 0 when steps come too fast to be watched


class Pulse(NamedTuple):
    """A term w x of a neuron's input, on its way from the neighbour `source`."""

    source: int
    unit: int
    term: float
    turn: float  # from 0, for the first to set off, to 1


def in_turn(share: float, turn: float) -> float:
    """How far along its way a thing is, when `share` of its beat is done."""
    return min(max((share - turn * (1 - _FLIGHT)) / _FLIGHT, 0.0), 1.0)


def _pulses(details: UpdateDetails, most: int) -> list[Pulse]:
    """The largest terms. A neuron at 0 sends nothing."""
    terms = details.weights * details.inputs
    largest = np.argsort(-np.abs(terms), kind="stable")[:most]
    sent = np.sort(largest[terms[largest] != 0])
    return [
        Pulse(int(details.neighbours[k]), details.unit, float(terms[k]), turn / len(sent))
        for turn, k in enumerate(sent)
    ]


def is_alike(old: GraphState, new: GraphState) -> bool:
    """Whether both show the same moment, as when a frame is drawn again."""
    return (
        old.network.names == new.network.names
        and old.pair == new.pair
        and [each.draw for each in old.updates] == [each.draw for each in new.updates]
        and np.array_equal(old.activity, new.activity)
        and np.array_equal(old.clamped, new.clamped)
        and np.array_equal(old.network.biases, new.network.biases)
        and np.array_equal(old.network.weights, new.network.weights)
    )


def is_step(old: GraphState, new: GraphState, before: Timing, now: Timing) -> bool:
    """As against a rewind, an edit, a jump, the end of fast play or another network."""
    return (
        0 < now.tick - before.tick <= now.reach
        and min(before.seconds, now.seconds) > 0
        and old.network.names == new.network.names
        and 0 < new.network.size <= MOST_PAINTED_UNITS
    )


class Act:
    def __init__(self, old: GraphState, new: GraphState, motion: Motion) -> None:
        self.old = old
        self.new = new
        self.motion = motion
        most = max(1, _MOST_PULSES // max(1, len(new.updates)))
        self.pulses = [pulse for details in new.updates for pulse in _pulses(details, most)]
        self.drops = new.tally.drops_since(old.tally) if new.tally else []
        self.changes = new.network.weights - old.network.weights
        self.changes[np.diag_indices(new.network.size)] = new.network.biases - old.network.biases
        self._watched = [details.unit for details in new.updates]
        self._ready = new.activity.copy()  # as the watched neurons are about to be updated
        self._ready[self._watched] = [details.before > 0 for details in new.updates]
        self.changing_units = (old.activity != self._ready) | (self._ready != new.activity)

    @property
    def beats(self) -> list[Beat]:
        old, new = self.old, self.new
        wanted: dict[Beat, object] = {
            "locks": (old.clamped != new.clamped).any(),
            "settle": (old.activity != self._ready).any(),
            "travel": new.updates,
            "slide": new.updates,
            "draw": any(not details.is_decided for details in new.updates),
            "flip": new.updates,
            "meet": new.pair,
            "drop": self.drops,
            "grow": self.changes.any(),
        }
        return [beat for beat, is_wanted in wanted.items() if is_wanted]

    def total(self, details: UpdateDetails) -> float:
        """The bias and the inputs that have arrived. Those too small to be drawn come last."""
        if (share := self.motion.share("travel")) == 1:
            return details.field
        own = [pulse for pulse in self.pulses if pulse.unit == details.unit]
        return details.bias + sum(pulse.term for pulse in own if in_turn(share, pulse.turn) == 1)

    def state(self) -> GraphState:
        """Locks that move are drawn apart."""
        old, new, share = self.old, self.new, self.motion.share
        activity = old.activity + eased(share("settle")) * (self._ready - old.activity)
        activity += eased(share("flip")) * (new.activity - self._ready)
        return replace(
            new,
            activity=activity,
            clamped=new.clamped if share("locks") == 1 else old.clamped & new.clamped,
            changes=new.changes if share("grow") else None,
        )

    @property
    def to_grow(self) -> float:
        """The share of each weight's change that is still to come."""
        return 1 - eased(self.motion.share("grow"))

    def grown(self, edges: Edges) -> tuple[Edges, Floats]:
        """The new state's `edges`, and the biases, as far as they have changed."""
        weights = edges.weights - self.to_grow * self.changes[edges.first, edges.second]
        biases = self.new.network.biases - self.to_grow * self.changes.diagonal()
        return edges._replace(weights=weights), biases

    def vanishing(self) -> Edges:
        """Edges that the step takes away, with what is left of their weights."""
        gone = (self.new.network.weights == 0) & (self.changes != 0)
        first, second = np.nonzero(np.triu(gone, 1))
        return Edges(first, second, -self.to_grow * self.changes[first, second])

    def rhos(self) -> tuple[list[float], list[float | None]]:
        """The lengths of the tally's bars, and the numbers beside them, which are always real."""
        assert self.new.tally
        bars, values = [], []
        pairs = zip(self.new.tally.carried_from(self.old.tally), self.new.tally.phases, strict=True)
        for phase, (old, new) in enumerate(pairs):
            ways = [
                way
                for drop, way in zip(self.drops, self.falls(), strict=True)
                if drop.phase == phase
            ]
            landed = eased(4 * min(ways, default=1) - 3)
            bars.append((old.rho or 0) + landed * ((new.rho or 0) - (old.rho or 0)))
            values.append(new.rho if landed else old.rho)
        return bars, values

    def falls(self) -> list[float]:
        """How far each of `drops` has come. It has landed at ¾, and then sinks in."""
        share = self.motion.share("drop")
        if len(self.drops) == 1:
            return [share]
        return [in_turn(share, turn) for turn in np.linspace(0, 1, len(self.drops)).tolist()]
