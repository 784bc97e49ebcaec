"""The functions of `scipy.special` that we use. The first call imports it."""

from typing import TYPE_CHECKING

from simulator.deferred import deferred_function

__all__ = [
    "betainc",
    "ellipk",
    "entr",
    "expit",
    "log_softmax",
    "logsumexp",
    "ndtr",
    "ndtri",
    "rel_entr",
    "softmax",
    "xlogy",
]

if TYPE_CHECKING:
    from scipy.special import (
        betainc,
        ellipk,
        entr,
        expit,
        log_softmax,
        logsumexp,
        ndtr,
        ndtri,
        rel_entr,
        softmax,
        xlogy,
    )
else:
    betainc = deferred_function("scipy.special", "betainc")
    ellipk = deferred_function("scipy.special", "ellipk")
    entr = deferred_function("scipy.special", "entr")
    expit = deferred_function("scipy.special", "expit")
    log_softmax = deferred_function("scipy.special", "log_softmax")
    logsumexp = deferred_function("scipy.special", "logsumexp")
    ndtr = deferred_function("scipy.special", "ndtr")
    ndtri = deferred_function("scipy.special", "ndtri")
    rel_entr = deferred_function("scipy.special", "rel_entr")
    softmax = deferred_function("scipy.special", "softmax")
    xlogy = deferred_function("scipy.special", "xlogy")
