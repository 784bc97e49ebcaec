"""The CSV reader: splitting delimited text into a table of cells."""

import csv
import io
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from simulator.errors import InputError
from simulator.files.progress import report
from simulator.files.read_options import ReadOptions
from simulator.files.tables.decimal_marks import decimal_marks, without_thousands_separators
from simulator.files.tables.drawn_pictures import drawn_pictures
from simulator.files.tables.headings import LABEL_HEADINGS, counts_up
from simulator.files.tables.printed_arrays import Rewritten, printed_array, without_fences
from simulator.files.text_decoding import Lines, numbered_lines
from simulator.files.value_parsing import parse_number

_LARGE_CHARACTERS = 1 << 20  # characters, above which a text is split a block at a time
_SAMPLED_LINES = 100
_BLOCK_CHARACTERS = 1 << 18
_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "space": None}
_MARKS = {"point": {"."}, "comma": {","}}
_VOTES = ({"y": "yes", "n": "no"}, {"t": "true", "f": "false"})
_VOTE_LETTERS = frozenset("ynYNtfTF")
_SPELT_OUT = {"yes", "no", "true", "false", "?", ""}
_MOST_HEADING_ROWS = 3
_QUOTED = re.compile(r'"([^"]*)"|(\S+)')

_Item = TypeVar("_Item")


def sampled(rows: list[_Item]) -> list[_Item]:
    """Some of the rows, the same each time. Even steps could miss all but one of the labels."""
    places = random.Random(0).sample(range(len(rows)), min(len(rows), _SAMPLED_LINES))
    return [rows[k] for k in sorted(places)]


