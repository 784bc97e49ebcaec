"""The documents that one tab lists below its prepared scenes, under titles that differ."""

import itertools
from collections.abc import Collection, Iterator

from gui.documents.document import Document


class Listing:
    def __init__(self, scene_titles: Collection[str]) -> None:
        self.scene_titles = scene_titles
        self.documents: list[Document] = []

    def add(self, document: Document, remark: str = "") -> None:
        """List `document`, or give it a new title if it is listed already."""
        others = [other for other in self.documents if other is not document]
        taken = {*self.scene_titles, *(other.title for other in others)}
        titles = _titles(document, remark, others)
        document.title = next(title for title in titles if title not in taken)
        if document not in self.documents:
            self.documents.append(document)

    def remove(self, document: Document) -> None:
        if document in self.documents:
            self.documents.remove(document)

    def keep(self, document: Document) -> None:
        """Make `document` stay in the list when it is no longer on show."""
        if not document.listed:
            document.listed = True
            self.add(document, document.remark)

    def show(self, document: Document) -> None:
        """Give the document on show an entry, unless a prepared scene's entry stands for it."""
        if document.listed:
            if document not in self.documents:
                self.add(document)
        elif document.name in self.scene_titles or document.in_lesson:
            self.remove(document)
            document.title = document.name
        else:
            self.add(document, "new run")

    def drop_copies_of(self, document: Document) -> None:
        """A file that is opened again takes the place of its unchanged entry."""
        for other in self.documents[:]:
            if other.source and other.source == document.source and not other.changed:
                self.remove(other)


def _titles(document: Document, remark: str, others: list[Document]) -> Iterator[str]:
    name = document.name
    if remark:
        yield f"{name} ({remark})"
    else:
        yield name
        if document.source and all(other.source != document.source for other in others):
            yield f"{name} (in {document.source.parent.name})"
    for number in itertools.count(2):
        yield f"{name} ({remark} {number})" if remark else f"{name} ({number})"
