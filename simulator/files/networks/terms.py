"""Numbers listed for pairs of units, and the problems that they can stand for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from simulator.arrays import Bools, Floats, Ints
from simulator.boltzmann.network import LARGEST_WEIGHT, Edges, Network, symmetric_matrix
from simulator.boltzmann.problem import Problem
from simulator.errors import InputError
from simulator.files.read_options import Form, ReadOptions

AddNote = Callable[[str], None]
MOST_UNITS = 1_000_000
MEANINGS: dict[Form, str] = {
    "weights": "the weights between ±1 units",
    "max-cut": "a graph to cut",
    "qubo": "a QUBO, x·Qx over 0/1",
    "spin-terms": "a sum of terms over ±1",
    "binary-terms": "a sum of terms over 0/1",
}


class AsymmetryError(InputError):
    """The weights could be used if each pair were averaged."""


@dataclass(frozen=True, eq=False)
class Terms:
    """A value for each listed pair of units. `first` and `second` count from 0.

    `form` is the reading to take unless the user names one, or "auto" if none is likeliest. If the
    file has `declared` it, there is no other. Terms that are the entries of a `whole_matrix` hold
    (i, j) and (j, i) apart. With `may_mirror`, a list that has every pair in both orders means each
    once.
    """

    first: Ints
    second: Ints
    values: Floats
    size: int
    form: Form = "auto"
    names: Sequence[str] | None = None
    offset: float = 0.0
    declared: bool = False
    whole_matrix: bool = False
    may_mirror: bool = False
    notes: tuple[str, ...] = ()

    @property
    def on_diagonal(self) -> Bools:
        return np.equal(self.first, self.second)

    def only(self, kept: Bools | Ints) -> "Terms":
        return replace(
            self, first=self.first[kept], second=self.second[kept], values=self.values[kept]
        )

    def pair_codes(self) -> Ints:
        """One number for each term, which it shares with any other term of the same two units."""
        lower = np.minimum(self.first, self.second)
        higher = np.maximum(self.first, self.second)
        return np.asarray(lower * self.size + higher)


def names_from(first: int, size: int) -> list[str]:
    return [str(unit) for unit in range(first, first + size)]


def problem_of(terms: Terms, options: ReadOptions, add_note: AddNote) -> Problem:
    """The problem that `terms` stand for, under the options `form`, `diagonal` and `asymmetry`."""
    if not (np.abs(np.append(terms.values, terms.offset)) <= LARGEST_WEIGHT).all():
        raise InputError(f"weights must be finite, and within ±{LARGEST_WEIGHT:g}")
    for note in terms.notes:
        add_note(note)
    form = _chosen_form(terms, options, add_note)
    if form in ("weights", "max-cut"):
        return _graph(_each_pair_once(terms, options, add_note), form, options, add_note)
    if form == "qubo" and not terms.whole_matrix:
        terms = _each_pair_once(terms, options, add_note)
        terms = replace(terms, values=np.where(terms.on_diagonal, 1, 2) * terms.values)
        add_note(
            "Each pair counts twice, as in x·Qx; to count it once, give --read form=binary-terms."
        )
    weights, biases = _weights_and_diagonal(terms)
    network = Network(
        -weights, 0.0 - biases, states="pm1" if form == "spin-terms" else "01", names=terms.names
    )
    if terms.offset:
        add_note(f"The objective is the energy plus the file's offset of {terms.offset:g}.")
    return Problem(network, offset=terms.offset)


def _chosen_form(terms: Terms, options: ReadOptions, add_note: AddNote) -> Form:
    if terms.declared:
        if options.form not in ("auto", terms.form):
            add_note(f"The file says that it is {MEANINGS[terms.form]}, so it is read as that.")
        return terms.form
    if options.form in MEANINGS:
        return options.form
    if terms.form == "auto":
        raise InputError(
            "the file has no line '# vartype=SPIN' or '# vartype=BINARY'; for ±1 units give "
            "--read form=spin-terms, and for 0/1 units --read form=binary-terms"
        )
    if terms.form == "qubo":
        return "qubo"
    if options.diagonal == "biases":
        return "weights"
    if terms.values[terms.on_diagonal].any() and options.diagonal == "refuse":
        raise InputError(
            f"{_first_loop(terms)}, so this may be no graph; for a QUBO give --read form=qubo, for "
            "an Ising model --read form=spin-terms, and for a graph --read diagonal=drop"
        )
    other: Form = "weights" if terms.form == "max-cut" else "max-cut"
    add_note(f"Read as {MEANINGS[terms.form]}; for {MEANINGS[other]}, give --read form={other}.")
    return terms.form


def _first_loop(terms: Terms) -> str:
    unit = terms.first[terms.on_diagonal & (terms.values != 0)][0]
    return f"unit {terms.names[unit] if terms.names else unit + 1} is paired with itself"


def _weights_and_diagonal(terms: Terms) -> tuple["sparse.csr_array[np.float64]", Floats]:
    pairs, singles = terms.only(~terms.on_diagonal), terms.only(terms.on_diagonal)
    weights = symmetric_matrix(Edges(pairs.first, pairs.second, pairs.values), terms.size)
    return weights, np.bincount(singles.first, singles.values, terms.size).astype(float)


def _graph(terms: Terms, form: Form, options: ReadOptions, add_note: AddNote) -> Problem:
    weights, diagonal = _weights_and_diagonal(terms)
    if terms.offset:
        add_note(f"The file's offset of {terms.offset:g} is left out.")
    if form == "weights":
        biases = biases_from_diagonal(diagonal, options, add_note)
        return Problem(Network(weights, biases, names=terms.names))
    if diagonal.any():
        if options.diagonal != "drop":
            raise InputError(
                f"{_first_loop(terms)}, and a loop is never cut; to leave loops out give "
                "--read diagonal=drop, and for a QUBO --read form=qubo"
            )
        add_note(f"Loops are never cut, and are left out: {np.count_nonzero(diagonal):,}.")
    return Problem(Network(-weights, names=terms.names), "cut")


def biases_from_diagonal(diagonal: Floats, options: ReadOptions, add_note: AddNote) -> Floats:
    """The biases that the option `diagonal` makes of a weight matrix's diagonal."""
    if not diagonal.any():
        return np.zeros(len(diagonal))
    if options.diagonal == "refuse":
        unit = np.flatnonzero(diagonal)[0] + 1
        raise InputError(
            f"weights: entry ({unit}, {unit}) must be 0, since no unit connects to itself; give "
            "--read diagonal=drop or --read diagonal=biases, or for a QUBO --read form=qubo"
        )
    if options.diagonal == "drop":
        add_note("The diagonal is left out.")
        return np.zeros(len(diagonal))
    add_note("The diagonal is read as the biases.")
    return diagonal


