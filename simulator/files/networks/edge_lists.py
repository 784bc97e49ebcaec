"""Lists of numbered units under a header: G-set, qbsolv, Biq Mac, DIMACS and dimod's COO."""

import itertools
import re
from array import array
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.networks.line_stream import LineStream, each_line
from simulator.files.networks.terms import MOST_UNITS, Terms, names_from
from simulator.files.networks.text_form import TextForm
from simulator.files.read_options import Form
from simulator.files.text_decoding import Lines
from simulator.files.value_parsing import parse_number

INTEGER = re.compile(r"\d{1,18}", re.ASCII)
_SIZES = re.compile(r"(\d{1,18})\s+(\d{1,18})(\s+[A-Za-z]\S*)*", re.ASCII)
_PLAIN_TERM = re.compile(r"(\d{1,18})[ \t]+(\d{1,18})[ \t]+(-?\d{1,18}(?:\.\d*)?)", re.ASCII)
_VARTYPE = re.compile(r"#\s*vartype\s*[=:]\s*(\w*)", re.IGNORECASE)
_OFFSET = re.compile(
    r"^#[ \t]*(?:Objective)?Offset[ \t=:]+(\S+)\s*?$", re.IGNORECASE | re.MULTILINE
)
_COMMENT = re.compile(r"[#%]|c(\s|$)")
_LETTERED_COMMENT = re.compile(r"[#%cC]")  # in qbsolv and DIMACS files
_DIMACS_SIZES = re.compile(r"p\s+(?:edges?|col)\s+(\d{1,18})\s+(\d{1,18})", re.ASCII)
VARTYPES: dict[str, Form] = {"SPIN": "spin-terms", "BINARY": "binary-terms"}


def _without_comments(
    lines: Iterable[tuple[int, str]], comment: re.Pattern[str] = _COMMENT
) -> LineStream:
    return (numbered for numbered in lines if not comment.match(numbered[1]))


def _has_size_line(lines: Lines) -> bool:
    """Whether the file opens with "n m", the counts of units and terms, and goes on with terms."""
    body = [line for _, line in _without_comments(lines[:200])]
    if not body or not (sizes := _SIZES.fullmatch(body[0])):
        return False
    widths = [len(line.split()) for line in body]
    if len(body) > 1 and (3 not in widths[1:] or (widths[0] == 3 and not _is_term(body[1]))):
        return False  # points with whole coordinates, and perhaps a label
    return int(sizes[1]) > 1  # a pattern or a weight matrix opens with 0 or 1


def _is_term(line: str) -> bool:
    return all(parse_number(word) is not None for word in line.split())


def _has_qubo_line(lines: Lines) -> bool:
    return any(re.match(r"p\s+qubo\b", line) for _, line in lines)


def _has_edge_line(lines: Lines) -> bool:
    return any(_DIMACS_SIZES.fullmatch(line) for _, line in lines)


def _has_vartype(lines: Lines) -> bool:
    return any(_VARTYPE.match(line) for _, line in lines[:200])


def _parse_gset(text: str) -> Terms:
    """A line "n m", then m terms over units from 1."""
    body = _without_comments(each_line(text))
    number, line = next(body, (0, ""))
    if not line:
        raise InputError("the file holds no problem: it has only comments")
    if not (sizes := _SIZES.fullmatch(line)):
        raise InputError(f"line {number}: expected the counts of units and terms, as in '800 1600'")
    terms = _read_terms(body, 1, checked_size(number, int(sizes[1])))
    _check_count(number, int(sizes[2]), terms)
    return replace(terms, form="max-cut", offset=offset_in(text))


def _parse_biqmac(text: str) -> Terms:
    """xᵀQx for a symmetric Q given by one triangle."""
    return replace(_parse_gset(text), form="qubo")


def _parse_qubo(text: str) -> Terms:
    """qbsolv's form: a "p qubo" line, then the terms of Σ q x_i x_j over 0/1 units from 0."""
    body = _without_comments(each_line(text), _LETTERED_COMMENT)
    opening = next(body, (0, ""))
    headers = (each for each in itertools.chain([opening], body) if each[1].startswith("p"))
    number, line = next(headers, (0, ""))
    if not line:
        raise InputError("the file holds no problem: it has no 'p qubo' line")
    if INTEGER.match(opening[1]):
        raise InputError(f"line {opening[0]}: a term stands before the 'p qubo' line")
    words = line.split()
    if len(words) != 6 or words[1] != "qubo" or not all(map(INTEGER.fullmatch, words[3:])):
        raise InputError(f"line {number}: expected 'p qubo TOPOLOGY UNITS DIAGONALS COUPLERS'")
    terms = _read_terms(body, 0, checked_size(number, int(words[3])))
    _check_count(number, int(words[4]) + int(words[5]), terms)
    return replace(terms, form="binary-terms", declared=True, names=names_from(0, terms.size))


def _parse_coo(text: str) -> Terms:
    """dimod's form: perhaps a "# vartype" line, then terms over units from 0."""
    declared = [
        (n, match[1].upper()) for n, line in each_line(text) if (match := _VARTYPE.match(line))
    ]
    if declared and declared[0][1] not in VARTYPES:
        raise InputError(f"line {declared[0][0]}: expected '# vartype=SPIN' or '# vartype=BINARY'")
    terms = _read_terms(_without_comments(each_line(text)), 0, MOST_UNITS)
    _require_terms(terms)
    size = int(max(terms.first.max(), terms.second.max())) + 1
    terms = replace(terms, size=size, names=names_from(0, size), offset=offset_in(text))
    return replace(terms, form=VARTYPES[declared[0][1]], declared=True) if declared else terms


