"""Choosing how a table's columns become bits, and finding the level of each of their cells."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from simulator.arrays import Floats, Ints
from simulator.boltzmann.coding import GAP, CodedColumn, Coding, number_text
from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.read_options import ReadOptions
from simulator.files.tables.headings import LABEL_HEADINGS, NOT_DATA, counts_up
from simulator.files.tables.named_columns import NamedColumns, composed, is_gap, is_word, number_in

MOST_VALUES = 100  # of a column that has a unit for each
_SURE_LABEL_HEADINGS = ("label", "labels", "class", "target")
_LEAST_NAMED_ROWS = 4  # fewer rows may well differ in a column that is data
_LISTED = 6

Note = Callable[[str], None]


def listing(names: Sequence[str]) -> str:
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(map(quoted, names[:_LISTED])) + more


def label_place(
    table: NamedColumns, options: ReadOptions, name: str | None = None, wanted: bool = False
) -> int | None:
    """The column of labels, if there is one. A model may know its `name`.

    A column such as "species" is labels only where those are `wanted` and it has no gaps.
    """
    width = len(table.names)
    if (beyond := max(options.labels or 0, max(options.skipped, default=0) + 1)) > width:
        raise InputError(f"there is no column {beyond:,}; the table has {width:,}")
    if options.labels:
        return options.labels - 1
    if name in table.names:
        return table.place_of(name)
    if options.skip == "none":
        return None
    headings = {k: each.lower() for k, each in enumerate(table.names) if k not in options.skipped}
    places = [k for k, heading in headings.items() if heading in _SURE_LABEL_HEADINGS]
    if wanted:
        likely = (k for k, heading in headings.items() if heading in LABEL_HEADINGS)
        places += [k for k in likely if not any(map(is_gap, table.cells(k)))]
    return next(iter(places), None)


def fitted_coding(
    table: NamedColumns, options: ReadOptions, wants_labels: bool, note: Note
) -> Coding:
    """The coding that `options.bits` asks for, with its cuts and words taken from the table."""
    labels = label_place(table, options, wanted=wants_labels)
    columns = []
    left_out: dict[str, list[str]] = {}
    for place, name in enumerate(table.names):
        if place == labels:
            continue
        if cause := _why_left_out(table, place, options):
            left_out.setdefault(cause, []).append(name)
        else:
            columns.append(_fitted_column(table, table.place_of(name), options.bits, note))
    for cause, names in left_out.items():
        note(f"Left out {listing(names)}, {cause}.")
    if not columns:
        raise InputError("no column holds values")
    coding = Coding(tuple(columns), None if labels is None else table.names[labels])
    note(_description(coding, options.bits))
    return coding


def _why_left_out(table: NamedColumns, place: int, options: ReadOptions) -> str:
    cells = table.cells(place)
    if place in options.skipped:
        return "as asked"
    if all(map(is_gap, cells)):
        return "with no known value"
    if options.skip == "none":
        return ""
    headed_so = bool(table.header) and table.header[place].lower() in NOT_DATA
    all_differ = len(cells) >= _LEAST_NAMED_ROWS and len(set(cells)) == len(cells)
    if headed_so or (all_differ and (all(map(is_word, cells)) or (not place and counts_up(cells)))):
        return "taken for the rows' names or numbers; to keep every column, give --read skip=none"
    return ""


def _fitted_column(table: NamedColumns, place: int, method: str, note: Note) -> CodedColumn:
    name = table.names[place]
    counts = Counter(cell for cell in table.cells(place) if not is_gap(cell))
    numbers = {cell: number for cell in counts if (number := number_in(cell)) is not None}
    words = [cell for cell in counts if cell not in numbers]
    if method != "one-hot" and not words:
        measured = np.repeat(list(numbers.values()), list(counts.values()))
        return _binned(name, measured, 2 if method == "threshold" else int(method[len("bins:") :]))
    if method != "one-hot" and 2 * sum(counts[cell] for cell in numbers) >= counts.total():
        raise table.fault(
            place,
            words[0],
            f"expected a number, or ? for a gap, but found {quoted(words[0])}; correct it, or to "
            "take every value for a word, give --read bits=one-hot",
        )
    if words and numbers:
        note(f"{quoted(name)} has words, such as {quoted(words[0])}, so its numbers are words too.")
    values = (*map(number_text, sorted(set(numbers.values()))), *sorted(set(map(composed, words))))
    if len(values) > MOST_VALUES:
        advice = f"to leave it out, give --read skip={place + 1}"
        raise InputError(
            f"the column {quoted(name)} has {len(values):,} different values, and at most "
            f"{MOST_VALUES} can have a unit each; {advice if words else 'give --read bits=bins:4'}"
        )
    spellings: dict[str, str] = {}
    for value in filter(is_word, values):
        if (other := spellings.setdefault(value.casefold().rstrip("."), value)) != value:
            note(f"In {quoted(name)}, {quoted(other)} and {quoted(value)} count as two words.")
    return CodedColumn(name, values)


def _binned(name: str, numbers: Floats, bins: int) -> CodedColumn:
    """Bins of about equal counts, none of them empty. Cuts and medians are values that occur: of
    two in the middle, the lower."""
    ordered = np.sort(numbers)
    distinct = np.unique(ordered)
    if len(distinct) == 1:
        return CodedColumn(name, (number_text(distinct[0]),) * 2, (float(distinct[0]),))
    quantiles = ordered[(np.arange(1, bins) * len(ordered) - 1) // bins]
    few = len(distinct) <= bins
    cuts = distinct[:-1] if few else np.unique(np.minimum(quantiles, distinct[-2]))
    parts = np.split(ordered, np.searchsorted(ordered, cuts, side="right"))
    medians = tuple(number_text(part[(len(part) - 1) // 2]) for part in parts)
    return CodedColumn(name, medians, tuple(cuts.tolist()))


def _description(coding: Coding, method: str) -> str:
    measured = [column for column in coding.columns if column.cuts]
    named = [column.name for column in coding.columns if not column.cuts]
    parts = []
    if measured:
        bins = method.removeprefix("bins:")
        how = "at the median" if method == "threshold" else f"into {bins} bins of about equal count"
        if method != "threshold" and any(len(each.values) < int(bins) for each in measured):
            how += ", or fewer where values repeat"
        parts.append(f"{listing([column.name for column in measured])} cut {how}")
    if named:
        parts.append(f"{listing(named)} with a bit for each value, or one bit for two")
    return f"The columns became {coding.width:,} bits: {'; '.join(parts)}."


def places_of(coding: Coding, table: NamedColumns, note: Note) -> list[int]:
    """Where each of the coding's columns is in the table."""
    missing = [name for name in coding.headings if name not in table.names]
    if not missing:
        return [table.place_of(name) for name in coding.headings]
    if not table.header and len(table.names) == len(coding.columns):
        note(f"Without a header, the columns are taken for {listing(coding.headings)}, in order.")
        return list(range(len(table.names)))
    found = listing(table.names) if table.header else f"{len(table.names):,} without a header"
    raise InputError(
        f"the model needs the column{'s' * (len(missing) > 1)} {listing(missing)}, "
        f"but this table has {found}"
    )


def levels_in(table: NamedColumns, coding: Coding, places: list[int]) -> Ints:
    """The level of every cell in those `places`, or GAP, (rows, columns)."""
    levels = np.empty((len(table.body), len(places)), np.int64)
    for found, column, place in zip(levels.T, coding.columns, places, strict=True):
        cells = table.cells(place)
        level_of = {cell: _level(table, place, column, cell) for cell in dict.fromkeys(cells)}
        found[:] = [level_of[cell] for cell in cells]
    return levels


def _level(table: NamedColumns, place: int, column: CodedColumn, cell: str) -> int:
    if is_gap(cell):
        return GAP
    number = number_in(cell)
    if column.cuts:
        if number is None:
            raise table.fault(place, cell, f"expected a number, but found {quoted(cell)}")
        return sum(cut < number for cut in column.cuts)
    value = composed(cell) if number is None else number_text(number)
    if value not in column.values:
        cause = f"the model never saw {quoted(cell)}; it knows {listing(column.values)}"
        raise table.fault(place, cell, cause)
    return column.values.index(value)
