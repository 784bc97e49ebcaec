"""Opening a file in whichever form it has, and saving a network."""

from collections.abc import Callable
from pathlib import Path

from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.problem import Problem
from simulator.errors import InputError
from simulator.files import edge_lists
from simulator.files.network_json import format_network, parse_network
from simulator.files.patterns import patterns_from_rows
from simulator.files.table import Row, split_table
from simulator.files.text import naming, numbered_lines, parse_number, read_text
from simulator.files.weight_matrix import network_from_rows
from simulator.files.writing import writing_text

_BY_EXTENSION: dict[str, Callable[[edge_lists.Lines], Problem]] = {
    ".qubo": edge_lists.read_qubo,
    ".coo": edge_lists.read_coo,
    ".sparse": edge_lists.read_biqmac,
}


def read_problem(path: str | Path) -> Problem:
    """Read network JSON, a weight matrix, or a G-set, qbsolv, Biq Mac or dimod file."""
    with naming(path):
        content = _problem_or_table(Path(path))
        return content if isinstance(content, Problem) else Problem(network_from_rows(content))


def read_any(path: str | Path) -> Problem | Patterns:
    """A problem or a training set, whichever the file holds.

    A table of nothing but on/off values is a training set, even when it is square.
    """
    with naming(path):
        content = _problem_or_table(Path(path))
        if isinstance(content, Problem):
            return content
        try:
            return patterns_from_rows(content)
        except InputError:
            if not _resembles_matrix(content):
                raise
        return Problem(network_from_rows(content))


def write_network(network: Network, path: str | Path) -> None:
    """Save as network JSON. An existing file is replaced only once the new one is whole."""
    with writing_text(path) as file:
        file.write(format_network(network))


def _problem_or_table(path: Path) -> Problem | list[Row]:
    text, extension = read_text(path), path.suffix.lower()
    if extension == ".json" or text.lstrip().startswith(("{", "[")):
        return Problem(parse_network(text))
    lines = numbered_lines(text)
    if extension in _BY_EXTENSION:
        return _BY_EXTENSION[extension](lines)
    if edge_lists.has_qubo_line(lines):
        return edge_lists.read_qubo(lines)
    if edge_lists.has_vartype(lines):
        return edge_lists.read_coo(lines)
    if edge_lists.has_size_line(lines):
        return edge_lists.read_gset(lines)
    return split_table(text)


def _resembles_matrix(rows: list[Row]) -> bool:
    """Square give or take headings, with values that no pattern has."""
    values = [[parse_number(cell, decimal_comma=True) for cell in row.cells] for row in rows]
    values = [row for row in values if any(value is not None for value in row)]
    if not values or abs(len(values) - max(map(len, values))) > 1:
        return False
    if len(values) > 1 and max(map(len, values)) == 1:
        return False  # rows of bare digits
    numbers = {value for row in values for value in row if value is not None}
    return not (numbers <= {0, 1} or numbers <= {-1, 1})
