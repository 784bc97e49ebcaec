"""Pictures drawn in text, with # or X or as grids of digits, rewritten as one line a picture."""

import re
from collections import Counter
from itertools import pairwise

from simulator.errors import InputError
from simulator.files.read_options import ReadOptions
from simulator.files.tables.printed_arrays import Rewritten
from simulator.files.text_decoding import Lines

_INK = "#Xx*@█■●+Oo"  # of two of these without any paper, the earlier is on
_PAPER = "._-·□○░"
_ART = re.compile(f"[{re.escape(_INK + _PAPER)}? ]+")
_BIT = r"(?:[-+−]?1|0|\?)(?:\.0*)?"
_GRID = re.compile(rf"\s*(?:[01?]{{3,}}|{_BIT}(?:[\s,;]+{_BIT}){{2,}})[\s,;]*")
_NUMBERS = re.compile(r"[^#]*?\d[\s,;|]+[-+−]?\d|\s*(?:[01]{4,}|-?\d+\.\d+)\s*$")
_LEAST_SIDE = 3
_EXAMINED_LINES = 300
_LINE_BY_LINE = "to read each line as a pattern, give --read skip=none"

_Block = list[tuple[int, list[str]]]  # the cells of a picture's rows, each with its line


def drawn_pictures(lines: Lines, options: ReadOptions, labelled: bool = True) -> Rewritten | None:
    """The pictures that blank lines or captions set apart, or None for any other text. With
    `labelled`, any captions follow the pixels as labels."""
    as_they_stand = options.skip == "none"
    if art := _art_rows(lines):
        if as_they_stand:
            return Rewritten(_joined(art), ",")
        return _pictures(_blocks(art), lines, labelled)
    if as_they_stand or options.form not in ("auto", "patterns") or options.examples != "rows":
        return None
    first = _blocks(_grid_rows(lines[:_EXAMINED_LINES]))
    if len(first) < 2 or min(map(len, first[:2])) < _LEAST_SIDE:
        return None
    rows = _grid_rows(lines)
    blocks = _blocks(rows)
    width = len(rows[0][1])
    others = [line for _, line in lines if not _GRID.fullmatch(line) and not line.startswith("#")]
    if any(len(cells) != width for _, cells in rows) or any(_is_row(o, width) for o in others):
        return None  # a table with a header, or with a fault that its reader will name
    if len(set(map(len, blocks))) > 1 and not others:
        note = "The blocks of lines differ in height, so each line is a pattern, not each block."
        return Rewritten(_joined(rows), ",", notes=(note,))
    captioned = len(lines) - len(rows) >= len(blocks)
    if len(blocks[0]) < width and not captioned and options.width is None:
        # Letters and digits are square or tall, whereas a list of patterns is often in groups.
        note = f"Each line is a pattern; if each block is a picture, give --read width={width}."
        return Rewritten(_joined(rows), ",", notes=(note,))
    return _pictures(blocks, lines, labelled)


def _is_row(line: str, width: int) -> bool:
    """Whether a line is a table's header or a mistyped row, rather than a caption."""
    mostly_bits = 2 * sum(map(line.count, "01")) >= max(width, len(line), 3)
    several_cells = re.search(r"\w[,;\t]\w", line) or len(_cells(line)) == width
    return mostly_bits or bool(several_cells or _NUMBERS.match(line))


def _joined(rows: _Block) -> Lines:
    return [(number, ",".join(cells)) for number, cells in rows]


def _cells(line: str) -> list[str]:
    return re.findall(r"[^\s,;]+", line)


def _grid_rows(lines: Lines) -> _Block:
    """The lines of three or more bits."""
    rows = [(number, _cells(line)) for number, line in lines if _GRID.fullmatch(line)]
    return [(number, list(cells[0]) if len(cells) == 1 else cells) for number, cells in rows]


def _art_rows(lines: Lines) -> _Block:
    """The lines that are drawn with characters, as 0, 1 and ?; none unless the text is art."""
    first = [line for _, line in lines[:_EXAMINED_LINES]]
    others = [line for line in first if not _ART.fullmatch(line)]
    drawn = len(first) - len(others)
    if drawn < _LEAST_SIDE or drawn <= len(others) or any(map(_NUMBERS.match, others)):
        return []
    captioned = any(len(line.strip()) == 1 and line.strip().isalpha() for line in others)
    art = [(number, line.rstrip()) for number, line in lines if _ART.fullmatch(line)]
    if captioned:  # by letters, among which X and O look like rows
        starts = {b for (a, _), (b, _) in pairwise([(-1, ""), *lines]) if b > a + 1}
        art = [(n, line) for n, line in art if not (n in starts and line in ("X", "O"))]
    used = set("".join(line for _, line in art))
    inks = [ink for ink in _INK if ink in used]
    paper = used & set(_PAPER)
    if not inks:
        return []
    if len(inks) + len(paper) > 2:
        listing = " ".join([*inks, *sorted(paper)])
        raise InputError(f"a drawing needs one character for on and one for off; found {listing}")
    if paper or len(inks) == 2:  # then spaces only set the pixels apart
        art = [(number, line.replace(" ", "")) for number, line in art]
    else:
        width = max(len(line) for _, line in art)
        margin = min(len(line) - len(line.lstrip()) for _, line in art)
        art = [(number, line.ljust(width)[margin:]) for number, line in art]
    values = {inks[0]: "1", "?": "?"}
    return [(number, [values.get(mark, "0") for mark in line]) for number, line in art]


def _blocks(rows: _Block) -> list[_Block]:
    """The runs of rows on consecutive lines."""
    starts = [k for k in range(len(rows)) if not k or rows[k][0] != rows[k - 1][0] + 1]
    return [rows[start:end] for start, end in pairwise([*starts, len(rows)])]


def _pictures(blocks: list[_Block], lines: Lines, labelled: bool) -> Rewritten:
    height = Counter(map(len, blocks)).most_common(1)[0][0]
    width = Counter(len(cells) for block in blocks for _, cells in block).most_common(1)[0][0]
    for block in blocks:
        if len(block) != height:
            raise InputError(
                f"line {block[0][0]}: this picture has {len(block):,} rows, but the others have "
                f"{height:,}; {_LINE_BY_LINE}"
            )
        for number, cells in block:
            if len(cells) != width:
                raise InputError(
                    f"line {number} has {len(cells):,} pixels, but the others have {width:,}"
                )
    drawn = {number for block in blocks for number, _ in block}
    others = {number: line.strip("#: \t") for number, line in lines if number not in drawn}
    rows = [
        (block[0][0], ",".join(cell for _, cells in block for cell in cells)) for block in blocks
    ]
    notes = [f"Each block of {height} lines is read as one picture; {_LINE_BY_LINE}."]
    captions = _captions(blocks, others) if labelled else []
    if captions:
        names = [others.pop(number).replace('"', "'") for number in captions]
        rows = [(n, f'{row},"{name}"') for (n, row), name in zip(rows, names, strict=True)]
        notes.append("The pictures' captions are taken for their labels.")
    if others:
        notes.append(f"Lines that are not drawn are left out, the first being line {min(others)}.")
    return Rewritten(rows, ",", (height, width), tuple(notes))


def _captions(blocks: list[_Block], others: dict[int, str]) -> list[int]:
    """The numbers of the lines just above the pictures, or just below, if each has one."""
    above = [block[0][0] - 1 for block in blocks]
    below = [block[-1][0] + 1 for block in blocks]
    sides = (below, above) if len(blocks) > 1 else ()
    return next((side for side in sides if all(others.get(number) for number in side)), [])
