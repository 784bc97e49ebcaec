"""The cells of an xlsx workbook, as text. Formulas give their stored values and are never run."""

import warnings
import zipfile
from pathlib import Path
from typing import Any

from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.progress import report
from simulator.files.read_options import ReadOptions
from simulator.files.tables.csv_reader import Row, Table, table_of, without_padding
from simulator.files.tables.header_detection import cell_value
from simulator.files.text_decoding import MOST_BYTES

_MOST_CELLS = 30_000_000


def read_workbook(path: Path, options: ReadOptions, trim: bool = True) -> Table:
    """The chosen sheet, or else the only one with values. `trim` is as in `split_table`."""
    with zipfile.ZipFile(path) as archive:
        if sum(item.file_size for item in archive.infolist()) > MOST_BYTES:
            raise InputError(f"unpacked, the workbook exceeds the limit of {MOST_BYTES >> 30} GB")
    sheets = _sheets(path, options.sheet)
    filled = [name for name, rows in sheets.items() if _has_values(rows)]
    if len(filled) > 1:
        listing = ", ".join(f"{k + 1}: {quoted(n)}" for k, n in enumerate(sheets) if n in filled)
        raise InputError(
            f"several sheets hold values ({listing}); choose the sheet when opening it, "
            "or give --read sheet=N"
        )
    if not filled:
        raise InputError("no sheet holds any values; formulas need their results saved with them")
    rows = sheets[filled[0]]
    if not trim:
        width = max(len(row.cells) for row in rows)
        rows = [Row(row.line, row.cells + [""] * (width - len(row.cells))) for row in rows]
    return table_of(rows, options, "\t", trim)


def _has_values(rows: list[Row]) -> bool:
    """Whether a sheet holds data. A sheet of notes may have a number or two in it."""
    cells = [cell for row in rows[:200] for cell in row.cells if cell]
    return 3 * sum(cell_value(cell) is not None or cell == "?" for cell in cells) > len(cells)


def _sheets(path: Path, chosen: int | None) -> dict[str, list[Row]]:
    import openpyxl  # slow to import, and seldom needed

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            if chosen and chosen > len(sheets):
                raise InputError(f"there is no sheet {chosen}; the workbook has {len(sheets)}")
            if chosen:
                sheets = [sheets[chosen - 1]]
            return {sheet.title: _rows(sheet) for sheet in sheets}
        except InputError:
            raise
        except Exception as error:  # openpyxl lets through whatever its parsers raise
            raise InputError(f"the workbook is damaged ({str(error)[:80]})") from None


def _rows(sheet: Any) -> list[Row]:
    expected = sheet.max_row or 1
    rows = []
    cells = 0
    sheet.reset_dimensions()  # some programs write a wrong size, which would cut the table short
    for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        cells += len(values) + 1
        if cells > _MOST_CELLS:
            raise InputError(
                f"the sheet exceeds the limit of {_MOST_CELLS:,} cells; save it as CSV"
            )
        if texts := without_padding([_as_text(value) for value in values]):
            rows.append(Row(line, texts))
        report(min(1, line / expected))
    return rows


def _as_text(value: object) -> str:
    """A cell's value as text. A fraction gets an exponent, so that no later rule takes its point
    for a separator of thousands."""
    if value is None:
        return ""
    if isinstance(value, float) and value % 1:
        return f"{value:.17e}"
    return str(value).strip()
