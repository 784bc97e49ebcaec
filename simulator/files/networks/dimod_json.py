"""The JSON of dimod's `BinaryQuadraticModel.to_serializable`."""

import json
import re
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from simulator.errors import InputError
from simulator.files.networks.edge_lists import VARTYPES
from simulator.files.networks.terms import MOST_UNITS, Terms
from simulator.files.networks.text_form import TextForm
from simulator.parameters import explain

_Index = Annotated[int, Field(ge=0, lt=MOST_UNITS)]


class _Model(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)

    variable_type: Literal["SPIN", "BINARY"]
    variable_labels: Annotated[list[JsonValue], Field(min_length=1, max_length=MOST_UNITS)]
    offset: float = 0.0
    linear_biases: list[float]
    quadratic_biases: list[float]
    quadratic_head: list[_Index]
    quadratic_tail: list[_Index]


def _parse(text: str) -> Terms:
    try:
        model = _Model.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"as a dimod model: {explain(error)}") from None
    labels, head, tail = model.variable_labels, model.quadratic_head, model.quadratic_tail
    size = len(labels)
    if len(model.linear_biases) != size:
        raise InputError(f"linear_biases needs {size:,} numbers, one a variable")
    if not len(head) == len(tail) == len(model.quadratic_biases):
        raise InputError("quadratic_head, quadratic_tail and quadratic_biases differ in length")
    if max(head + tail, default=0) >= size:
        raise InputError(f"quadratic_head and quadratic_tail must be below {size:,}")
    names = [label if isinstance(label, str) else json.dumps(label) for label in labels]
    if len(set(names)) < size:  # such as 1 and "1"
        names = [json.dumps(label) for label in labels]
    return Terms(
        np.array([*range(size), *head]),
        np.array([*range(size), *tail]),
        np.array(model.linear_biases + model.quadratic_biases),
        size,
        VARTYPES[model.variable_type],
        names,
        model.offset,
        declared=True,
    )


# Sorted keys put "type" after the long lists, and "bias_type" first.
DIMOD_JSON = TextForm(
    "dimod JSON",
    _parse,
    signature=re.compile(r'"type"\s*:\s*"BinaryQuadraticModel"|"bias_type"\s*:\s*"'),
)
