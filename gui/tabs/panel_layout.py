"""Where a tab's panels go, and what each of them shows."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import zip_longest
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from gui.experiments.view import AnyView, SideView
from gui.tabs.panel import ChoicePanel, Panel, StripPanel
from gui.tabs.side_by_side import SideBySide
from gui.tabs.sidebar import Sidebar
from gui.tabs.view_frame import ViewFrame
from gui.theme import px
from gui.theme.styling import restyle_all
from gui.widgets.controls import column, row

_Widget = TypeVar("_Widget", bound=QWidget)
_MOST_SLOTS = 3
_FORMULA_SHARE = 0.28  # of the height, at most
_UNLIMITED = 1 << 20  # pixels


class PanelLayout(QWidget):
    """The sidebar; the strip, the stage and the formula; and up to three slots for side views."""

    rearranged = Signal()  # by the user, so that the panels need drawing again

    def __init__(self, sidebar: Sidebar, parent: QWidget) -> None:
        super().__init__(parent)  # a parent that came later would visit every widget in here
        self.sidebar = sidebar
        self.strip = StripPanel()
        self.stage = Panel()
        self.formula = Panel()
        self._all_slots = [ChoicePanel() for _ in range(_MOST_SLOTS)]
        self.slots = self._all_slots[:]  # those in use
        self.offered: Mapping[str, SideView] = {}
        self.maximised: Panel | None = None
        self._tools: Sequence[QWidget] = ()
        self._formula_shown = True
        self._bare = False
        self._folded = False
        self.cover: QWidget | None = None  # a lesson's stage, which takes the place of the panels
        self.frames: Mapping[str, ViewFrame] = {}  # on the cover, by the name of the view in each
        self._build()

    def _build(self) -> None:
        policy = QSizePolicy.Policy
        self._stage_and_formula = column(self.stage, self.formula)
        self._middle = QWidget()
        self._middle.setLayout(column(self.strip, self._stage_and_formula))
        self._side = QWidget()
        self._side.setLayout(column(*self.slots))
        for slot in self.slots:
            slot.chosen.connect(partial(self.put_view, slot))
            slot.setSizePolicy(policy.Ignored, policy.Ignored)
        for panel in (self.stage, self.formula):
            panel.setSizePolicy(policy.Ignored, policy.Expanding)
        for panel in (self.stage, self.formula, *self.slots):
            panel.maximise_requested.connect(partial(self.toggle_maximised, panel))
        layout = self._row = row(self.sidebar, self._middle, self._side)
        for part, share in ((self._middle, 64), (self._side, 36)):
            layout.setStretchFactor(part, share)
            part.setSizePolicy(policy.Ignored, policy.Preferred)
        self.setLayout(layout)

    def restyle(self) -> None:
        self._size_formula()
        self._size_slots()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def adopt(self, view: AnyView) -> None:
        """Take in the widgets of a view that has just been built, hidden for now."""
        for tool in view.tools:
            self.stage.tools.addWidget(tool)
            tool.hide()
        side_widgets = (side.widget for side in view.side_views.values())
        for widget in (view.strip, view.stage, view.formula, *side_widgets):
            widget.setParent(self)
            widget.hide()
            restyle_all(widget)
        restyle_all(self.stage)

    def show_view(self, view: AnyView) -> None:
        """Show the strip, stage, tools and formula of an adopted view."""
        for tool in self._tools:
            tool.hide()
        self._tools = view.tools
        for tool in self._tools:
            tool.show()
        self.strip.set_view(view.strip)
        self.stage.set_view(view.stage)
        self.formula.set_view(view.formula)

    @property
    def shown_names(self) -> tuple[str, ...]:
        return tuple(slot.name for slot in self.slots)

    def widgets_on_show(self, kind: type[_Widget]) -> list[_Widget]:
        """The widgets of this kind on the stage and in the slots, but for a twin's."""
        found = []
        holders: list[Panel | ViewFrame] = [self.stage, *self.slots]
        for holder in list(self.frames.values()) if self.cover else holders:
            if (view := holder.view) is None:
                continue
            if isinstance(view, SideBySide):
                view = view.original
            if isinstance(view, kind):
                found.append(view)
            found += [child for child in view.findChildren(kind) if child.isVisibleTo(view)]
        return found

    def offer(self, views: Mapping[str, SideView]) -> None:
        """Set what the slots can show from now on; `fill_slots` must follow."""
        if views == self.offered:
            return
        self.offered = views
        for slot in self._all_slots:
            slot.set_view(None)
            slot.offer({name: view.title for name, view in views.items()})

    def fill_slots(self, names: Sequence[str]) -> None:
        self.slots = self._all_slots[: len(names)]
        for slot, name in zip_longest(self._all_slots, names):
            if name is None or slot.view is not self.offered[name].widget:
                slot.set_view(None)
        for slot, name in zip(self.slots, names, strict=True):
            slot.show_view(name, self.offered[name].widget)
        unused = self._all_slots[len(names) :]
        self._arrange(None if self.maximised in unused else self.maximised)

    def begin(self, names: Sequence[str], show_formula: bool, restore: bool) -> None:
        """Arrange the panels for a scene that asks for the side views in `names`. If none of
        those is on offer, the first two stand in. `restore` undoes any maximising."""
        self._formula_shown = show_formula
        if restore:
            self.maximised = None
        known = [name for name in dict.fromkeys(names) if name in self.offered]
        self.fill_slots(known if known or not names else list(self.offered)[:2])

    def put_view(self, slot: ChoicePanel, name: str) -> None:
        """Show a side view in `slot`. If it is already in another slot, the two swap."""
        if slot not in self.slots or name not in self.offered:
            return  # the first scene is still on its way, or another came while the menu was open
        names = [slot.name if other == name else other for other in self.shown_names]
        names[self.slots.index(slot)] = name
        self.fill_slots(names)
        self.rearranged.emit()

    def toggle_maximised(self, panel: Panel | None) -> None:
        self._arrange(None if panel is self.maximised or self.cover else panel)
        self.rearranged.emit()

    def maximise_slot(self, place: int) -> None:
        if place < len(self.slots):
            self.toggle_maximised(self.slots[place])

    def cover_with(self, cover: QWidget | None) -> None:
        self.show_frames({})
        if self.cover:
            self._row.removeWidget(self.cover)
            self.cover.hide()
        self.cover = cover
        if cover:
            self._row.addWidget(cover, 100)
            cover.show()
        self._arrange(None)

    def show_frames(self, frames: Mapping[str, ViewFrame]) -> None:
        for name, frame in self.frames.items():
            if frames.get(name) is not frame:
                self._release(frame)
        self.frames = frames

    def release_frames(self) -> None:
        for frame in self.frames.values():
            self._release(frame)

    def _release(self, frame: ViewFrame) -> None:
        view = frame.view
        frame.release()
        if view and view.parent() is frame:
            view.setParent(self)

    def set_bare(self, bare: bool) -> None:
        """A bare layout has neither the sidebar nor the panels' buttons."""
        self._bare = bare
        self._arrange(self.maximised)

    def fold_sidebar(self, folded: bool) -> None:
        if folded != self._folded:
            self._folded = folded
            self._arrange(self.maximised)
            self.rearranged.emit()

    def _arrange(self, maximised: Panel | None) -> None:
        self.maximised = maximised
        visible = [self.stage, *self.slots]
        if self._formula_shown:
            visible.append(self.formula)
        if maximised:
            visible = [maximised]
        for panel in (self.stage, self.formula, *self._all_slots):
            panel.setVisible(panel in visible)
            panel.buttons.setVisible(not self._bare)
            panel.maximise.set_icon("arrow-collapse" if panel is maximised else "arrow-expand")
        self.sidebar.setVisible(not (maximised or self._bare or self._folded))
        self._middle.setVisible(maximised not in self.slots and not self.cover)
        self._side.setVisible(any(slot in visible for slot in self.slots) and not self.cover)
        self.restyle()
        self._activate_layouts()

    def _size_formula(self) -> None:
        """On a projector with no side panels, the formula goes beside the stage."""
        beside = self._bare and not self.slots
        direction = QBoxLayout.Direction
        pair = self._stage_and_formula
        pair.setDirection(direction.LeftToRight if beside else direction.TopToBottom)
        for place, share in enumerate((2, 3) if beside else (0, 0)):
            pair.setStretch(place, share)
        if beside or self.maximised is self.formula:
            self.formula.setMaximumHeight(_UNLIMITED)
        else:
            self.formula.setFixedHeight(min(px(162), round(_FORMULA_SHARE * self.height())))

    def _size_slots(self) -> None:
        """A table asks for more than its share, which in a low window the others cannot spare."""
        others = 0 if self.maximised else max(len(self.slots) - 1, 0)
        left_to_each = min(px(156), self.height() // (others + 1))
        for slot in self.slots:
            slot.setMaximumHeight(self.height() - others * left_to_each if others else _UNLIMITED)

    def _activate_layouts(self) -> None:
        """Some views decide how much to show by their size."""
        for part in (self, self._middle, self._side, *self.slots):
            if layout := part.layout():
                layout.activate()
