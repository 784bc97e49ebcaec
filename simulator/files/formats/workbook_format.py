"""Spreadsheets: xlsx is read, and OpenDocument is refused by its name."""

from simulator.errors import InputError
from simulator.files.data_source import Source
from simulator.files.formats.base import Reader
from simulator.files.formats.table_base import TABLE_CORRECTIONS, TableReader
from simulator.files.tables.csv_reader import Table
from simulator.files.tables.xlsx_reader import read_workbook


class WorkbookReader(TableReader):
    name = "an xlsx workbook"
    corrections = ("use", "sheet", *TABLE_CORRECTIONS)

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return any(member.startswith("xl/") for member in source.zip_members)

    def read_table(self, trim: bool) -> Table:
        return read_workbook(self.source.paths[0], self.options, trim)


class OpenDocumentReader(Reader):
    """Reads nothing, but says what to do."""

    name = "an OpenDocument sheet"

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return "content.xml" in source.zip_members

    def refusal(self) -> InputError:
        return InputError("OpenDocument sheets are not read; save it as xlsx or CSV")
