"""Making steps of a deck's pages, and moving a lesson on to a new version of its deck."""

import difflib
import hashlib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from simulator.files.progress import report
from simulator.lessons.decks import Deck
from simulator.lessons.schema import Lesson, Step

_LEAST_LIKENESS = 0.5  # of two pages' words, for them to be versions of one page
_THUMBNAIL_PIXELS = 48


def is_deck_file(path: str | Path) -> bool:
    """A picture may be data too, so only a PDF is taken for slides unasked."""
    return str(path).lower().endswith(".pdf")


def lesson_of_deck(path: Path) -> Lesson:
    """A step for each page of a PDF, or one for a picture."""
    deck = Deck.read(path)
    steps = [Step(slide=path.name, page=page) for page in range(1, deck.pages + 1)]
    return Lesson(title=path.stem, step=steps, decks={path.name: deck})


def file_name_of(slide: str) -> str:
    return PurePosixPath(slide).name


def with_decks_renamed(lesson: Lesson, names: Mapping[str, str]) -> Lesson:
    steps = [s.model_copy(update={"slide": names.get(s.slide, s.slide)}) for s in lesson.steps]
    decks = {names.get(name, name): deck for name, deck in lesson.decks.items()}
    return lesson.model_copy(update={"steps": steps, "decks": decks})


class Renewal(NamedTuple):
    lesson: Lesson
    summary: str


def with_new_version(lesson: Lesson, name: str, deck: Deck) -> Renewal:
    """The lesson with `deck` in place of the one of that `name`.

    Pages are matched by what is on them, so each demonstration stays with its page. A new page
    gets a step after those of the page before it. A step whose page is gone is dropped, unless it
    holds some of the lecturer's work; then only its slide goes.
    """
    old = lesson.decks.get(name)
    used = {step.page for step in lesson.steps if step.slide == name}
    matches = _matches(old, deck) if old else {page: page for page in used if page <= deck.pages}
    steps: list[Step] = []
    dropped = orphaned = 0
    for step in lesson.steps:
        if step.slide != name:
            steps.append(step)
        elif step.page in matches:
            steps.append(step.model_copy(update={"page": matches[step.page]}))
        elif step == Step(slide=name, page=step.page):
            dropped += 1
        else:
            title = step.title or f"Was on page {step.page}"
            steps.append(step.model_copy(update={"slide": "", "page": 1, "title": title}))
            orphaned += 1
    added = sorted(set(range(1, deck.pages + 1)) - set(matches.values()))
    for page in added:
        steps.insert(_place_for(page, steps, name), Step(slide=name, page=page))
    summary = f"{file_name_of(name)} is renewed. Pages added: {len(added)}; removed: {dropped}."
    if orphaned:
        summary += f" Steps that lost their page, and keep all else: {orphaned}."
    decks = {**lesson.decks, name: deck}
    return Renewal(lesson.model_copy(update={"steps": steps, "decks": decks}), summary)


def _place_for(page: int, steps: list[Step], name: str) -> int:
    """Before the deck's next step after the preceding page, and so after that page's
    demonstrations."""
    own = [(place, step.page) for place, step in enumerate(steps) if step.slide == name]
    earlier = [(number, place) for place, number in own if number < page]
    after = max(earlier)[1] if earlier else -1
    return next((place for place, _ in own if place > after), len(steps))


def _contents_of(deck: Deck, done: float) -> list[str]:
    """Each page's words or, without any, a digest of how it looks."""
    contents = []
    for page in range(1, deck.pages + 1):
        report(done + page / deck.pages / 2)
        words = deck.text_of(page)
        looks = b"" if words else deck.render(page, _THUMBNAIL_PIXELS).tobytes()
        contents.append(words or hashlib.sha256(looks).hexdigest())
    return contents


def _matches(old: Deck, new: Deck) -> dict[int, int]:
    """The new page of each old one that is still there, both counted from 1: first those that are
    unchanged, then those most alike, and then any that were rewritten where they stood."""
    before, after = _contents_of(old, 0), _contents_of(new, 0.5)
    blocks = difflib.SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    matches = {a + k: b + k for a, b, size in blocks for k in range(size)}
    words = [[set(text.split()) for text in contents] for contents in (before, after)]
    taken = set(matches.values())
    pairs = [
        (-len(ours & theirs) / len(ours | theirs), abs(a - b), a, b)
        for a, ours in enumerate(words[0])
        if a not in matches
        for b, theirs in enumerate(words[1])
        if b not in taken
    ]
    for unlikeness, _, a, b in sorted(pairs):
        if -unlikeness >= _LEAST_LIKENESS and a not in matches and b not in taken:
            matches[a] = b
            taken.add(b)
    for a in range(len(before)):
        b = matches.get(a - 1, -1 if a == 0 else len(after)) + 1
        if a not in matches and b < len(after) and b not in taken:
            matches[a] = b
            taken.add(b)
    return {a + 1: b + 1 for a, b in matches.items()}
