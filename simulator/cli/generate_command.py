"""The command `generate`."""

from argparse import Namespace
from pathlib import Path

from simulator.arrays import Array
from simulator.boltzmann.network import Network
from simulator.cli.coded_tables import write_as_table
from simulator.cli.input_files import read_input
from simulator.cli.reporting import Report, progress_bar
from simulator.cli.sample_files import write_samples
from simulator.deep import generating
from simulator.deep.stack import Stack
from simulator.errors import InputError, require_count
from simulator.files.bundled import model_names, model_path
from simulator.files.error_messages import naming
from simulator.files.export.writing import replacing
from simulator.files.formats.base import WIDEST_PATTERNS, Model
from simulator.gan.generator import Generator, most_samples


def _find_model(options: Namespace) -> Model:
    name = options.model
    if not Path(name).exists():
        if name in model_names():
            name = str(model_path(name))
        elif Path(name).stem == name:
            bundled = ", ".join(model_names())
            raise InputError(f"no model or file is named {name!r}; the bundled ones are {bundled}")
    return read_input(options, name, lambda reader: reader.any_model())


def _width_of(model: Model) -> int:
    if isinstance(model, Stack):
        return model.sizes[0]
    return model.visible if isinstance(model, Network) else model.width


def _drawn(model: Model, options: Namespace) -> tuple[Array, tuple[str, ...], str]:
    """The samples, any names of their columns, and a sentence on how they were drawn."""
    count, seed = options.samples, options.seed
    if isinstance(model, Generator):
        return model.sample(count, seed, options.label), model.names, ""
    exact = "They are independent, exact draws." if generating.is_sampled_exactly(model) else ""
    with progress_bar("Sampling") as progress:
        if isinstance(model, Network):
            if options.label is not None:
                raise InputError("this is a network, which knows no labels")
            chain = f"Each ends a run that cools to T = 1 in {generating.COOLING_SWEEPS} sweeps."
            samples = generating.network_samples(model, count, seed, progress)
            return samples, model.names[: model.visible], exact or chain
        bits = model.sizes[0] <= WIDEST_PATTERNS or model.coding is not None
        samples = generating.stack_samples(model, count, seed, options.label, bits, progress)
    how = exact or f"Each ends a chain of {generating.GIBBS_STEPS} Gibbs steps."
    return samples, (), how if bits else f"{how} Values are the pixels' probabilities."


def generate_samples(options: Namespace) -> Report:
    model = _find_model(options)
    require_count("--samples", options.samples, 1, most_samples(max(1, _width_of(model))))
    with replacing(options.out) as scratch:
        with naming(options.model):
            samples, names, how = _drawn(model, options)
        if isinstance(model, Generator) or model.coding is None:
            write_samples(samples, names, scratch, options.out)
        elif options.out.lower().endswith(".npy"):
            write_samples(samples, names, scratch, options.out)
            how += " An array holds the units' states; a CSV file would have the table's columns."
        else:
            how += write_as_table(model, model.coding, samples, scratch, options)
    asked = "" if options.label is None else f" of the class {options.label}"
    return Report(
        {"samples": len(samples)},
        f"Wrote {len(samples):,} samples{asked} to {options.out}. {how}".rstrip(),
    )
