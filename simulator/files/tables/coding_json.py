"""A coding as JSON, in which form networks, stacks and saved experiments all keep it."""

import json
from functools import lru_cache

from pydantic import BaseModel, ConfigDict, ValidationError

from simulator.boltzmann.coding import CodedColumn, Coding
from simulator.errors import InputError
from simulator.files.error_messages import naming
from simulator.files.value_parsing import parse_number
from simulator.parameters import explain

_STRICT = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)


class _Column(BaseModel):
    model_config = _STRICT

    name: str
    cuts: tuple[float, ...] = ()
    values: tuple[str, ...]


class _Coding(BaseModel):
    model_config = _STRICT

    label: str | None = None
    columns: tuple[_Column, ...]


def format_coding(coding: Coding) -> str:
    """One column a line."""
    columns = ",\n  ".join(
        json.dumps({"name": column.name, "cuts": column.cuts, "values": column.values})
        for column in coding.columns
    )
    return f'{{"label": {json.dumps(coding.label)}, "columns": [\n  {columns}\n ]}}'


@lru_cache(maxsize=4)  # each checkpoint of a saved run repeats it
def parse_coding(text: str) -> Coding:
    with naming("coding"):
        try:
            found = _Coding.model_validate_json(text)
        except ValidationError as error:
            raise InputError(explain(error)) from None
        for each in found.columns:
            if each.cuts and None in map(parse_number, each.values):
                raise InputError(f"the column {each.name[:40]!r} has cuts, so it needs numbers")
        columns = tuple(CodedColumn(each.name, each.values, each.cuts) for each in found.columns)
        return Coding(columns, found.label)
