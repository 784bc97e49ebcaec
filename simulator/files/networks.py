"""Opening a network in whichever form it has, and saving a network."""

from collections.abc import Callable
from pathlib import Path

from simulator.boltzmann.network import Network
from simulator.boltzmann.problem import Problem
from simulator.files import edge_lists
from simulator.files.network_json import format_network, parse_network
from simulator.files.table import Row, split_table
from simulator.files.text import naming, numbered_lines, read_text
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
        content = problem_or_table(Path(path))
        return content if isinstance(content, Problem) else Problem(network_from_rows(content))


def write_network(network: Network, path: str | Path) -> None:
    """Save as network JSON. An existing file is replaced only once the new one is whole."""
    with writing_text(path) as file:
        file.write(format_network(network))


def problem_or_table(path: Path) -> Problem | list[Row]:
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
