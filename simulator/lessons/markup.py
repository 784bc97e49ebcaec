r"""The mathematics in a lesson's texts: where it is, its lines, and our own four commands.

\term[colour]{target}{LaTeX}   stands for a neuron, an edge, a bar, or a term of its own name
\mark{LaTeX}                   the part that this line changes
\cancel{LaTeX}                 struck out
\val[digits]{quantity}         a number from the running model; a + before the digits signs it
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from simulator.errors import InputError, require_choice
from simulator.files.export.typesetting import FormulaLayout, grouped, layout_of
from simulator.lessons.targets import KINDS, ScreenTarget

COLOURS = ("positive", "negative", "clamped", "free", "heat", "accent", "cyan", "olive", "muted")
# As in Pandoc, so that "$5 or $6" is no mathematics.
_MATHS = re.compile(r"(?<!\\)\$(?![\s$])((?:\\.|[^$\\])+?)(?<!\s)\$(?!\d)")
_TOKEN = re.compile(
    r"\\(?:begin|end)\s*\{[^{}]*\}|\\left\b|\\right\b|\\\\(?:\[\d\w*\])?|\\.|.", re.S
)
_ALIGNED = re.compile(r"\\(?:begin|end)\s*\{(?:align|aligned|gather|gathered|split|equation)\*?\}")
_COMMAND = re.compile(r"\\(term|mark|cancel|val)(?![A-Za-z])\s*(?:\[([^\]]*)\])?\s*")
_MOST_DEPTH = 20


class Span(NamedTuple):
    """One use of our commands. Its group in the layout is its place in the list, from 1."""

    command: str
    parent: int  # the group that it lies in, or 0
    target: ScreenTarget | None = None
    colour: str = ""
    text: str = ""  # a value, as it is written


class Value(NamedTuple):
    """A live number, as a text asks for it."""

    quantity: str
    digits: int = 4
    signed: bool = False


class Formula(NamedTuple):
    layout: FormulaLayout
    spans: list[Span]


Writer = Callable[[Value], str]


def split_text(text: str) -> list[str]:
    r"""Words and LaTeX in turn, beginning with words. \$ is a dollar sign."""
    parts = _MATHS.split(text)
    return [part if place % 2 else part.replace(r"\$", "$") for place, part in enumerate(parts)]


def _split_outside(latex: str, separator: str) -> list[str]:
    """Split at a token, but not inside braces or an environment such as a matrix."""
    parts = [""]
    depth = 0
    for token in _TOKEN.findall(latex):
        if token.startswith(separator) and depth == 0:
            parts.append("")
            continue
        parts[-1] += token
        if token.startswith(("{", r"\begin", r"\left")):
            depth += 1
        elif token.startswith(("}", r"\end", r"\right")):
            depth -= 1
    return parts


def rows_of(formula: str) -> list[tuple[str, ...]]:
    """A formula's lines. Each is one part or, if it has an &, the two on either side of that."""
    rows: list[tuple[str, ...]] = []
    for line in _split_outside(_ALIGNED.sub("", formula), "\\\\"):
        left, *right = _split_outside(line, "&")
        if line.strip():
            rows.append((left.strip(), " ".join(right).strip()) if right else (left.strip(),))
    return rows


def _argument(latex: str, command: str) -> tuple[str, str]:
    """What is in the braces that `latex` begins with, and what follows them."""
    depth = 0
    for token in _TOKEN.finditer(latex := latex.lstrip()):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0 and token[0] == "}":
            return latex[1 : token.start()], latex[token.end() :]
        if depth <= 0:
            break
    raise InputError(f"\\{command} lacks an argument in braces")


def _value(quantity: str, option: str) -> Value:
    if not re.fullmatch(r"\+?[1-9]?", option):
        raise InputError(f"\\val[{option[:20]}] must give 1 to 9 digits, a +, or both")
    return Value(" ".join(quantity.split()), int(option.lstrip("+") or 4), "+" in option)


def _term(name: str, colour: str, parent: int) -> Span:
    is_target = len(name.split()) > 1 and name.split()[0] in KINDS
    target = ScreenTarget.parse(name) if is_target else ScreenTarget.of("term", name.strip())
    if colour:
        require_choice("a term's colour", colour, COLOURS)
    return Span("term", parent, target, colour or (name if name in COLOURS else ""))


def _expanded(latex: str, write: Writer, spans: list[Span], parent: int, depth: int) -> str:
    """Plain LaTeX, with a group for each of our commands, which is added to `spans`."""
    if depth > _MOST_DEPTH:
        raise InputError("this LaTeX is nested too deeply")
    plain = ""
    while found := _COMMAND.search(latex):
        command = found[1]
        option = found[2] or ""
        plain += latex[: found.start()]
        body, latex = _argument(latex[found.end() :], command)
        if command == "val":
            spans.append(Span(command, parent, text=write(_value(body, option))))
            # All digits are equally wide, so one layout serves every number of this form.
            form = re.sub(r"\d", "0", spans[-1].text)
            plain += grouped(f"\\text{{{form}}}", len(spans))
            continue
        if command == "term":
            spans.append(_term(body, option, parent))
            body, latex = _argument(latex, command)
        else:
            spans.append(Span(command, parent))
        group = len(spans)
        plain += grouped(_expanded(body, write, spans, group, depth + 1), group)
    return plain + latex


def typeset(latex: str, inline: bool, write: Writer = lambda _: "0") -> Formula:
    spans: list[Span] = []
    if not latex.strip():
        return Formula(FormulaLayout((0, 0, 0, 0), (), ()), spans)
    return Formula(layout_of(_expanded(latex, write, spans, 0, 0), inline), spans)


def latex_in(text: str = "", formula: str = "") -> Iterator[tuple[str, bool]]:
    """Each piece of LaTeX in a text and in a formula, and whether it is inline."""
    for latex in split_text(text)[1::2]:
        yield latex, True
    for row in rows_of(formula):
        yield from ((part, False) for part in row if part)


def quantities_in(latex: str) -> list[str]:
    quantities = []

    def note(value: Value) -> str:
        quantities.append(value.quantity)
        return ""

    _expanded(latex, note, [], 0, 0)
    return quantities
