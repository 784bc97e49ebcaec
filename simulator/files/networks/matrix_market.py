"""Matrix Market files, through SciPy."""

import io
import itertools
import re
from array import array
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.io import mminfo, mmread

from simulator.errors import InputError
from simulator.files.error_messages import quoted
from simulator.files.networks.edge_lists import checked_size
from simulator.files.networks.line_stream import LineStream, each_line
from simulator.files.networks.terms import Terms
from simulator.files.networks.text_form import TextForm

_WHOLE = r"-?\d+"
_REAL = r"-?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?"


def _parse(text: str) -> Terms:
    written = io.BytesIO()
    written.write(f"{next(each_line(text))[1]}\n".encode())
    numbers = array("q")  # in the file, of the lines that follow
    for number, line in _body(text):
        written.write(f"{line}\n".encode())
        numbers.append(number)
    content = written.getvalue()
    try:
        rows, columns, count, layout, field, symmetry = mminfo(io.BytesIO(content))
    except (ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"the Matrix Market header is damaged ({error})") from None
    if rows != columns or field == "complex" or symmetry not in ("general", "symmetric"):
        raise InputError(
            "expected a square matrix of real weights, general or symmetric; this one is "
            f"{rows:,} × {columns:,}, {field} and {symmetry}"
        )
    size = checked_size(numbers[0], rows)
    if layout == "array" and symmetry == "symmetric":
        count = size * (size + 1) // 2
    if count != len(numbers) - 1:  # SciPy would take the memory for whatever is announced
        raise InputError(
            f"line {numbers[0]} announces {count:,} entries, "
            f"but the file holds {len(numbers) - 1:,}"
        )
    _check_entries(itertools.islice(_body(text), 1, None), layout, field)
    try:
        matrix = sparse.coo_array(mmread(io.BytesIO(content)))
    except (ValueError, OverflowError, RuntimeError) as error:
        place = re.match(r"Line (\d+): (.*)", str(error))
        if place and 2 <= int(place[1]) <= len(numbers) + 1:
            number = numbers[int(place[1]) - 2]
            raise InputError(f"line {number}: {place[2].lower()}") from None
        raise InputError(f"the Matrix Market file is damaged ({error})") from None
    first, second = matrix.row.astype(np.int64), matrix.col.astype(np.int64)
    terms = Terms(first, second, matrix.data.astype(float), size, "weights")
    if field == "pattern":
        terms = replace(terms, form="max-cut")
    if symmetry == "symmetric":
        return terms.only(first >= second)
    return replace(terms, whole_matrix=True)


def _body(text: str) -> LineStream:
    return (numbered for numbered in each_line(text) if not numbered[1].startswith("%"))


def _check_entries(lines: LineStream, layout: str, field: str) -> None:
    """SciPy reads a value as far as it can, so that it would take "2,5" for 2."""
    place = [r"\d+", r"\d+"] if layout == "coordinate" else []
    value = [] if field == "pattern" else [_WHOLE if "integer" in field else _REAL]
    entry = re.compile(r"[ \t]+".join(place + value), re.ASCII)
    for number, line in lines:
        if not entry.fullmatch(line):
            raise InputError(f"line {number}: {quoted(line)} is no {field} entry of a matrix")


MATRIX_MARKET = TextForm(
    "Matrix Market", _parse, suffixes=(".mtx",), signature=re.compile(r"\A\s*%%?MatrixMarket")
)
