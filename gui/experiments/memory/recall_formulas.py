"""The formulas of recall: one neuron's update under the net's own rules, and all at once."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gui.plots.neuron_update_view import NeuronUpdateView, decision_lines, sum_lines
from gui.theme import px
from gui.widgets import formula
from gui.widgets.formula import STATE_LETTER, Line, Piece, latex, symbol, words
from gui.widgets.numbers import factor, number, signed_number, state_value
from simulator.boltzmann.hopfield_net import HopfieldNet
from simulator.boltzmann.update_details import UpdateDetails
from simulator.experiments.memory.recall_state import RecallSnapshot

_TIES = {
    "coin": "a tie is a fair coin",
    "plus": "sign(0) = +1",
    "minus": "sign(0) = −1",
    "keep": "a tie keeps the state",
}


def _rule_line(snapshot: RecallSnapshot) -> Line:
    """How the weights were made, where the settings leave more to say than the rule's name."""
    parameters = snapshot.parameters
    own = "kept" if parameters.has_self_weights else "zero"
    if not parameters.is_sparse:
        return [latex("w_{jj}"), words(f"  is {own}, and at T = 0 {_TIES[parameters.ties]}")]
    activity = parameters.activity_of(snapshot.memories.on)
    return [
        latex(r"w_{ji}=\Sigma\,(s_j-\rho)(s_i-\rho)"),
        words("  over the memories;  "),
        Piece(f"ρ = {number(activity)},  b = −θ = {number(snapshot.network.biases[0])}"),
    ]


def synchronous_lines(snapshot: RecallSnapshot) -> list[Line]:
    flipped = int((snapshot.on != snapshot.earlier[-1]).sum()) if snapshot.earlier else 0
    return [
        [latex(r"z=Wx+b"), words("    every input, from the old state")],
        *([] if snapshot.parameters.suits_kernels else [_rule_line(snapshot)]),
        [words("All neurons then follow their inputs at once. Two that pull on each")],
        [words("other can swap for ever, so the energy need not fall.")],
        [
            words("This step flipped  "),
            Piece(str(flipped), colour_role="accent"),
            words("  neurons"),
        ],
    ]


def _threshold_line(details: UpdateDetails, net: HopfieldNet) -> Line:
    before, after = (state_value(value, details.off) for value in (details.before, details.after))
    reason = " > 0" if details.field > 0 else " < 0"
    if details.field == 0:
        reason = f" = 0, and {_TIES[net.ties]}"
    if details.field == 0 and net.ties == "coin":
        reason += f": u = {details.draw:.4f} {'<' if details.draw < 0.5 else '≥'} 0.5"
    outcome = f" stays {after}" if before == after else f" flips from {before} to {after}"
    return [
        latex("z_j"),
        Piece(reason),
        words(",  so  "),
        *symbol(STATE_LETTER[details.off], net.network.names[details.unit]),
        Piece(outcome, colour_role="accent"),
    ]


def _self_energy_line(details: UpdateDetails, own: float) -> Line:
    x = STATE_LETTER[details.off]
    change = details.after - details.before
    moved = signed_number(change)
    return [
        latex(rf"\Delta E=\text{{−}}z_j\,\Delta {x}_j-w_{{jj}}\,\Delta {x}_j^2/2"),
        Piece(f" = −({number(details.field)})({moved}) − {factor(own)}({moved})²/2 = "),
        Piece(signed_number(details.energy_change - own * change**2 / 2), colour_role="accent"),
    ]


def _lines_after_sum(details: UpdateDetails, snapshot: RecallSnapshot) -> list[Line]:
    net = snapshot.net
    *decision, energy = decision_lines(details, net.network.names[details.unit])
    if details.temperature == 0:
        decision = [_threshold_line(details, net)]
    if not (own := net.self_weights[details.unit]):
        return [*decision, energy]
    term = [
        words("The sum includes  "),
        latex(rf"w_{{jj}}\,{STATE_LETTER[details.off]}_j"),
        Piece(f" = ({number(own)})({state_value(details.before, details.off)})"),
    ]
    return [term, *decision, _self_energy_line(details, own)]


class HopfieldUpdateView(NeuronUpdateView):
    """A Boltzmann machine's update, unless the net has self-weights, a rule for ties or sparse
    storage."""

    def __init__(self) -> None:
        super().__init__()
        self._snapshot: RecallSnapshot | None = None

    def show_update(self, snapshot: RecallSnapshot) -> None:
        self._snapshot = snapshot
        self.set_details(snapshot.details, snapshot.network, "gibbs")

    def draw(self, painter: QPainter) -> None:
        snapshot = self._snapshot
        if snapshot is None or snapshot.parameters.suits_kernels:
            super().draw(painter)
            return
        box = QRectF(self.rect())
        if (details := self.details) is None:
            x = STATE_LETTER[snapshot.net.off]
            self.lines = [
                _rule_line(snapshot),
                [latex(rf"z_j=\Sigma_i\,w_{{ji}}\,{x}_i+b_j"), words("    the input to neuron j")],
                [words("At T = 0 the neuron turns on if that is positive, and off if negative")],
                [words("Step (→) puts the numbers in")],
            ]
            formula.draw_lines(painter, box, self.lines, formula.size_for(box, 4))
            return
        rest = _lines_after_sum(details, snapshot)
        if snapshot.parameters.is_sparse and len(rest) < 3:
            rest.append(_rule_line(snapshot))
        rows = 2 if box.height() < px(250) else 6
        size = formula.size_for(box, rows + len(rest))
        self.lines = sum_lines(details, box.width(), size, rows) + rest
        formula.draw_lines(painter, box, self.lines, size)
