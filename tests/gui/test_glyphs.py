"""Whatever the bundled fonts lack, each system would draw in a font of its own, or as a box."""

import ast
import html
import re
import tomllib

import pytest
from latex2mathml.converter import convert
from latex2mathml.symbols_parser import convert_symbol
from PySide6.QtCore import QByteArray
from PySide6.QtGui import QRawFont

from simulator.files.bundled import ASSETS
from simulator.files.export.typesetting import maths_font
from simulator.lessons.markup import latex_in
from tests.support import ROOT

# Characters that are looked for in files or written to them, and never drawn.
NOT_DRAWN = {
    "drawn_pictures.py": "█░",
    "value_parsing.py": "－．０１２３４５６７８９",
    "vector_files.py": "\ufffd\ufffe\uffff",
}


@pytest.fixture(scope="module")
def fonts(qapp):
    texts = [QRawFont(str(path), 12) for path in (ASSETS / "fonts").glob("*.otf")]
    assert texts
    return {"text": texts, "maths": [QRawFont(QByteArray(maths_font()), 12)]}


def lacking(fonts, text):
    drawn = {each for each in text if each.isprintable()}
    return {each for each in drawn if not all(font.supportsCharacter(ord(each)) for font in fonts)}


def strings_in(source):
    """All but the docstrings."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    values = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
    return [value for value in values if isinstance(value, str)]


def texts_in(value, key=""):
    """Each string of a TOML file, with its key."""
    if isinstance(value, dict):
        for name, each in value.items():
            yield key, name
            yield from texts_in(each, name)
    elif isinstance(value, list):
        for each in value:
            yield from texts_in(each, key)
    elif isinstance(value, str):
        yield key, value


def symbols_of(latex):
    return html.unescape(re.sub("<[^>]*>", "", convert(latex)))


def test_a_missing_glyph_is_noticed(fonts):
    assert lacking(fonts["text"], "xᵀWx ≈ ρ⁺") == {"ᵀ"}
    assert lacking(fonts["maths"], symbols_of(r"\sum_i \text{✗}")) == {"✗"}


def test_the_fonts_have_every_character_in_the_source(fonts):
    missing = {}
    for path in [*(ROOT / "gui").rglob("*.py"), *(ROOT / "simulator").rglob("*.py")]:
        source = path.read_text(encoding="utf-8")
        makes_formulas = re.search(r"widgets\.formula import .*(Piece|latex|\()", source)
        if source.isascii() and not makes_formulas and not re.search(r"\\[NuU]", source):
            continue
        strings = strings_in(source)
        found = lacking(fonts["text"], "".join(strings)) - set(NOT_DRAWN.get(path.name, ""))
        if makes_formulas:
            commands = re.findall(r"\\[a-zA-Z]+", " ".join(strings))
            symbols = "".join(chr(int(convert_symbol(name) or "20", 16)) for name in commands)
            found |= lacking(fonts["maths"], "".join(strings) + symbols)
        if found:
            missing[path.name] = found
    assert missing == {}


def test_the_fonts_have_every_character_in_scenes_lessons_and_the_glossary(fonts):
    missing = {}
    formulas = 0
    for path in ASSETS.rglob("*.toml"):
        for key, text in texts_in(tomllib.loads(path.read_text(encoding="utf-8"))):
            is_formula = key in ("formula", "line", "derivation")
            found = lacking(fonts["maths" if is_formula else "text"], text)
            if path.parent.name == "lessons":
                for latex, _ in latex_in(formula=text) if is_formula else latex_in(text=text):
                    found |= lacking(fonts["maths"], symbols_of(latex))
                    formulas += 1
            if found:
                missing[path.name, text] = found
    assert missing == {}
    assert formulas > 100
