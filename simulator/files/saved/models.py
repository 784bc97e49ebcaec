"""The schemas of the models and data that several experiments save."""

import contextlib
from typing import cast, get_args

import numpy as np
from scipy import sparse

from simulator.arrays import Floats
from simulator.basics.gaussians import Mixture
from simulator.boltzmann.coding import Coding
from simulator.boltzmann.gibbs_sampler import Chain, Order, Rule
from simulator.boltzmann.network import OFF_VALUE, BlankNetwork, Network, changed, stored_weights
from simulator.deep.coded_examples import coding_of, with_coding
from simulator.deep.examples import Dataset, Examples
from simulator.deep.mlp import Activation, Optimiser, Perceptron, PerceptronOptimiser
from simulator.deep.rbm import Rbm, unchecked_rbm
from simulator.deep.stack import Stack
from simulator.errors import InputError
from simulator.files.saved.fields import ANY, Fields, Packed, pack_optional
from simulator.files.tables.coding_json import format_coding, parse_coding
from simulator.kernels.gibbs_update import RECORD_SIZE, UNIT

Shape = tuple[int, int]


def pack_coding(coding: Coding | None) -> Packed:
    """The key to add to its owner's, if there is one."""
    return {"coding": format_coding(coding)} if coding else {}


def unpack_coding(saved: Fields, width: int) -> Coding | None:
    """The coding among the keys of its owner, which has `width` visible units."""
    if not saved.has("coding"):
        return None
    coding = None
    with contextlib.suppress(InputError):
        coding = parse_coding(saved.text("coding"))
    if coding is None or coding.width != width:
        saved.refuse("coding", f"the columns of a table that make {width:,} bits")
    return coding


def pack_network(network: Network) -> Packed:
    """Dense weights stay dense and sparse ones sparse, in rows as SciPy's CSR has them."""
    weights = stored_weights(network)
    numbered = all(name == str(k) for k, name in enumerate(network.names, start=1))
    packed: Packed = {
        "biases": network.biases,
        "states": network.states,
        "visible": network.visible,
        "names": None if numbered else network.names,
    } | pack_coding(network.coding)
    if network.links is not None:
        packed["links"] = network.links
    if network.is_hidden[: network.visible].any():
        packed["is_hidden"] = network.is_hidden
    if isinstance(weights, np.ndarray):
        return packed | {"weights": weights}
    rows = {"values": weights.data, "columns": weights.indices, "starts": weights.indptr}
    return packed | {"sparse_weights": rows}


def unpack_network(saved: Fields) -> Network:
    return saved.shared(_network)


def _network(saved: Fields) -> Network:
    biases = saved.constant("biases", np.float64, ANY)
    size = len(biases)
    if not size:
        return BlankNetwork(saved.choice("states", OFF_VALUE))
    network = Network(
        saved.constant("weights", np.float64, size, size)
        if saved.has("weights")
        else _sparse_weights(saved.part("sparse_weights"), size),
        biases,
        states=saved.choice("states", OFF_VALUE),
        visible=saved.integer("visible", 0, size),
        names=saved.each("names", Fields.text, size, size) if saved.has("names") else None,
        links=saved.optional_array("links", np.bool, size, size),
        coding=unpack_coding(saved, saved.integer("visible")),
    )
    is_hidden = saved.optional_array("is_hidden", np.bool, size)
    return network if is_hidden is None else changed(network, is_hidden)


def _sparse_weights(saved: Fields, size: int) -> "sparse.csr_array[np.float64]":
    values = saved.array("values", np.float64, ANY)
    columns = saved.array("columns", np.signedinteger, len(values))
    starts = saved.array("starts", np.signedinteger, size + 1)
    matrix = sparse.csr_array((values, columns, starts), shape=(size, size))
    matrix.check_format(full_check=True)
    return cast("sparse.csr_array[np.float64]", matrix)


def unpack_update_record(saved: Fields, key: str, size: int) -> Floats:
    """What a kernel noted of its latest update, in a network of `size` units."""
    record = saved.array(key, np.float64, RECORD_SIZE)
    if not 0 <= record[UNIT] < size:
        saved.refuse(key, f"about one of the {size} units")
    return record


def pack_chain(chain: Chain) -> Packed:
    """Without its network and its random key, which the experiment has."""
    return {
        "state": chain.state,
        "clamped": chain.clamped,
        "rule": chain.rule,
        "order": chain.order,
        "updates": chain.tick,
        "sweep": chain.sweep,
        "place": chain.place,
        "energy": chain.energy,
        "last_update": chain.record,
    }


def unpack_chain(saved: Fields, network: Network, key: np.uint64) -> Chain:
    clamped = saved.array("clamped", np.bool, network.size)
    chain = Chain(
        network,
        saved.array("state", np.float64, network.size),
        clamped,
        key,
        rule=saved.choice("rule", get_args(Rule)),
        order=saved.choice("order", get_args(Order)),
        tick=saved.integer("updates"),
        sweep=saved.integer("sweep"),
        place=saved.integer("place", 0, max(0, int((~clamped).sum()) - 1)),
    )
    chain.energy = saved.number("energy")  # a running sum, which differs from a fresh one
    if saved.has("last_update"):
        chain.record = unpack_update_record(saved, "last_update", network.size)
    return chain


def pack_rbm(rbm: Rbm) -> Packed:
    return {
        "weights": rbm.weights,
        "visible_biases": rbm.visible_biases,
        "hidden_biases": rbm.hidden_biases,
    }


def unpack_rbm(saved: Fields, visible: int | None = ANY, hidden: int | None = ANY) -> Rbm:
    saved.constant("weights", np.float32, visible, hidden)
    return saved.shared(_rbm)


