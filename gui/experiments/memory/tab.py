"""Names the Memory tab's exhibits."""

from types import MappingProxyType

from gui.experiments.memory.capacity import CapacityExhibit
from gui.experiments.memory.hebb import HebbExhibit
from gui.experiments.memory.recall import RecallExhibit
from gui.experiments.memory.repair import RepairExhibit
from gui.tabs.exhibits import ExhibitTab
from simulator.experiments.memory.capacity import CapacitySnapshot
from simulator.experiments.memory.hebb import HebbSnapshot
from simulator.experiments.memory.recall import RecallSnapshot
from simulator.experiments.memory.repair import RepairSnapshot


class MemoryTab(ExhibitTab):
    name = "memory"
    title = "Memory"
    kinds = MappingProxyType(
        {
            HebbSnapshot: HebbExhibit,
            RecallSnapshot: RecallExhibit,
            CapacitySnapshot: CapacityExhibit,
            RepairSnapshot: RepairExhibit,
        }
    )
