"""CSV and any other text, in a file, from a pipe or pasted."""

from simulator.boltzmann.problem import Problem
from simulator.files.data_source import Source
from simulator.files.formats.base import Content
from simulator.files.formats.table_base import TABLE_CORRECTIONS, TableReader
from simulator.files.networks.registry import problem_in_text
from simulator.files.tables.csv_reader import Table, split_table


class TextReader(TableReader):
    """A delimited table, or a network in one of the forms in `networks.registry`."""

    name = "text"
    corrections = ("use", *TABLE_CORRECTIONS)

    @classmethod
    def recognises(cls, source: Source) -> bool:
        """Text has no signature, so it takes whatever no other format has claimed."""
        return True

    def read_table(self, trim: bool) -> Table:
        table = split_table(self.source.text, self.options, trim)
        del self.source.text  # a large one takes as much memory as its lines
        return table

    def problem(self) -> Problem:
        return problem_in_text(self.source.text, self.source.suffix) or super().problem()

    def guess_content(self) -> Content:
        return problem_in_text(self.source.text, self.source.suffix) or super().guess_content()
