"""The values that a quantity can take, by the name that it has on an axis or as a metric."""

import math

_ANY = (-math.inf, math.inf)
_NAMES = {
    (-math.inf, 0): ("ln P(v)", "log-lik."),
    (0, math.inf): ("KL", "kl", "nats", "share of bits that flip", "reconstruction error"),
    (0, 1): ("|m|", "success", "recovered"),
    (0, 100): ("%", "% correct", "% of samples", "accuracy, %"),
    (-1, 1): ("overlap m", "recall", "ρ", "ρ⁺, clamped", "ρ⁻, running free"),
}
_POSSIBLE = {name: limits for limits, names in _NAMES.items() for name in names}
_MARGIN = 0.06  # of the range, so that a curve on a limit is drawn whole


def possible_values(name: str) -> tuple[float, float]:
    return _POSSIBLE.get(name, _ANY)


def within_reason(name: str, shown: tuple[float, float]) -> tuple[float, float]:
    """The range `shown`, with no more than a margin beyond the possible values."""
    least, most = possible_values(name)
    margin = _MARGIN * (min(shown[1], most) - max(shown[0], least))
    if margin <= 0:
        return shown
    return max(shown[0], least - margin), min(shown[1], most + margin)
