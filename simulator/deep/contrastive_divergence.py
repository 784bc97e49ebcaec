"""One batch of RBM learning: what each phase saw, and the update that follows."""

from typing import NamedTuple

import numpy as np

from simulator.arrays import Bools, Bytes, Floats, Ints, Singles
from simulator.deep.base_trainer import RUNAWAY
from simulator.deep.parameters import StackParameters
from simulator.deep.rbm import Rbm, unchecked_rbm
from simulator.errors import DivergedError
from simulator.kernels.rbm_learning import RbmRule, Trio, update

_SIGMOID_FLOOR = 1e-13  # the kernel's σ goes no lower; by hand it is as good as 0


class RbmSteps(NamedTuple):
    """The last update, which momentum carries on. The biases' are before centring's correction."""

    weights: Singles  # without rows, if there is no momentum
    visible: Singles
    hidden: Singles


class LayerActivity(NamedTuple):
    """One phase of a batch: the visible states (B, V), and P(h = 1 | v), (B, H)."""

    visible: Bytes
    hidden: Singles


class Fantasy(NamedTuple):
    """v¹, or vᵏ: probabilities and states (C, V), and the hidden states that they came from, if no
    swap lies between."""

    probabilities: Singles
    states: Bytes
    source: Bytes | None = None


class RbmBatch(NamedTuple):
    """A batch so far; what has not happened yet is None. `rbm` is from before the update."""

    rbm: Rbm
    rows: Ints
    data: Bytes  # v⁰
    clamped: LayerActivity | None = None
    clamped_states: Bytes | None = None  # h⁰
    fantasy: Fantasy | None = None
    free: LayerActivity | None = None
    update: "RbmUpdate | None" = None


class RbmUpdate(NamedTuple):
    """One update of an RBM, with what went into it and the `rbm` that came out."""

    parameters: StackParameters
    rate: float
    offsets: tuple[Singles, Singles]  # subtracted from v and from h; zero if not centred
    previous: RbmSteps
    steps: RbmSteps
    rbm: Rbm
    means: tuple[Singles, Singles]  # of v and of h, in the clamped phase

    def step_into(self, before: Rbm, gaps: Floats, unit: int) -> Floats:
        """Δw for one hidden unit, (V,), in double precision, from its ρ⁺ − ρ⁻."""
        step = self.rate * (gaps - self.parameters.decay * before.weights[:, unit].astype(float))
        carried = self.previous.weights[:, unit] if self.parameters.momentum else 0
        return np.asarray(step + self.parameters.momentum * carried)


def correlations(phase: LayerActivity, offsets: tuple[Singles, Singles], unit: int) -> Floats:
    """ρ_ij = ⟨(v_i − v̄_i)(h_j − h̄_j)⟩ for hidden unit j and every i, (V,)."""
    probabilities = phase.hidden[:, unit].astype(float)
    hidden = np.where(probabilities < _SIGMOID_FLOOR, 0, probabilities) - offsets[1][unit]
    return np.asarray((hidden @ phase.visible - offsets[0] * hidden.sum()) / len(hidden))


def update_of(
    rbm: Rbm,
    clamped: LayerActivity,
    free: LayerActivity,
    offsets: tuple[Singles, Singles],
    previous: RbmSteps,
    parameters: StackParameters,
    rate: float,
) -> RbmUpdate:
    """ΔW = η (ρ⁺ − ρ⁻ − λW) + m ΔW′, with ρ centred on `offsets` (Melchior, Fischer and Wiskott).

    The biases then give up ΔW h̄ and ΔWᵀ v̄, so that the model itself needs no offsets.
    """
    previous = carried(previous, rbm, parameters)
    stepped, steps, means, runaways = update(
        parts_of(rbm),
        (clamped.visible, free.visible),
        (clamped.hidden, free.hidden),
        offsets,
        previous[:],
        rate,
        rule_of(parameters),
    )
    if runaways:
        raise DivergedError(
            f"Learning diverged: the next update would take {runaways:,} weights beyond "
            f"±{RUNAWAY:,.0f}. The last good weights are kept; lower the rate to go on."
        )
    return RbmUpdate(
        parameters, rate, offsets, previous, RbmSteps(*steps), unchecked_rbm(*stepped), means
    )


def within_links(made: RbmUpdate, links: Bools) -> RbmUpdate:
    """`made` without its steps along missing links, and without the biases' answer to those."""
    rbm = made.rbm
    stray = rbm.weights * ~links
    kept = unchecked_rbm(
        rbm.weights - stray,
        rbm.visible_biases + stray @ made.offsets[1],
        rbm.hidden_biases + made.offsets[0] @ stray,
    )
    steps = made.steps
    if len(steps.weights):
        steps = steps._replace(weights=steps.weights * links)
    return made._replace(rbm=kept, steps=steps)


def parts_of(rbm: Rbm) -> Trio:
    return rbm.weights, rbm.visible_biases, rbm.hidden_biases


def rule_of(parameters: StackParameters) -> RbmRule:
    return RbmRule(
        float(parameters.momentum), float(parameters.decay), float(parameters.sparsity), RUNAWAY
    )


def carried(previous: RbmSteps, rbm: Rbm, parameters: StackParameters) -> RbmSteps:
    """Momentum starts from rest when it is switched on."""
    rows = rbm.visible if parameters.momentum else 0
    return previous if len(previous.weights) == rows else no_steps(rbm, rows)


def no_steps(rbm: Rbm, rows: int = 0) -> RbmSteps:
    shapes = (rows, rbm.hidden), rbm.visible, rbm.hidden
    return RbmSteps(*(np.zeros(shape, np.float32) for shape in shapes))
