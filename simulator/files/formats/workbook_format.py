"""Spreadsheets: xlsx is read, and OpenDocument is refused by its name."""

import re
import zipfile
from dataclasses import replace

from simulator.arrays import Floats
from simulator.errors import InputError
from simulator.files.data_source import Source
from simulator.files.formats.base import Reader
from simulator.files.formats.table_base import TABLE_CORRECTIONS, TableReader
from simulator.files.tables.csv_reader import Row, Table
from simulator.files.tables.patterns import bits_and_gaps_in, bits_in
from simulator.files.tables.xlsx_reader import read_workbook

_FORMULA_WITHOUT_RESULT = re.compile(rb"</f>(<v ?/>|<v></v>)?</c>")


class WorkbookReader(TableReader):
    name = "an xlsx workbook"
    corrections = ("use", "sheet", *TABLE_CORRECTIONS)

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return any(member.startswith("xl/") for member in source.zip_members)

    def read_table(self, trim: bool) -> Table:
        return read_workbook(self.source.paths[0], self.options, trim)

    def bits_and_gaps(self) -> tuple[Floats, tuple[str, ...] | None]:
        """A sheet's rows stop at their last value, and a formula that was saved without its result
        looks like an empty cell. The first is a gap, and the second a fault."""
        table = self.table
        with zipfile.ZipFile(self.source.paths[0]) as archive:
            sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
            if any(_FORMULA_WITHOUT_RESULT.search(archive.read(name)) for name in sheets):
                return bits_in(table)
        width = max(len(row.cells) for row in table.rows)
        rows = [Row(line, cells + [""] * (width - len(cells))) for line, cells in table.rows]
        return bits_and_gaps_in(replace(table, rows=rows))


class OpenDocumentReader(Reader):
    """Reads nothing, but says what to do."""

    name = "an OpenDocument sheet"

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return "content.xml" in source.zip_members

    def refusal(self) -> InputError:
        return InputError("OpenDocument sheets are not read; save it as xlsx or CSV")
