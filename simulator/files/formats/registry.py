"""The registry of readers. To add a format, subclass `Reader` in a new module and list it here."""

from collections.abc import Sequence
from pathlib import Path

from simulator.files.data_source import Source
from simulator.files.formats.array_format import ArrayReader
from simulator.files.formats.base import Reader
from simulator.files.formats.bms_format import SavedRunReader
from simulator.files.formats.coded_table import CodedTableReader
from simulator.files.formats.image_format import ImageReader
from simulator.files.formats.matlab_format import MatlabReader
from simulator.files.formats.refused_formats import RefusedReader
from simulator.files.formats.table_base import TableReader
from simulator.files.formats.text_format import TextReader
from simulator.files.formats.workbook_format import OpenDocumentReader, WorkbookReader

# The first reader that recognises a source reads it. Most go by content, since suffixes are often
# wrong or missing.
READERS: tuple[type[Reader], ...] = (
    RefusedReader,
    MatlabReader,
    ImageReader,
    OpenDocumentReader,
    SavedRunReader,
    WorkbookReader,
    ArrayReader,  # takes any other zip
    TextReader,  # takes anything, so it stays last
)


def reader_for(source: Source) -> Reader:
    """A reader of `source`, in the format that it is recognised as."""
    reader_class = next(reader for reader in READERS if reader.recognises(source))
    reader = reader_class(source, reader_for)
    if not CodedTableReader.recognises(source):
        return reader
    if isinstance(reader, TableReader):
        return CodedTableReader(reader)
    source.add_note(f"The setting for bits is for tables, and this is {reader.name}.")
    return reader


def can_read_together(paths: Sequence[Path]) -> bool:
    """Whether some format makes one source of these several paths."""
    return any(reader.reads_together(paths) for reader in READERS)
