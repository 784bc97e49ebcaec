"""Stacks of RBMs as npz files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from simulator.arrays import Array
from simulator.boltzmann.coding import Coding
from simulator.deep.mlp import Perceptron
from simulator.deep.rbm import Rbm, checked_singles
from simulator.deep.stack import Stack, without_labels
from simulator.errors import InputError
from simulator.files.error_messages import naming, quoted
from simulator.files.export.writing import replacing
from simulator.files.tables.coding_json import format_coding, parse_coding

FORMAT = 1
CODED_FORMAT = 2  # only of a file with a coding, so that earlier releases read all the others


def write_stack(stack: Stack, path: str | Path) -> None:
    """Save as npz. An existing file is replaced only once the new one is whole."""
    with replacing(path) as scratch:
        save_arrays(arrays_of(stack), scratch)


def save_arrays(arrays: Mapping[str, Any], path: Path) -> None:
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


def is_model(arrays: Mapping[str, Array]) -> bool:
    """Whether the arrays are named as an RBM's or a stack's are."""
    return "W0" in arrays or "W" in arrays


def arrays_of(stack: Stack) -> dict[str, Array]:
    """The arrays of a stack's npz file, by name. RBM k has the weights Wk, of shape (visible,
    hidden), the visible biases ak and the hidden biases bk."""
    arrays: dict[str, Array] = {"format": np.array(CODED_FORMAT if stack.coding else FORMAT)}
    if stack.coding:
        arrays["coding"] = np.array(format_coding(stack.coding))
    for k in range(len(stack.layers)):
        arrays |= _rbm_arrays(without_labels(stack, k), "", str(k))
    if stack.shape:
        arrays["shape"] = np.array(stack.shape)
    if stack.joined or stack.classifier:
        arrays["classes"] = np.array(stack.classes)
    if stack.joined:
        top = stack.layers[-1]
        count = len(stack.classes)
        arrays |= {"label_W": top.weights[-count:], "label_a": top.visible_biases[-count:]}
    if stack.classifier:
        for k, (weights, biases) in enumerate(stack.classifier.layers()):
            arrays |= {f"tuned_W{k}": weights, f"tuned_b{k}": biases}
    if stack.machine:
        arrays |= _rbm_arrays(stack.machine, "machine_", "")
    return arrays


def _rbm_arrays(rbm: Rbm, prefix: str, suffix: str) -> dict[str, Array]:
    parts = {"W": rbm.weights, "a": rbm.visible_biases, "b": rbm.hidden_biases}
    return {f"{prefix}{letter}{suffix}": part for letter, part in parts.items()}


def stack_from_arrays(arrays: Mapping[str, Array]) -> Stack:
    """The reverse of `arrays_of`, with every shape checked. One RBM may be named W, a and b."""
    require_format(arrays, CODED_FORMAT if "coding" in arrays else FORMAT)
    if not is_model(arrays):
        found = ", ".join(map(quoted, filter(None, list(arrays)[:8]))) or "a single array"
        raise InputError(f"a model holds W0, a0 and b0, or W, a and b; this has {found}")
    count = sum(name[:1] == "W" and name[1:].isdigit() for name in arrays)
    layers = [_rbm(arrays, "", suffix) for suffix in list(map(str, range(count))) or [""]]
    sizes = Stack(tuple(layers)).sizes
    classes = tuple(map(str, arrays.get("classes", np.zeros(0)).ravel().tolist()))
    joined = "label_W" in arrays
    if joined:
        weights = with_shape(arrays, "label_W", (len(classes) or 1, sizes[-1]))
        biases = with_shape(arrays, "label_a", (len(classes),))
        top = layers[-1]
        layers[-1] = Rbm(
            np.vstack([top.weights, weights]),
            np.hstack([top.visible_biases, biases]),
            top.hidden_biases,
        )
    return Stack(
        tuple(layers),
        classes=classes,
        joined=joined,
        shape=picture_shape(arrays, sizes[0]),
        classifier=_classifier(arrays, (*sizes, len(classes))) if "tuned_W0" in arrays else None,
        machine=_deep_machine(arrays, sizes) if "machine_W" in arrays else None,
        coding=_coding(arrays["coding"]) if "coding" in arrays else None,
    )


def _coding(array: Array) -> Coding:
    if array.dtype.kind != "U" or array.size != 1:
        raise InputError("coding must be one text, in JSON")
    return parse_coding(array.item())


def require_format(arrays: Mapping[str, Array], known: int) -> None:
    version = arrays.get("format", np.array(known)).ravel().tolist()
    if version != [known]:
        raise InputError(
            f"format {str(version)[1:-1][:20]} is not known to this version of Boltzmann Studio, "
            f"which reads format {known}; a newer version may have written it"
        )


def required(arrays: Mapping[str, Array], name: str) -> Array:
    if name not in arrays:
        raise InputError(f"the array {name} is missing")
    return arrays[name]


def with_shape(arrays: Mapping[str, Array], name: str, shape: tuple[int, ...]) -> Array:
    if (array := required(arrays, name)).shape != shape or not array.size:
        raise InputError(f"{name} must have shape {shape}, to fit the rest; got {array.shape}")
    return checked_singles(name, array)


def _rbm(arrays: Mapping[str, Array], prefix: str, suffix: str) -> Rbm:
    names = [f"{prefix}{letter}{suffix}" for letter in "Wab"]
    parts = [required(arrays, name) for name in names]
    with naming(", ".join(names)):
        return Rbm(*parts)


def picture_shape(arrays: Mapping[str, Array], visible: int) -> tuple[int, int] | None:
    if "shape" not in arrays:
        return None
    rows, columns = map(int, with_shape(arrays, "shape", (2,)))
    if not (columns > 0 and (rows - 1) * columns < visible <= rows * columns):
        raise InputError(f"shape: {rows} × {columns} does not fit {visible} visible units")
    return rows, columns


def _classifier(arrays: Mapping[str, Array], sizes: tuple[int, ...]) -> Perceptron:
    return Perceptron.of(
        [
            (
                with_shape(arrays, f"tuned_W{k}", sizes[k : k + 2]),
                with_shape(arrays, f"tuned_b{k}", sizes[k + 1 : k + 2]),
            )
            for k in range(len(sizes) - 1)
        ]
    )


def _deep_machine(arrays: Mapping[str, Array], sizes: tuple[int, ...]) -> Rbm:
    with_shape(arrays, "machine_W", (sizes[0] + sizes[-1], sizes[1]))
    return _rbm(arrays, "machine_", "")
