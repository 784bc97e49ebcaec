"""A stack of RBMs, read as a deep belief net: the top two layers are an RBM, and every link
below them points down."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from simulator.arrays import Array, Floats, Singles
from simulator.boltzmann.coding import Coding, require_coding_fits, shared_coding
from simulator.boltzmann.network import Network, changed
from simulator.deep.classifier import Classifier
from simulator.deep.coded_examples import coding_of
from simulator.deep.examples import Examples, as_examples, guessed_shape
from simulator.deep.mlp import Perceptron, PerceptronOptimiser
from simulator.deep.rbm import Rbm, hidden_inputs, rbm_of, unchecked_rbm
from simulator.deep.two_layers import in_two_layers, links_between, two_layer_network
from simulator.deep.units import softplus_sums
from simulator.errors import InputError
from simulator.notebook import ShownInNotebook


@dataclass(frozen=True, eq=False)
class Stack(ShownInNotebook):
    """RBMs, one on top of another.

    `layers[k]` takes the hidden units of `layers[k − 1]` as its visible ones.

    If `joined`, the top RBM has one more visible unit for each of `classes`, after the others.
    """

    layers: tuple[Rbm, ...]
    _: KW_ONLY
    classes: tuple[str, ...] = ()
    joined: bool = False
    shape: tuple[int, int] | None = None
    classifier: Perceptron | None = None
    machine: Rbm | None = None  # the folded deep Boltzmann machine that grew from it
    origin: Network | None = None  # lends the first layer its names, notation and links
    coding: Coding | None = None  # the table's columns that the visible units stand for
    history: Mapping[str, Array] = field(default_factory=dict, repr=False)  # of its training

    def __post_init__(self) -> None:
        if not self.layers:
            raise InputError("a stack needs at least one RBM")
        for k in range(1, len(self.layers)):
            given = self.layers[k - 1].hidden
            taken = without_labels(self, k).visible
            if given != taken:
                raise InputError(f"W{k} has {taken} rows, but W{k - 1} has {given} columns")
        require_coding_fits(self.coding, self.sizes[0])

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of units in each layer, visible first, without the labels."""
        return without_labels(self, 0).visible, *(rbm.hidden for rbm in self.layers)

    def features(self, examples: ArrayLike | Examples) -> Singles:
        """The top layer's means for each example, passed up layer by layer, (N, H)."""
        means = fitting(self, examples).levels * np.float32(1 / 255)
        for k in range(len(self.layers)):
            means = without_labels(self, k).hidden_means(means)
        return means

    def classify(self, examples: ArrayLike | Examples) -> Array:
        """A label for each example, as text: the fine-tuned perceptron's or, with joined labels,
        the one that gives the top RBM the lowest free energy."""
        if self.joined and self.classifier is None:
            places = energies_by_label(self, fitting(self, examples)).argmin(axis=1)
        else:
            places = reader_of(self).read(fitting(self, examples))
        return np.asarray(np.take(self.classes, places))


def as_stack(model: Stack | Rbm | Network) -> Stack:
    """The same distribution as a stack. A network must have no weights within a layer."""
    if isinstance(model, Stack):
        return model
    if isinstance(model, Rbm):
        return Stack((model,))
    if not isinstance(model, Network):
        raise InputError(f"expected a Stack, an Rbm or a Network; got {type(model).__name__}")
    network = in_two_layers(model)
    rbm = rbm_of(network)
    assert rbm is not None
    return Stack((rbm,), origin=network, coding=network.coding)


def network_of(stack: Stack) -> Network:
    """A stack of one RBM as a network, with the names, notation and links that it came with."""
    if len(stack.layers) > 1:
        raise InputError(
            f"only a single RBM is a Boltzmann machine; in this stack of {len(stack.layers)}, "
            "the lower links point one way"
        )
    rbm = stack.layers[0]
    coding = None if stack.joined else stack.coding
    if (origin := stack.origin) is None:
        network = rbm.as_network()
        if coding is None:
            return network
        names = coding.unit_names + network.names[coding.width :]
        return changed(network, names=names, coding=coding)
    biases = np.append(rbm.visible_biases, rbm.hidden_biases)
    network = two_layer_network(rbm.weights, biases, "01", origin.names, links_between(origin))
    return changed(network, coding=coding).converted(origin.states)


def reader_of(stack: Stack) -> Classifier:
    if stack.classifier is None:
        raise InputError("this stack has not been fine-tuned with labels")
    return Classifier("", PerceptronOptimiser(stack.classifier))


def fitting(stack: Stack, rows: ArrayLike | Examples) -> Examples:
    examples = as_examples(rows)
    shared_coding(coding_of(examples), stack.coding)
    require_width(examples, stack.sizes[0])
    return examples


def require_width(examples: Examples, visible: int) -> None:
    if examples.width != visible:
        raise InputError(
            f"the examples have {examples.width:,} values each, "
            f"but the model has {visible:,} visible units"
        )


def shape_of(stack: Stack) -> tuple[int, int]:
    return stack.shape or guessed_shape(stack.sizes[0])


def label_count(stack: Stack, layer: int) -> int:
    return len(stack.classes) if stack.joined and layer == len(stack.layers) - 1 else 0


def without_labels(stack: Stack, layer: int) -> Rbm:
    rbm = stack.layers[layer]
    labels = label_count(stack, layer)
    if not labels:
        return rbm
    return unchecked_rbm(rbm.weights[:-labels], rbm.visible_biases[:-labels], rbm.hidden_biases)


def label_energies(stack: Stack, below_top: Array) -> Floats:
    """The joined top RBM's free energy with each label on in turn, (B, classes)."""
    top = stack.layers[-1]
    plain = without_labels(stack, len(stack.layers) - 1)
    inputs = hidden_inputs(plain, below_top)
    shared = below_top @ plain.visible_biases
    labels = range(plain.visible, top.visible)
    columns = [top.visible_biases[k] + softplus_sums(inputs, 1.0, top.weights[k]) for k in labels]
    return np.asarray(-(shared[:, None] + np.column_stack(columns)))


def energies_by_label(stack: Stack, examples: Examples) -> Floats:
    """`label_energies` of the examples, whose means are passed up to the top RBM, (N, classes)."""
    energies = []
    for block in examples.blocks():
        means = block
        for rbm in stack.layers[:-1]:
            means = rbm.hidden_means(means)
        energies.append(label_energies(stack, means))
    return np.vstack(energies)


def pixels_under(layers: Sequence[Rbm], states: Array) -> Singles:
    """Pass means down through `layers`. Units past a layer's own (the labels) are left behind."""
    for rbm in reversed(layers):
        states = rbm.visible_means(states[:, : rbm.hidden])
    return np.asarray(states, np.float32)


def in_pixel_space(below: Sequence[Singles], columns: Array) -> Array:
    """Weights into some units, (V, n), as weights on the pixels, (n, pixels): each is the
    weighted sum of the pictures of the units below it (Lee, Ekanadham and Ng, 2008)."""
    for weights in reversed(below):
        columns = weights @ columns[: weights.shape[1]]
    return columns.T
