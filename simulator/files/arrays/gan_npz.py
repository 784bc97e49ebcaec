"""A trained GAN's generator as an npz file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast, get_args

import numpy as np

from simulator.arrays import Array, Floats
from simulator.deep.examples import MOST_CLASSES
from simulator.deep.mlp import Activation, Perceptron
from simulator.deep.rbm import checked_singles
from simulator.errors import InputError
from simulator.files.arrays.stack_npz import (
    picture_shape,
    require_format,
    required,
    save_arrays,
    with_shape,
)
from simulator.files.export.writing import replacing
from simulator.gan.generator import Generator
from simulator.gan.parameters import NoiseKind

FORMAT = 1


def write_generator(generator: Generator, path: str | Path) -> None:
    """Save as npz. An existing file is replaced only once the new one is whole."""
    with replacing(path) as scratch:
        save_arrays(arrays_of_generator(generator), scratch)


def is_generator(arrays: Mapping[str, Array]) -> bool:
    return "G_W0" in arrays or ("format" in arrays and "noise_size" in arrays)


def arrays_of_player(player: str, net: Perceptron) -> dict[str, Array]:
    """Layer k of G has the weights G_Wk, of shape (inputs, outputs), and the biases G_bk."""
    arrays: dict[str, Array] = {}
    for k, (weights, biases) in enumerate(net.layers()):
        arrays |= {f"{player}_W{k}": weights, f"{player}_b{k}": biases}
    return arrays


def arrays_of_generator(generator: Generator) -> dict[str, Array]:
    values: dict[str, Any] = {
        "format": FORMAT,
        "activation": generator.net.activation,
        "noise": generator.noise,
        "noise_size": generator.noise_size,
    }
    if generator.shape:
        values["shape"] = generator.shape
    else:
        values |= {"centre": generator.centre, "scale": generator.scale, "names": generator.names}
    if generator.classes:
        values |= {"classes": generator.classes, "shares": generator.shares}
    arrays = {name: np.array(value) for name, value in values.items()}
    return arrays | arrays_of_player("G", generator.net)


def player_from_arrays(player: str, arrays: Mapping[str, Array]) -> Perceptron:
    """The reverse of `arrays_of_player`, with every shape checked."""
    count = sum(name.startswith((f"{player}_W", f"{player}_b")) for name in arrays)
    layers: list[tuple[Array, Array]] = []
    for k in range(max(1, (count + 1) // 2)):
        name = f"{player}_W{k}"
        if (weights := required(arrays, name)).ndim != 2:
            raise InputError(f"{name} must be a table, inputs × outputs; got shape {weights.shape}")
        inputs = len(layers[-1][1]) if layers else len(weights)
        weights = with_shape(arrays, name, (inputs, weights.shape[1]))
        layers.append((weights, with_shape(arrays, f"{player}_b{k}", weights.shape[1:])))
    activation = _word(arrays, "activation", get_args(Activation))
    return Perceptron.of(layers, cast("Activation", activation))


def generator_from_arrays(arrays: Mapping[str, Array]) -> Generator:
    """The reverse of `arrays_of_generator`, with every value checked."""
    required(arrays, "format")
    require_format(arrays, FORMAT)
    net = player_from_arrays("G", arrays)
    inputs, width = net.sizes[0], net.sizes[-1]
    size = required(arrays, "noise_size")
    if size.dtype.kind not in "iu" or size.size != 1 or not 1 <= size.item() <= inputs:
        raise InputError(f"noise_size must be a whole number from 1 to G's {inputs} inputs")
    classes: tuple[str, ...] = ()
    shares = np.zeros(0)
    if "classes" in arrays or "shares" in arrays:
        classes = _texts(arrays, "classes", inputs - size.item())
        shares = _numbers(arrays, "shares", len(classes))
        if not 2 <= len(set(classes)) == len(classes) <= MOST_CLASSES:
            raise InputError(f"classes must be 2 to {MOST_CLASSES} different labels")
        if checked_singles("shares", shares).min() < 0 or not shares.any():
            raise InputError("shares must be 0 or more, and not all 0")
    shape = picture_shape(arrays, width)
    return Generator(
        net=net,
        noise=cast("NoiseKind", _word(arrays, "noise", get_args(NoiseKind))),
        noise_size=size.item(),
        centre=np.zeros(width) if shape else _numbers(arrays, "centre", width),
        scale=np.ones(width) if shape else _numbers(arrays, "scale", width),
        names=() if shape else _texts(arrays, "names", width),
        shape=shape,
        classes=classes,
        shares=shares,
    )


def _word(arrays: Mapping[str, Array], name: str, choices: tuple[str, ...]) -> str:
    if (word := _texts(arrays, name, 1)[0]) not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; got {word[:40]!r}")
    return word


def _texts(arrays: Mapping[str, Array], name: str, count: int) -> tuple[str, ...]:
    array = required(arrays, name)
    if array.dtype.kind not in "Uiu" or array.size != count:
        raise InputError(f"{name} must hold {count} of text; got {array.size} of {array.dtype}")
    if (
        array.dtype.kind == "U"
        and (np.frombuffer(array.tobytes(), array.dtype.str[0] + "u4") > 0x10FFFF).any()
    ):
        raise InputError(f"{name} is damaged: it is not text")
    return tuple(map(str, array.ravel().tolist()))


def _numbers(arrays: Mapping[str, Array], name: str, count: int) -> Floats:
    array = required(arrays, name)
    if array.dtype.kind not in "iuf" or array.shape != (count,) or not np.isfinite(array).all():
        raise InputError(f"{name} must be a list of {count} finite numbers")
    return array.astype(float)