class Row(NamedTuple):
    """The cells of one row, and the number of its line in the file."""

    line: int
    cells: list[str]


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of cells, as text. Of a large text, only the first `rows` are split, and `unsplit` holds
    its other lines.

    `margin` counts the empty columns cut from the left, and `marks` are the decimal marks. Readers
    add to `notes` whatever they leave out or assume, after the `splitting_notes`. If the rows were
    drawn or cut as pictures, `shape` is that of one.
    """

    rows: list[Row]
    options: ReadOptions = field(default_factory=ReadOptions)
    unsplit: Lines = field(default_factory=list)
    separator: str | None = None
    margin: int = 0
    marks: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    shape: tuple[int, int] | None = None
    splitting_notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.rows) + len(self.unsplit)

    def blocks(self) -> Iterator[Lines]:
        """The unsplit lines, a few milliseconds' work at a time."""
        stride = max(1, _BLOCK_CHARACTERS // (len(self.unsplit[0][1]) + 40)) if self.unsplit else 1
        for first in range(0, len(self.unsplit), stride):
            report(first / len(self.unsplit))
            yield self.unsplit[first : first + stride]

    def split(self, lines: Lines) -> list[Row]:
        """Some of the unsplit lines as rows, treated as the first rows were."""
        rows = _split_lines(lines, self.separator)
        rows = [row for row in rows if any(row.cells) and not _is_comment(row)]
        rows = _without_thousands_separators(rows, self.marks)
        # A value in the margin stays, so that its row is reported as too long.
        return [
            row if any(row.cells[: self.margin]) else Row(row.line, row.cells[self.margin :])
            for row in rows
        ]

    def sample_of_unsplit(self) -> list[Row]:
        """Some rows from all through the unsplit lines, which may be sorted."""
        return self.split(sampled(self.unsplit))

    def whole(self) -> "Table":
        """The table with every line split."""
        unsplit = [row for block in self.blocks() for row in self.split(block)]
        return replace(self, rows=self.rows + unsplit, unsplit=[])


def split_table(
    text: str, options: ReadOptions | None = None, trim: bool = True, drawings: bool = False
) -> Table:
    """The rows that hold anything, without comment lines (#) and wholly empty outer columns.
    Without `trim`, empty cells count: those columns stay, and so do rows of separators alone.
    With `drawings`, each picture that is drawn in the text becomes one row.
    """
    options = options or ReadOptions()
    text, notes = without_fences(text)
    lines = numbered_lines(text, strip=False)
    lazy = trim and len(text) > _LARGE_CHARACTERS and options.examples == "rows"
    rewritten = printed_array(text, lines)
    if drawings and not rewritten and not options.bits:
        rewritten = drawn_pictures(lines, options, labelled=trim)
    if rewritten:
        table = _rewritten_table(rewritten, options, trim, lazy)
        notes += rewritten.notes
    else:
        separator = _SEPARATORS.get(options.separator, _guess_separator(text, lines, trim))
        if lazy and not any(line.count('"') % 2 for _, line in lines):  # a cell may span lines
            table = _table_of_lines(lines, options, separator, trim, lazy)
        else:
            rows = _with_whole_header(_split(text, separator), lines, separator)
            table = table_of(rows, options, separator, trim)
    return replace(table, notes=list(notes), splitting_notes=notes)


def _table_of_lines(
    lines: Lines, options: ReadOptions, separator: str | None, trim: bool, lazy: bool
) -> Table:
    count = _SAMPLED_LINES if lazy else len(lines)
    rows = _split_lines(lines[:count], separator)
    if _vote_columns(rows, options):  # these are spelt out in split rows only
        rows += _split_lines(lines[count:], separator)
        count = len(lines)
    table = table_of(_with_whole_header(rows, lines, separator), options, separator, trim)
    return replace(table, unsplit=lines[count:])


def _rewritten_table(rewritten: Rewritten, options: ReadOptions, trim: bool, lazy: bool) -> Table:
    lines, separator, shape, _ = rewritten
    settled: dict[str, object] = {"decimal": "point"}
    if separator and options.header == "auto" and lines and '"' not in lines[0][1]:
        settled["header"] = "no"  # [1, 2, 3] does not number any columns
    if shape:
        pixels = shape[0] * shape[1]
        labels = pixels + 1 if lines[0][1].count(",") >= pixels else None
        settled |= {"header": "no", "skip": "none", "examples": "rows", "labels": labels}
    table = _table_of_lines(lines, options.model_copy(update=settled), separator, trim, lazy)
    return replace(table, shape=shape or table.shape)


def _with_whole_header(rows: list[Row], lines: Lines, separator: str | None) -> list[Row]:
    """Mends two kinds of header: savetxt's, which is a comment, and that of R's write.table or of a
    printed DataFrame, which has no cell above the rows' names."""
    rows = [row for row in rows if row.cells]
    if len(rows) < 2:
        return rows
    (line, header), *body = rows
    width = len(body[0].cells)
    if _is_comment(rows[0]):
        names = " ".join(header)[1:].split() if separator is None else [header[0][1:], *header[1:]]
        names = [name.strip() for name in names]
        plain = all(re.fullmatch(r"[^\W\d]\w*", name) for name in names)
        telling = width > 1 and (separator or LABEL_HEADINGS.intersection(names))
        over_numbers = parse_number(body[0].cells[0]) is not None
        is_header = header[0].startswith("#") and plain and telling and over_numbers
        return [Row(line, names), *body] if is_header and len(names) == width else rows
    above, below = (text for _, text in lines[:2]) if len(lines) > 1 else ("", "")
    if separator is None and len(header) >= width and above.startswith("  "):
        header = re.split(r"\s{2,}", above.strip())  # names with spaces in them
    if len(header) != width - 1 or not all(header) or any(len(r.cells) != width for r in body):
        return rows
    names = [row.cells[0] for row in body]
    marked = above[:1] == below[:1] == '"' or (above[:2] == "  " and below[:1] != " ")
    numbered = width > 2 and len(body) > 2 and counts_up(names)
    distinct = len(set(names)) == len(names) and not any(re.search(r"\d[.,]\d", n) for n in names)
    worded = counts_up(header) or all(parse_number(cell) is None for cell in header)
    is_header = worded and (numbered or (marked and distinct))
    return [Row(line, ["", *header]), *body] if is_header else rows


def _guess_separator(text: str, lines: Lines, trim: bool) -> str | None:
    """The separator in the last lines, which hold data rather than titles, or None for spaces.

    A comma comes after the semicolon and the tab, since next to those it is a decimal comma.
    """
    last = [line for _, line in lines[-200:] if not line.lstrip().startswith("#")][-2:]
    ending = re.sub(r'"[^"]*"', "", "".join(line.strip() if trim else line for line in last))
    if not trim and "\t" in text[-2000:].rstrip("\r\n"):
        ending += "\t"  # a row of tabs alone is not among `lines`
    return next((mark for mark in ";\t|," if mark in ending), None)


def table_of(
    rows: list[Row], options: ReadOptions, separator: str | None, trim: bool = True
) -> Table:
    """A table of rows that are already split. `trim` is as in `split_table`."""
    rows = [row for row in rows if any(row.cells) or (len(row.cells) > 1 and not trim)]
    rows = [row for row in rows if not _is_comment(row)]
    if not rows:
        raise InputError("there are no rows of values")
    seen = decimal_marks({cell for row in rows for cell in row.cells})
    marks = _MARKS.get(options.decimal) or seen or ({".", ","} if separator == ";" else set())
    rows = _without_thousands_separators(rows, marks)
    margin = 0
    if trim:
        rows, margin = _without_empty_columns(rows)
    if options.examples == "columns":
        rows = _transposed(rows)
    rows = _with_votes_spelt_out(rows, options)
    shape = None
    if trim and options.width and (pictures := _cut_into_squares(rows, options.width)):
        rows = pictures
        shape = (options.width, options.width)
    return Table(rows, options, separator=separator, margin=margin, marks=marks, shape=shape)


def _vote_columns(rows: list[Row], options: ReadOptions) -> dict[int, dict[str, str]]:
    """The columns that hold y and n, or t and f, each with the words that these stand for."""
    if options.bits:  # words stay as they are written, and f may well be female
        return {}
    sample = rows[: 2 * _SAMPLED_LINES]
    columns = {}
    lettered = {k for row in sample for k, cell in enumerate(row.cells) if cell in _VOTE_LETTERS}
    for column in lettered - {(options.labels or 0) - 1}:
        cells = ["".join(row.cells[column : column + 1]).lower() for row in sample]
        for words in _VOTES:
            others = [k for k, c in enumerate(cells) if c not in words and c not in ("?", "")]
            votes = sum(cell in words for cell in cells)
            at_top = len(others) <= _MOST_HEADING_ROWS and others == list(range(len(others)))
            if votes > (0 if at_top else 2 * len(others)) and "label" not in cells:
                columns[column] = words
    return columns


def _with_votes_spelt_out(rows: list[Row], options: ReadOptions) -> list[Row]:
    """Only a whole column shows that y means yes, since y and n are common headings too."""
    if len(rows) < 2 or not (columns := _vote_columns(rows, options)):
        return rows

    def spelt_out(row: Row) -> Row:
        cells = [columns.get(k, {}).get(cell.lower(), cell) for k, cell in enumerate(row.cells)]
        return Row(row.line, cells)

    first = spelt_out(rows[0])
    is_header = any(cell not in _SPELT_OUT for k, cell in enumerate(first.cells) if k in columns)
    return [rows[0] if is_header else first, *map(spelt_out, rows[1:])]


def _cut_into_squares(rows: list[Row], width: int) -> list[Row]:
    """One long line as several square pictures, if it divides into them."""
    if len(rows) != 1 or width < 2:
        return []
    line, cells = rows[0]
    if len(cells) == 1 and re.fullmatch("[01]+", cells[0]):
        cells = list(cells[0])
    size = width**2
    if len(cells) % size or len(cells) == size:
        return []
    return [Row(line, cells[k : k + size]) for k in range(0, len(cells), size)]


def _without_empty_columns(rows: list[Row]) -> tuple[list[Row], int]:
    """The rows without their empty outer columns, and how many were cut from the left."""
    # A title may stand to the left of its table.
    wide = [row for row in rows if sum(map(bool, row.cells)) > 1] or rows
    margin = min(next(k for k, cell in enumerate(row.cells) if cell) for row in wide)
    end = max(len(without_padding(row.cells)) for row in rows)
    trimmed = []
    for row in rows:
        start = 0 if any(row.cells[:margin]) else margin
        trimmed.append(Row(row.line, row.cells[start:end]))
    return trimmed, margin


def without_padding(cells: list[str]) -> list[str]:
    """The cells up to the last one that is not empty."""
    return cells[: next((k for k in range(len(cells), 0, -1) if cells[k - 1]), 0)]


def _split(text: str, separator: str | None, lines_above: int = 0) -> list[Row]:
    if separator is None:
        return [
            Row(
                lines_above + number,
                ["".join(cell) for cell in _QUOTED.findall(line)] if '"' in line else line.split(),
            )
            for number, line in numbered_lines(text)
        ]
    source = io.StringIO(text, newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return [Row(lines_above + reader.line_num, [c.strip() for c in cells]) for cells in reader]
    except csv.Error as error:
        line = lines_above + reader.line_num
        raise InputError(f"line {line}: broken quoting ({error})") from None


def _split_lines(lines: Lines, separator: str | None) -> list[Row]:
    return [row for number, line in lines for row in _split(line, separator, number - 1)]


def _without_thousands_separators(rows: list[Row], marks: set[str]) -> list[Row]:
    return [
        Row(
            line,
            [
                without_thousands_separators(cell, marks, line) if len(cell) > 4 else cell
                for cell in cells
            ],
        )
        for line, cells in rows
    ]


def _transposed(rows: list[Row]) -> list[Row]:
    """Columns as rows, without any titles above them."""
    width = len(without_padding(rows[-1].cells))
    start = next(
        k for k, row in enumerate(rows) if len(without_padding(row.cells)) >= min(2, width)
    )
    columns = range(max(len(row.cells) for row in rows[start:]))
    transposed = [
        Row(k + 1, ["".join(row.cells[k : k + 1]) for row in rows[start:]]) for k in columns
    ]
    return [row for row in transposed if any(row.cells)]


def _is_comment(row: Row) -> bool:
    """Whether a row is a comment, or the line by which a spreadsheet names its separator. A lone
    "#" heads a column of row numbers, and "#N/A" is a failed formula that must be reported, not
    skipped."""
    first = row.cells[0]
    if first == "#":
        return not any(cell.isalnum() for cell in row.cells[1:2]) or len(row.cells) == 1
    return first.startswith("sep=") or bool(re.match(r"#(?![A-Z/]+[0!?A]+$)", first))
