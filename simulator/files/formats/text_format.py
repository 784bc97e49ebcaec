"""CSV and any other text, in a file, from a pipe or pasted."""

from simulator.boltzmann.problem import Problem
from simulator.files.data_source import Source
from simulator.files.formats.base import Content
from simulator.files.formats.table_base import NETWORK_FORMS, TABLE_CORRECTIONS, TableReader
from simulator.files.networks.registry import problem_in
from simulator.files.tables.csv_reader import Table, split_table
from simulator.files.tables.printed_arrays import is_bracketed
from simulator.files.text_decoding import EncodingError


class TextReader(TableReader):
    """A delimited table, or a network in one of the forms in `networks.registry`."""

    name = "text"
    corrections = ("use", *TABLE_CORRECTIONS, "encoding")

    @classmethod
    def recognises(cls, source: Source) -> bool:
        """Text has no signature, so it takes whatever no other format has claimed."""
        return True

    def read_table(self, trim: bool) -> Table:
        table = split_table(self.source.text, self.options, trim, drawings=True)
        del self.source.text  # a large one takes as much memory as its lines
        return table

    def problem(self) -> Problem:
        return self._written_problem() or super().problem()

    def guess_content(self) -> Content:
        if self.options.form in NETWORK_FORMS:
            return self.problem()
        return self._written_problem() or super().guess_content()

    def _written_problem(self) -> Problem | None:
        """The problem, if the text is in a form that only networks have."""
        try:
            text = self.source.text
        except EncodingError:
            self.source.corrections = ("encoding",)
            raise
        if self.source.suffix == ".json" and is_bracketed(text):
            return None  # lists of numbers, as json.dump writes an array
        return problem_in(self.source)
