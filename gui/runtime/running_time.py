"""Measures how much running has been done, which decides whether a run is worth keeping."""

from typing import NamedTuple


class Activity(NamedTuple):
    """Running that broke new ground; a replay adds nothing."""

    steps: int = 0
    computing: float = 0.0  # seconds
    learning: float = 0.0  # seconds for which the user has watched a model learn

    def plus(self, other: "Activity") -> "Activity":
        return Activity(
            self.steps + other.steps,
            self.computing + other.computing,
            self.learning + other.learning,
        )

    def minus(self, other: "Activity") -> "Activity":
        return self.plus(other.times(-1))

    def times(self, factor: float) -> "Activity":
        return Activity(round(self.steps * factor), self.computing * factor, self.learning * factor)
