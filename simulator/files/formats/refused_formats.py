"""Formats that are known but not read, so that each can be refused by its name."""

from simulator.files.data_source import Source
from simulator.files.formats.base import Reader


class RefusedReader(Reader):
    name = "a PDF document"

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return source.signature.startswith(b"%PDF-")
