"""Names the RBM stack tab's exhibits."""

from types import MappingProxyType

from gui.experiments.stack.exhibit import StackExhibit
from gui.experiments.stack.restriction import RestrictionExhibit
from gui.tabs.exhibits import ExhibitTab
from simulator.experiments.stack.restriction import RestrictionSnapshot
from simulator.experiments.stack.snapshot import StackSnapshot


class StackTab(ExhibitTab):
    name = "stack"
    title = "RBM stack"
    kinds = MappingProxyType({StackSnapshot: StackExhibit, RestrictionSnapshot: RestrictionExhibit})
