"""What the commands read and write for a model that remembers its table's columns."""

import csv
import itertools
from argparse import Namespace
from pathlib import Path

import numpy as np

from simulator.arrays import Array, Ints
from simulator.boltzmann.coding import GAP, Coding
from simulator.boltzmann.network import Network
from simulator.cli.input_files import labelled, read_input
from simulator.cli.reporting import Report, progress_bar
from simulator.cli.sample_files import write_samples
from simulator.deep.coded_answers import doubts, drawn_levels, fill_levels, with_labels_as_column
from simulator.deep.examples import Examples
from simulator.deep.stack import Stack
from simulator.files.error_messages import naming
from simulator.files.export.writing import spreadsheet_text, writing_text
from simulator.files.formats.base import Reader
from simulator.files.formats.coded_table import CodedTable, CodedTableReader, coded_by
from simulator.files.tables.column_coding import levels_in, listing
from simulator.files.tables.named_columns import is_gap, is_word, number_in


def read_for_model(
    options: Namespace, path: str, coding: Coding | None, labels: str | None = None
) -> Examples:
    """The examples to test a model on, which became bits by its `coding` if it has one."""

    def read(plain: Reader) -> Examples:
        reader = coded_by(plain, coding)
        if isinstance(reader, CodedTableReader):
            reader.require_no_gaps("a model is tested on whole rows; `complete` fills them")
        return reader.examples()

    return labelled(options, read_input(options, path, read), labels)


def complete_table(model: Network | Stack, cues: CodedTable, options: Namespace) -> Report:
    """Writes the table back with each gap at its likeliest value, and all else as it was."""
    table, columns, coding, places, levels = cues
    joined = isinstance(model, Stack) and model.joined and len(model.layers) == 1
    if isinstance(model, Stack) and joined and coding.label in columns.names:
        model = with_labels_as_column(model, coding, coding.label)
        places = [*places, columns.place_of(coding.label)]
        assert model.coding
        coding = model.coding
        with naming(options.data):
            levels = levels_in(columns, coding, places)
    rows = [list(row.cells) for row in columns.body]
    with writing_text(options.out) as file, progress_bar("Completing") as progress:
        result = fill_levels(model, coding, levels, options.seed, progress)
        answers = coding.likeliest_levels(result.probabilities)
        for row, column in np.argwhere(levels == GAP):
            value = coding.columns[column].values[answers[row, column]]
            with_comma = table.marks == {","} and number_in(value) is not None
            rows[row][places[column]] = value.replace(".", ",") if with_comma else value
        gaps = int((levels == GAP).sum())
        if coding.label in columns.names and (labels := _labels_for(model, coding, answers)):
            place = columns.place_of(coding.label)
            for cells, label in zip(rows, labels, strict=True):
                if is_gap(cells[place]):
                    cells[place] = label
                    gaps += 1
        csv.writer(file, delimiter=table.separator or ",", lineterminator="\n").writerows(
            [spreadsheet_text(cell) if is_word(cell) else cell for cell in cells]
            for cells in [columns.header, *rows]
            if cells
        )
    warnings = doubts(coding, result)
    if unfilled := [
        name for k, name in enumerate(columns.names) if any(is_gap(cells[k]) for cells in rows)
    ]:
        warnings.append(f"The gaps in {listing(unfilled)} stay: the model has no units for them.")
    if coding.label in columns.names:
        given = (not is_gap(cell) for cell in columns.cells(columns.place_of(coding.label)))
        if any(itertools.compress(given, (levels == GAP).any(axis=1))):
            warnings.append(
                f"The labels in {listing([coding.label])} did not help to fill the gaps; for that, "
                "train with --read skip=none, which makes bits of them."
            )
    options.notes += warnings
    return Report(
        {"rows": len(rows), "filled": gaps, "warnings": warnings},
        f"Filled {gaps:,} gaps in {len(rows):,} rows. Wrote {options.out}.",
    )


def _labels_for(model: Network | Stack, coding: Coding, levels: Ints) -> list[str]:
    """What the model calls each row, if it knows labels."""
    if not isinstance(model, Stack) or not (model.joined or model.classifier):
        return []
    return list(model.classify(coding.bits(levels)).tolist())


def write_as_table(
    model: Network | Stack, coding: Coding, samples: Array, scratch: Path, options: Namespace
) -> str:
    """Writes the visible states `samples` as rows of the model's table, and says what it did."""
    levels, redrawn = drawn_levels(model, coding, samples, options.seed)
    names = list(coding.headings)
    columns = [
        np.array([spreadsheet_text(value) for value in column.values], object)[level]
        for column, level in zip(coding.columns, levels.T, strict=True)
    ]
    said = " Each number is the median of its bin." * any(each.cuts for each in coding.columns)
    if isinstance(model, Stack) and model.joined:
        labels = list(model.classes) if options.label is None else [options.label]  # in turn
    elif labels := _labels_for(model, coding, levels):
        said += " Each label is the classifier's reading of its row."
    if labels:
        columns.append(np.resize(np.array([*map(spreadsheet_text, labels)], object), len(levels)))
        names.append(coding.label or "label")
    write_samples(np.column_stack(columns), names, scratch, options.out)
    if redrawn:
        said += (
            f" In {redrawn:,} of {levels.size:,} cells not exactly one unit was on, "
            "so those were redrawn with one."
        )
    return said
