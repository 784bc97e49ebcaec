"""Where a lesson's file keeps its slides: within itself, or as files in its own folder."""

import base64
import binascii
from pathlib import Path, PurePosixPath, PureWindowsPath

from simulator.errors import InputError
from simulator.files.error_messages import naming, quoted
from simulator.files.export.writing import replacing
from simulator.lessons.decks import Deck
from simulator.lessons.schema import Lesson
from simulator.lessons.slides import file_name_of, with_decks_renamed

_FOLDER = "slides"


def find_deck(name: str, embedded: dict[str, str], folder: Path) -> Deck:
    """`embedded` is the file's table of decks in base 64, and `folder` is the file's."""
    if name not in embedded:
        return Deck.read(_path_within(folder, name))
    with naming(name):
        try:
            return Deck.of(base64.b64decode(embedded[name]))
        except (binascii.Error, ValueError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError("its copy in this lesson is damaged") from None


def _path_within(folder: Path, name: str) -> Path:
    """A lesson may come from anyone, so it reaches nothing outside its folder, even by a link.
    It is judged as every system would read it."""
    as_windows = PureWindowsPath(name)
    leaves = as_windows.anchor or ".." in as_windows.parts or "\0" in name or ":" in name
    path = folder.joinpath(*as_windows.parts)
    try:
        leaves = leaves or not path.resolve().is_relative_to(folder.resolve())
    except (OSError, RuntimeError):  # a loop of links
        leaves = True
    if leaves:
        raise InputError(f"{quoted(name)} is outside the lesson's folder; copy it in there")
    return path


def _used_decks(lesson: Lesson) -> dict[str, Deck]:
    used = {step.slide for step in lesson.steps}
    return {name: deck for name, deck in lesson.decks.items() if name in used}


def embedding_decks(lesson: Lesson) -> tuple[Lesson, dict[str, str]]:
    """The lesson with plain names for its decks, and those in base 64."""
    names: dict[str, str] = {}
    decks = _used_decks(lesson)
    for name in decks:
        plain = PurePosixPath(file_name_of(name))
        while str(plain) in names.values():
            plain = plain.with_stem(f"{plain.stem}-2")
        names[name] = str(plain)
    encoded = {names[n]: base64.encodebytes(deck.contents).decode() for n, deck in decks.items()}
    return with_decks_renamed(lesson, names), encoded


def keeping_decks_in(folder: Path, lesson: Lesson) -> Lesson:
    """The lesson with its decks as files under `folder`. Each is written only once, so that a
    draft can be saved at every keystroke."""
    names = {}
    for name, deck in _used_decks(lesson).items():
        portable = "".join(
            "-" if letter in '<>:"\\|?*' else letter for letter in file_name_of(name)
        )
        names[name] = f"{_FOLDER}/{deck.digest}/{portable}"
        path = folder / names[name]
        if not path.is_file():
            with naming(path):
                path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as scratch:
                scratch.write_bytes(deck.contents)
    return with_decks_renamed(lesson, names)
