"""The settings of a GAN."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from simulator.deep.mlp import Activation
from simulator.parameters import FormField, Parameters

Loss = Literal["minimax", "non-saturating", "least-squares", "wasserstein"]
NoiseKind = Literal["gaussian", "uniform"]
NOISE_KINDS = {name: code for code, name in enumerate(get_args(NoiseKind))}  # as in the kernels
_NoOrYes = Literal["no", "yes"]
_NO_OR_YES = {"no": "No", "yes": "Yes"}


def _layers(player: str) -> FormField:
    return FormField(
        f"{player} layers", f"Hidden layers in {player}; 0 makes it linear.", restarts=True
    )


def _width(player: str) -> FormField:
    return FormField(f"{player} width", f"Units in each hidden layer of {player}.", restarts=True)


class GanParameters(Parameters):
    loss: Annotated[
        Loss,
        FormField(
            "Loss",
            "Minimax has G lower ln(1 − D); non-saturating has it raise ln D. Least squares and "
            "Wasserstein use D's raw output.",
            {
                "minimax": "Minimax",
                "non-saturating": "Non-saturating",
                "least-squares": "Least squares",
                "wasserstein": "Wasserstein",
            },
        ),
    ] = "non-saturating"
    conditional: Annotated[
        _NoOrYes,
        FormField(
            "Use the labels",
            "G is told which class to make, and D judges each example as one of its class. The "
            "label takes the place of any noise codes.",
            _NO_OR_YES,
            restarts=True,
        ),
    ] = "no"
    frozen: Annotated[
        Literal["neither", "d", "g"],
        FormField(
            "Frozen",
            "A frozen player still takes its turn, but its weights stay as they are.",
            {"neither": "Neither", "d": "Discriminator", "g": "Generator"},
        ),
    ] = "neither"
    d_rate: Annotated[
        float, Field(ge=0, le=1e6), FormField("D's rate", "The size of D's steps.")
    ] = 0.002
    g_rate: Annotated[
        float, Field(ge=0, le=1e6), FormField("G's rate", "The size of G's steps.")
    ] = 0.001
    k: Annotated[int, Field(ge=1, le=50), FormField("D steps k", "D's turns for each of G's.")] = 1
    optimiser: Annotated[
        Literal["adam", "sgd"],
        FormField(
            "Optimiser",
            "Adam scales each weight's step by its own gradients; plain SGD does not.",
            {"adam": "Adam", "sgd": "SGD"},
        ),
    ] = "adam"
    adam_memory: Annotated[
        float,
        Field(ge=0.5, le=0.9999),
        FormField(
            "Adam's β₂",
            "The memory of the mean square gradient, by whose root Adam divides.",
            when={"optimiser": ("adam",)},
        ),
    ] = 0.99
    rounds: Annotated[
        int, Field(ge=1, le=10**9), FormField("Rounds", "The planned length of the run.")
    ] = 20_000
    final_rate: Annotated[
        float,
        Field(ge=0, le=1),
        FormField(
            "Final rate", "The share of themselves that the rates fall to by the last round."
        ),
    ] = 0.02
    packing: Annotated[
        int,
        Field(ge=1, le=8),
        FormField(
            "Packing",
            "D judges this many examples at once, so it can see a lack of variety.",
            restarts=True,
        ),
    ] = 1
    instance_noise: Annotated[
        float,
        Field(ge=0, le=10),
        FormField(
            "Instance noise",
            "Blurs all that D sees, so that distant examples still pull. In standard deviations "
            "of the data; it fades out over the planned rounds.",
        ),
    ] = 0.0
    dropout: Annotated[
        float,
        Field(ge=0, le=0.9),
        FormField(
            "Dropout",
            "The share of its inputs that D does not see, afresh for each example, so that it "
            "cannot win on a few pixels or learn the data by heart.",
        ),
    ] = 0.0
    smoothing: Annotated[
        float,
        Field(ge=0, le=0.5),
        FormField(
            "Label smoothing",
            "D aims at 1 minus this on real examples, which keeps it from certainty.",
            when={"loss": ("minimax", "non-saturating", "least-squares")},
        ),
    ] = 0.0
    averaging: Annotated[
        float,
        Field(ge=0, le=0.9999),
        FormField(
            "Averaging",
            "Samples come from a running mean of G's weights with this memory; 0 is G itself.",
        ),
    ] = 0.0
    clip: Annotated[
        float,
        Field(gt=0, le=100),
        FormField(
            "Weight clip", "Bounds D's weights, and so its slope.", when={"loss": ("wasserstein",)}
        ),
    ] = 0.1
    batch: Annotated[
        int, Field(ge=8, le=2048), FormField("Batch", "Fakes in a turn, and as many real examples.")
    ] = 128
    noise: Annotated[
        NoiseKind,
        FormField(
            "Noise",
            "The distribution of z.",
            {"gaussian": "Gaussian", "uniform": "Uniform"},
            restarts=True,
        ),
    ] = "gaussian"
    noise_size: Annotated[
        int, Field(ge=1, le=256), FormField("Noise size", "The dimensions of z.", restarts=True)
    ] = 2
    codes: Annotated[
        int,
        Field(ge=0, le=1024),
        FormField(
            "Noise codes",
            "G is also fed one of this many codes, at random. It can then jump between modes "
            "instead of drawing bridges.",
            restarts=True,
        ),
    ] = 0
    g_layers: Annotated[int, Field(ge=0, le=6), _layers("G")] = 2
    g_width: Annotated[int, Field(ge=1, le=512), _width("G")] = 32
    d_layers: Annotated[int, Field(ge=0, le=6), _layers("D")] = 2
    d_width: Annotated[int, Field(ge=1, le=512), _width("D")] = 32
    activation: Annotated[
        Activation,
        FormField(
            "Activation",
            "Of the hidden units, in both players.",
            {"leaky": "Leaky ReLU", "relu": "ReLU", "tanh": "tanh", "sigmoid": "Sigmoid"},
            restarts=True,
        ),
    ] = "leaky"
    centred: Annotated[
        _NoOrYes,
        FormField(
            "Centre on grey",
            "D sees pictures from −1 to 1, so a dropped pixel is grey; and G starts from grey "
            "instead of from the mean picture.",
            _NO_OR_YES,
            restarts=True,
        ),
    ] = "no"
    start_scale: Annotated[
        float,
        Field(gt=0, le=10),
        FormField("Starting weights", "Their size, as a multiple of the usual one.", restarts=True),
    ] = 1.0
    offset: Annotated[
        float,
        Field(ge=0, le=10),
        FormField(
            "G starts off by", "In standard deviations of the data, along each axis.", restarts=True
        ),
    ] = 0.0
    head_start: Annotated[
        int,
        Field(ge=0, le=2000),
        FormField(
            "D's head start", "Turns that D takes alone before the first round.", restarts=True
        ),
    ] = 0
