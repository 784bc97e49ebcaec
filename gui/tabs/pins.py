"""Pinning: keeping a run's curves and histograms on show under those of later runs."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from gui.experiments.view import AnyView
from gui.plots.plot import Plot
from gui.plots.state_bars import StateBars
from gui.tabs.panel_layout import PanelLayout
from simulator.runs.results import PinnedBars, PinnedPlot, Results
from simulator.runs.run_facts import RunFacts

_Widget = TypeVar("_Widget", bound=QWidget)
_Pinned = TypeVar("_Pinned", PinnedPlot, PinnedBars)


class Pins:
    """The pins of one tab. Each plot or histogram holds its own."""

    def __init__(self, panels: PanelLayout) -> None:
        self._panels = panels
        self._holders: list[Plot | StateBars] = []

    def pin(self, run: RunFacts) -> int:
        """Pin the curves and histograms on show, and return how many there are."""
        on_show = self._panels.widgets_on_show
        self._holders = [*on_show(Plot), *on_show(StateBars)]
        for holder in self._holders:
            holder.show_run(run)
        return sum(holder.pin() for holder in self._holders)

    def clear(self) -> None:
        for holder in self._holders:
            holder.unpin()
        self._holders = []

    def show_run(self, run: Callable[[], RunFacts]) -> None:
        """Label the pins by how they differ from the run on show."""
        if self._holders:
            facts = run()
            for holder in self._holders:
                holder.show_run(facts)

    def to_save(self, view: AnyView, title: str) -> Results:
        """Pins of the scene on show are saved without its `title`, which saving may change."""
        plots = _by_key(view, Plot).items()
        histograms = _by_key(view, StateBars).items()
        return Results(
            tuple(_retitled(p.pinned._replace(plot=k), title, "") for k, p in plots if p.pinned),
            pinned_bars=tuple(
                _retitled(h.pinned._replace(plot=k), title, "") for k, h in histograms if h.pinned
            ),
        )

    def restore(self, view: AnyView, saved: Results, title: str) -> None:
        self.clear()
        plots = _by_key(view, Plot)
        for curves in saved.pinned:
            if plot := plots.get(curves.plot):
                plot.show_pinned(_retitled(curves, "", title))
                self._holders.append(plot)
        histograms = _by_key(view, StateBars)
        for bars in saved.pinned_bars:
            if histogram := histograms.get(bars.plot):
                histogram.show_pinned(_retitled(bars, "", title))
                self._holders.append(histogram)


def _retitled(pinned: _Pinned, old: str, new: str) -> _Pinned:
    if pinned.run and pinned.run.title == old:
        return pinned._replace(run=pinned.run._replace(title=new))
    return pinned


def _by_key(view: AnyView, kind: type[_Widget]) -> dict[str, _Widget]:
    """Each under its key in saved files: "<side view's name, or stage>/<place in that>"."""
    widgets = {name: side.widget for name, side in view.side_views.items()}
    widgets["stage"] = view.stage
    found = {}
    for name, widget in widgets.items():
        within = [widget] if isinstance(widget, kind) else widget.findChildren(kind)
        for place, each in enumerate(within):
            found[f"{name}/{place}"] = each
    return found
