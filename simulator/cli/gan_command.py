"""The command `gan`."""

import difflib
import time
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path

from simulator.cli.input_files import read_input, read_labelled
from simulator.cli.reporting import Report, progress_bar
from simulator.cli.sample_files import write_samples
from simulator.errors import InputError, require_count
from simulator.experiments.gan.digits import TARGET_NAMES, named_target
from simulator.files.arrays.gan_npz import arrays_of_generator
from simulator.files.arrays.stack_npz import save_arrays
from simulator.files.error_messages import naming
from simulator.files.export.writing import replacing
from simulator.gan.generator import most_samples
from simulator.gan.parameters import GanParameters
from simulator.gan.targets import MOST_COLUMNS, Target, pictures_target
from simulator.gan.train_gan import settings_for, train_gan
from simulator.parameters import parse_settings
from simulator.runs.precompile import warm_up_gan


def _find_target(options: Namespace) -> Target:
    """The bundled target, or the file of points or pictures, that the command names."""
    name = options.target
    if name in TARGET_NAMES and not (name == "digits" and Path(name).exists()):
        if options.labels:
            raise InputError(f"--labels goes with a file of pictures, not with {name}")
        return named_target(name)
    if not Path(name).exists() and name.isalnum():
        close = difflib.get_close_matches(name, TARGET_NAMES, n=1)
        listed = ", ".join(TARGET_NAMES)
        hint = f"did you mean {close[0]!r}?" if close else f"the bundled ones are {listed}"
        raise InputError(f"no target or file is named {name!r}; {hint}")
    if options.labels:
        examples = read_labelled(options, name, options.labels)
        with naming(name):
            return pictures_target(name, examples)
    return read_input(options, name, lambda reader: reader.gan_target(MOST_COLUMNS))


def train_on_target(options: Namespace) -> Report:
    if options.save and Path(options.save).resolve() == Path(options.out).resolve():
        raise InputError("--out and --save name the same file")
    target = _find_target(options)
    require_count("--samples", options.samples, 1, most_samples(target.width))
    settings = settings_for(target) | parse_settings(options.set)
    if options.steps:
        settings["rounds"] = options.steps
    parameters = GanParameters.checked(settings)
    with (
        replacing(options.out) as out,
        replacing(options.save) if options.save else nullcontext() as model,
        progress_bar("Training") as progress,
    ):
        warm_up_gan()  # compile outside the timing
        began = time.perf_counter()
        generator = train_gan(
            target, seed=options.seed, progress=progress, **parameters.model_dump()
        )
        seconds = time.perf_counter() - began
        if model:
            save_arrays(arrays_of_generator(generator), model)
        samples = generator.sample(options.samples, options.seed)
        write_samples(samples, target.names, out, options.out)
    assert generator.outcome
    saved = f" Saved the generator as {options.save}." if options.save else ""
    labels = f", with their {len(generator.classes)} labels," if generator.classes else ""
    return Report(
        {"seconds": seconds, "steps": parameters.rounds, "outcome": generator.outcome.kind},
        f"Trained on {len(target.data):,} {'pictures' if target.shape else 'points'}{labels} for "
        f"{parameters.rounds:,} rounds, in {seconds:.1f} s. "
        f"Wrote {options.samples:,} samples to {options.out}.{saved}\n{generator.outcome}",
    )
