"""Patterns, and their shares of the data, as text."""

from gui.widgets.numbers import number
from simulator.arrays import Array, Floats
from simulator.boltzmann.patterns import Patterns


def pattern_label(marks: Array, states: str) -> str:
    """`marks` are OFF, ON or UNKNOWN."""
    symbols = "−+?" if states == "pm1" else "01?"
    return "".join(symbols[int(mark)] for mark in marks.tolist())


def share_labels(data: Patterns, shares: Floats) -> list[str]:
    """Some of the data's `shares`: as "3/7" where all are simple fractions, or else as "4.2%"."""
    if data.counts is None:
        return [f"{number(100 * share, 2)}%" for share in shares.tolist()]
    total = int(data.counts.sum())
    return [f"{share * total:.0f}/{total}" for share in shares.tolist()]
