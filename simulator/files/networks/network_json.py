"""Our own network format: JSON that is short enough to type."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from simulator.arrays import Array
from simulator.boltzmann.network import Network
from simulator.boltzmann.problem import Problem
from simulator.errors import InputError
from simulator.files.export.writing import writing_text
from simulator.files.networks.text_form import TextForm
from simulator.files.tables.coding_json import format_coding, parse_coding
from simulator.parameters import explain

FORMAT = 1
CODED_FORMAT = 2  # only of a file with a coding, so that earlier releases read all the others
MOST_UNITS_WRITTEN = 5000  # the format lists all n² weights

_Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]


class _NetworkFile(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    format: Literal[1, 2] = 1
    states: Literal["pm1", "01"] = "pm1"
    visible: int | None = None
    names: list[str] | None = None
    weights: list[list[_Number]]
    biases: list[_Number] | None = None
    links: list[list[Literal[0, 1]]] | None = None
    coding: dict[str, Any] | None = None


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise InputError(f"{key!r} is given twice")
        fields[key] = value
    return fields


def parse_network(text: str) -> Network:
    """The network in JSON text. An error names the line where it can."""
    try:
        fields = json.loads(text, object_pairs_hook=_refuse_repeats, parse_int=_parse_integer)
    except json.JSONDecodeError as error:
        position = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"{position}: this is not valid JSON ({error.msg.lower()})") from None
    except RecursionError:
        raise InputError("the brackets are nested too deeply") from None
    if not isinstance(fields, dict):
        raise InputError('line 1: expected an object such as {"weights": [[0, 1], [1, 0]]}')
    try:
        return network_from_fields(fields)
    except InputError as error:
        raise InputError(f"{_line_prefix(text, str(error))}{error}") from None


def _parse_integer(digits: str) -> float:
    """An integer, or a float if it is too long for 64 bits."""
    return int(digits) if len(digits) < 19 else float(digits)


def _line_prefix(text: str, message: str) -> str:
    """ "line N: " for the faulty field, whose name opens `message`; or "" if it is not found."""
    key = message.replace(",", " ").replace(":", " ").split()[0]
    position = text.find(f'"{key}"')
    return f"line {text.count(chr(10), 0, position) + 1}: " if position >= 0 else ""


def network_from_fields(fields: dict[str, Any]) -> Network:
    """The network in the decoded JSON object."""
    version = fields.get("format")
    if isinstance(version, int) and version > (CODED_FORMAT if "coding" in fields else FORMAT):
        raise InputError(f"format {version} comes from a newer Boltzmann Studio; please upgrade")
    try:
        file = _NetworkFile.model_validate(fields)
    except ValidationError as error:
        raise InputError(explain(error)) from None
    for number, row in enumerate(file.weights, start=1):
        if len(row) != len(file.weights):
            raise InputError(
                f"weights: row {number} has {len(row)} entries, "
                f"but there are {len(file.weights)} rows"
            )
    return Network(
        file.weights,
        file.biases,
        states=file.states,
        visible=file.visible,
        names=file.names,
        links=file.links,
        coding=None if file.coding is None else parse_coding(json.dumps(file.coding)),
    )


def format_network(network: Network) -> str:
    """The network as JSON, one row of weights a line. Every number reads back exactly."""
    if not network.size:
        raise InputError("there are no neurons yet")
    if network.size > MOST_UNITS_WRITTEN:
        raise InputError(f"network JSON holds at most {MOST_UNITS_WRITTEN:,} units")
    links = ""
    # A release that knows nothing of links refuses the key, so it is written only where it matters.
    if network.links is not None and network.links.sum() < network.size * (network.size - 1):
        links = f' "links": {_table(network.links.astype(int))},\n'
    coding = f' "coding": {format_coding(network.coding)},\n' if network.coding else ""
    version = CODED_FORMAT if coding else FORMAT
    return (
        f'{{"format": {version}, "states": "{network.states}", "visible": {network.visible},\n'
        f' "names": {json.dumps(network.names)},\n'
        f'{coding} "biases": {json.dumps((network.biases + 0.0).tolist())},\n'
        f'{links} "weights": {_table(network.weights + 0.0)}}}\n'
    )


def _table(matrix: Array) -> str:
    rows = ",\n  ".join(json.dumps(row) for row in matrix.tolist())
    return f"[\n  {rows}\n ]"


def write_network(network: Network, path: str | Path) -> None:
    """Save as network JSON. An existing file is replaced only once the new one is whole."""
    with writing_text(path) as file:
        file.write(format_network(network))


NETWORK_JSON = TextForm(
    "network JSON",
    lambda text: Problem(parse_network(text)),
    suffixes=(".json",),
    signature=re.compile(r"\A\s*[{\[]"),
)
