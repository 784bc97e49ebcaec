"""Pinning: keeping a run's curves on show under those of later runs."""

from collections.abc import Sequence

from gui.experiments.view import AnyView
from gui.plots.plot import Plot
from gui.tabs.panel_layout import PanelLayout
from simulator.runs.results import PinnedPlot


class Pins:
    """The pinned curves of one tab. Each plot holds its own."""

    def __init__(self, panels: PanelLayout) -> None:
        self._panels = panels

    def pin(self) -> int:
        """Pin the curves on show, and return how many there are."""
        return sum(plot.pin() for plot in self._panels.widgets_on_show(Plot))

    def clear(self) -> None:
        for plot in self._panels.findChildren(Plot):
            plot.unpin()

    def to_save(self, view: AnyView) -> tuple[PinnedPlot, ...]:
        plots = _plots_by_key(view).items()
        return tuple(plot.pinned._replace(plot=key) for key, plot in plots if plot.pinned)

    def restore(self, view: AnyView, saved: Sequence[PinnedPlot]) -> None:
        plots = _plots_by_key(view)
        for curves in saved:
            if curves.plot in plots:
                plots[curves.plot].show_pinned(curves)


def _plots_by_key(view: AnyView) -> dict[str, Plot]:
    """Each plot under its key in saved files: "<side view's name, or stage>/<place in that>"."""
    widgets = {name: side.widget for name, side in view.side_views.items()}
    widgets["stage"] = view.stage
    plots = {}
    for name, widget in widgets.items():
        within = [widget] if isinstance(widget, Plot) else widget.findChildren(Plot)
        for place, plot in enumerate(within):
            plots[f"{name}/{place}"] = plot
    return plots
