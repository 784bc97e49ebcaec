"""Where everything goes on the stage.

┌ title ─────────────────────────── 4 / 40 ┐
│ caption, and any note                    │    Sizes are pixels on a screen of 1920 × 1080.
│            a one-line formula            │    Room is kept for what later clicks will bring,
│ board: points, formula │ one or two      │    so that nothing moves as a step builds up.
│ and derivation         │ views           │
└ question, choices and answer ────────────┘
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from PySide6.QtCore import QRectF, QSizeF

from gui.teaching.progress import LessonProgress, letter_of
from gui.widgets.typeset import Block, Equations, Placed, Values, paragraph, stacked
from simulator.lessons.markup import rows_of
from simulator.lessons.stage_contents import StageContents, contents_of

_MARGIN = 56
_TOP = 30
_GAP = 20
_GUTTER = 44
_TITLE = 54
_LARGE_TITLE = 84
_CAPTION = 38
_POINT = 48
_FORMULA = 52
_BOARD = 58  # unless its lines are too wide for that
_BOARD_ALONE = 78  # or smaller, down to the other, if all its lines then fit
_SMALL = 28
_MOST_BOARD = 0.64  # of the width, beside a view
_LEAST_BOARD = 0.3
_LEAST_BODY = 0.3  # of the height; words shrink to leave it
_EARLIER_LINES = 0.68  # opacity
_SHRINKING = [0.9**notch for notch in range(16)]


@dataclass
class Page:
    items: list[Placed] = field(default_factory=list)
    views: dict[str, QRectF] = field(default_factory=dict)
    question: QRectF | None = None  # a card behind it
    right_choice: QRectF | None = None


def lay_out(
    progress: LessonProgress,
    size: QSizeF,
    unit: float,
    views: Mapping[str, str],
    strip_height: float,
    values: Values,
) -> Page:
    """`unit` is the length of a design pixel, and `views` has the titles of those on show."""
    for shrink in _SHRINKING:
        composer = _Composer(progress, size, unit, unit * shrink, values)
        if composer.compose(views, strip_height):
            break
    return composer.page


class _Composer:
    def __init__(
        self, progress: LessonProgress, size: QSizeF, unit: float, text_unit: float, values: Values
    ) -> None:
        self.page = Page()
        self._progress = progress
        self._step = step = progress.step
        self._now = contents_of(step, progress.clicks)
        self._moments = [contents_of(step, clicks) for clicks in range(step.clicks + 1)]
        self._size = size
        self._unit = unit
        self._text_unit = text_unit
        self._values = values
        margin = _MARGIN * unit
        self._room = QRectF(0, 0, size.width(), size.height())
        self._room.adjust(margin, _TOP * unit, -margin, -_TOP * unit)

    def _pixels(self, size: float) -> int:
        return max(1, round(size * self._text_unit + 0.2))

    def compose(self, views: Mapping[str, str], strip_height: float) -> bool:
        """Returns whether all has fitted."""
        step = self._step
        has_board = step.points or step.derivation or any(m.formula for m in self._moments)
        has_words = step.title or step.question or any(self._words(m).items for m in self._moments)
        if list(views) == ["slide"] and not (has_words or has_board):
            self.page.views["slide"] = QRectF(0, 0, self._size.width(), self._size.height())
            return True
        if not (views or has_board or step.question or step.is_live):
            return self._compose_title_page()
        self._put_title()
        self._take_top(self._words(self._now, self._values), map(self._words, self._moments))
        self._put_question()
        one_line = all(len(rows_of(moment.formula)) <= 1 for moment in self._moments)
        has_band = one_line and not (step.points or step.derivation) and step.is_live
        if has_board and has_band:
            self._put_formula_band()
        if "strip" in views:
            room = self._room
            self.page.views["strip"] = QRectF(room.left(), room.top(), room.width(), strip_height)
            room.setTop(room.top() + strip_height + _GAP * self._unit)
        views = {name: title for name, title in views.items() if name != "strip"}
        least = _LEAST_BODY * self._size.height() if views or has_board else 0
        fits = self._room.height() >= least
        if has_board and not has_band:
            shares_room = bool(views) or any(moment.views for moment in self._moments)
            fits &= self._put_board(shares_room)
        self._put_views(views)
        return fits

    def _compose_title_page(self) -> bool:
        room = self._room.adjusted(0.06 * self._size.width(), 0, -0.06 * self._size.width(), 0)
        title = paragraph(
            self._step.title, self._pixels(_LARGE_TITLE), room.width(), bold=True, centred=True
        )
        texts = (self._now.text, self._step.watch, self._now.note)
        size = self._pixels(_POINT)
        words = [paragraph(text, size, room.width(), None, "muted", centred=True) for text in texts]
        whole = stacked([title, *words], 2 * _GAP * self._unit)
        self.page.items += whole.moved(room.left(), room.center().y() - 0.55 * whole.height)
        return 1.1 * whole.height <= room.height()

    def _put_title(self) -> None:
        room = self._room
        small = max(1, round(_SMALL * self._unit + 0.2))
        position = paragraph(self._progress.position, small, room.width(), colour_role="muted")
        width = room.width() - position.width - _GUTTER * self._unit
        title = paragraph(self._step.title, self._pixels(_TITLE), width, self._values, bold=True)
        self.page.items += position.moved(room.right() - position.width, room.top() + 0.8 * small)
        self.page.items += title.moved(room.left(), room.top())
        height = max(title.height, position.height + 0.8 * small)
        room.setTop(room.top() + height + 0.6 * _GAP * self._unit)

    def _words(self, contents: StageContents, values: Values = None) -> Block:
        """A note takes the place of what to watch, once it is due."""
        size = self._pixels(_CAPTION)
        width = self._room.width()
        watch = f"Watch: {self._step.watch}" if self._step.watch else ""
        caption = paragraph(contents.text, size, width, values)
        aside = paragraph(contents.note or watch, size, width, values, "accent")
        return stacked([caption, aside], 0.3 * _GAP * self._unit)

    def _take_top(self, block: Block, others: Iterable[Block], indent: float = 0) -> None:
        """Place `block`, and keep the room that any of the `others` would take."""
        room = self._room
        height = max(each.height for each in (block, *others))
        self.page.items += block.moved(room.left() + indent, room.top())
        if height:
            room.setTop(room.top() + height + _GAP * self._unit)

    def _put_formula_band(self) -> None:
        width = self._room.width()
        formulas = [moment.formula for moment in self._moments]
        equations = Equations.fitting(formulas, self._pixels(_FORMULA), width)
        block = equations.set(self._now.formula, self._values, width)
        others = [equations.set(formula, None, width) for formula in formulas]
        indent = (width - max(block.width, equations.set(self._now.formula, None, width).width)) / 2
        self._take_top(block, others, indent)

    def _put_question(self) -> None:
        progress = self._progress
        if (question := self._step.question) is None:
            return
        room = self._room
        padding = _GAP * self._unit
        width = room.width() - 3 * padding
        size = self._pixels(_CAPTION)
        ask = paragraph(question.ask, size, width, self._values, bold=True)
        choices, boxes = self._choices(question.offered, width)
        answer = paragraph(progress.answer_on_stage, size, width, self._values, "accent", True)
        expected = paragraph(progress.answer_to_expect, size, width, None, bold=True)
        asking = stacked([ask, choices], 0.6 * padding)
        below = max(answer.height, expected.height)
        height = asking.height + (0.6 * padding + below if below else 0) + 1.4 * padding
        card = QRectF(room.left(), room.bottom() - height, room.width(), height)
        left = card.left() + 1.5 * padding
        top = card.top() + 0.7 * padding
        self.page.question = card
        self.page.items += asking.moved(left, top)
        self.page.items += answer.moved(left, top + asking.height + 0.6 * padding)
        if progress.right_choice is not None:
            box = boxes[question.offered.index(progress.right_choice)]
            box.translate(left, top + asking.height - choices.height)
            self.page.right_choice = box.adjusted(-0.6 * padding, -2, 0.6 * padding, 2)
        room.setBottom(card.top() - padding)

    def _choices(self, texts: Sequence[str], width: float) -> tuple[Block, list[QRectF]]:
        """Lettered, and as many to a row as fit."""
        size = self._pixels(_CAPTION)
        items: list[Placed] = []
        boxes: list[QRectF] = []
        for place, text in enumerate(texts):
            letter = paragraph(letter_of(place), size, width, colour_role="accent", bold=True)
            indent = letter.width + 0.4 * size
            words = paragraph(text, size, width - indent, self._values)
            box = QRectF(0, 0, indent + words.width, max(letter.height, words.height))
            if boxes and boxes[-1].right() + 2 * size + box.width() <= width:
                box.moveTo(boxes[-1].right() + 2 * size, boxes[-1].top())
            elif boxes:
                box.moveTop(max(each.bottom() for each in boxes) + 0.2 * size)
            drop = words.items[0].at.y() - letter.items[0].at.y() if words.items else 0
            items += letter.moved(box.left(), box.top() + drop)
            items += words.moved(box.left() + indent, box.top())
            boxes.append(box)
        return Block(tuple(items), width, max((box.bottom() for box in boxes), default=0)), boxes

    def _put_board(self, shares_room: bool) -> bool:
        """The points, the formula and the derivation, of which the oldest lines may go."""
        room = self._room
        now = self._now
        width = room.width() * (_MOST_BOARD if shares_room else 1)
        formulas = [*dict.fromkeys(m.formula for m in self._moments), *self._moments[-1].lines]
        equations = Equations.fitting(formulas, self._pixels(_BOARD), width)
        if not shares_room:
            spare = 0.9 * room.height() / max(self._final_height(equations, width), 1)
            size = min(max(spare, 1) * self._pixels(_BOARD), self._pixels(_BOARD_ALONE))
            equations = Equations.fitting(formulas, size, width)
        if shares_room and not self._step.points:
            width = max(equations.width, _LEAST_BOARD * room.width())
        elif shares_room:
            width = max(equations.width, room.width() / 2)
        left = room.left() + (0 if self._step.points else (width - equations.width) / 2)
        space = room.left() + width - left
        given = [self._points(now.points, width), equations.set(now.formula, self._values, space)]
        fixed = stacked(given, 1.5 * equations.gap)
        lines = [equations.set(line, self._values, space) for line in now.lines]
        top = room.top() + 0.4 * equations.gap
        all_points = self._points(self._step.points, width)
        height = fixed.height + all_points.height - given[0].height
        if self._step.derivation:
            height = self._final_height(equations, width)
        top = max(top, room.top() + 0.35 * (room.height() - height))
        self.page.items += fixed.moved(left, top)
        top += fixed.height + (equations.gap if fixed.items else 0)
        while len(lines) > 1 and top + stacked(lines, equations.gap).height > room.bottom():
            lines.pop(0)
        for line in lines:
            self.page.items += line.moved(left, top, 1 if line is lines[-1] else _EARLIER_LINES)
            top += line.height + equations.gap
        fits = max(top - equations.gap, room.top() + all_points.height) <= room.bottom()
        room.setLeft(room.left() + width + _GUTTER * self._unit)
        return fits

    def _final_height(self, equations: Equations, width: float) -> float:
        """Of the board after the last click."""
        last = self._moments[-1]
        lines = [equations.set(latex, None, width) for latex in (last.formula, *last.lines)]
        return stacked([self._points(last.points, width), *lines], equations.gap).height

    def _points(self, points: Sequence[str], width: float) -> Block:
        size = self._pixels(_POINT)
        bullet = paragraph("•", size, width, colour_role="accent", bold=True)
        blocks = []
        for point in points:
            words = paragraph(point, size, width - size, self._values)
            items = (*bullet.items, *words.moved(size, 0))
            blocks.append(Block(items, width, max(words.height, bullet.height)))
        return stacked(blocks, 0.65 * size)

    def _put_views(self, views: Mapping[str, str]) -> None:
        """Two are side by side or, in a tall room, one above the other. Any more are stacked."""
        room = self._room
        gutter = _GUTTER * self._unit
        names = list(views)
        boxes = [room]
        if len(names) == 2 and room.width() < 1.2 * room.height():
            boxes = _rows(room, 2, gutter / 2)
        elif len(names) > 1:
            width = (room.width() - gutter) / 2
            first = QRectF(room.left(), room.top(), width, room.height())
            boxes = [first, *_rows(first.translated(width + gutter, 0), len(names) - 1, gutter / 3)]
        size = max(1, round(_SMALL * self._unit + 0.2))
        for name, box in zip(names, boxes, strict=False):
            title = views[name].replace("$", r"\$")
            heading = paragraph(title, size, box.width(), colour_role="muted", bold=True)
            self.page.items += heading.moved(box.left(), box.top())
            self.page.views[name] = box.adjusted(0, heading.height, 0, 0)


def _rows(box: QRectF, count: int, gap: float) -> list[QRectF]:
    height = (box.height() - (count - 1) * gap) / count
    tops = (box.top() + place * (height + gap) for place in range(count))
    return [QRectF(box.left(), top, box.width(), height) for top in tops]
