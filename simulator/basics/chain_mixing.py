"""Has a chain reached equilibrium? What one series of its values can tell."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy  # loads its parts when they are first used

from simulator.arrays import Floats

Finding = Literal["short", "frozen", "drifting", "thin", "settled"]
LEAST_VALUES = 20
ENOUGH_SAMPLES = 100
MOST_DRIFT = 1.05
_PARTS = 4


@dataclass(frozen=True, eq=False)
class Mixing:
    """How quickly a chain forgets its past.

    `correlations[k]` is ρ_k, between values k steps apart, and `time` is τ = 1 + 2 Σ ρ_k. `drift`
    is Gelman and Rubin's R̂ over the series' quarters, 1 when they agree.
    """

    count: int
    correlations: Floats
    time: float = np.nan
    drift: float = np.nan

    @property
    def effective(self) -> float:
        """How many independent samples would give as good a mean."""
        return self.count / self.time

    @property
    def finding(self) -> Finding:
        if self.count < LEAST_VALUES:
            return "short"
        if not len(self.correlations):
            return "frozen"
        if self.drift > MOST_DRIFT:
            return "drifting"
        return "thin" if self.effective < ENOUGH_SAMPLES else "settled"


def mixing_of(series: Floats) -> Mixing:
    """The sum for τ stops at the first pair of lags that is not positive (Geyer). τ is kept at
    1 or more, so no chain is credited with more samples than it has."""
    count = len(series)
    if count < LEAST_VALUES or np.ptp(series) <= 1e-12 * np.abs(series).max():
        return Mixing(count, np.zeros(0))
    centred = (series - series.mean()) / np.ptp(series)
    padded = scipy.fft.next_fast_len(2 * count, real=True)
    sums = scipy.fft.irfft(np.abs(scipy.fft.rfft(centred, padded)) ** 2, padded)[: count // 4 * 2]
    correlations = sums / sums[0]
    pairs = correlations[::2] + correlations[1::2]
    time = 2 * pairs[np.logical_and.accumulate(pairs > 0)].sum() - 1
    parts = centred[count % _PARTS :].reshape(_PARTS, -1)
    within = max(float(parts.var(axis=1, ddof=1).mean()), 1e-12)
    drift = np.sqrt(1 - 1 / parts.shape[1] + parts.mean(axis=1).var(ddof=1) / within)
    return Mixing(count, correlations, max(1.0, float(time)), float(drift))
