"""The command `classify`."""

import csv
from argparse import Namespace

from simulator.cli.input_files import read_labelled
from simulator.cli.reporting import Report
from simulator.deep.stack import Stack
from simulator.errors import InputError
from simulator.files.error_messages import naming
from simulator.files.export.writing import spreadsheet_text, writing_text
from simulator.files.read_functions import read_model


def classify_rows(options: Namespace) -> Report:
    model = read_model(options.model)
    if not isinstance(model, Stack):
        raise InputError(f"{options.model}: this is a network, which knows no labels")
    examples = read_labelled(options, options.data, options.labels)
    with writing_text(options.out) as file:
        with naming(options.data):
            labels = model.classify(examples)
        rows = [[spreadsheet_text(label)] for label in labels.tolist()]
        csv.writer(file, lineterminator="\n").writerows([["label"], *rows])
    summary = f"Wrote the labels of {len(labels):,} rows to {options.out}."
    if examples.labels is None:
        return Report({"rows": len(labels)}, summary)
    error = float((labels != examples.labels).mean())
    return Report({"rows": len(labels), "error": error}, f"{summary}\nError: {error:.2%}.")
