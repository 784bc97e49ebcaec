"""Names the Memory tab's exhibits."""

from types import MappingProxyType

from gui.shell.exhibits import ExhibitTab
from gui.tabs.memory.capacity import CapacityExhibit
from gui.tabs.memory.hebb import HebbExhibit
from gui.tabs.memory.recall import RecallExhibit
from gui.tabs.memory.repair import RepairExhibit
from simulator.experiments.memory.capacity import CapacitySnapshot
from simulator.experiments.memory.hebb import HebbSnapshot
from simulator.experiments.memory.recall import RecallSnapshot
from simulator.experiments.memory.repair import RepairSnapshot


class MemoryTab(ExhibitTab):
    name, title = "memory", "Memory"
    kinds = MappingProxyType(
        {
            HebbSnapshot: HebbExhibit,
            RecallSnapshot: RecallExhibit,
            CapacitySnapshot: CapacityExhibit,
            RepairSnapshot: RepairExhibit,
        }
    )
