"""Arrays as NumPy, pandas, R and MATLAB print them, rewritten as plain lines of cells."""

import re
from decimal import Decimal
from typing import NamedTuple

from simulator.errors import InputError
from simulator.files.text_decoding import Lines
from simulator.files.value_parsing import parse_number

# Any "W = np.array(" before the first bracket, and any ", dtype=int8);" after the last.
_OPENING = re.compile(r"\s*(?:[\w.]+\s*=\s*)?(?:[\w.]+\(\s*)?(?=[\[(][\s\[(]*[-+−.\d?TFNn'\"])")
_CLOSING = re.compile(r"(?:,\s*\w+=[^\[\]]*)?[\s);,]*")
_TOKEN = re.compile(r"[\[\]()]|[^\[\]()]+")
_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_R_ROW = re.compile(r"\s*\[(\d+),\]")
_R_COLUMNS = re.compile(r"(\s*\[,\d+\])+\s*")
_R_VECTOR = re.compile(r"\s*\[(\d+)\]\s+(?=\S)")
_MATLAB_COLUMNS = re.compile(r"\s*Columns? \d+( (through|and) \d+)?:?\s*")
_MATLAB_FACTOR = re.compile(r"\s*(1\.0+e[+-]\d{1,3})\s*\*\s*")
_PANDAS_FOOTER = re.compile(r"\[\d+ rows x \d+ columns\]|((Name|Length): .*, )?dtype: \w+")
_ELLIPSIS = re.compile(r"(?<![^\s,\[])\.\.\.?(?![^\s,\]])|\[ reached ")
_FENCE = re.compile(r"^[ \t]*```.*$", re.MULTILINE)
_EXAMINED_LINES = 20
_FULL_LINE = range(58, 76)  # characters, when NumPy wraps at 75


class Rewritten(NamedTuple):
    """Text as `lines` of cells, each with its number in the file. `separator` is None for spaces,
    and `shape` is that of a picture, if each line is one."""

    lines: Lines
    separator: str | None = None
    shape: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()


def without_fences(text: str) -> tuple[str, tuple[str, ...]]:
    """The text inside a Markdown code fence, on the same lines, and a note of any left outside."""
    if "```" not in text:
        return text, ()
    parts = _FENCE.split(text.replace("\r\n", "\n").replace("\r", "\n"))
    if len(parts) < 3:
        return "".join(parts), ()
    prose = any(part.strip() for part in parts[::2])
    parts[::2] = ["\n" * part.count("\n") for part in parts[::2]]
    return "".join(parts), ("The text outside the code fence is left out.",) if prose else ()


def is_bracketed(text: str) -> bool:
    """Whether the text is lists in brackets, as Python and MATLAB write them."""
    opening = _OPENING.match(text)
    if not opening or _R_ROW.match(text) or re.match(r"\s*\[1\][ \t]+[^\s\[]", text):
        return False
    return any(_CLOSING.fullmatch(text, end + 1) for end in map(text.rfind, "])") if end > 0)


def printed_array(text: str, lines: Lines) -> Rewritten | None:
    """The cells of a printed array, or None for any other text. `lines` are those of `text`."""
    if is_bracketed(text):
        return _from_brackets(text)
    first = [line for _, line in lines[:_EXAMINED_LINES]]
    if any(_R_ROW.match(line) or _R_COLUMNS.fullmatch(line) for line in first):
        return _from_r_matrix(_complete(lines))
    if any(_R_VECTOR.match(line) for line in first[:2]):
        return _from_r_vectors(_complete(lines))
    if any(_MATLAB_COLUMNS.fullmatch(line) or _MATLAB_FACTOR.fullmatch(line) for line in first):
        return _from_matlab(lines)
    if lines and (_PANDAS_FOOTER.fullmatch(lines[-1][1].strip()) or first[0].endswith("  \\")):
        return _from_pandas(_complete(lines))
    return None


def _complete(lines: Lines) -> Lines:
    """Refuses a print-out that leaves values out."""
    for number, line in lines:
        if _ELLIPSIS.search(line):
            raise InputError(
                f"line {number}: this print-out leaves values out; write the whole array to a "
                "file, with savetxt, to_csv or write.csv"
            )
    return lines


def _from_brackets(text: str) -> Rewritten:
    """Each innermost list is a row. In lists three deep, each list of rows is a picture."""
    text = _SCALAR.sub(r"\1", text.replace("\r\n", "\n").replace("\r", "\n"))
    opening = _OPENING.match(text)
    start = opening.end() if opening else 0
    end = (text.rfind("]") if text[start] == "[" else text.rfind(")")) + 1
    line = text.count("\n", 0, start) + 1
    rows: Lines = []
    heights: list[int] = []  # of the lists of rows
    opened: list[int] = []  # the number of rows before each open bracket
    deepest = 0
    previous = ""
    for match in _TOKEN.finditer(text, start, end):
        token = match[0]
        if token in "[(":
            opened.append(len(rows))
            deepest = max(deepest, len(opened))
        elif token in "])":
            if not opened:
                raise InputError(f"line {line}: a bracket is closed that was never opened")
            before = opened.pop()
            if len(opened) == 1 and deepest == 3:
                heights.append(len(rows) - before)
        elif previous in "[(" and text[match.end()] in "])":
            rows += _rows_in_list(token, line, alone=match.span() == (start + 1, end - 1))
        elif stray := re.sub(r"(np\.)?array|[\s,;]", "", token):
            _complete([(line, token)])
            raise InputError(f"line {line}: {stray[:20]!r} stands outside the rows' brackets")
        line += token.count("\n")
        previous = token
    if opened or deepest > 3:
        fault = "a bracket is never closed" if opened else "the lists are more than three deep"
        raise InputError(f"line {line}: {fault}")
    return _as_pictures(_complete(rows), heights) if heights else Rewritten(_complete(rows), ",")


