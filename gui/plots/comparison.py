"""What a plot or a histogram knows of the runs that it shows together."""

import re
from collections.abc import Collection
from typing import NamedTuple

from gui import theme
from simulator.runs.run_facts import RunFacts, labels_of

PINNED_OPACITY = 0.3
_MOST_HALL_FACTS = 2


class RunLabels(NamedTuple):
    """A label is empty if there is no such run, or nothing to tell it from."""

    own: str = ""
    twin: str = ""
    pinned: str = ""


def run_labels(
    own: RunFacts | None, twin: RunFacts | None, is_pinned: bool, pinned: RunFacts | None
) -> RunLabels:
    """A pin from an old file has no facts."""
    if not (twin or is_pinned):
        return RunLabels()
    if own is None:
        return RunLabels("this run", "", "pinned")
    labels = labels_of([own, twin] if twin else [own], pinned)
    kept = "pinned"
    if theme.look.hall:
        kept = "before"
        labels = _brief(labels)
    pin = f"{kept}: {labels[-1]}" if pinned else kept if is_pinned else ""
    return RunLabels(labels[0], labels[1] if twin else "", pin)


def _brief(labels: list[str]) -> list[str]:
    """The first few facts of each, with a choice by its name alone, if they still differ."""
    brief = [
        ", ".join(re.sub(r"^[A-Z][^:]*: ", "", f) for f in label.split(", ")[:_MOST_HALL_FACTS])
        for label in labels
    ]
    return brief if len(set(brief)) == len(set(labels)) else labels


def twin_colour(taken: Collection[str]) -> str:
    """A colour that stands out from those `taken` by the original."""
    return next((role for role in ("negative", "cyan") if role not in taken), "olive")
