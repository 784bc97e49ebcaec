"""Names the GAN tab's exhibit."""

from types import MappingProxyType

from gui.experiments.gan.exhibit import GanExhibit
from gui.tabs.exhibits import ExhibitTab
from simulator.experiments.gan.snapshot import GanSnapshot


class GanTab(ExhibitTab):
    name = "gan"
    title = "GAN"
    kinds = MappingProxyType({GanSnapshot: GanExhibit})
