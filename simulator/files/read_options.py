"""How a file is to be read, where the user knows better than the readers' guesses."""

import re
from typing import Annotated, Literal

from pydantic import Field, field_validator

from simulator.parameters import FormField, Parameters

Use = Literal["auto", "search", "learning", "recall", "repair", "stack", "gan", "mixture"]
USES: dict[str, str] = {
    "auto": "Automatic",
    "search": "Network weights",
    "learning": "Patterns to learn",
    "recall": "Hopfield memories",
    "repair": "Pictures to repair",
    "stack": "Data for RBMs",
    "gan": "Data for a GAN",
    "mixture": "Points for EM",
}
Form = Literal[
    "auto", "weights", "max-cut", "qubo", "spin-terms", "binary-terms", "points", "patterns"
]
FORMS: dict[str, str] = {
    "auto": "Automatic",
    "weights": "Weights",
    "max-cut": "Graph to cut",
    "qubo": "QUBO",
    "spin-terms": "Terms over ±1",
    "binary-terms": "Terms over 0/1",
    "points": "Points",
    "patterns": "Patterns",
}
_AUTOMATIC = {"auto": "Automatic"}


class ReadOptions(Parameters):
    """The corrections that the preview offers, and that `--read` takes."""

    use: Annotated[Use, FormField("Open as", "What the file holds, and so its tab.", USES)] = "auto"
    sheet: Annotated[
        Annotated[int, Field(ge=1, le=10**4)] | None,
        FormField("Sheet", "Its place in the workbook, from 1. Blank: the one with numbers in it."),
    ] = None
    separator: Annotated[
        Literal["auto", "comma", "semicolon", "tab", "space"],
        FormField(
            "Separator",
            "What stands between the values of a row.",
            _AUTOMATIC
            | {name: name.capitalize() for name in ("comma", "semicolon", "tab", "space")},
        ),
    ] = "auto"
    decimal: Annotated[
        Literal["auto", "point", "comma"],
        FormField(
            "Decimal mark",
            "The other mark then separates thousands.",
            _AUTOMATIC | {"point": "Point", "comma": "Comma"},
        ),
    ] = "auto"
    header: Annotated[
        Literal["auto", "yes", "no"],
        FormField(
            "First row",
            "Whether it names the columns.",
            _AUTOMATIC | {"yes": "Is a header", "no": "Is data"},
        ),
    ] = "auto"
    examples: Annotated[
        Literal["rows", "columns"],
        FormField(
            "Examples are", "Which way the table runs.", {"rows": "Rows", "columns": "Columns"}
        ),
    ] = "rows"
    labels: Annotated[
        Annotated[int, Field(ge=1, le=10**7)] | None,
        FormField("Label column", "Its number, from 1. Blank: any column headed “label”."),
    ] = None
    skip: Annotated[
        str,
        FormField("Skip columns", "Their numbers, such as 1, 5; or “none” to keep every column."),
    ] = ""
    width: Annotated[
        Annotated[int, Field(ge=1, le=10**5)] | None,
        FormField("Picture width", "In pixels. Images are scaled to it. Blank: automatic."),
    ] = None
    white: Annotated[
        Annotated[float, Field(gt=0)] | None,
        FormField("Fully on at", "The value that means on. Blank: 1, or 255 for grey levels."),
    ] = None
    polarity: Annotated[
        Literal["auto", "keep", "invert"],
        FormField(
            "Polarity",
            "Bright is on. Automatic inverts images that have a light background.",
            _AUTOMATIC | {"keep": "As it is", "invert": "Inverted"},
        ),
    ] = "auto"
    threshold: Annotated[
        Annotated[float, Field(ge=0, lt=1)] | None,
        FormField("Binarise above", "From 0 to 1. Blank: keep grey, or 0.5 where bits are needed."),
    ] = None
    asymmetry: Annotated[
        Literal["refuse", "average"],
        FormField(
            "If not symmetric",
            "A Boltzmann machine needs w_ji = w_ij.",
            {"refuse": "Refuse", "average": "Average"},
        ),
    ] = "refuse"
    form: Annotated[
        Form, FormField("Form", "What the numbers stand for, where the file does not say.", FORMS)
    ] = "auto"
    diagonal: Annotated[
        Literal["refuse", "drop", "biases"],
        FormField(
            "The diagonal",
            "What to do with a weight matrix's diagonal, since no unit connects to itself.",
            {"refuse": "Must be 0", "drop": "Drop it", "biases": "Holds the biases"},
        ),
    ] = "refuse"
    encoding: Annotated[
        str, FormField("Encoding", "Such as cp1250 or koi8-r. Blank: UTF-8, UTF-16 or Western.")
    ] = ""
    bits: Annotated[
        str,
        FormField(
            "Columns to bits",
            "How measured or named columns become bits: threshold, bins:4 or one-hot.",
        ),
    ] = ""
    cues: Annotated[
        str,
        FormField(
            "File of cues",
            "The path of rows for a Hopfield net to start from, with ? for a gap.",
            when={"use": ("recall",)},
        ),
    ] = ""

    @field_validator("skip")
    @classmethod
    def _lists_columns(cls, text: str) -> str:
        if not re.fullmatch(r"none|[\s,;]*([1-9]\d{0,6}([\s,;]+|$))*", text, re.ASCII):
            raise ValueError(f"expected column numbers such as 1, 5; got {text[:40]!r}")
        return text

    @field_validator("encoding")
    @classmethod
    def _names_an_encoding(cls, name: str) -> str:
        try:
            "".encode(name or "utf-8")
        except (LookupError, ValueError):
            raise ValueError(f"no text encoding is named {name[:40]!r}") from None
        return name

    @field_validator("bits")
    @classmethod
    def _names_a_coding(cls, text: str) -> str:
        if not re.fullmatch(r"|threshold|one-hot|bins:([2-9]|[1-9]\d)", text, re.ASCII):
            raise ValueError(
                f"expected threshold, one-hot, or bins:2 to bins:99; got {text[:40]!r}"
            )
        return text

    @property
    def skipped(self) -> set[int]:
        """The columns named in `skip`, counted from 0."""
        return {int(word) - 1 for word in re.findall(r"\d+", self.skip)}


# Readers give advice as the command line has it. The window and Python put it in their own terms.
_ADVICE = re.compile(r"(?P<verb>\b[Gg]ive )?--read (?P<key>[a-z]+)=(?P<value>[\w:-]+(?:\.\d+)?)")


def settings_named_in(text: str) -> list[str]:
    return [match["key"] for match in _ADVICE.finditer(text)]


def as_controls(text: str) -> str:
    """With "give --read form=qubo" as "set “Form” to “QUBO”"."""

    def in_words(match: re.Match[str]) -> str:
        field = ReadOptions.shown(match["key"])
        value = field.choices.get(match["value"], match["value"])
        is_example = match["value"].isupper()  # such as N
        if match["verb"]:
            verb = "Set" if match["verb"].istitle() else "set"
            return f"{verb} “{field.label}”" + ("" if is_example else f" to “{value}”")
        return f"“{field.label}”" if is_example else f"“{field.label}: {value}”"

    return _ADVICE.sub(in_words, text)


def as_keywords(text: str) -> str:
    """With "--read form=qubo" as "form='qubo'", for the functions that read files."""

    def as_keyword(match: re.Match[str]) -> str:
        value = match["value"]
        is_word = not (value.isupper() or value[0].isdigit())
        return f"{match['verb'] or ''}{match['key']}={repr(value) if is_word else value}"

    return _ADVICE.sub(as_keyword, text)