def _each_pair_once(terms: Terms, options: ReadOptions, add_note: AddNote) -> Terms:
    """Without the second mention of each pair, where both orders are listed."""
    above, below = terms.first < terms.second, terms.first > terms.second
    if (terms.whole_matrix or terms.may_mirror) and above.any() and below.any():
        upper, lower = (_weights_and_diagonal(terms.only(side))[0] for side in (above, below))
        # Rounding, as in a matrix that was computed, is no asymmetry.
        rows, columns = (abs(upper - lower) > 1e-12 * abs(upper)).nonzero()
        if not rows.size:
            if not terms.whole_matrix:
                add_note("Every pair is listed in both orders, which are taken for one.")
            return terms.only(~below)
        if options.asymmetry == "average" and terms.whole_matrix:
            return replace(terms, values=np.where(terms.on_diagonal, 1, 0.5) * terms.values)
        if terms.whole_matrix:
            i, j = rows[0] + 1, columns[0] + 1
            raise AsymmetryError(
                f"weights must be symmetric, but entries ({i}, {j}) and ({j}, {i}) differ; "
                "--read asymmetry=average takes their mean"
            )
    codes = np.sort(terms.pair_codes())
    if repeats := np.count_nonzero(codes[1:] == codes[:-1]):
        add_note(f"Values for a pair that was listed before are added to it: {repeats:,}.")
    return terms
