"""One weight's update in a small RBM, with the products that were counted."""

from typing import NamedTuple

from gui.widgets.formula import Line, Piece, latex, words
from gui.widgets.numbers import factor, number, signed_number
from simulator.arrays import Floats
from simulator.boltzmann.network import Network
from simulator.deep.small.learning_step import Counted
from simulator.deep.small.weight_table import table_of, with_ones
from simulator.experiments.stack.small_rbm.snapshot import SmallRbmSnapshot

_MOST_TERMS = 6


class Entry(NamedTuple):
    """A place in the table of weights: the unit within each layer, or −1 for the other's bias."""

    visible: int
    hidden: int

    @property
    def is_bias(self) -> bool:
        return -1 in self

    def names(self, network: Network) -> list[str]:
        units = [self.visible] * (self.visible >= 0)
        units += [network.visible + self.hidden] * (self.hidden >= 0)
        return [network.names[unit] for unit in units]

    def products(self, counted: Counted) -> Floats:
        """For each pattern of the batch, (B,)."""
        return (
            with_ones(counted.visible)[:, self.visible] * with_ones(counted.hidden)[:, self.hidden]
        )


def rule_title(snapshot: SmallRbmSnapshot, entry: Entry) -> str:
    names = [name[:20] for name in entry.names(snapshot.rbm)]
    if entry.is_bias:
        return f"Learning the bias of {names[0]}"
    return f"Learning the weight between i = {names[0]} and j = {names[1]}"


def _mean_latex(snapshot: SmallRbmSnapshot, entry: Entry, clamped: bool) -> str:
    parameters = snapshot.parameters
    sign = "+" if clamped else "-"
    exact = parameters.method == "exact"
    trip = "" if exact else "^0" if clamped else "^1" if parameters.k == 1 else "^k"
    hidden = r"\bar{h}" if parameters.products == "means" and not exact else "h"
    factors = [f"v_i{trip}"] * (entry.visible >= 0) + [f"{hidden}_j{trip}"] * (entry.hidden >= 0)
    product = r"\,".join(factors)
    phase = rf"_{{\text{{{'clamped' if clamped else 'free'}}}}}" if exact else ""
    return rf"\rho^{sign}=\langle {product}\rangle{phase}"


def _sum_text(entry: Entry, counted: Counted) -> str:
    products = entry.products(counted)
    if len(products) == 1:
        if entry.is_bias:
            return ""
        pair = counted.visible[0, entry.visible], counted.hidden[0, entry.hidden]
        return f" = {factor(pair[0])} × {factor(pair[1])}"
    if len(products) > _MOST_TERMS:
        return f" = {number(products.sum())} / {len(products):,}"
    return f" = ({' + '.join(map(factor, products))}) / {len(products)}"


def rule_lines(snapshot: SmallRbmSnapshot, entry: Entry) -> list[Line]:
    parameters = snapshot.parameters
    letter = "b" if entry.is_bias else "w"
    decays = bool(parameters.decay) and not entry.is_bias
    plus, minus = (latex(_mean_latex(snapshot, entry, clamped)) for clamped in (True, False))
    decay = r" - \lambda w" if decays else ""
    momentum = rf" + m\,\Delta {letter}'" if parameters.momentum else ""
    rule = latex(rf"\Delta {letter}=\eta\,(\rho^+ - \rho^-{decay}){momentum}")
    step = snapshot.step
    if step is None or not snapshot.updated:
        value = number(table_of(snapshot.rbm)[entry])
        return [
            [plus, words("    with the data clamped")],
            [minus, words("    running free")],
            [rule, words("    once the whole batch is counted")],
            [latex(letter), Piece(f" = {value}")],
        ]
    sums = [_sum_text(entry, counted) for counted in step.counted] or ["", ""]
    before = step.before[entry]
    change = step.step[entry]
    gap = f"{number(step.rho_plus[entry])} − {factor(step.rho_minus[entry])}"
    if decays:
        gap += f" − {number(parameters.decay)} × {factor(before)}"
    numbers = f" = {number(step.rate)} × ({gap})"
    if parameters.momentum:
        numbers += f" + {number(parameters.momentum)} × {factor(step.previous[entry])}"
    working = [Piece(f"{numbers} = "), Piece(signed_number(change), colour_role="accent")]
    return [
        [plus, Piece(f"{sums[0]} = "), Piece(number(step.rho_plus[entry]), colour_role="clamped")],
        [minus, Piece(f"{sums[1]} = "), Piece(number(step.rho_minus[entry]), colour_role="free")],
        *([[rule], [words("        "), *working]] if decay or momentum else [[rule, *working]]),
        [
            latex(rf"{letter}\leftarrow {letter}+\Delta {letter}"),
            Piece(f" = {number(before)} + {factor(change)} = "),
            Piece(number(before + change), colour_role="accent"),
        ],
    ]
