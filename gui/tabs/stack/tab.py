"""Names the RBM stack tab's exhibits."""

from types import MappingProxyType

from gui.shell.exhibits import ExhibitTab
from gui.tabs.stack.exhibit import StackExhibit
from gui.tabs.stack.restriction import RestrictionExhibit
from simulator.experiments.stack.restriction import RestrictionSnapshot
from simulator.experiments.stack.snapshot import StackSnapshot


class StackTab(ExhibitTab):
    name, title = "stack", "RBM stack"
    kinds = MappingProxyType({StackSnapshot: StackExhibit, RestrictionSnapshot: RestrictionExhibit})
