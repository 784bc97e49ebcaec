"""The Ising lattice, measured at each temperature that it stays at."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from simulator.arrays import Array, Floats, frozen
from simulator.basics.ising import up_probabilities
from simulator.core.codec import Codec, Context
from simulator.core.experiment import Experiment
from simulator.core.snapshot import Snapshot
from simulator.files.saved.fields import ANY, Fields, Packed
from simulator.kernels.lattice import sweep_lattice
from simulator.kernels.random import Stream, generator, stream_key
from simulator.parameters import FormField, Parameters

LADDER = np.arange(14, 37) / 10
_KEPT_SWEEPS = 4000
_LEAST_STAY = 40  # sweeps that make a measurement
_MOST_MEASUREMENTS = 200


class IsingParameters(Parameters):
    plan: Annotated[
        Literal["hand", "warm"],
        FormField(
            "Heating",
            f"Set the temperature yourself, or let it climb from {LADDER[0]} to {LADDER[-1]}.",
            {"hand": "By hand", "warm": "Step by step"},
            restarts=True,
        ),
    ] = "hand"
    temperature: Annotated[
        float,
        Field(ge=0.05, le=100),
        FormField("Temperature", "T.", when={"plan": ("hand",)}, slider=(0.5, 5, 0.01)),
    ] = 2.27
    stay: Annotated[
        int,
        Field(ge=_LEAST_STAY, le=10**6),
        FormField("Sweeps each", "At each temperature.", when={"plan": ("warm",)}, restarts=True),
    ] = 1000
    field: Annotated[
        float,
        Field(ge=-100, le=100),
        FormField("Field h", "The bias of every spin.", slider=(-0.5, 0.5, 0.01)),
    ] = 0.0
    side: Annotated[
        int,
        Field(ge=4, le=512, multiple_of=2),
        FormField("Side", "Spins along each edge: an even number up to 512.", restarts=True),
    ] = 256
    start: Annotated[
        Literal["random", "up"],
        FormField("Start", "The first state.", {"random": "Random", "up": "All up"}, restarts=True),
    ] = "random"


@dataclass(frozen=True, eq=False, kw_only=True)
class IsingState:
    """The `spins` (side, side), and what has been measured of them.

    `series` has a row of (energy, magnetisation) a spin for each recent sweep; the last `steady`
    were made as things are now. `measured` has rows of (T, energy, |magnetisation|).
    """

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


@dataclass(frozen=True, eq=False, kw_only=True)
class IsingSnapshot(Snapshot, IsingState):
    parameters: IsingParameters


class IsingCodec(Codec[None, IsingParameters, IsingState]):
    def pack_state(self, state: IsingState) -> Packed:
        return {
            "spins": state.spins,
            "temperature": state.temperature,
            "series": state.series,
            "steady": state.steady,
            "measured": state.measured,
        }

    def unpack_state(self, saved: Fields, context: Context[None, IsingParameters]) -> IsingState:
        side = context.parameters.side
        spins = saved.constant("spins", np.int8, side, side)
        if not (np.abs(spins) == 1).all():
            saved.refuse("spins", "−1 or 1")
        return IsingState(
            spins=spins,
            temperature=saved.number("temperature"),
            series=saved.array("series", np.float64, min(context.tick + 1, _KEPT_SWEEPS), 2),
            steady=saved.integer("steady"),
            measured=saved.array("measured", np.float64, ANY, 3),
        )


def _moved_on(state: IsingState, temperature: float, field_was: float) -> IsingState:
    """End a stay, and keep its means if Onsager's curves apply to them."""
    measured = state.measured
    if state.steady >= _LEAST_STAY and field_was == 0:
        others = measured[measured[:, 0] != state.temperature]
        measured = np.vstack([others, [state.temperature, *state.means]])[-_MOST_MEASUREMENTS:]
    return replace(state, temperature=temperature, steady=0, measured=measured)


class IsingExperiment(Experiment[None, IsingParameters, IsingState]):
    """Gibbs sampling of the Ising lattice. A tick is a sweep."""

    name = "ising"
    grains = ("sweep",)
    parameter_type = IsingParameters
    codec = IsingCodec()

    def _temperature_at(self, sweep: int) -> float:
        if self.parameters.plan == "hand":
            return self.parameters.temperature
        return float(LADDER[min(sweep // self.parameters.stay, len(LADDER) - 1)])

    def first(self) -> IsingState:
        parameters = self.parameters
        coins = generator(self.seed, Stream.START).random((parameters.side,) * 2) < 0.5
        spins = np.where(coins | (parameters.start == "up"), 1, -1).astype(np.int8)
        bonds = (spins * (np.roll(spins, 1, 0) + np.roll(spins, 1, 1))).mean()
        return IsingState(
            spins=frozen(spins),
            temperature=self._temperature_at(0),
            series=np.array([[-bonds - parameters.field * spins.mean(), spins.mean()]]),
            steady=0,
            measured=np.zeros((0, 3)),
        )

    def after(self, ticks: int) -> IsingState:
        state = self.state
        field = self.parameters.field
        stay = self.parameters.stay
        spins = state.spins.copy()
        key = stream_key(self.seed, Stream.CHAIN)
        sweep, end = self.tick, self.tick + ticks
        while sweep < end:
            if (temperature := self._temperature_at(sweep)) != state.temperature:
                state = _moved_on(state, temperature, field)
            totals = np.empty((min(end - sweep, stay - sweep % stay), 2))
            probabilities = up_probabilities(temperature, field).astype(np.float32)
            sweep_lattice(spins, probabilities, key, sweep, totals)
            totals[:, 0] = -totals[:, 0] - field * totals[:, 1]
            series = np.vstack([state.series, totals / spins.size])[-_KEPT_SWEEPS:]
            state = replace(state, series=series, steady=state.steady + len(totals))
            sweep += len(totals)
        return replace(state, spins=frozen(spins))

    def retune(self, old: IsingParameters, changes: Mapping[str, Any]) -> None:
        if self.tick == 0:
            self.restart(self.seed)
        elif self.parameters != old:
            self.state = _moved_on(self.state, self._temperature_at(self.tick), old.field)

    def ticks_to_finish(self) -> int | None:
        if self.parameters.plan == "hand":
            return None
        return max(0, len(LADDER) * self.parameters.stay - self.tick) or None

    def verdict(self) -> str:
        return f"Measured at {len(LADDER)} temperatures."

    def metrics(self) -> dict[str, float]:
        energy, magnetisation = self.state.means
        return {
            "temperature": self.state.temperature,
            "energy": energy,
            "magnetisation": magnetisation,
        }

    def snapshot(self) -> IsingSnapshot:
        return self.make_snapshot(IsingSnapshot, **vars(self.state))
