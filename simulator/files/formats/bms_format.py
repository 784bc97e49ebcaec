"""Saved experiments. They are only recognised here: `runs.saving` restores them."""

from pathlib import Path

from simulator.files.data_source import Source
from simulator.files.formats.base import Reader
from simulator.files.saved.bms_archive import MANIFEST


class SavedRunReader(Reader):
    name = "a saved experiment"

    @classmethod
    def recognises(cls, source: Source) -> bool:
        if source.is_zip:
            return MANIFEST in source.zip_members
        return source.is_file and source.suffix == ".bms"  # to be reported as damaged

    def saved_run(self) -> Path:
        return self.source.paths[0]