def _rbm(saved: Fields) -> Rbm:
    weights = saved.constant("weights", np.float32, ANY, ANY)
    if not weights.size or not weights.flags.c_contiguous:
        saved.refuse("weights", "a table, stored row by row")
    visible, hidden = weights.shape
    return unchecked_rbm(
        weights,
        saved.constant("visible_biases", np.float32, visible),
        saved.constant("hidden_biases", np.float32, hidden),
    )


def pack_perceptron(net: Perceptron) -> Packed:
    return {"sizes": net.sizes, "parameters": net.parameters, "activation": net.activation}


def unpack_perceptron(saved: Fields, sizes: tuple[int, ...] | None = None) -> Perceptron:
    """`sizes` are those that the layers must have, if that is known."""
    found = saved.each("sizes", lambda items, k: items.integer(k, least=1), least=2)
    if sizes not in (None, found):
        saved.refuse("sizes", str(sizes))
    count = sum((found[k] + 1) * found[k + 1] for k in range(len(found) - 1))
    parameters = saved.constant("parameters", np.float32, count)
    return Perceptron(found, parameters, saved.choice("activation", get_args(Activation)))


def _pack_optimiser(optimiser: Optimiser) -> Packed:
    return {"adaptive": optimiser.adaptive, "memories": optimiser.memories}


def pack_descent(descent: PerceptronOptimiser) -> Packed:
    return {
        "net": pack_perceptron(descent.net),
        "moments": descent.moments,
        "optimiser": pack_optional(descent.optimiser, _pack_optimiser),
        "steps": descent.steps,
    }


def unpack_descent(saved: Fields, sizes: tuple[int, ...]) -> PerceptronOptimiser:
    net = unpack_perceptron(saved.part("net"), sizes)
    if not saved.has("optimiser"):
        return PerceptronOptimiser(net, steps=saved.integer("steps"))
    optimiser = saved.part("optimiser")
    first, second = optimiser.each("memories", Fields.number, 2, 2)
    return PerceptronOptimiser(
        net,
        saved.array("moments", np.float32, 2, len(net.parameters)),
        Optimiser(optimiser.flag("adaptive"), (first, second)),
        saved.integer("steps"),
    )


def unpack_shape(saved: Fields, key: str, width: int) -> Shape:
    """The rows and columns of a picture of `width` values; the last row may be short."""
    rows, columns = saved.each(key, lambda items, k: items.integer(k, least=1), 2, 2)
    if not (rows - 1) * columns < width <= rows * columns:
        saved.refuse(key, f"the rows and columns of {width:,} values")
    return rows, columns


def pack_stack(stack: Stack) -> Packed:
    origin = {"origin": pack_network(stack.origin)} if stack.origin else {}
    return (
        origin
        | pack_coding(stack.coding)
        | {
            "layers": [pack_rbm(rbm) for rbm in stack.layers],
            "classes": stack.classes,
            "joined": stack.joined,
            "shape": stack.shape,
            "classifier": pack_optional(stack.classifier, pack_perceptron),
            "machine": pack_optional(stack.machine, pack_rbm),
        }
    )


def unpack_stack(saved: Fields) -> Stack:
    layers = tuple(unpack_rbm(layer) for layer in saved.parts("layers", least=1))
    classes = saved.each("classes", Fields.text)
    joined = saved.flag("joined")
    sizes = Stack(layers, classes=classes, joined=joined).sizes
    origin = saved.optional("origin", unpack_network)
    if origin and (origin.visible, origin.size - origin.visible) != layers[0].weights.shape:
        saved.refuse("origin", "a network with the first layer's units")
    return Stack(
        layers,
        classes=classes,
        joined=joined,
        shape=unpack_shape(saved, "shape", sizes[0]) if saved.has("shape") else None,
        classifier=saved.optional("classifier", unpack_perceptron, (*sizes, len(classes))),
        machine=saved.optional("machine", unpack_rbm, sizes[0] + sizes[-1], sizes[1]),
        origin=origin,
        coding=unpack_coding(saved, sizes[0]),
    )


def pack_examples(examples: Examples) -> Packed:
    gaps = {} if examples.gaps is None else {"gaps": examples.gaps}
    optional = gaps | pack_coding(coding_of(examples))
    return optional | {
        "levels": examples.levels,
        "shape": examples.shape,
        "labels": examples.labels,
    }


def unpack_examples(saved: Fields) -> Examples:
    return saved.shared(_examples)


def _examples(saved: Fields) -> Examples:
    levels = saved.constant("levels", np.uint8, ANY, ANY)
    if not levels.size:
        saved.refuse("levels", "at least one example")
    labels = saved.constant("labels", np.str_, len(levels)) if saved.has("labels") else None
    gaps = saved.optional_array("gaps", np.bool, *levels.shape)
    examples = Examples(levels, unpack_shape(saved, "shape", levels.shape[1]), labels, gaps)
    return with_coding(examples, unpack_coding(saved, examples.width))


def pack_dataset(data: Dataset) -> Packed:
    return {
        "title": data.title,
        "train": pack_examples(data.train),
        "test": pack_optional(data.test, pack_examples),
    }


def unpack_dataset(saved: Fields) -> Dataset:
    return saved.shared(_dataset)


def _dataset(saved: Fields) -> Dataset:
    train = unpack_examples(saved.part("train"))
    return Dataset(saved.text("title"), train, saved.optional("test", unpack_examples))


def pack_mixture(mixture: Mixture) -> Packed:
    return {"weights": mixture.weights, "means": mixture.means, "covariances": mixture.covariances}


def unpack_mixture(saved: Fields, components: int) -> Mixture:
    """A mixture in the plane."""
    return Mixture(
        saved.array("weights", np.float64, components),
        saved.array("means", np.float64, components, 2),
        saved.array("covariances", np.float64, components, 2, 2),
    )
