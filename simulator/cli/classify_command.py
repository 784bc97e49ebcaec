"""The command `classify`."""

import csv
from argparse import Namespace

import numpy as np

from simulator.cli.coded_tables import read_for_model
from simulator.cli.input_files import read_model_input
from simulator.cli.reporting import Report
from simulator.deep.accuracy import standard_error
from simulator.deep.stack import Stack
from simulator.deep.train_stack import listed
from simulator.errors import InputError
from simulator.files.error_messages import naming
from simulator.files.export.writing import spreadsheet_text, writing_text


def classify_rows(options: Namespace) -> Report:
    model = read_model_input(options, options.model)
    if not isinstance(model, Stack):
        raise InputError(f"{options.model}: this is a network, which knows no labels")
    if not (model.joined or model.classifier):
        raise InputError(
            f"{options.model}: this stack knows no labels; train it on labelled examples, "
            "either fine-tuned or with --set labels=joined"
        )
    examples = read_for_model(options, options.data, model.coding, options.labels)
    with writing_text(options.out) as file:
        with naming(options.data):
            labels = model.classify(examples)
        rows = [[spreadsheet_text(label)] for label in labels.tolist()]
        csv.writer(file, lineterminator="\n").writerows([["label"], *rows])
    summary = f"Wrote the labels of {len(labels):,} rows to {options.out}."
    if examples.labels is None:
        return Report({"rows": len(labels)}, summary)
    error = float((labels != examples.labels).mean())
    spread = standard_error(error, len(labels))
    summary += f"\nError: {error:.2%} of {len(labels):,}, with a standard error of {spread:.2%}."
    unseen = int(np.isin(examples.labels, model.classes, invert=True).sum())
    if unseen:
        names = listed([name for name in examples.classes if name not in model.classes])
        summary += (
            f"\nRows with labels that the model never saw count as errors: {unseen:,} ({names})."
        )
    fields = {"rows": len(labels), "error": error, "standard_error": spread, "unseen": unseen}
    return Report(fields, summary)
