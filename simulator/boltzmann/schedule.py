"""Temperature schedules: one temperature for each sweep."""

import math
import re
from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np

from simulator.arrays import Floats
from simulator.boltzmann.network import HasNetwork, Network, as_network
from simulator.boltzmann.row_blocks import row_sums
from simulator.errors import InputError, require_choice, require_count, require_temperature

ScheduleKind = Literal["constant", "linear", "geometric", "logarithmic", "stepwise"]
MOST_SWEEPS = 10_000_000
_PLATEAUS = 5


def schedule(kind: ScheduleKind, start: float, end: float, sweeps: int) -> Floats:
    """Temperatures T₀ … T_K for K + 1 `sweeps`, from `start` to `end`.

    constant: `start` throughout. linear: equal differences. geometric: equal ratios.
    logarithmic: T_k = start / (1 + c ln(1 + k)), with c chosen to arrive at `end`.
    stepwise: five equally long plateaus in equal ratios.
    """
    require_choice("the schedule", kind, get_args(ScheduleKind))
    require_count("sweeps", sweeps, 1, MOST_SWEEPS)
    require_temperature("the start temperature", start)
    require_temperature("the end temperature", end)
    if kind == "constant":
        return np.full(sweeps, float(start))
    if sweeps == 1:
        return np.full(1, float(end))
    if kind == "linear":
        return np.linspace(start, end, sweeps)
    if start == 0 or end == 0:
        raise InputError(f"a {kind} schedule cannot start or end at T = 0; a linear one can")
    if kind == "geometric":
        return np.geomspace(start, end, sweeps)
    if kind == "logarithmic":
        progress = np.log1p(np.arange(sweeps)) / math.log(sweeps)
        return np.asarray(1 / ((1 - progress) / start + progress / end))
    plateaus = min(_PLATEAUS, sweeps)
    return np.geomspace(start, end, plateaus)[np.arange(sweeps) * plateaus // sweeps]


def parse_stages(text: str) -> Floats:
    """Temperatures from plateaus typed as "2@20, 4@10": 2 sweeps at T = 20, then 4 at T = 10."""
    counts = []
    levels = []
    for stage in re.split(r"[,;]", text):
        match = re.fullmatch(r"\s*([1-9]\d{0,5})\s*@\s*(\d{1,9}\.?\d*|\.\d+)\s*", stage)
        if not match:
            raise InputError(f"{stage.strip()!r} is not SWEEPS@TEMPERATURE, as in 2@20, 4@10")
        counts.append(int(match[1]))
        levels.append(float(match[2]))
    require_count("the total of sweeps", sum(counts), 1, MOST_SWEEPS)
    return np.repeat(levels, counts)


def checked_temperatures(temperatures: Sequence[float] | Floats) -> Floats:
    values = np.array(temperatures, dtype=np.float64)
    if values.ndim != 1 or not values.size or not np.all(np.isfinite(values) & (values >= 0)):
        raise InputError("temperatures must list one finite number, zero or more, for each sweep")
    return values + 0.0  # −0.0 would turn every decision round


def temperature_range(network: Network | HasNetwork) -> tuple[float, float]:
    """A (hot, cold) pair that follows the scale of the weights, the same in both notations.

    In ±1 form, a unit's field over random states has size √(Σw² + b²); order sets in near that
    temperature, so hot is a high quantile of it. Overturning a term w costs 2|w|; cold is where,
    for a weak term (the lower quartile), that befalls one of the n units once in 100 sweeps.
    """
    spins = as_network(network).converted("pm1")
    weights = spins.sparse_weights
    scales = np.sqrt(row_sums(weights, lambda block: block * block) + spins.biases**2)
    if not scales.any():
        return 1.0, 0.1
    terms = np.concatenate([weights.data, spins.biases])  # large, so it is worked on in place
    np.abs(terms, out=terms)
    dust = np.count_nonzero(terms <= 1e-12 * terms.max())  # conversion leaves some in the biases
    terms.partition(dust)
    weak = float(np.quantile(terms[dust:], 0.25, overwrite_input=True))
    hot = float(np.quantile(scales[scales > 0], 0.9))
    cold = 2 * weak / math.log(100 * spins.size)
    return hot, min(cold, hot / 4)
