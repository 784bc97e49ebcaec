"""Settings declared once. Forms, validation, scenes and `--set` all read the declaration."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from simulator.errors import InputError


@dataclass(frozen=True)
class FormField:
    """How a parameter appears in a form; attach it with `Annotated`."""

    label: str
    help: str
    choices: Mapping[str, str] = field(default_factory=dict)  # value to label
    # Offered only while each named parameter has one of the listed values.
    when: Mapping[str, tuple[object, ...]] = field(default_factory=dict)
    restarts: bool = False  # a change makes no sense mid-run
    slider: tuple[float, float, float] | None = None  # its ends, and the step between


class Parameters(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`, raising InputError in plain words."""
        for name in values:
            if name not in cls.model_fields:
                close = difflib.get_close_matches(name, cls.model_fields, n=1)
                known = ", ".join(cls.model_fields)
                hint = f"did you mean {close[0]!r}?" if close else f"there are {known}"
                raise InputError(f"no parameter is named {name!r}; {hint}")
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(explain(error)) from None

    def changed(self, changes: Mapping[str, Any]) -> Self:
        return self.checked({**self.model_dump(), **changes})

    @classmethod
    def shown(cls, name: str) -> FormField:
        return next(item for item in cls.model_fields[name].metadata if isinstance(item, FormField))

    def restarts_from(self, old: Self) -> bool:
        """Whether going from `old` to these changes a setting that makes no sense mid-run."""
        changed = (name for name, value in self if value != getattr(old, name))
        return any(self.shown(name).restarts for name in changed)

    def applies(self, name: str) -> bool:
        conditions = self.shown(name).when.items()
        return all(getattr(self, other) in values for other, values in conditions)


def parse_settings(settings: Iterable[str]) -> dict[str, Any]:
    """From the command line's KEY=VALUE pairs; "auto" leaves a value to be worked out."""
    changes: dict[str, Any] = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set {setting}: expected KEY=VALUE")
        changes[key.strip()] = None if value == "auto" else value
    return changes


def explain(error: ValidationError) -> str:
    """The first fault, as "place: cause", counting list positions from 1."""
    fault = error.errors()[0]
    place = ", ".join(f"item {p + 1}" if isinstance(p, int) else p for p in fault["loc"])
    return f"{place}: {cause_of(fault)}" if place else cause_of(fault)


def cause_of(fault: ErrorDetails) -> str:
    if plain := {"missing": "this is missing", "extra_forbidden": "no such key"}.get(fault["type"]):
        return plain
    cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "must", 1)
    return cause if fault["type"] == "value_error" else f"{cause}; got {fault['input']!r:.40}"
