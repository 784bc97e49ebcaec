"""A second view of an experiment, which draws the twin beside the first view or into its plots."""

from collections.abc import Collection
from functools import partial
from typing import Any

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from gui.experiments.view import AnyView, SideView
from gui.graph.view import GraphView
from gui.plots.plot import Plot
from gui.plots.state_bars import StateBars
from gui.tabs.side_by_side import SideBySide
from gui.theme.styling import restyle_all
from simulator.core.snapshot import Snapshot
from simulator.runs.run_facts import RunFacts, labels_of
from simulator.runs.scenes import Scene


class TwinView:
    """`stage` and `side_views` stand in for those of the `original` view while it has a twin."""

    def __init__(self, original: AnyView, view: AnyView, parent: QWidget) -> None:
        self.view = view
        self.offered: Collection[str] = ()  # the side views that suit the twin
        self.labels = ["", ""]
        self._original = original
        self._facts: list[RunFacts] = []
        # Plots that only supply curves must count as visible, or some would not work them out.
        self._backstage = QWidget(parent, enabled=False)
        self._backstage.setFixedSize(0, 0)
        self._backstage.show()
        self._overlaid: dict[str, tuple[Any, Any]] = {}  # the original's plot, and the twin's
        self._drawn: dict[str, object] = {}
        self._graphs = [
            _GraphLink(*pair) for pair in zip(_graphs_of(original), _graphs_of(view), strict=True)
        ]
        self.stage = SideBySide(original.stage, view.stage)
        self._pairs = [self.stage]
        self.side_views = {name: self._joined(name) for name in original.side_views}
        supplying = (theirs for _, theirs in self._overlaid.values())
        for widget in (*self._pairs, view.strip, view.formula, *view.tools, *supplying):
            widget.setParent(self._backstage)
            widget.hide()
        restyle_all(self._backstage)
        for item in (*view.actions, *self._backstage.findChildren(QAction)):
            item.setShortcuts([])  # the original's keys act on both

    def _joined(self, name: str) -> SideView:
        side = self._original.side_views[name]
        ours, theirs = side.widget, self.view.side_views[name].widget
        if isinstance(ours, StateBars) or (isinstance(ours, Plot) and ours.takes_twin):
            self._overlaid[name] = ours, theirs
            return side._replace(show=partial(self._show_overlaid, name))
        self._pairs.append(pair := SideBySide(ours, theirs))
        return side._replace(widget=pair, show=partial(self._show_pair, name, pair))

    def begin(self, scene: Scene, snapshot: Snapshot) -> None:
        self.view.snapshot = snapshot
        self.offered = self.view.offered_panels(snapshot)
        self.view.begin(scene, snapshot)
        for pair in self._pairs:
            pair.borrow()

    def end(self) -> None:
        self.view.rest()
        for ours, theirs in self._overlaid.values():
            ours.show_twin(None, None)
            theirs.hide()

    def take(self, snapshot: Snapshot, facts: list[RunFacts]) -> None:
        """Get ready to draw `snapshot`. `facts` are the original's and the twin's."""
        self.view.snapshot = snapshot
        self.view.share_choices(self._original)
        self._facts = facts
        self.labels = labels_of(facts)
        self.stage.show_labels(self.labels[0], self.labels[1])

    def show_stage(self) -> None:
        self.view.show_stage(self.view.snapshot)
        self._link_graphs()

    def _show_own(self, name: str) -> None:
        if name in self.offered:
            self.view.side_views[name].show(self.view.snapshot)

    def _show_pair(self, name: str, pair: SideBySide, snapshot: Snapshot) -> None:
        pair.show_labels(self.labels[0], self.labels[1], name in self.offered)
        self._original.side_views[name].show(snapshot)
        self._show_own(name)

    def _show_overlaid(self, name: str, snapshot: Snapshot) -> None:
        ours, theirs = self._overlaid[name]
        theirs.resize(ours.size())
        theirs.setVisible(name in self.offered)
        self._show_own(name)
        self._drawn[name] = _contents(theirs)
        ours.show_run(self._facts[0])
        ours.show_twin(theirs if name in self.offered else None, self._facts[1])
        self._original.side_views[name].show(snapshot)

    def poll(self) -> None:
        self._link_graphs()
        for name, (ours, theirs) in self._overlaid.items():
            theirs.setVisible(ours.isVisible() and name in self.offered)
        self.view.poll()
        for name, (_, theirs) in self._overlaid.items():  # curves may come from the background
            if theirs.isVisible() and self._drawn.get(name) is not _contents(theirs):
                self._show_overlaid(name, self._original.snapshot)

    def _link_graphs(self) -> None:
        for link in self._graphs:
            link.follow()


def _contents(widget: Plot | StateBars) -> object:
    return widget.axes.curves if isinstance(widget, Plot) else widget.bars


def _graphs_of(view: AnyView) -> list[GraphView]:
    return view.stage.findChildren(GraphView)


class _GraphLink:
    """Keeps the selection and the neurons' places alike in two graphs, whichever is handled."""

    def __init__(self, ours: GraphView, theirs: GraphView) -> None:
        self._graphs = ours, theirs
        self._selections = ours.selection, theirs.selection
        self._places: list[object] = [None, None]  # as last seen

    def follow(self) -> None:
        ours, theirs = self._graphs
        if ours.state is None or theirs.state is None:
            self._places = [None, None]
            return
        names = ours.state.network.names, theirs.state.network.names
        if names[0] == names[1] and ours.places != theirs.places:
            if ours.places != self._places[0] or not theirs.rearranged:
                theirs.restore(ours.places)
            elif theirs.places != self._places[1]:
                ours.restore(theirs.places)
        self._places = [dict(ours.places), dict(theirs.places)]
        if (ours.selection, theirs.selection) != self._selections:
            chosen = theirs.selection if ours.selection == self._selections[0] else ours.selection
            first, second = (chosen if set(chosen or ()) <= set(own) else None for own in names)
            self._selections = first, second
            ours.select(first)
            theirs.select(second)
