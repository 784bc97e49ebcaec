"""The command `gan`."""

import csv
import difflib
import time
from argparse import Namespace
from pathlib import Path

from simulator.cli.input_files import open_input
from simulator.cli.reporting import Report, progress_bar
from simulator.errors import InputError, require_count
from simulator.files.export.writing import spreadsheet_text, writing_text
from simulator.gan.parameters import GanParameters
from simulator.gan.targets import TITLES, Target, bundled_target
from simulator.gan.train_gan import MOST_SAMPLES, suggested_settings, train_gan
from simulator.parameters import parse_settings


def _find_target(options: Namespace) -> Target:
    """The bundled target, or the file of points, that the command names."""
    name = options.target
    if name in TITLES:
        return bundled_target(name)
    if Path(name).exists() or not name.isalnum():
        with open_input(options, name) as reader:
            return reader.points()
    close = difflib.get_close_matches(name, TITLES, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"the bundled ones are {', '.join(TITLES)}"
    raise InputError(f"no target or file is named {name!r}; {hint}")


def train_on_points(options: Namespace) -> Report:
    target = _find_target(options)
    require_count("--samples", options.samples, 1, MOST_SAMPLES)
    settings = suggested_settings(target.width) | parse_settings(options.set)
    if options.steps:
        settings["rounds"] = options.steps
    parameters = GanParameters.checked(settings)
    with writing_text(options.out) as file, progress_bar("Training") as progress:
        train_gan(target, rounds=1)  # compile outside the timing
        began = time.perf_counter()
        generator = train_gan(
            target, seed=options.seed, progress=progress, **parameters.model_dump()
        )
        seconds = time.perf_counter() - began
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(spreadsheet_text, target.names))
        writer.writerows(row.tolist() for row in generator.sample(options.samples, options.seed))
    return Report(
        {"seconds": seconds, "steps": parameters.rounds},
        f"Trained on {len(target.data):,} points for {parameters.rounds:,} rounds, "
        f"in {seconds:.1f} s. Wrote {options.samples:,} samples to {options.out}.",
    )
