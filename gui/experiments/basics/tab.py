"""Names the Basics tab's exhibits."""

from types import MappingProxyType

from gui.experiments.basics.bayes import BayesExhibit
from gui.experiments.basics.classifiers import ClassifierExhibit
from gui.experiments.basics.divergence import DivergenceExhibit
from gui.experiments.basics.ising import IsingExhibit
from gui.experiments.basics.mixture import MixtureExhibit
from gui.experiments.basics.sampling import SamplingExhibit
from gui.experiments.basics.walk import WalkExhibit
from gui.tabs.exhibits import ExhibitTab
from simulator.experiments.basics.classifiers import ClassifierSnapshot
from simulator.experiments.basics.divergence import DivergenceSnapshot
from simulator.experiments.basics.ising import IsingSnapshot
from simulator.experiments.basics.mixture import MixtureSnapshot
from simulator.experiments.basics.tables import BayesSnapshot, SamplingSnapshot
from simulator.experiments.basics.walk import WalkSnapshot


class BasicsTab(ExhibitTab):
    name = "basics"
    title = "Basics"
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
