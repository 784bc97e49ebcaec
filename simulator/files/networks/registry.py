"""The registry of network text. To add a form, declare a `TextForm` and list it here."""

from simulator.boltzmann.problem import Problem
from simulator.files.networks.edge_lists import BIQ_MAC, DIMOD_COO, G_SET, QBSOLV
from simulator.files.networks.network_json import NETWORK_JSON
from simulator.files.networks.text_form import TextForm
from simulator.files.text_decoding import numbered_lines

# Of two forms that fit equally well, the earlier one reads the text.
TEXT_FORMS: tuple[TextForm, ...] = (NETWORK_JSON, QBSOLV, DIMOD_COO, BIQ_MAC, G_SET)
_EXAMINED_CHARACTERS = 1 << 16


def problem_in_text(text: str, suffix: str) -> Problem | None:
    """The problem that `text` describes, or None if it is in none of the forms, as a table is."""
    form = _form_of(text[:_EXAMINED_CHARACTERS], suffix)
    return form.parse(text) if form else None


def _form_of(start: str, suffix: str) -> TextForm | None:
    for form in TEXT_FORMS:
        if suffix in form.suffixes or (form.signature and form.signature.search(start)):
            return form
    lines = numbered_lines(start)
    return next((form for form in TEXT_FORMS if form.resembles and form.resembles(lines)), None)
