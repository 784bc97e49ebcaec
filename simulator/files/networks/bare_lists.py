"""Lists of edges or terms that announce no sizes, as networkx, igraph and pandas write them."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.networks.edge_lists import INTEGER, checked_size, offset_in, without_repeats
from simulator.files.networks.terms import Terms
from simulator.files.read_options import ReadOptions
from simulator.files.tables.csv_reader import Row, split_table
from simulator.files.value_parsing import parse_number

_SUFFIXES = (".edgelist", ".edges", ".el", ".ncol")
_ENDS = [("source", "target"), ("from", "to"), ("src", "dst"), ("node1", "node2")]
_ENDS_OR_AXES = [*_ENDS, ("u", "v"), ("i", "j"), ("row", "col")]  # these may head points too
_ATTRIBUTES = re.compile(
    r"\{(?:'[^{}\r\n]*)?\}(?=[ \t]*(?:[\r\n]|\Z))"
)  # networkx's, ending a line
_WEIGHT = re.compile(r"'weight': (?:np\.\w+\()?([^,)}]+)\)?")
_TUPLE = re.compile(r"\((-?\d+), (-?\d+)\)")  # a node of networkx's grids
_PERCENT_COMMENT = re.compile(r"^%[^\r\n]*", re.MULTILINE)
_LEAST_TELLING_ROWS = 4  # fewer rows of two or three numbers may be a square matrix


def first_rows(start: str, options: ReadOptions) -> list[Row]:
    """The rows in the start of a text, by which to tell a list. Empty if it is no narrow table."""
    lines = start.splitlines()[:200]
    try:
        return _rows("\n".join(lines), options)
    except InputError:
        return []


def says_it_is_list(start: str, suffix: str, rows: list[Row]) -> bool:
    """Whether the suffix, the headings or networkx's attributes mark a list of edges."""
    return (
        suffix in _SUFFIXES
        or bool(_ATTRIBUTES.search(start))
        or (len(rows) > 1 and _headings(rows[0])[:2] in _ENDS and len(_headings(rows[0])) <= 3)
    )


def is_list_shaped(rows: list[Row]) -> bool:
    """Whether rows that hold a network are a list, and not a matrix."""
    if not rows:
        return False
    if (headings := _headings(rows[0]))[:2] in _ENDS_OR_AXES:
        names_values = headings[2:] in (("value",), ("weight",))
        return names_values or not _is_square(rows[1:])
    widths = Counter(len(row.cells) for row in rows)
    if len(rows) > _LEAST_TELLING_ROWS:
        return widths.most_common(1)[0][0] in (2, 3)
    if set(widths) not in ({2}, {3}) or not rows[0].cells[0]:
        return False
    body = rows[1:] if _has_header(rows) else rows
    named_rows = [row.cells[0] for row in body] == rows[0].cells[1:] and _has_header(rows)
    return not (_is_square(body) or named_rows)


def may_be_edges(rows: list[Row]) -> bool:
    """Whether a table could as well be a graph: distinct pairs of nodes, numbered without gaps."""
    if len(rows) < _LEAST_TELLING_ROWS or {len(row.cells) for row in rows} not in ({2}, {3}):
        return False
    pairs = {tuple(row.cells[:2]) for row in rows}
    nodes = {node for pair in pairs for node in pair}
    if len(pairs) < len(rows) or not all(map(INTEGER.fullmatch, nodes)):
        return False
    return 2 < len(nodes) >= max(map(int, nodes))


def may_be_three_terms(rows: list[Row]) -> bool:
    """Whether a matrix of 3 × 3 could as well be a list of three terms."""
    pairs = {tuple(row.cells[:2]) for row in rows if len(row.cells) == 3}
    numbered = all(INTEGER.fullmatch(node) for pair in pairs for node in pair)
    return len(rows) == len(pairs) == 3 and numbered


