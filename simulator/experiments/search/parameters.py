"""The settings of sampling and annealing."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from simulator.arrays import Floats
from simulator.boltzmann.gibbs_sampler import Order, Rule
from simulator.boltzmann.learning_parameters import NOTATION_LABELS, ORDER_FIELD
from simulator.boltzmann.network import Notation
from simulator.boltzmann.schedule import ScheduleKind, parse_stages, schedule
from simulator.errors import InputError
from simulator.parameters import FormField, Parameters

_COOLING = {"schedule": ("linear", "geometric", "logarithmic", "stepwise")}
_RANGED = {**_COOLING, "stages": ("",)}
_MOST_SWEEPS = 1_000_000


class SearchParameters(Parameters):
    schedule: Annotated[
        ScheduleKind,
        FormField(
            "Schedule",
            "How the temperature changes from sweep to sweep.",
            {kind: kind.capitalize() for kind in ("constant", *_COOLING["schedule"])},
        ),
    ] = "geometric"
    temperature: Annotated[
        float,
        Field(ge=0, le=1e120),
        FormField(
            "Temperature",
            "T. At 0, a unit simply follows the sign of its input.",
            when={"schedule": ("constant",)},
        ),
    ] = 1.0
    start: Annotated[
        Annotated[float, Field(ge=0, le=1e120)] | None,
        FormField(
            "Start T", "The first temperature. Blank: derived from the weights.", when=_RANGED
        ),
    ] = None
    end: Annotated[
        Annotated[float, Field(ge=0, le=1e120)] | None,
        FormField("End T", "The last temperature. Blank: derived from the weights.", when=_RANGED),
    ] = None
    sweeps: Annotated[
        int,
        Field(ge=2, le=_MOST_SWEEPS),
        FormField(
            "Sweeps", "The schedule's length. A sweep is one update a free unit.", when=_RANGED
        ),
    ] = 200
    stages: Annotated[
        str,
        FormField(
            "Stages",
            "Your own plateaus, as SWEEPS@TEMPERATURE: 20@4, 30@2, 50@0.5. "
            "Blank: five plateaus from the start to the end.",
            when={"schedule": ("stepwise",)},
        ),
    ] = ""
    rule: Annotated[
        Rule,
        FormField(
            "Update",
            "Gibbs draws the unit's new state from the sigmoid; Metropolis proposes a flip.",
            {"gibbs": "Gibbs", "metropolis": "Metropolis"},
        ),
    ] = "gibbs"
    order: Annotated[Order, ORDER_FIELD] = "sequential"
    states: Annotated[
        Notation,
        FormField(
            "States",
            "The values of off and on. Switching converts the weights and biases, so that the "
            "distribution stays the same.",
            NOTATION_LABELS,
        ),
    ] = "pm1"
    runs: Annotated[
        int,
        Field(ge=1, le=2000),
        FormField("Race runs", "How many starts greedy descent and annealing are compared on."),
    ] = 200

    @model_validator(mode="before")
    @classmethod
    def _stages_are_stepwise(cls, values: dict[str, object]) -> dict[str, object]:
        return values if values.get("schedule") == "stepwise" else {**values, "stages": ""}

    @model_validator(mode="after")
    def _check_stages(self) -> Self:
        try:
            if self.stages and len(parse_stages(self.stages)) > _MOST_SWEEPS:
                raise InputError(f"at most {_MOST_SWEEPS:,} sweeps")
        except InputError as error:
            raise InputError(f"stages: {error}") from None
        return self

    def temperatures(self, default_range: tuple[float, float]) -> Floats:
        """One for each sweep; the last is held from then on."""
        if self.schedule == "constant":
            return np.full(1, self.temperature + 0.0)
        if self.stages:
            return parse_stages(self.stages)
        start = default_range[0] if self.start is None else self.start
        end = default_range[1] if self.end is None else self.end
        return schedule(self.schedule, start + 0.0, end + 0.0, self.sweeps)
