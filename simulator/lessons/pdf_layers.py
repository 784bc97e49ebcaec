"""Laying pages of a lecturer's PDF under those of a handout, so that both stay lines and text."""

import io
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

from simulator.lessons.decks import opened_pdf


class Underlay(NamedTuple):
    """Pages count from 0."""

    under: int
    pdf: bytes
    page: int
    box: tuple[float, float, float, float]  # left, top, width and height, in points


def with_underlays(pdf: bytes, underlays: Sequence[Underlay]) -> bytes:
    if not underlays:
        return pdf
    by_page = defaultdict(list)
    for underlay in underlays:
        by_page[underlay.under].append(underlay)
    with ExitStack() as opened:
        document = opened.enter_context(opened_pdf(pdf))
        covers = opened.enter_context(opened_pdf(pdf))
        sources = {
            each: opened.enter_context(opened_pdf(each)) for each in {u.pdf for u in underlays}
        }
        for place, own in by_page.items():
            width, height = document.get_page_size(place)
            document.del_page(place)
            page = document.new_page(width, height, index=place)
            for underlay in own:
                _stamp(document, page, sources[underlay.pdf], underlay.page, underlay.box)
            _stamp(document, page, covers, place, (0, 0, width, height))
            page.gen_content()
        file = io.BytesIO()
        document.save(file)
    return file.getvalue()


def _stamp(
    document: Any, page: Any, source: Any, number: int, box: tuple[float, float, float, float]
) -> None:
    import pypdfium2

    left, top, width, height = box
    across, down = source.get_page_size(number)
    stamp = source.page_as_xobject(number, document).as_pageobject()
    scaled = pypdfium2.PdfMatrix().scale(width / across, height / down)
    stamp.transform(scaled.translate(left, page.get_height() - top - height))
    page.insert_obj(stamp)
