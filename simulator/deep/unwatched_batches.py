"""Many batches of an RBM's learning in one go, on working copies that are laid out for speed."""

from typing import NamedTuple

import numpy as np

from simulator.arrays import Bytes, Singles
from simulator.deep.contrastive_divergence import RbmSteps, rule_of
from simulator.deep.parameters import StackParameters
from simulator.deep.rbm import Rbm, unchecked_rbm
from simulator.deep.team import Team
from simulator.kernels import teamwork
from simulator.kernels.layers import list_on, new_lists
from simulator.kernels.rbm_batches import FREE, Batches, WorkingLayer, learn_batches
from simulator.kernels.rbm_learning import Pair, new_sums
from simulator.kernels.simd import LANES, aligned_singles

# In weights × (examples + 50): with less for each, threads spend what they gain on handing over.
LEAST_SHARE = 6_000_000


class RbmProgress(NamedTuple):
    """All that one batch hands to the next."""

    rbm: Rbm
    steps: RbmSteps
    means: Pair
    chains: Bytes


def after_batches(
    start: RbmProgress, batches: Batches, parameters: StackParameters, team: Team
) -> tuple[RbmProgress, int]:
    """Stops short of a batch that diverges; the second result counts those made."""
    rbm = start.rbm
    work = rbm.weights.size * (parameters.batch + 50)
    shares = max(1, min(team.in_step, work // LEAST_SHARE, -(-rbm.hidden // LANES)))
    weights = _in_bands(rbm.weights)
    if parameters.momentum:
        weight_steps = _in_bands(start.steps.weights)
    else:  # threads pass their steps to each other through it
        weight_steps = aligned_singles(weights.size if shares > 1 else 0).reshape(-1, LANES)
    model = weights, rbm.visible_biases.copy(), rbm.hidden_biases.copy()
    steps = weight_steps, start.steps.visible.copy(), start.steps.hidden.copy()
    means = start.means[0].copy(), start.means[1].copy()
    offsets = means
    if parameters.gradient != "centred":
        offsets = np.zeros_like(means[0]), np.zeros_like(means[1])
    layers = tuple(_working_layer(parameters.batch, units) for units in 2 * rbm.weights.shape)
    chains = layers[FREE].states
    chains[:] = np.resize(start.chains, chains.shape)
    list_on(chains, LANES, layers[FREE].lists, (0, len(chains)))
    sums = new_sums(rbm.visible, rbm.hidden, 2 * parameters.batch)
    shared = batches, model, steps, means, offsets, layers, sums, rule_of(parameters)
    board = teamwork.new_board(len(batches.rates) * batches.phases, shares)
    team.work_through(board, shares, lambda member: learn_batches(board, member, shares, *shared))

    if sums.runaways.any():  # the last good weights are overwritten, so they are made again
        good = int(board[teamwork.PHASES]) // batches.phases - 1
        fewer = batches._replace(rates=batches.rates[:good], ends=batches.ends[: good + 1])
        return after_batches(start, fewer, parameters, team) if good else (start, 0)
    if not batches.persistent:
        chains = chains[: batches.ends[-1] - batches.ends[-2]]
    carried = _in_rows(weight_steps, rbm) if parameters.momentum else start.steps.weights
    # An RBM freezes its arrays, and a late helper would then compile the kernel for such.
    learned = unchecked_rbm(_in_rows(weights, rbm), model[1].copy(), model[2].copy())
    return RbmProgress(learned, RbmSteps(carried, *steps[1:]), means, chains), len(batches.rates)


def _working_layer(examples: int, units: int) -> WorkingLayer:
    probabilities = aligned_singles(examples * units).reshape(examples, units)
    return WorkingLayer(
        probabilities, np.empty((examples, units), np.uint8), new_lists(examples, units)
    )


def _in_bands(matrix: Singles) -> Singles:
    """(V, H) as (bands × V, LANES), so that a band is one stretch of whole cache lines."""
    visible, hidden = matrix.shape
    whole, rest = divmod(hidden, LANES)
    bands = aligned_singles(-(-hidden // LANES) * visible * LANES).reshape(-1, visible, LANES)
    bands[:whole] = matrix[:, : hidden - rest].reshape(visible, whole, LANES).swapaxes(0, 1)
    bands[whole:, :, :rest] = matrix[:, hidden - rest :]
    bands[whole:, :, rest:] = 0
    return bands.reshape(-1, LANES)


def _in_rows(bands: Singles, like: Rbm) -> Singles:
    matrix = aligned_singles(like.weights.size).reshape(like.weights.shape)
    for number, band in enumerate(bands.reshape(-1, like.visible, LANES)):
        columns = matrix[:, number * LANES : (number + 1) * LANES]
        columns[:] = band[:, : columns.shape[1]]
    return matrix
