"""A trained generator by itself, as its file holds it: each step draws fresh noise."""

from dataclasses import dataclass, replace
from types import MappingProxyType

import numpy as np

from simulator.arrays import Singles
from simulator.core.codec import Codec, Context
from simulator.core.events import Event
from simulator.core.experiment import Experiment
from simulator.core.snapshot import Snapshot
from simulator.errors import InputError
from simulator.experiments.gan.digits import bundled_generator
from simulator.experiments.gan.events import AskFor
from simulator.files.arrays.gan_npz import arrays_of_generator, generator_from_arrays
from simulator.files.saved.fields import Fields, Packed
from simulator.gan.generator import Generator
from simulator.kernels.random import Stream, stream_key
from simulator.parameters import Parameters

_DRAWN = 500


@dataclass(frozen=True, eq=False)
class GeneratorSetup:
    generator: Generator
    asked: str | None = None  # the class on show; None for all


@dataclass(frozen=True, eq=False)
class GeneratorState:
    draws: int = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class GeneratorSnapshot(Snapshot):
    setup: GeneratorSetup
    noise: Singles

    def generator(self) -> Generator:
        return self.setup.generator


class GeneratorCodec(Codec[GeneratorSetup, Parameters, GeneratorState]):
    """The generator is kept as the arrays of its own file; its words, as lists."""

    def pack_setup(self, setup: GeneratorSetup) -> Packed:
        arrays = arrays_of_generator(setup.generator)
        plain = {
            name: array if array.dtype.kind == "f" else array.ravel().tolist()
            for name, array in arrays.items()
        }
        return {"generator": plain, "asked": setup.asked}

    def unpack_setup(self, saved: Fields) -> GeneratorSetup:
        part = saved.part("generator")
        try:
            arrays = {str(name): np.asarray(part.value(name)) for name in part.keys()}  # noqa: SIM118
            generator = generator_from_arrays(arrays)
        except (InputError, ValueError) as error:
            saved.refuse("generator", f"a generator ({error})")
        asked = saved.choice("asked", generator.classes) if saved.has("asked") else None
        return GeneratorSetup(generator, asked)

    def pack_state(self, state: GeneratorState) -> Packed:
        return {"draws": state.draws}

    def unpack_state(
        self, saved: Fields, context: Context[GeneratorSetup, Parameters]
    ) -> GeneratorState:
        return GeneratorState(saved.integer("draws"))


def _bundled_setup(model: str) -> GeneratorSetup:
    return GeneratorSetup(bundled_generator(model))


class GeneratorExperiment(Experiment[GeneratorSetup, Parameters, GeneratorState]):
    name = "generator"
    grains = ("draw",)
    events = (AskFor,)
    setup_type = GeneratorSetup
    builders = MappingProxyType({"generator": _bundled_setup})
    parameter_type = Parameters
    codec = GeneratorCodec()

    def first(self) -> GeneratorState:
        return GeneratorState()

    def after(self, ticks: int) -> GeneratorState:
        return GeneratorState(self.state.draws + ticks)

    def handle(self, event: Event) -> None:
        assert isinstance(event, AskFor)
        self.setup = replace(self.setup, asked=event.among(self.setup.generator.classes))

    def _noise(self) -> Singles:
        key = stream_key(self.seed, Stream.WATCHING, self.state.draws)
        return self.setup.generator.inputs(_DRAWN, key)

    def metrics(self) -> dict[str, float]:
        generator = self.setup.generator
        samples = generator.in_own_units(generator.outputs(self._noise()))
        return {"mean": float(samples.mean()), "spread": float(samples.std(axis=0).mean())}

    def snapshot(self) -> GeneratorSnapshot:
        return self.make_snapshot(GeneratorSnapshot, setup=self.setup, noise=self._noise())
