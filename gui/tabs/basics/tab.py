"""Names the Basics tab's exhibits."""

from types import MappingProxyType

from gui.shell.exhibits import ExhibitTab
from gui.tabs.basics.bayes import BayesExhibit
from gui.tabs.basics.classifiers import ClassifierExhibit
from gui.tabs.basics.divergence import DivergenceExhibit
from gui.tabs.basics.ising import IsingExhibit
from gui.tabs.basics.mixture import MixtureExhibit
from gui.tabs.basics.sampling import SamplingExhibit
from gui.tabs.basics.walk import WalkExhibit
from simulator.experiments.basics.classifiers import ClassifierSnapshot
from simulator.experiments.basics.divergence import DivergenceSnapshot
from simulator.experiments.basics.ising import IsingSnapshot
from simulator.experiments.basics.mixture import MixtureSnapshot
from simulator.experiments.basics.tables import BayesSnapshot, SamplingSnapshot
from simulator.experiments.basics.walk import WalkSnapshot


class BasicsTab(ExhibitTab):
    name, title = "basics", "Basics"
    kinds = MappingProxyType(
        {
            SamplingSnapshot: SamplingExhibit,
            WalkSnapshot: WalkExhibit,
            IsingSnapshot: IsingExhibit,
            BayesSnapshot: BayesExhibit,
            ClassifierSnapshot: ClassifierExhibit,
            DivergenceSnapshot: DivergenceExhibit,
            MixtureSnapshot: MixtureExhibit,
        }
    )
