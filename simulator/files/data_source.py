"""Where data comes from: a file, a folder, several images or pasted text."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from simulator.files.read_options import ReadOptions
from simulator.files.tables.csv_reader import Row, Table
from simulator.files.text_decoding import read_text
from simulator.files.zip_files import ZIP_SIGNATURE, open_zip, reporting_damage

_PASTED = "Pasted cells"
_SIGNATURE_BYTES = 128


class Source:
    """What is to be read and with which options, and a record of how the reading went.

    A source knows no format. `formats.registry.reader_for` finds its reader, and that reader fills
    in `corrections`, `table` and `notes`, which the preview shows even after a failure.
    """

    def __init__(
        self,
        paths: str | Path | Sequence[Path] = (),
        options: ReadOptions | None = None,
        pasted: str | None = None,
    ) -> None:
        self.paths = [Path(paths)] if isinstance(paths, str | Path) else list(paths)
        self.options = options or ReadOptions()
        self.pasted = pasted
        if len(self.paths) == 1:
            self.name = str(self.paths[0])
            self.title = self.paths[0].resolve().name
        else:
            self.name = f"{len(self.paths):,} images" if pasted is None else _PASTED
            self.title = self.name
        # The options worth correcting: none, until reading has got as far as they can matter.
        self.corrections: tuple[str, ...] = ()
        self.table: Table | None = None
        self._notes: list[str] = []

    def with_options(self, options: ReadOptions) -> "Source":
        """The same data, to be read afresh."""
        return Source(self.paths, options, self.pasted)

    @property
    def suffix(self) -> str:
        """The file's suffix in lower case, or "" for pasted text."""
        return self.paths[0].suffix.lower() if self.paths else ""

    @property
    def is_file(self) -> bool:
        """Whether this is one ordinary file, and not a folder, a pipe or pasted text. A missing
        file counts, so that opening it reports the cause."""
        return len(self.paths) == 1 and (self.paths[0].is_file() or not self.paths[0].exists())

    @cached_property
    def signature(self) -> bytes:
        """The first bytes of an ordinary file. Empty for a pipe, which can be read only once."""
        if not self.is_file:
            return b""
        with self.paths[0].open("rb") as file:
            return file.read(_SIGNATURE_BYTES)

    @property
    def is_zip(self) -> bool:
        return self.signature.startswith(ZIP_SIGNATURE)

    @cached_property
    def zip_members(self) -> list[str]:
        """The names in a zip file. Empty for anything else."""
        if not self.is_zip:
            return []
        with reporting_damage(), open_zip(self.paths[0]) as archive:
            return archive.namelist()

    @cached_property
    def text(self) -> str:
        """The whole text. Raises InputError for a binary or an empty file."""
        if self.pasted is not None:
            return self.pasted
        return read_text(self.paths[0], self.options.encoding, self.add_note)

    def add_note(self, note: str) -> None:
        self._notes.append(note)

    @property
    def notes(self) -> list[str]:
        """What the reader left out or assumed, each once."""
        table_notes = self.table.notes if self.table else []
        return list(dict.fromkeys([*table_notes, *self._notes]))

    @property
    def first_rows(self) -> list[Row]:
        """The rows of a table, as far as it could be split."""
        return self.table.rows if self.table else []
