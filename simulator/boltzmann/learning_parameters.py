"""The settings of two-phase learning."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from simulator.arrays import Bools, Floats
from simulator.boltzmann.gibbs_sampler import Order
from simulator.boltzmann.network import Notation
from simulator.boltzmann.schedule import parse_stages
from simulator.errors import InputError
from simulator.parameters import FormField, Parameters

NOTATION_LABELS = {"pm1": "±1", "01": "0/1"}
ORDER_FIELD = FormField(
    "Order",
    "Visit the free units in turn, or pick one at random for each update.",
    {"sequential": "In turn", "random": "Random"},
)
_SAMPLED = {"estimator": ("annealed", "persistent")}


class LearningParameters(Parameters):
    """The parameters of the rule Δw = η (ρ⁺ − ρ⁻), and of how ρ⁺ and ρ⁻ are measured."""

    hidden: Annotated[
        int,
        Field(ge=0, le=1000),
        FormField("Hidden units", "Units that the data never sets.", restarts=True),
    ] = 4
    estimator: Annotated[
        Literal["annealed", "persistent", "exact"],
        FormField(
            "Estimator",
            "How ρ⁺ and ρ⁻ are found: by annealing afresh from random states, by free chains "
            "that run on from epoch to epoch, or by summing over every state.",
            {"annealed": "Annealed", "persistent": "Persistent", "exact": "Exact"},
        ),
    ] = "annealed"
    rule: Annotated[
        Literal["fixed", "scaled", "sign"],
        FormField(
            "Rule",
            "Δw = η(ρ⁺ − ρ⁻) with η the rate, or with η the rate ε divided by T; or, as in 1985, "
            "a step of fixed size in the direction of ρ⁺ − ρ⁻.",
            {"fixed": "Fixed η", "scaled": "η = ε/T", "sign": "Sign (1985)"},
        ),
    ] = "fixed"
    rate: Annotated[
        float, Field(ge=0, le=1e6), FormField("Rate", "η, ε or the fixed step, as the rule says.")
    ] = 0.1
    epochs: Annotated[
        int,
        Field(ge=1, le=10_000_000),
        FormField("Epochs", "An epoch is both phases and one update. Play pauses after this many."),
    ] = 1000
    temperature: Annotated[
        float,
        Field(ge=1e-3, le=1e6),
        FormField("Temperature", "The T at which the correlations are measured."),
    ] = 1.0
    annealing: Annotated[
        str,
        FormField(
            "Annealing",
            "Sweeps before measuring, as SWEEPS@TEMPERATURE, with temperatures in multiples of "
            "T: 2@4, 1@2 is two sweeps at 4T, then one at 2T.",
            when=_SAMPLED,
        ),
    ] = "2@4, 2@3, 2@2, 2@1.5, 2@1"
    measure: Annotated[
        int,
        Field(ge=1, le=1000),
        FormField(
            "Measured sweeps", "Sweeps averaged in each run, after it settles.", when=_SAMPLED
        ),
    ] = 10
    repeats: Annotated[
        int,
        Field(ge=1, le=100),
        FormField("Runs a pattern", "The free phase makes as many runs in all.", when=_SAMPLED),
    ] = 2
    batch: Annotated[
        int,
        Field(ge=1, le=1024),
        FormField(
            "Batch",
            "With more distinct patterns than this, each epoch draws this many by their frequency.",
            when=_SAMPLED,
        ),
    ] = 64
    momentum: Annotated[
        float,
        Field(ge=0, le=0.999),
        FormField("Momentum", "μ: the share of the last Δw added again."),
    ] = 0.0
    slowing: Annotated[
        Literal["steady", "coded"],
        FormField(
            "Rate falls",
            "In a straight line up to the last epoch; or at once, for as long as every pattern has "
            "a hidden code of its own, so that large steps go on shaking a shared code loose.",
            {"steady": "Steadily", "coded": "Once coded"},
        ),
    ] = "steady"
    final_rate: Annotated[
        float,
        Field(ge=0, le=1),
        FormField(
            "Final rate",
            "The share of itself that the rate falls to, which quietens the sampling noise. "
            "1 keeps it constant.",
        ),
    ] = 1.0
    decay: Annotated[
        float,
        Field(ge=0, le=1e3),
        FormField("Weight decay", "λ: subtracts ηλw from each weight's step. Biases do not decay."),
    ] = 0.0
    noise_off: Annotated[
        float,
        Field(ge=0, le=0.5),
        FormField(
            "Noise, on to off", "The probability that an on bit is clamped off.", when=_SAMPLED
        ),
    ] = 0.0
    noise_on: Annotated[
        float,
        Field(ge=0, le=0.5),
        FormField(
            "Noise, off to on", "The probability that an off bit is clamped on.", when=_SAMPLED
        ),
    ] = 0.0
    connections: Annotated[
        Literal["full", "no-hidden-pairs", "restricted", "encoder"],
        FormField(
            "Connections",
            "Which weights exist. Restricted: visible to hidden only. Encoder: the two halves of "
            "the visible units meet only through the hidden ones.",
            {
                "full": "All pairs",
                "no-hidden-pairs": "No hidden pairs",
                "restricted": "Restricted",
                "encoder": "Encoder",
            },
            restarts=True,
        ),
    ] = "full"
    spread: Annotated[
        float,
        Field(ge=0, le=1e3),
        FormField(
            "Starting weights",
            "Their standard deviation around zero, or around the weights that you gave.",
            restarts=True,
        ),
    ] = 0.1
    states: Annotated[
        Notation, FormField("States", "The values of off and on.", NOTATION_LABELS, restarts=True)
    ] = "pm1"
    order: Annotated[Order, ORDER_FIELD] = "sequential"

    @model_validator(mode="after")
    def _check_annealing(self) -> Self:
        try:
            if len(parse_stages(self.annealing)) > 1000:
                raise InputError("at most 1,000 sweeps")
        except InputError as error:
            raise InputError(f"annealing: {error}") from None
        return self

    @property
    def noisy(self) -> bool:
        return bool(self.noise_on or self.noise_off)

    def step_size(self, progress: Any) -> Any:
        """η when the rate has gone `progress` of the way to its final value; also for arrays."""
        rate = self.rate * (1 - (1 - self.final_rate) * progress)
        return rate / self.temperature if self.rule == "scaled" else rate

    def run_temperatures(self) -> Floats:
        """One temperature for each sweep of an annealed run, the measured ones last."""
        return self.temperature * np.append(parse_stages(self.annealing), np.ones(self.measure))

    def connection_mask(self, visible: int) -> Bools:
        """(n, n): which weights may differ from zero. The diagonal stands for the biases."""
        units = np.arange(visible + self.hidden)
        hidden = units >= visible
        first_half = units < visible // 2
        both_hidden = np.outer(hidden, hidden)
        both_visible = np.outer(~hidden, ~hidden)
        cut: Bools = {
            "full": np.zeros_like(both_hidden),
            "no-hidden-pairs": both_hidden,
            "restricted": both_hidden | both_visible,
            "encoder": both_hidden | (both_visible & (first_half[:, None] != first_half)),
        }[self.connections]
        return np.asarray(~cut | np.eye(len(units), dtype=bool))
