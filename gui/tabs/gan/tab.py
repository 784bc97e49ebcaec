"""Names the GAN tab's exhibit."""

from types import MappingProxyType

from gui.shell.exhibits import ExhibitTab
from gui.tabs.gan.exhibit import GanExhibit
from simulator.experiments.gan.snapshot import GanSnapshot


class GanTab(ExhibitTab):
    name, title = "gan", "GAN"
    kinds = MappingProxyType({GanSnapshot: GanExhibit})
