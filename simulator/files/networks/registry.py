"""The registry of network text. To add a form, declare a `TextForm` and list it here."""

from typing import Protocol

from simulator.boltzmann.problem import Problem
from simulator.files.networks import bare_lists
from simulator.files.networks.dimod_json import DIMOD_JSON
from simulator.files.networks.edge_lists import BIQ_MAC, DIMACS, DIMOD_COO, G_SET, QBSOLV
from simulator.files.networks.matrix_market import MATRIX_MARKET
from simulator.files.networks.network_json import NETWORK_JSON
from simulator.files.networks.terms import MEANINGS, Terms, problem_of
from simulator.files.networks.text_form import TextForm
from simulator.files.read_options import ReadOptions
from simulator.files.text_decoding import numbered_lines

# Of two forms that fit equally well, the earlier one reads the text.
TEXT_FORMS: tuple[TextForm, ...] = (
    DIMOD_JSON,
    NETWORK_JSON,
    MATRIX_MARKET,
    QBSOLV,
    DIMACS,
    DIMOD_COO,
    BIQ_MAC,
    G_SET,
)
_EXAMINED_CHARACTERS = 1 << 16
_CORRECTIONS = ("use", "form", "diagonal")


class TextSource(Protocol):
    """What is needed of a `Source`."""

    options: ReadOptions
    corrections: tuple[str, ...]

    @property
    def text(self) -> str: ...

    @property
    def suffix(self) -> str: ...

    def add_note(self, note: str) -> None: ...


def problem_in(source: TextSource) -> Problem | None:
    """The problem that the text describes, or None if it is left to be read as a table."""
    options = source.options
    if options.form not in ("auto", *MEANINGS):
        return None
    form = _form_of(source.text[:_EXAMINED_CHARACTERS], source.suffix)
    if form is None:
        return _problem_in_rows(source)
    content = form.parse(source.text)
    if isinstance(content, Terms):
        if not content.declared:
            source.corrections = _CORRECTIONS + ("asymmetry",) * content.whole_matrix
        return problem_of(content, options, source.add_note)
    if options.form not in ("auto", "weights"):
        source.add_note(f"This is {form.name}, which holds weights, so it is read as that.")
    return content


def _form_of(start: str, suffix: str) -> TextForm | None:
    if start.lstrip().startswith("[") and suffix not in NETWORK_JSON.suffixes:
        return None  # a matrix as MATLAB or NumPy prints it
    for form in TEXT_FORMS:
        if suffix in form.suffixes or (form.signature and form.signature.search(start)):
            return form
    lines = numbered_lines(start)
    return next((form for form in TEXT_FORMS if form.resembles and form.resembles(lines)), None)


def _problem_in_rows(source: TextSource) -> Problem | None:
    """Rows without a header of their own are a problem only if they or the options say so."""
    options = source.options
    start = source.text[:_EXAMINED_CHARACTERS]
    rows = bare_lists.first_rows(start, options)
    chosen = options.form != "auto"
    if bare_lists.says_it_is_list(start, source.suffix, rows) or (
        chosen and bare_lists.is_list_shaped(rows)
    ):
        source.corrections = (*_CORRECTIONS, "header", "encoding")
        return problem_of(bare_lists.terms_in_list(source.text, options), options, source.add_note)
    if chosen and bare_lists.may_be_three_terms(rows):
        source.add_note(
            "Read as a 3 × 3 matrix; for a list, put the headings 'i j value' above it."
        )
    if not chosen and bare_lists.may_be_edges(rows):
        source.add_note("Read as a table; if each row is a graph's edge, give --read form=max-cut.")
    return None
