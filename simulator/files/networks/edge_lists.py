"""Problems written as one term a line: G-set, qbsolv, Biq Mac and dimod files."""

import re
from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.boltzmann.network import Edges, Network, Notation, symmetric_matrix
from simulator.boltzmann.problem import Problem
from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.networks.text_form import TextForm
from simulator.files.text_decoding import Lines, numbered_lines
from simulator.files.value_parsing import parse_number

MOST_UNITS = 1_000_000

_INTEGER = re.compile(r"\d{1,18}", re.ASCII)
_SIZES = re.compile(r"(\d{1,18})\s+(\d{1,18})(\s+[A-Za-z]\S*)*", re.ASCII)
_VARTYPE = re.compile(r"#\s*vartype\s*[=:]\s*(\w*)", re.IGNORECASE)


class _Terms(NamedTuple):
    """The terms q x_i x_j of an objective: their units i and j, from 0, and their values q."""

    first: Ints
    second: Ints
    values: Floats


def _without_comments(lines: Lines) -> Lines:
    return [(n, line) for n, line in lines if not re.match(r"[#%]|c(\s|$)", line)]


def _has_size_line(lines: Lines) -> bool:
    """Whether the file opens with "n m", the counts of units and terms."""
    body = [line for _, line in _without_comments(lines[:200])]
    if not body or not (sizes := _SIZES.fullmatch(body[0])):
        return False
    return int(sizes[1]) > 1  # a pattern or a weight matrix opens with 0 or 1


def _has_qubo_line(lines: Lines) -> bool:
    return any(re.match(r"p\s+qubo\b", line) for _, line in lines[:200])


def _has_vartype(lines: Lines) -> bool:
    return any(_VARTYPE.match(line) for _, line in lines[:200])


def _parse_gset(text: str) -> Problem:
    """A graph for max-cut. A loop is never cut, so it adds nothing."""
    size, terms = _size_and_terms(numbered_lines(text))
    pairs = terms.first != terms.second
    edges = Edges(terms.first[pairs], terms.second[pairs], -terms.values[pairs])
    return Problem(Network(symmetric_matrix(edges, size)), "cut")


def _parse_biqmac(text: str) -> Problem:
    """xᵀQx for a symmetric Q given by one triangle, so each pair counts twice."""
    size, terms = _size_and_terms(numbered_lines(text))
    doubled = np.where(terms.first == terms.second, 1, 2) * terms.values
    return _sum_of_terms(terms._replace(values=doubled), size, "01", first_index=1)


def _parse_qubo(text: str) -> Problem:
    """qbsolv's form: a "p qubo" line, then the terms of Σ q x_i x_j over 0/1 units from 0."""
    body = _without_comments(numbered_lines(text))
    start = next((index for index, (_, line) in enumerate(body) if line.startswith("p")), None)
    if start is None:
        raise InputError("the file holds no problem: it has no 'p qubo' line")
    if start and _INTEGER.match(body[0][1]):
        raise InputError(f"line {body[0][0]}: a term stands before the 'p qubo' line")
    number = body[start][0]
    words = body[start][1].split()
    if len(words) != 6 or words[1] != "qubo" or not all(map(_INTEGER.fullmatch, words[3:])):
        raise InputError(f"line {number}: expected 'p qubo TOPOLOGY UNITS DIAGONALS COUPLERS'")
    size = _checked_size(number, int(words[3]))
    count = int(words[4]) + int(words[5])
    terms = _read_terms(body[start + 1 :], 0, size, (number, count))
    return _sum_of_terms(terms, size, "01", first_index=0)


def _parse_coo(text: str) -> Problem:
    """dimod's form: a "# vartype" line, then terms over ±1 or 0/1 units from 0."""
    lines = numbered_lines(text)
    declared = [(n, match[1].upper()) for n, line in lines if (match := _VARTYPE.match(line))]
    if not declared or declared[0][1] not in ("SPIN", "BINARY"):
        number = declared[0][0] if declared else 1
        raise InputError(f"line {number}: expected '# vartype=SPIN' or '# vartype=BINARY'")
    terms = _read_terms(_without_comments(lines), 0, MOST_UNITS, None)
    size = int(max(terms.first.max(), terms.second.max())) + 1
    return _sum_of_terms(terms, size, "pm1" if declared[0][1] == "SPIN" else "01", first_index=0)


def _sum_of_terms(terms: _Terms, size: int, states: Notation, first_index: int) -> Problem:
    """The network whose energy is Σ q x_i x_j, where a term with i = j stands for q x_i."""
    pairs = terms.first != terms.second
    edges = Edges(terms.first[pairs], terms.second[pairs], -terms.values[pairs])
    biases = 0.0 - np.bincount(terms.first[~pairs], terms.values[~pairs], size)
    names = [str(unit + first_index) for unit in range(size)]
    return Problem(Network(symmetric_matrix(edges, size), biases, states=states, names=names))


def _checked_size(line: int, size: int) -> int:
    if not 1 <= size <= MOST_UNITS:
        raise InputError(f"line {line}: {size:,} units are outside 1 to {MOST_UNITS:,}")
    return size


def _size_and_terms(lines: Lines) -> tuple[int, _Terms]:
    body = _without_comments(lines)
    if not body:
        raise InputError("the file holds no problem: it has only comments")
    number, line = body[0]
    if not (sizes := _SIZES.fullmatch(line)):
        raise InputError(f"line {number}: expected the counts of units and terms, as in '800 1600'")
    size = _checked_size(number, int(sizes[1]))
    return size, _read_terms(body[1:], 1, size, (number, int(sizes[2])))


def _read_terms(lines: Lines, base: int, size: int, announced: tuple[int, int] | None) -> _Terms:
    """One term a line, with units numbered from `base`. `announced` is the header's line number and
    its count of terms."""
    pairs = []
    values = []
    for number, line in lines:
        words = line.split()
        value = parse_number(words[2]) if len(words) == 3 else None
        if value is None or not (_INTEGER.fullmatch(words[0]) and _INTEGER.fullmatch(words[1])):
            raise InputError(
                f"line {number}: expected two unit numbers and a value, but found {quoted(line)}"
            )
        pair = int(words[0]) - base, int(words[1]) - base
        for unit in pair:
            if not 0 <= unit < size:
                raise InputError(
                    f"line {number}: unit {unit + base} is outside {base} to {size + base - 1}"
                )
        pairs.append(pair)
        values.append(value)
    if announced and announced[1] != len(values):
        verdict = "is truncated" if len(values) < announced[1] else "has more"
        raise InputError(
            f"line {announced[0]} announces {announced[1]:,} terms, but the file {verdict}: "
            f"it holds {len(values):,}"
        )
    if not values:
        raise InputError("the file holds no problem: it lists no terms")
    first, second = np.array(pairs).T
    return _Terms(first, second, np.array(values))


QBSOLV = TextForm("qbsolv", _parse_qubo, suffixes=(".qubo",), resembles=_has_qubo_line)
DIMOD_COO = TextForm("dimod COO", _parse_coo, suffixes=(".coo",), resembles=_has_vartype)
BIQ_MAC = TextForm("Biq Mac", _parse_biqmac, suffixes=(".sparse",))  # it looks like G-set
G_SET = TextForm("G-set", _parse_gset, resembles=_has_size_line)
