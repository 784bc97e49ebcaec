"""The best that a machine without hidden units can do."""

import numpy as np

from simulator.arrays import Floats
from simulator.boltzmann.exact import decode, encode
from simulator.boltzmann.patterns import Patterns
from simulator.deferred import library
from simulator.special import log_softmax


def pairwise_limit(data: Patterns) -> float:
    """The least KL(P ‖ Q), in nats, over all Q(v) ∝ exp(Σ_{j<i} w_ji v_j v_i + Σ_j b_j v_j).

    P is the distribution of `data`, which has no gaps. The problem is convex, and every one of the
    2^width states is enumerated.
    """
    spins = 2.0 * decode(np.arange(1 << data.width), data.width) - 1
    first, second = np.triu_indices(data.width, 1)
    features = np.hstack([spins, spins[:, first] * spins[:, second]])
    shares = np.bincount(encode(data.on), data.shares, len(spins))

    def kl_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        log_q = log_softmax(features @ parameters)
        return data.best_log_likelihood - shares @ log_q, (np.exp(log_q) - shares) @ features

    best = library("scipy.optimize").minimize(
        kl_and_gradient, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B"
    )
    return max(0.0, float(best.fun))
