"""A ladder of distributions from independent visible units (β = 0) to an RBM (β = 1).

P_β(v, h) ∝ exp(a₀ᵀv + β u(v, h)), with u = (a − a₀)ᵀv + bᵀh + vᵀWh and σ(a₀) the base rates.
Parallel tempering and annealed importance sampling both climb it.
"""

import math

import numpy as np

from simulator.arrays import Array, Bytes, Singles
from simulator.deep.rbm import Rbm, hidden_inputs, visible_inputs
from simulator.deep.units import Draws


def tempered_visible_inputs(
    rbm: Rbm, base: Singles, hidden: Bytes, betas: Array | float
) -> Singles:
    """a₀ + β (a + Wh − a₀). `betas` is one number, or a column with one for each chain."""
    inputs = visible_inputs(rbm, hidden)
    inputs -= base
    inputs *= betas
    inputs += base
    return inputs


def ladder(count: int, visible: int) -> Singles:
    """The inverse temperatures, from β = 1 down.

    u varies by about √V, so rungs further apart than 1/√V would rarely swap.
    """
    spacing = min(1 / (count - 1), 1 / math.sqrt(visible))
    return (1 - spacing * np.arange(count)).astype(np.float32)


def temper(
    rbm: Rbm, base: Singles, hidden: Bytes, betas: Singles, parity: int, draws: Draws
) -> tuple[Singles, Bytes, Bytes, float]:
    """One Gibbs step on every rung, then swaps between every other pair of neighbours.

    `hidden` is (rungs × C, H), rung by rung. Returns the visible probabilities and states on the
    first rung, (C, V), all new hidden states, and the share of swaps that were accepted.
    """
    chains = len(hidden) // len(betas)
    column = np.repeat(betas, chains)[:, None]
    probabilities = tempered_visible_inputs(rbm, base, hidden, column)
    visible = draws.sample_bernoulli(probabilities)
    inputs = hidden_inputs(rbm, visible)
    hidden = draws.sample_bernoulli(inputs * column)
    harmony = visible @ (rbm.visible_biases - base) + np.einsum("cj,cj->c", hidden, inputs)
    order = np.arange(len(hidden)).reshape(len(betas), chains)
    colder = order[parity % min(2, len(betas) - 1) : -1 : 2].ravel()
    hotter = colder + chains
    gain = (column[colder, 0] - column[hotter, 0]) * (harmony[hotter] - harmony[colder])
    swapped = draws.uniforms(len(gain)) < np.exp(np.minimum(gain, 0))
    source = order.ravel()
    source[colder[swapped]] = hotter[swapped]
    source[hotter[swapped]] = colder[swapped]
    first = source[:chains]
    return probabilities[first], visible[first], hidden[source], float(swapped.mean())
