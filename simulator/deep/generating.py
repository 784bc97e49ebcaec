"""New examples from a stack of RBMs, or from a network."""

from collections.abc import Callable

import numpy as np

from simulator.arrays import Array, Floats, Singles
from simulator.boltzmann.annealing import anneal
from simulator.boltzmann.exact import Exact
from simulator.boltzmann.network import Network
from simulator.boltzmann.schedule import schedule, temperature_range
from simulator.deep.dreams import WARMING_STEPS, Dreams
from simulator.deep.rbm import Rbm, unchecked_rbm, visible_inputs
from simulator.deep.stack import Stack, pixels_under, without_labels
from simulator.deep.units import Draws, sigmoid
from simulator.errors import InputError
from simulator.kernels.random import Stream, generator, stream_key

GIBBS_STEPS = 3 * WARMING_STEPS
COOLING_SWEEPS = 400
_STEADY_SWEEPS = 100
_MOST_ENUMERATED_UNITS = 20  # of a network
_MOST_ENUMERATED_LAYER = 14  # of an RBM, each of whose states costs a pass through the weights
_CHAINS_AT_ONCE = 500
_CLASSES_LISTED = 12

Progress = Callable[[float], object]


def place_of_class(label: object, classes: tuple[str, ...]) -> int:
    if not classes:
        raise InputError("this model did not learn to make examples by label")
    if str(label) not in classes:
        listed = ", ".join(name[:20] for name in classes[:_CLASSES_LISTED])
        more = ", …" if len(classes) > _CLASSES_LISTED else ""
        raise InputError(f"there is no label {str(label)[:40]!r}; the labels are {listed}{more}")
    return classes.index(str(label))


def is_sampled_exactly(model: Stack | Network) -> bool:
    """Whether its samples are independent draws from the true distribution, not from chains."""
    if isinstance(model, Network):
        return model.size <= _MOST_ENUMERATED_UNITS
    return min(model.sizes[-2:]) <= _MOST_ENUMERATED_LAYER


def network_samples(network: Network, count: int, seed: int, progress: Progress) -> Array:
    """States of the visible units at T = 1, in the network's notation, (count, visible)."""
    if is_sampled_exactly(network):
        exact = Exact(network)
        noise = generator(seed, Stream.PROBE)
        states = exact.states(noise.choice(len(exact.probabilities), count, p=exact.probabilities))
        return states[:, : network.visible].astype(np.int8)
    # One chain would stay in the first mode that it met, so each sample has a run of its own.
    hot = max(temperature_range(network)[0], 1.0)
    temperatures = np.append(schedule("geometric", hot, 1, COOLING_SWEEPS), np.ones(_STEADY_SWEEPS))
    runs = anneal(
        network,
        reads=count,
        temperatures=temperatures,
        rule="gibbs",
        quench=False,
        seed=seed,
        progress=progress,
    )
    return runs.states[:, : network.visible]


def stack_samples(
    stack: Stack, count: int, seed: int, label: object, bits: bool, progress: Progress
) -> Array:
    """Samples of the belief net, (count, V): its visible states if `bits`, else their means.

    With joined labels, all are of the class `label`; if that is None, the classes take turns.
    """
    classes = stack.classes if stack.joined else ()
    asked = np.arange(count) % max(1, len(classes))
    if label is not None:
        asked[:] = place_of_class(label, classes)
    noise = generator(seed, Stream.PROBE)
    samples = np.empty((count, stack.sizes[0]), np.int8 if bits else np.float32)
    done = 0
    for place in np.unique(asked).tolist():
        top = _top_given(stack, place)
        members = np.flatnonzero(asked == place)
        if is_sampled_exactly(stack):
            means = _drawn_exactly(top, len(members), noise)
        else:
            blocks = []
            for first in range(0, len(members), _CHAINS_AT_ONCE):
                key = stream_key(seed, Stream.CHAIN, place, first)
                blocks.append(_dreamt(top, min(_CHAINS_AT_ONCE, len(members) - first), key))
                done += len(blocks[-1])
                progress(done / count)
            means = np.vstack(blocks)
        below = stack.layers[:-1]
        if bits:
            for rbm in reversed(below):
                means = rbm.visible_means(noise.random(means.shape) < means)
            samples[members] = noise.random(means.shape) < means
        else:
            samples[members] = pixels_under(below, means)
    return samples


def _top_given(stack: Stack, label: int) -> Rbm:
    """The top RBM with this label held on, which adds the label's weights to the hidden biases."""
    top = without_labels(stack, len(stack.layers) - 1)
    if not stack.joined:
        return top
    shifts = stack.layers[-1].weights[top.visible + label]
    return unchecked_rbm(top.weights, top.visible_biases, top.hidden_biases + shifts)


def _drawn_exactly(rbm: Rbm, count: int, noise: np.random.Generator) -> Singles:
    """P(v | h) for exact draws of h, or exact draws of v itself if that layer is the smaller."""
    by_hidden = rbm.hidden < rbm.visible
    turned = Rbm(rbm.weights.T, rbm.hidden_biases, rbm.visible_biases) if by_hidden else rbm
    size = turned.visible
    states = (np.arange(2**size)[:, None] >> np.arange(size) & 1).astype(np.float32)
    energies = turned.free_energy(states).astype(float)
    weights: Floats = np.exp(energies.min() - energies)
    drawn = states[noise.choice(len(states), count, p=weights / weights.sum())]
    return rbm.visible_means(drawn) if by_hidden else drawn


def _dreamt(rbm: Rbm, count: int, key: np.uint64) -> Singles:
    """P(v | h) at the ends of `count` separate chains."""
    base = visible_inputs(rbm, sigmoid(rbm.hidden_biases)[None])[0]
    dreams = Dreams.begin(Stack((rbm,)), base, count, Draws(key))
    for step in range(1, GIBBS_STEPS + 1):
        dreams = dreams.stepped(Draws(key, step))
    return dreams.pixels()