def _rows_in_list(content: str, line: int, alone: bool) -> Lines:
    """A list that is `alone` may be MATLAB's, whose rows end at semicolons or with their lines.
    One long list is wrapped too, but then its lines end in commas, or are as full as NumPy's."""
    pieces = content.strip("\n").split("\n")[:-1]
    wrapped = all(piece.rstrip().endswith(",") or len(piece) in _FULL_LINE for piece in pieces)
    if not alone or (wrapped and ";" not in content):
        return [(line, ",".join(_cells(content)))]
    rows = []
    for piece in re.sub(r"\.\.\.[ \t]*\n", "\v", content).split("\n"):
        rows += [(line, ",".join(_cells(row))) for row in piece.split(";") if row.strip()]
        line += 1 + piece.count("\v")
    return rows


def _cells(row: str) -> list[str]:
    cells = re.findall(r"""'[^']*'|"[^"]*"|[^\s,]+""", row)
    return ["nan" if cell == "None" else cell.replace("'", '"') for cell in cells]


def _as_pictures(rows: Lines, heights: list[int]) -> Rewritten:
    height = heights[0]
    widths = {row.count(",") + 1 for _, row in rows}
    if len(set(heights)) > 1 or len(widths) != 1 or sum(heights) != len(rows):
        raise InputError("the lists are three deep, as pictures are, but differ in size")
    pictures = [
        (rows[k][0], ",".join(row for _, row in rows[k : k + height]))
        for k in range(0, len(rows), height)
    ]
    return Rewritten(pictures, ",", (height, widths.pop()))


def _side_by_side(blocks: list[Lines]) -> Lines:
    """The blocks of columns into which a wide matrix was wrapped, joined again."""
    blocks = [block for block in blocks if block]
    for block in blocks:
        if len(block) != len(blocks[0]):
            raise InputError(
                f"line {block[0][0]}: these columns have {len(block):,} lines, "
                f"but the first have {len(blocks[0]):,}"
            )
    return [
        (parts[0][0], " ".join(part for _, part in parts)) for parts in zip(*blocks, strict=True)
    ]


def _from_r_matrix(lines: Lines) -> Rewritten:
    """Drops the marks [1,] and [,1], and keeps any names that stand in their place."""
    blocks: list[Lines] = [[]]
    named_columns = not any(_R_COLUMNS.fullmatch(line) for _, line in lines[:_EXAMINED_LINES])
    for number, line in lines:
        mark = _R_ROW.match(line)
        if line.startswith(">"):  # the prompt
            continue
        if not mark and (named_columns or _R_COLUMNS.fullmatch(line)):
            blocks.append([(number, line)] if named_columns else [])
        elif mark:
            blocks[-1].append((number, line[mark.end() :]))
        else:  # each block repeats the rows' names
            blocks[-1].append((number, line if len(blocks) <= 2 else _after_name(line)))
    return Rewritten(_side_by_side(blocks))


def _after_name(line: str) -> str:
    return "".join(line.split(None, 1)[1:])


def _from_r_vectors(lines: Lines) -> Rewritten:
    """Each [1] starts a row, which goes on at [26] or wherever it was wrapped."""
    rows: list[tuple[int, list[str]]] = []
    for number, line in lines:
        mark = _R_VECTOR.match(line)
        if mark and rows and int(mark[1]) == len(rows[-1][1]) + 1:
            rows[-1][1].extend(line[mark.end() :].split())
        elif mark and mark[1] == "1":
            rows.append((number, line[mark.end() :].split()))
        elif not line.startswith(">"):
            raise InputError(f"line {number} does not continue the vector that R printed")
    return Rewritten([(number, " ".join(cells)) for number, cells in rows])


def _from_matlab(lines: Lines) -> Rewritten:
    """Applies a common factor such as "1.0e+03 *", and joins "Columns 1 through 7" to the rest."""
    blocks: list[Lines] = [[]]
    factor = Decimal(1)
    for number, line in lines:
        if common := _MATLAB_FACTOR.fullmatch(line):
            factor = Decimal(common[1])
        elif _MATLAB_COLUMNS.fullmatch(line):
            blocks.append([])
        elif not line.startswith(">>") and not line.rstrip().endswith("="):
            blocks[-1].append((number, " ".join(_times(cell, factor) for cell in line.split())))
    return Rewritten(_side_by_side(blocks))


def _times(cell: str, factor: Decimal) -> str:
    value = parse_number(cell)
    return cell if value is None or factor == 1 else f"{Decimal(repr(value)) * factor:e}"


def _from_pandas(lines: Lines) -> Rewritten:
    """A Series, or a DataFrame that has a footer or was wrapped with backslashes."""
    footer = lines[-1][1].strip()
    if _PANDAS_FOOTER.fullmatch(footer):
        lines = lines[:-1]
    if "dtype" in footer:
        values = [(number, _after_name(line)) for number, line in lines]
        return Rewritten(values, notes=("The index of the Series is left out.",))
    blocks: list[Lines] = [[]]
    for number, line in lines:
        if line.startswith(" "):
            blocks.append([(number, line.rstrip().removesuffix("\\"))])
        else:  # each block repeats the index
            blocks[-1].append((number, line if len(blocks) <= 2 else _after_name(line)))
    return Rewritten(_side_by_side(blocks))
