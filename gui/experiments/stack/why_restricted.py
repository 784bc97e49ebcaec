"""Draws the scene in which a Boltzmann machine becomes an RBM."""

import numpy as np
from PySide6.QtWidgets import QStackedWidget, QWidget

from gui import theme
from gui.experiments.host import Host
from gui.experiments.step_timing import timing_of
from gui.experiments.view import ExperimentView, SideView
from gui.graph.buttons_and_legend import graph_keys, graph_tools
from gui.graph.graph_state import GraphState, target_of
from gui.graph.view import GraphView
from gui.plots.curve import Curve
from gui.plots.neuron_update_view import NeuronUpdateView
from gui.plots.plot import Plot
from gui.plots.state_bars import Bars, StateBars
from gui.widgets.controls import column
from gui.widgets.formula import FormulaView, Line, Piece, digits, latex, words
from gui.widgets.legend import Key, Legend
from gui.widgets.numbers import number, round_up
from gui.widgets.step_strip import StripStep
from simulator.arrays import Floats
from simulator.boltzmann.exact import decode
from simulator.boltzmann.network import Network
from simulator.boltzmann.update_details import UpdateDetails
from simulator.experiments.stack.why_restricted import RestrictionExperiment, RestrictionSnapshot
from simulator.runs.scenes import Scene

_STEPS = {
    "sweep": StripStep(
        "one neuron at a time", "accent", "Each update must wait for the one before."
    ),
    "cut": StripStep(
        "cut edges within layers", "heat", "What is left is a bipartite graph: an RBM."
    ),
    "hidden": StripStep(
        "all of h at once", "clamped", "Given v, the hidden units are independent."
    ),
    "visible": StripStep("all of v at once", "free", "Given h, the visible units are independent."),
}
_MOST_LINES = 4


def _two_arcs(network: Network) -> Floats:
    """Bowed, so that edges within a layer do not lie on one another."""
    places = []
    for count, side in ((network.visible, 1), (network.size - network.visible, -1)):
        across = np.linspace(-1, 1, count) * (1 if side > 0 else 0.8)
        places.append(np.column_stack([across, side * (1 - 0.55 * across**2)]))
    both = np.vstack(places)
    return np.asarray((both - both.min(axis=0)) / np.ptp(both, axis=0))


def _narration(snapshot: RestrictionSnapshot) -> str:
    names = snapshot.network.names
    if snapshot.cut:
        first, second, weight = snapshot.cut
        edge = f"{names[first]} – {names[second]} (w = {number(weight)})"
        return f"Cut {edge}: {snapshot.cuts} of {snapshot.pairs} edges within the layers are gone."
    if snapshot.act == "sweep":
        return f"Update {snapshot.tick} of the {len(names)} that one sweep needs."
    if snapshot.layer:
        return f"{len(snapshot.layer.units)} at once: a sweep takes 2 steps, not {len(names)}."
    return "Ready. Play, or step, to sweep the fully connected machine."


def _lines(snapshot: RestrictionSnapshot) -> list[Line]:
    if (layer := snapshot.layer) is None:
        left = [Piece(f" = {number(snapshot.dependence[-1])}"), words("  nats, averaged over v")]
        return [
            [latex(r"z_j=b_j+\Sigma_i\,w_{ij}\,v_i+\Sigma_k\,w_{jk}\,h_k")],
            [words("The last sum ties each hidden unit to the others. Without it,")],
            [latex(r"P(h\,|\,v)=\Pi_j\,P(h_j\,|\,v)"), words("    exactly, and in one step.")],
            [words("KL between the two sides"), *left],
        ]
    lines: list[Line] = []
    for k, unit in enumerate(layer.units[:_MOST_LINES]):
        name = snapshot.network.names[unit]
        on = snapshot.state[unit] > 0
        chance, draw = (f"{each[k]:.{digits()}f}" for each in (layer.probabilities, layer.draws))
        subject = "" if theme.look.hall else f"P({name} = 1) = "
        lines.append(
            [
                Piece(f"{subject}σ({number(layer.inputs[k], digits())}) = {chance}"),
                words("    draw "),
                Piece(draw if theme.look.hall else f"{draw} {'<' if on else '≥'} {chance}"),
                words("    so "),
                Piece(f"{name} = {on:d}", colour_role="accent", target=target_of([name])),
            ]
        )
    return lines


