"""The settings for training a stack of RBMs, and for what follows."""

import re
from typing import Annotated, Literal

from pydantic import Field, field_validator

from simulator.parameters import FormField, Parameters

MOST_LAYERS = 8
MOST_UNITS = 10_000

Method = Literal["cd", "pcd", "pt"]
Sequel = Literal["stop", "tune", "race", "features", "machine"]
SUPERVISED: tuple[Sequel, ...] = ("tune", "race", "features")


class StackParameters(Parameters):
    hidden: Annotated[
        str,
        FormField("Hidden units", "The size of each layer, from the bottom up, such as 500, 500."),
    ] = "500"
    method: Annotated[
        Method,
        FormField(
            "Method",
            "Where the free phase's chains start: at the data (contrastive divergence), where they "
            "last stopped (persistent), or there and with hotter twins (parallel tempering).",
            {"cd": "CD", "pcd": "Persistent CD", "pt": "Tempering"},
        ),
    ] = "pcd"
    k: Annotated[
        int,
        Field(ge=1, le=1000),
        FormField("Gibbs steps k", "Trips down and up in the free phase."),
    ] = 1
    temperatures: Annotated[
        int,
        Field(ge=2, le=50),
        FormField("Temperatures", "Copies of each chain, each hotter.", when={"method": ("pt",)}),
    ] = 6
    rate: Annotated[
        float, Field(ge=0, le=1e6), FormField("Rate η", "The size of the first weight updates.")
    ] = 0.1
    epochs: Annotated[
        int,
        Field(ge=1, le=10**6),
        FormField("Epochs a layer", "Trips through the training examples."),
    ] = 20
    batch: Annotated[
        int,
        Field(ge=1, le=5000),
        FormField(
            "Batch", "The most examples in one update, and the number of chains.", restarts=True
        ),
    ] = 100
    final_rate: Annotated[
        float,
        Field(ge=0, le=1),
        FormField(
            "Final rate", "The share of itself that a rate falls to, steadily, by the last epoch."
        ),
    ] = 0.01
    momentum: Annotated[
        float, Field(ge=0, le=0.999), FormField("Momentum m", "The share of the last update kept.")
    ] = 0.0
    decay: Annotated[
        float, Field(ge=0, le=100), FormField("Weight decay λ", "Pulls every weight towards zero.")
    ] = 0.0002
    gradient: Annotated[
        Literal["centred", "plain"],
        FormField(
            "Gradient",
            "Centred correlations subtract each unit's running mean, which steadies learning.",
            {"centred": "Centred", "plain": "Plain"},
        ),
    ] = "centred"
    sparsity: Annotated[
        float,
        Field(ge=0, le=1),
        FormField(
            "Sparsity target",
            "How often a hidden unit should be on; 0 is no target.",
        ),
    ] = 0.0
    spread: Annotated[
        float | None,
        Field(ge=0, le=10),
        FormField(
            "Starting spread",
            "The standard deviation of a new RBM's weights; if blank, 1 over its number of inputs, "
            "or 0.01 if that is more.",
            restarts=True,
        ),
    ] = None
    labels: Annotated[
        Literal["apart", "joined"],
        FormField(
            "Labels",
            "Joined, the top RBM has a visible unit for each class, so it can dream to order.",
            {"apart": "Left out", "joined": "Joined to top"},
        ),
    ] = "apart"
    then: Annotated[
        Sequel,
        FormField(
            "Afterwards",
            "Fine-tune by backpropagation; race that against random weights; compare logistic "
            "regression on each layer's features; or go on as a deep Boltzmann machine.",
            {
                "stop": "Stop",
                "tune": "Fine-tune",
                "race": "Race",
                "features": "Features",
                "machine": "Deep BM",
            },
        ),
    ] = "stop"
    tuning_epochs: Annotated[
        int,
        Field(ge=1, le=10**6),
        FormField(
            "Epochs after",
            "Trips through the examples once the stack stands.",
            when={"then": (*SUPERVISED, "machine")},
        ),
    ] = 20
    optimiser: Annotated[
        Literal["adam", "sgd"],
        FormField(
            "Optimiser",
            "Adam scales each weight's step by its own gradients; SGD (momentum 0.9) does not.",
            {"adam": "Adam", "sgd": "SGD"},
            when={"then": SUPERVISED},
        ),
    ] = "adam"
    tuning_rate: Annotated[
        float,
        Field(ge=0, le=1e6),
        FormField(
            "Rate after",
            "The first rate once the stack stands.",
            when={"then": (*SUPERVISED, "machine")},
        ),
    ] = 0.002
    tuning_decay: Annotated[
        float,
        Field(ge=0, le=100),
        FormField(
            "Decay after",
            "Adds ½ λ Σ w² to the loss. For logistic regression on N examples, 1/N is usual.",
            when={"then": SUPERVISED},
        ),
    ] = 0.0
    dropout: Annotated[
        float,
        Field(ge=0, le=0.9),
        FormField(
            "Dropout",
            "The share of pixels blanked in each training example.",
            when={"then": ("tune", "race")},
        ),
    ] = 0.2

    @field_validator("hidden")
    @classmethod
    def _sizes_are_sound(cls, text: str) -> str:
        words = re.split(r"[\s,;-]+", text.strip().rstrip(","))
        if not all(re.fullmatch(r"\d{1,6}", word, re.ASCII) for word in words) or text[0] == "-":
            raise ValueError(f"expected layer sizes such as 500, 500; got {text[:40]!r}")
        if len(words) > MOST_LAYERS or not all(1 <= int(word) <= MOST_UNITS for word in words):
            raise ValueError(f"a stack has up to {MOST_LAYERS} layers of 1 to {MOST_UNITS:,} units")
        return ", ".join(str(int(word)) for word in words)

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(map(int, self.hidden.split(",")))
