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
    "gan": "Points for a GAN",
    "mixture": "Points for EM",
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
        FormField("Skip columns", "Their numbers, such as 1, 5; or “none” to keep row numbers."),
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

    @property
    def skipped(self) -> set[int]:
        """The columns named in `skip`, counted from 0."""
        return {int(word) - 1 for word in re.findall(r"\d+", self.skip)}