def _parse_dimacs(text: str) -> Terms:
    """A line "p edge n m", then "e i j" or "e i j weight" for each edge, with nodes from 1."""
    body = _without_comments(each_line(text), _LETTERED_COMMENT)
    number, line = next(body, (1, ""))
    if not (sizes := _DIMACS_SIZES.fullmatch(line)):
        raise InputError(f"line {number}: expected 'p edge NODES EDGES'")
    weighted = False
    left_out = 0
    for _, line in body:
        if line.startswith("n"):
            left_out += 1
        elif len(line.split()) > 3:
            weighted = True
    terms = _read_terms(_dimacs_terms(text, weighted), 1, checked_size(number, int(sizes[1])))
    terms = replace(terms, form="max-cut", may_mirror=True)
    if left_out:
        terms = replace(terms, notes=(f"The values of nodes are left out: {left_out:,}.",))
    distinct = terms if weighted else without_repeats(terms)
    if int(sizes[2]) != len(distinct.values):  # some files count an edge once, and list it twice
        _check_count(number, int(sizes[2]), terms)
    _require_terms(terms)
    return distinct


def _dimacs_terms(text: str, weighted: bool) -> LineStream:
    """Its edges, each as "i j weight"."""
    body = _without_comments(each_line(text), _LETTERED_COMMENT)
    for number, line in itertools.islice(body, 1, None):
        if line.startswith("n"):
            continue
        words = line.split()
        if words[0] != "e" or len(words) != 3 + weighted:
            example = "e 1 2 0.5" if weighted else "e 1 2"
            raise InputError(
                f"line {number}: expected an edge such as '{example}', "
                f"but found {quoted(' '.join(words))}"
            )
        yield number, " ".join([*words, "1"][1:4])


def without_repeats(edges: Terms) -> Terms:
    """A graph without weights, in which an edge that is listed again is still one edge."""
    _, firsts = np.unique(edges.pair_codes(), return_index=True)
    if not (repeats := len(edges.values) - len(firsts)):
        return edges
    note = f"Edges that were listed before, in either order, count once: {repeats:,}."
    return replace(edges.only(firsts), notes=(*edges.notes, note))


def offset_in(text: str) -> float:
    """The constant in a comment such as "# ObjectiveOffset 12", or 0."""
    if (start := text.find("#")) < 0:
        return 0.0
    # A search of millions of lines would hold the GIL, so it keeps to where the comments are.
    end = text.find("\n", text.rfind("#")) + 1 or len(text)
    match = _OFFSET.search(text[max(start - 1, 0) : end].replace("\r", "\n"))
    return (parse_number(match[1]) or 0.0) if match else 0.0


def checked_size(line: int, size: int) -> int:
    if not 1 <= size <= MOST_UNITS:
        raise InputError(f"line {line}: {size:,} units are outside 1 to {MOST_UNITS:,}")
    return size


def _read_terms(lines: LineStream, base: int, size: int) -> Terms:
    """One term a line, with units numbered from `base`."""
    units = array("q")
    values = array("d")
    for number, line in lines:
        first, second, value = _term_in(number, line)
        for unit in (first, second):
            if not base <= unit < size + base:
                raise InputError(
                    f"line {number}: unit {unit} is outside {base} to {size + base - 1}"
                )
            units.append(unit - base)
        values.append(value)
    pairs = np.array(units, np.int64).reshape(-1, 2)
    return Terms(pairs[:, 0], pairs[:, 1], np.array(values), size)


def _term_in(number: int, line: str) -> tuple[int, int, float]:
    if plain := _PLAIN_TERM.fullmatch(line):  # nearly every line, at a third of the cost
        return int(plain[1]), int(plain[2]), float(plain[3])
    words = line.split()
    value = parse_number(words[2]) if len(words) == 3 else None
    if value is None or not (INTEGER.fullmatch(words[0]) and INTEGER.fullmatch(words[1])):
        raise InputError(
            f"line {number}: expected two unit numbers and a value, but found {quoted(line)}"
        )
    return int(words[0]), int(words[1]), value


def _check_count(line: int, announced: int, terms: Terms) -> None:
    if announced != (count := len(terms.values)):
        verdict = "is truncated" if count < announced else "has more"
        raise InputError(
            f"line {line} announces {announced:,} terms, but the file {verdict}: it holds {count:,}"
        )
    _require_terms(terms)


def _require_terms(terms: Terms) -> None:
    if not len(terms.values):
        raise InputError("the file holds no problem: it lists no terms")


QBSOLV = TextForm("qbsolv", _parse_qubo, suffixes=(".qubo",), resembles=_has_qubo_line)
DIMOD_COO = TextForm("dimod COO", _parse_coo, suffixes=(".coo",), resembles=_has_vartype)
DIMACS = TextForm("DIMACS", _parse_dimacs, suffixes=(".clq",), resembles=_has_edge_line)
BIQ_MAC = TextForm("Biq Mac", _parse_biqmac, suffixes=(".sparse",))  # it looks like G-set
G_SET = TextForm("G-set", _parse_gset, resembles=_has_size_line)
