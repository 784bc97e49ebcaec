"""The Ising lattice, measured at each temperature that it stays at."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from simulator.arrays import Array, Floats, frozen
from simulator.basics.ising import up_chances
from simulator.experiments.base import Snapshot
from simulator.experiments.pure import PureExperiment
from simulator.kernels.lattice import sweep_lattice
from simulator.kernels.random import Stream, generator, stream_key
from simulator.parameters import Parameters, Shown

LADDER = np.arange(14, 37) / 10
_KEPT_SWEEPS = 4000
_LEAST_STAY = 40  # sweeps that make a measurement
_MOST_MEASUREMENTS = 200


class IsingSettings(Parameters):
    plan: Annotated[
        Literal["hand", "warm"],
        Shown(
            "Heating",
            f"Set the temperature yourself, or let it climb from {LADDER[0]} to {LADDER[-1]}.",
            {"hand": "By hand", "warm": "Step by step"},
            restarts=True,
        ),
    ] = "hand"
    temperature: Annotated[
        float,
        Field(ge=0.05, le=100),
        Shown("Temperature", "T.", when={"plan": ("hand",)}, slider=(0.5, 5, 0.01)),
    ] = 2.27
    stay: Annotated[
        int,
        Field(ge=_LEAST_STAY, le=10**6),
        Shown("Sweeps each", "At each temperature.", when={"plan": ("warm",)}, restarts=True),
    ] = 1000
    field: Annotated[
        float,
        Field(ge=-100, le=100),
        Shown("Field h", "The bias of every spin.", slider=(-0.5, 0.5, 0.01)),
    ] = 0.0
    side: Annotated[
        int,
        Field(ge=4, le=512, multiple_of=2),
        Shown("Side", "Spins along each edge: an even number up to 512.", restarts=True),
    ] = 256
    start: Annotated[
        Literal["random", "up"],
        Shown("Start", "The first state.", {"random": "Random", "up": "All up"}, restarts=True),
    ] = "random"


@dataclass(frozen=True, eq=False, kw_only=True)
class IsingSnapshot(Snapshot):
    """`series` has a row of (energy, magnetisation) a spin for each recent sweep; the last
    `steady` were made as things are now. `measured` has rows of (T, energy, |magnetisation|)."""

    parameters: IsingSettings
    spins: Array
    temperature: float
    series: Floats
    steady: int
    measured: Floats

    @property
    def stay(self) -> Floats:
        """The later half of the steady sweeps; the earlier half is burn-in."""
        return self.series[-max(1, min(self.steady // 2, len(self.series))) :]

    @property
    def means(self) -> tuple[float, float]:
        return float(self.stay[:, 0].mean()), float(np.abs(self.stay[:, 1]).mean())


def _moved_on(now: IsingSnapshot, temperature: float, field_was: float) -> IsingSnapshot:
    """End a stay, and keep its means if Onsager's curves apply to them."""
    measured = now.measured
    if now.steady >= _LEAST_STAY and field_was == 0:
        others = measured[measured[:, 0] != now.temperature]
        measured = np.vstack([others, [now.temperature, *now.means]])[-_MOST_MEASUREMENTS:]
    return replace(now, temperature=temperature, steady=0, measured=measured)


class IsingExperiment(PureExperiment[IsingSettings, IsingSnapshot]):
    declared, grains = IsingSettings, ("sweep",)

    def _temperature_at(self, sweep: int) -> float:
        if self.parameters.plan == "hand":
            return self.parameters.temperature
        return float(LADDER[min(sweep // self.parameters.stay, len(LADDER) - 1)])

    def _first(self) -> IsingSnapshot:
        settings = self.parameters
        coins = generator(self.seed, Stream.START).random((settings.side,) * 2) < 0.5
        spins = np.where(coins | (settings.start == "up"), 1, -1).astype(np.int8)
        bonds = (spins * (np.roll(spins, 1, 0) + np.roll(spins, 1, 1))).mean()
        return IsingSnapshot(
            seed=self.seed,
            parameters=settings,
            spins=frozen(spins),
            temperature=self._temperature_at(0),
            series=np.array([[-bonds - settings.field * spins.mean(), spins.mean()]]),
            steady=0,
            measured=np.zeros((0, 3)),
        )

    def _after(self, ticks: int) -> IsingSnapshot:
        now, settings, spins = self.now, self.parameters, self.now.spins.copy()
        key, sweep, end = stream_key(self.seed, Stream.CHAIN), self.tick, self.tick + ticks
        while sweep < end:
            if (temperature := self._temperature_at(sweep)) != now.temperature:
                now = _moved_on(now, temperature, settings.field)
            totals = np.empty((min(end - sweep, settings.stay - sweep % settings.stay), 2))
            chances = up_chances(temperature, settings.field).astype(np.float32)
            sweep_lattice(spins, chances, key, sweep, totals)
            totals[:, 0] = -totals[:, 0] - settings.field * totals[:, 1]
            series = np.vstack([now.series, totals / spins.size])[-_KEPT_SWEEPS:]
            now = replace(now, series=series, steady=now.steady + len(totals))
            sweep += len(totals)
        return replace(now, spins=frozen(spins))

    def _retune(self, old: IsingSettings) -> None:
        if self.tick == 0:
            self.restart(self.seed)
        elif self.parameters != old:
            self.now = _moved_on(self.now, self._temperature_at(self.tick), old.field)

    def ticks_to_finish(self) -> int | None:
        planned = len(LADDER) * self.parameters.stay * (self.parameters.plan == "warm")
        return max(0, planned - self.tick) or None

    def verdict(self) -> str:
        return f"Measured at {len(LADDER)} temperatures."

    def metrics(self) -> dict[str, float]:
        energy, magnetisation = self.now.means
        return {
            "temperature": self.now.temperature,
            "energy": energy,
            "magnetisation": magnetisation,
        }
