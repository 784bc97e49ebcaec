"""Numbers and names as they are written on screen."""

import math

_ROUNDING_DUST = 1e-14  # what 0.1 + 0.2 − 0.3 leaves; by hand it is 0


def number(value: float, digits: int = 4) -> str:
    """To `digits` significant digits, with a true minus. Whole parts are never rounded away."""
    if math.isnan(value):
        return "–"
    if abs(value) < _ROUNDING_DUST:
        return "0"
    if 10**digits <= abs(value) < 1e9:
        return f"{value:,.0f}".replace("-", "−")
    return f"{value + 0.0:.{digits}g}".replace("e+", "e").replace("e-0", "e-").replace("-", "−")


def signed_number(value: float, digits: int = 4) -> str:
    return ("+" if value >= _ROUNDING_DUST else "") + number(value, digits)


def factor(value: float, digits: int = 4) -> str:
    """A number that is safe to put after an operator."""
    return f"({number(value, digits)})" if value < 0 else number(value, digits)


def state_value(value: float, off: float) -> str:
    return signed_number(value) if off else number(value)


def round_up(value: float) -> float:
    """The next round number at or above a positive `value`, for the end of a scale."""
    if not value > 1e-300:
        return 1.0
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 2, 3, 5, 10) if step * power >= value * (1 - 1e-9))


def round_ticks(
    low: float, high: float, count: float, least: float = 0
) -> tuple[float, list[float]]:
    """A round step of at least `least`, and its multiples: about `count` of them, in that range."""
    rough = (high - low) / max(2.0, count)
    if not 0 < rough < math.inf:
        return 0, []
    power = 10.0 ** math.floor(math.log10(rough))
    step = max(least, next(k * power for k in (1, 2, 5, 10) if k * power >= 0.8 * rough))
    ticks = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return step, [k * step for k in ticks]


class SteadyScale:
    """The top of a scale. It grows at once, but shrinks only when far too large."""

    def __init__(self) -> None:
        self.top = 0.0

    def fit(self, value: float) -> float:
        if value > self.top * (1 + 1e-9) or value < self.top / 4 or not self.top:
            self.top = round_up(value)
        return self.top


def shortened(name: str, most: int = 22) -> str:
    """A neuron's name for a heading. Names that are made from a column differ at their ends."""
    half = most // 2
    return name if len(name) <= most else f"{name[: half - 1]}…{name[-half:]}"
