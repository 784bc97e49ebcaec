"""The densities and verdicts of a GAN on a line, at a point x in the data's own units."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from simulator.core.snapshot import Snapshot
from simulator.errors import InputError
from simulator.experiments.gan.plot_data import ProfileData, profile_of
from simulator.experiments.gan.snapshot import GanSnapshot
from simulator.files.value_parsing import parse_number


class _GameOnLine:
    """The densities are read off the curves that the window draws, so that the two agree."""

    def __init__(self, snapshot: GanSnapshot) -> None:
        self._match = snapshot.matches[0]
        self._smoothing = snapshot.parameters.smoothing

    @cached_property
    def _profile(self) -> ProfileData:
        if (width := self._match.game.target.width) != 1:
            raise InputError(f"it needs data on a line, and this has {width} columns")
        return profile_of(self._match)

    def _point(self, words: Sequence[str]) -> float:
        low, high = self._profile.xs[[0, -1]]
        x = parse_number(words[0], decimal_comma=False) if len(words) == 1 else None
        if x is None or not low <= x <= high:
            raise InputError(f"it needs one number x, from {low:.3g} to {high:.3g}")
        return x

    def data_density(self, words: Sequence[str]) -> float:
        return float(np.interp(self._point(words), self._profile.xs, self._profile.data))

    def generated_density(self, words: Sequence[str]) -> float:
        return float(np.interp(self._point(words), self._profile.xs, self._profile.generated))

    def best_verdict(self, words: Sequence[str]) -> float:
        """p / (p + q), lowered by any label smoothing; NaN where the window draws none."""
        if np.isnan(np.interp(self._point(words), self._profile.xs, self._profile.best)):
            return np.nan
        p = self.data_density(words)
        return (1 - self._smoothing) * p / (p + self.generated_density(words))

    def verdict(self, words: Sequence[str]) -> float:
        point = self._match.game.target.scaled(np.array([[self._point(words)]]))
        return float(self._match.judge(point, pulled=False)[0][0])


def game_quantities(snapshot: Snapshot) -> dict[str, Callable[[Sequence[str]], float]]:
    """Each quantity's first word, and what works it out from the words that follow."""
    if not isinstance(snapshot, GanSnapshot):
        return {}
    game = _GameOnLine(snapshot)
    return {
        "p": game.data_density,
        "q": game.generated_density,
        "best_D": game.best_verdict,
        "D": game.verdict,
    }
