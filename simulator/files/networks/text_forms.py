"""Telling the forms of network text apart, and saving a network."""

from collections.abc import Callable

from simulator.boltzmann.problem import Problem
from simulator.files.networks import edge_lists
from simulator.files.networks.network_json import parse_network
from simulator.files.text_decoding import Lines, numbered_lines

_BY_EXTENSION: dict[str, Callable[[Lines], Problem]] = {
    ".qubo": edge_lists.read_qubo,
    ".coo": edge_lists.read_coo,
    ".sparse": edge_lists.read_biqmac,
}
_BY_CONTENT = {
    edge_lists.has_qubo_line: edge_lists.read_qubo,
    edge_lists.has_vartype: edge_lists.read_coo,
    edge_lists.has_size_line: edge_lists.read_gset,
}
_OPENING = 1 << 16  # characters


def problem_in_text(text: str, extension: str) -> Problem | None:
    """None for a table."""
    if extension == ".json" or text[:_OPENING].lstrip().startswith(("{", "[")):
        return Problem(parse_network(text))
    opening = numbered_lines(text[:_OPENING])
    known = (reader for fits, reader in _BY_CONTENT.items() if fits(opening))
    reader = _BY_EXTENSION.get(extension) or next(known, None)
    return reader(numbered_lines(text)) if reader else None
