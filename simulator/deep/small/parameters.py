"""The settings for training a small RBM. The defaults are the textbook's CD-1, with no extras."""

from typing import Annotated, Literal

from pydantic import Field

from simulator.boltzmann.network import Notation
from simulator.parameters import FormField, Parameters

MOST_VISIBLE = 32
MOST_HIDDEN = 16
MOST_ROWS = 2000

_SAMPLED = {"method": ("cd", "pcd")}


class SmallRbmParameters(Parameters):
    hidden: Annotated[
        int,
        Field(ge=1, le=MOST_HIDDEN),
        FormField(
            "Hidden units",
            "The first ones keep any given weights; further ones start with random weights.",
            restarts=True,
        ),
    ] = 2
    states: Annotated[
        Notation,
        FormField(
            "Notation",
            "Converts the weights, so the distribution stays. Learning then counts the products "
            "of these values, and so takes another path.",
            {"01": "0 / 1", "pm1": "±1"},
        ),
    ] = "01"
    method: Annotated[
        Literal["cd", "pcd", "exact"],
        FormField(
            "Method",
            "The free phase starts at the data (contrastive divergence) or where it last stopped "
            "(persistent); or both phases are summed over every state, for the true gradient.",
            {"cd": "CD", "pcd": "Persistent CD", "exact": "Exact"},
        ),
    ] = "cd"
    k: Annotated[
        int,
        Field(ge=1, le=100),
        FormField("Gibbs steps k", "Trips down and up in the free phase.", when=_SAMPLED),
    ] = 1
    products: Annotated[
        Literal["states", "means"],
        FormField(
            "Count",
            "What stands for a hidden unit in the products: the state that it drew, or its mean "
            "given the visible units, which has the same average and less noise.",
            {"states": "Drawn states", "means": "Hidden means"},
            when=_SAMPLED,
        ),
    ] = "states"
    rate: Annotated[
        float, Field(ge=0, le=1e6), FormField("Rate η", "The size of the weight updates.")
    ] = 0.1
    epochs: Annotated[
        int, Field(ge=1, le=10**6), FormField("Epochs", "Trips through the patterns.")
    ] = 2000
    batch: Annotated[
        int | None,
        Field(ge=1, le=5000),
        FormField(
            "Batch", "Patterns in one update, in the order of their list; all of them if blank."
        ),
    ] = None
    final_rate: Annotated[
        float,
        Field(ge=0, le=1),
        FormField(
            "Final rate", "The share of itself that η falls to by the last epoch; 1 holds it."
        ),
    ] = 1.0
    momentum: Annotated[
        float, Field(ge=0, le=0.999), FormField("Momentum m", "The share of the last update kept.")
    ] = 0.0
    decay: Annotated[
        float, Field(ge=0, le=100), FormField("Weight decay λ", "Pulls every weight towards zero.")
    ] = 0.0
    spread: Annotated[
        float,
        Field(ge=0, le=10),
        FormField(
            "Starting spread",
            "The standard deviation of those starting weights that are not given.",
            restarts=True,
        ),
    ] = 0.5
    settling: Annotated[
        int,
        Field(ge=1, le=100),
        FormField(
            "Trips for gaps",
            "Trips up and down that a pattern's unknown neurons make before h⁰ is drawn.",
            when=_SAMPLED,
        ),
    ] = 5