def terms_in_list(text: str, options: ReadOptions) -> Terms:
    """One pair of nodes a line, by name or number, with a value on every line or on none."""
    rows = _rows(text, options)
    notes = []
    if any(_WEIGHT.sub("", found).strip("{}, ") for found in _ATTRIBUTES.findall(text)):
        notes.append("The edges' attributes other than weight are left out.")
    if options.header == "yes" or (options.header == "auto" and _has_header(rows)):
        header, *rows = rows
        notes.append(f"Line {header.line} is taken for headings; if not, give --read header=no.")
        if not header.cells[0]:
            rows = [Row(row.line, row.cells[1:]) for row in rows]
            notes.append("The first column, which has no heading, is left out.")
    if not rows:
        raise InputError("the file holds no problem: it lists no terms")
    if _counts_the_rest(rows):
        notes.append(f"Line {rows[0].line} is taken for the counts of nodes and edges.")
        rows = rows[1:]
    weighted = any(any(row.cells[2:]) for row in rows)
    missing = "1" if _ATTRIBUTES.search(text) else ""  # networkx's own default weight
    values = np.array([_value(row, missing if weighted else "1") for row in rows])
    names = list(dict.fromkeys(node for row in rows for node in row.cells[:2]))
    if all(map(INTEGER.fullmatch, names)):
        names.sort(key=int)
        if int(names[-1]) - int(names[0]) >= len(names):
            notes.append("The nodes' numbers have gaps; only those that are listed become units.")
    size = checked_size(rows[-1].line, len(names))
    units = {name: unit for unit, name in enumerate(names)}
    first, second = (np.array([units[row.cells[end]] for row in rows]) for end in (0, 1))
    terms = Terms(first, second, values, size, "weights", names, offset_in(text), may_mirror=True)
    terms = replace(terms, notes=tuple(notes))
    return terms if weighted else without_repeats(replace(terms, form="max-cut"))


def _rows(text: str, options: ReadOptions) -> list[Row]:
    text = _PERCENT_COMMENT.sub("", text)
    if _ATTRIBUTES.search(text):
        text = _TUPLE.sub(r"\1_\2", _ATTRIBUTES.sub(_weight_among, text))
    return split_table(text, options).whole().rows


def _weight_among(attributes: re.Match[str]) -> str:
    weight = _WEIGHT.search(attributes[0])
    return weight[1] if weight else ""


def _number(cell: str) -> float | None:
    return parse_number(cell, decimal_comma=True)


def _headings(row: Row) -> tuple[str, ...]:
    return tuple(cell.casefold() for cell in row.cells if cell)


def _is_square(rows: list[Row]) -> bool:
    cells = [cell for row in rows for cell in row.cells]
    return len(cells) == len(rows) ** 2 and all(not c or _number(c) is not None for c in cells)


def _has_header(rows: list[Row]) -> bool:
    """Whether the first row has the usual headings, or only words where the others have numbers."""
    first, *others = rows
    if _headings(first)[:2] in _ENDS:
        return True
    if not others or any(_number(cell) is not None for cell in first.cells):
        return False
    last = len(first.cells) - 1
    return all(len(row.cells) > last and _number(row.cells[last]) is not None for row in others)


def _counts_the_rest(rows: list[Row]) -> bool:
    """Whether the first row is "n m" above m edges that name exactly n nodes."""
    nodes = {node for row in rows[1:] for node in row.cells[:2]}
    counts = [cell for cell in rows[0].cells if cell]
    return (
        len(nodes) > 2
        and counts == [str(len(nodes)), str(len(rows) - 1)]
        and (counts[1] not in nodes)
    )


def _value(row: Row, missing: str) -> float:
    first, second, value, *more = [*row.cells, "", "", ""]
    number = _number(value or missing)
    if not first or not second or number is None or any(more):
        expected = "two nodes" if missing and not value else "two nodes and a value"
        found = quoted(" ".join(row.cells))
        raise InputError(f"line {row.line}: expected {expected}, but found {found}")
    if any(node[-1].isdigit() and (_number(node) or 0) % 1 for node in (first, second)):
        raise InputError(f"line {row.line}: a node is a name or a whole number, not a fraction")
    return number