def _layer_updates(snapshot: RestrictionSnapshot, before: Floats) -> tuple[UpdateDetails, ...]:
    layer, network = snapshot.layer, snapshot.network
    assert layer
    others = np.setdiff1d(np.arange(network.size), layer.units)
    return tuple(
        UpdateDetails(
            unit=unit,
            rule="gibbs",
            off=0.0,
            neighbours=others,
            weights=network.weights[unit, others],
            inputs=snapshot.state[others],
            bias=float(network.biases[unit]),
            field=float(layer.inputs[k]),
            temperature=1.0,
            probability=float(layer.probabilities[k]),
            draw=float(layer.draws[k]),
            before=float(before[unit]),
            after=float(snapshot.state[unit]),
        )
        for k, unit in enumerate(layer.units)
    )


class RestrictionView(ExperimentView[RestrictionSnapshot]):
    experiment = RestrictionExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.graph = GraphView()
        self._key = Legend()
        self.stage = QWidget()
        self.stage.setLayout(column(self.graph, self._key, gap=2))
        self.parts = {"graph": self.graph}
        self.tools = list(graph_tools(self.graph, lambda: _two_arcs))
        self.update_view = NeuronUpdateView(self.graph.motion)
        self.lines = FormulaView()
        self._formulas = QStackedWidget()
        self._formulas.addWidget(self.update_view)
        self._formulas.addWidget(self.lines)
        self.formula = self._formulas
        self._bars = StateBars()
        self._plot = Plot("edges cut", "KL", counted=True)
        self.side_views = {
            "conditional": SideView("Hidden states, given v", self._bars, self._show_bars),
            "dependence": SideView("How the hidden units interact", self._plot, self._show_plot),
        }
        self._names: tuple[str, ...] = ()
        self._before = -1, np.zeros(0)  # a tick, and the states that were on show before it

    def begin(self, scene: Scene, snapshot: RestrictionSnapshot) -> None:
        self._names = ()

    def show_stage(self, snapshot: RestrictionSnapshot) -> None:
        network = snapshot.network
        details = snapshot.details
        if network.names != self._names:
            self._names = network.names
            self._before = -1, np.zeros(0)
            self.graph.clear(_two_arcs)
        state = GraphState(
            network,
            snapshot.state,
            np.zeros(network.size, bool),
            active=details.unit if details else None,
            layer=snapshot.layer.units if snapshot.layer else (),
            spotlight=self.host.watchable,
            least_scale=4,
            updates=self._updates(snapshot) if self.host.watchable else (),
            keeps_input=details is not None,
        )
        self.graph.set_state(state, timing_of(self.host, snapshot.tick, reach=1))
        self.graph.select(
            (network.names[snapshot.cut[0]], network.names[snapshot.cut[1]])
            if snapshot.cut
            else None
        )
        self._key.set_keys([key for key in graph_keys(state) if key.mark != "lock"])

    def _updates(self, snapshot: RestrictionSnapshot) -> tuple[UpdateDetails, ...]:
        if snapshot.layer is None or self.graph.state is None:
            return (snapshot.details,) if snapshot.details else ()
        if snapshot.tick != self._before[0]:
            self._before = snapshot.tick, self.graph.state.activity
        return _layer_updates(snapshot, self._before[1])

    def show_strip(self, snapshot: RestrictionSnapshot) -> None:
        steps = [step._replace(current=act == snapshot.act) for act, step in _STEPS.items()]
        self.steps.show_steps(steps, _narration(snapshot))

    def show_formula(self, snapshot: RestrictionSnapshot) -> str:
        details = snapshot.details
        self._formulas.setCurrentWidget(self.update_view if details else self.lines)
        self.update_view.set_details(details, snapshot.network, "gibbs")
        self.lines.show_lines(_lines(snapshot))
        title = "One step for a whole layer" if snapshot.layer else "Why restrict the graph"
        return self.update_view.heading if details else title

    def _show_bars(self, snapshot: RestrictionSnapshot) -> None:
        hidden = snapshot.network.size - snapshot.network.visible
        self._bars.set_bars(
            Bars(
                states=decode(np.arange(1 << hidden), hidden) > 0,
                filled=snapshot.joint,
                outlined=snapshot.product,
                others=False,
                columns=hidden if hidden < 4 else 2,
                keys=[Key("exact", "clamped", "bar"), Key("if independent", "ink", "outline")],
                axis="hidden state",
                label=lambda on: "h = " + "".join(str(int(bit)) for bit in on),
            )
        )

    def _show_plot(self, snapshot: RestrictionSnapshot) -> None:
        kl = snapshot.dependence
        cuts = np.arange(len(kl))
        top = round_up(1.05 * kl.max())
        self._plot.show_curves(
            [Curve("", "accent", cuts, kl), Curve("KL", "accent", cuts, kl, "dot", 7)],
            (-0.3, snapshot.pairs + 0.3),
            (-0.04 * top, top),
            [Key("KL from P(h | v) to the product", "accent", "line")],
        )
