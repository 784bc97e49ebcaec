"""How one way of writing a network as text is declared."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from simulator.boltzmann.problem import Problem
from simulator.files.networks.terms import Terms
from simulator.files.text_decoding import Lines


@dataclass(frozen=True)
class TextForm:
    """One form of network text, and how it is recognised.

    One of its `suffixes`, or its `signature` in the start of the text, settles the form. Only if no
    form is settled so is `resembles` asked, with the first lines that are not blank.
    `parse` gives `Terms` where the options have a say in what the numbers stand for.
    """

    name: str
    parse: Callable[[str], Problem | Terms]
    suffixes: tuple[str, ...] = ()
    signature: re.Pattern[str] | None = None
    resembles: Callable[[Lines], bool] | None = None
