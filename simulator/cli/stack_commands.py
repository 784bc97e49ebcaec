"""The commands `stack` and `complete`."""

import csv
import time
from argparse import Namespace
from typing import Any

import numpy as np

from simulator.boltzmann.network import OFF_VALUE
from simulator.cli.coded_tables import complete_table, read_for_model
from simulator.cli.input_files import labelled, read_input, read_model_input
from simulator.cli.reporting import Report, progress_bar
from simulator.deep.coded_examples import coding_of
from simulator.deep.completion import fill_rows
from simulator.deep.examples import Dataset
from simulator.deep.outcomes import outcome_of
from simulator.deep.parameters import StackParameters
from simulator.deep.stack import Stack, as_stack
from simulator.deep.train_stack import plan_for, run_plan
from simulator.errors import InputError
from simulator.files.arrays.stack_npz import arrays_of, save_arrays
from simulator.files.error_messages import naming
from simulator.files.export.writing import replacing, writing_text
from simulator.files.formats.base import Reader
from simulator.files.formats.coded_table import CodedTable, CodedTableReader, coded_by
from simulator.files.tables.rows_with_gaps import Cues
from simulator.parameters import parse_settings
from simulator.runs.precompile import warm_up_classifier, warm_up_stack


def _training_data(options: Namespace, start: Stack | None) -> Dataset:
    if options.test_labels and not options.test:
        raise InputError("--test-labels needs --test")
    coding = start.coding if start else None
    train = read_input(
        options, options.data, lambda reader: coded_by(reader, coding).training_examples()
    )
    train = labelled(options, train, options.labels)
    if not options.test:
        return Dataset(options.data, train)
    test = read_for_model(options, options.test, coding_of(train), options.test_labels)
    if not train.classes:
        raise InputError("--test measures a classifier, so it needs --labels")
    if not test.classes:
        raise InputError(f"{options.test}: it has no labels; give --test-labels")
    with naming(options.test):
        return Dataset(options.data, train, test)


def _start_of(options: Namespace) -> Stack | None:
    if options.start is None:
        return None
    model = read_model_input(options, options.start)
    with naming(options.start):
        return as_stack(model)


def train_stack(options: Namespace) -> Report:
    if options.hidden is None and options.start is None:
        raise InputError("give --hidden, the layers' sizes, or --start, a model to learn on from")
    start = _start_of(options)
    data = _training_data(options, start)
    flags = {name: getattr(options, name) for name in ("hidden", "epochs", "batch", "method", "k")}
    settings = {name: value for name, value in flags.items() if value is not None}
    settings |= parse_settings(options.set)
    StackParameters.checked(settings)  # a faulty setting is not the data's fault
    with naming(options.data):
        plan = plan_for(data.train, settings, options.seed, start)
    parameters = plan.parameters
    if data.test and parameters.then not in ("tune", "race") and parameters.labels != "joined":
        raise InputError("--test measures the fine-tuned net, which these settings leave out")
    with replacing(options.out) as scratch, progress_bar("Training") as progress:
        warm_up_stack()  # compile outside the timing
        if parameters.then != "stop":
            warm_up_classifier()
        began = time.perf_counter()
        with naming(options.data):
            stack = run_plan(plan, progress, options.threads)
        fields: dict[str, Any] = {"seconds": time.perf_counter() - began}
        save_arrays(arrays_of(stack), scratch)
    summary = (
        f"Trained {'-'.join(map(str, stack.sizes))} on {len(data.train):,} examples, "
        f"{parameters.epochs:,} epochs a layer{', and fine-tuned it' if stack.classifier else ''}, "
        f"in {fields['seconds']:.1f} s. Wrote {options.out}."
    )
    if data.test:
        fields["test_error"] = float((stack.classify(data.test) != data.test.labels).mean())
        summary += f"\nTest error: {fields['test_error']:.2%} of {len(data.test):,}."
    outcome = outcome_of(plan, data)
    fields |= {"outcome": outcome.kind, "verdict": str(outcome)}
    return Report(fields, f"{summary}\n{outcome}")


def complete_rows(options: Namespace) -> Report:
    model = read_model_input(options, options.model)
    if isinstance(model, Stack):
        width = model.sizes[0]
        default_off = 0
    else:
        width = model.visible
        default_off = int(OFF_VALUE[model.states])

    def read_cues(reader: Reader) -> CodedTable | Cues:
        coded = coded_by(reader, model.coding)
        if model.coding and isinstance(coded, CodedTableReader):
            return coded.coded_cues()
        return reader.cues(width)

    cues = read_input(options, options.data, read_cues)
    if isinstance(cues, CodedTable):
        return complete_table(model, cues, options)
    values, off = cues
    with writing_text(options.out) as file, progress_bar("Completing") as progress:
        result = fill_rows(model, values, seed=options.seed, progress=progress)
        filled = np.where(result.probabilities > 0.5, 1, default_off if off is None else off)
        csv.writer(file, lineterminator="\n").writerows(filled.tolist())
    gaps = int(np.isnan(values).sum())
    options.notes += result.warnings
    return Report(
        {"rows": len(values), "filled": gaps, "warnings": result.warnings},
        f"Filled {gaps:,} gaps in {len(values):,} rows. Wrote {options.out}.",
    )
