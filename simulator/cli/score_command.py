"""The command `score`."""

from argparse import Namespace
from dataclasses import asdict, replace

from simulator.cli.coded_tables import read_for_model
from simulator.cli.input_files import read_model_input
from simulator.cli.reporting import Report, progress_bar
from simulator.deep.scoring import Score, score
from simulator.deep.stack import Stack, require_width
from simulator.errors import InputError
from simulator.files.error_messages import naming


def score_model(options: Namespace) -> Report:
    model = read_model_input(options, options.model)
    examples = read_for_model(options, options.data, model.coding)
    if options.layers:
        if not isinstance(model, Stack) or options.layers > len(model.layers):
            raise InputError(f"--layers: {options.model} has fewer than {options.layers} RBMs")
        if options.layers < len(model.layers):
            model = replace(model, layers=model.layers[: options.layers], joined=False)
    with naming(options.data):
        require_width(examples, model.sizes[0] if isinstance(model, Stack) else model.visible)
    budget = {"chains": options.chains, "steps": options.steps}
    with progress_bar("Scoring") as progress:
        result = score(model, examples, seed=options.seed, progress=progress, **budget)
    options.notes += result.warnings
    return Report(asdict(result), _summary(result, len(examples)))


def _summary(result: Score, rows: int) -> str:
    bound = "at least " if result.lower_bound else ""
    error = f" ± {result.error:.2g}" if result.error else ""
    whose = " of the top RBM" if result.lower_bound else ""
    how = f"by AIS, standard error {result.log_z_error:.2g}" if result.log_z_error else "exact"
    return (
        f"Log-likelihood: {bound}{result.log_likelihood:.4f}{error} nats a "
        f"row, over {rows:,} rows.\n"
        f"log Z{whose}: {result.log_z:.4f} ({how})."
    )
