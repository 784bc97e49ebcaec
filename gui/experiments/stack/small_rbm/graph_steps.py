"""What the graph acts out of a small RBM's update: its draws, and the products that it counts."""

from collections import Counter
from dataclasses import replace

import numpy as np

from gui.experiments.stack.small_rbm.formulas import Entry
from gui.graph.tally import PhaseCount, Tally
from simulator.boltzmann.update_details import UpdateDetails
from simulator.experiments.stack.small_rbm.snapshot import SmallRbmSnapshot


def updates_of(snapshot: SmallRbmSnapshot, units: list[int]) -> tuple[UpdateDetails, ...]:
    """Those of `units` that the latest pass has drawn so far."""
    if (place := snapshot.place) is None or snapshot.drawn is None:
        return ()
    first = snapshot.rbm.visible if snapshot.drawn.role.hidden else 0
    places = [place._replace(unit=unit - first) for unit in units if unit - first <= place.unit]
    return tuple(filter(None, (replace(snapshot, place=each).details for each in places)))


def _count(snapshot: SmallRbmSnapshot, entry: Entry, phase: int) -> PhaseCount:
    """A pattern's product is counted once the hidden layer of that phase is drawn."""
    products: list[float] = []
    if (step := snapshot.step) and step.counted:
        number = -1 if phase else len(step.passes) - 1 - 2 * snapshot.parameters.k
        every = enumerate(entry.products(step.counted[phase]).tolist())
        hidden = snapshot.parameters.hidden
        products = [each for row, each in every if snapshot.drawn_so_far(row, number) == hidden]
    elif step:
        products = [float((step.rho_minus if phase else step.rho_plus)[entry])]
    return PhaseCount(float(np.mean(products)) if products else None, Counter(products))


def tally_of(snapshot: SmallRbmSnapshot, entry: Entry) -> Tally:
    units = [snapshot.rbm.names.index(name) for name in entry.names(snapshot.rbm)]
    phases = _count(snapshot, entry, 0), _count(snapshot, entry, 1)
    return Tally((units[0], units[-1]), snapshot.off, phases, snapshot.updated)
