"""A GAN's set-up, and where its rounds stand."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from simulator.deep.mlp import Perceptron
from simulator.experiments.gan.monitored_game import MonitoredGame
from simulator.gan.parameters import GanParameters
from simulator.gan.targets import Target

SUB_STEPS = 3  # in a turn: generate, judge, learn


@dataclass(frozen=True, eq=False)
class GanSetup:
    """A target, any trained players to start from, and any twin: the same seed and settings,
    except for `twin`. `names` then tell the two games apart.

    `asked` is the class whose samples are on show, or None for all. Runs that the first release
    saved have `trial_curves`, so that their histories still replay: see `MonitoredGame`.
    """

    target: Target
    start: tuple[Perceptron, Perceptron] | None = None
    twin: Mapping[str, Any] = field(default_factory=dict)
    names: tuple[str, ...] = ("",)
    asked: str | None = None
    trial_curves: bool = False

    def parameters_of_games(self, parameters: GanParameters) -> list[GanParameters]:
        """The parameters of each game."""
        return [parameters, parameters.changed(self.twin)] if self.twin else [parameters]


@dataclass(frozen=True, eq=False, kw_only=True)
class GanState:
    """The games, and where in its round they stand.

    `matches` are advanced on copies only. The round has had `turns` turns, and the turn under way
    `sub_steps` of its sub-steps. If it is out of order, `extra` says whether it is G's.
    """

    matches: tuple[MonitoredGame, ...]
    turns: int = 0
    sub_steps: int = 0
    extra: bool | None = None
