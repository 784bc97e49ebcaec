"""What the two scenes on a 2 × 2 table share: the tables, the unit lines and the histograms."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from PySide6.QtWidgets import QWidget

from gui.experiments.basics.intervals import IntervalView
from gui.experiments.basics.probability_tables import Cell, TableEditor, TableView, wording_for
from gui.experiments.host import Host
from gui.experiments.view import ExperimentView
from gui.plots.curve import Curve
from gui.plots.plot import Plot, epoch_range
from gui.plots.state_bars import Bars, StateBars
from gui.widgets.controls import ActionButton, action, column, label, row
from gui.widgets.formula import FormulaView
from gui.widgets.legend import Key
from gui.widgets.numbers import number
from simulator.arrays import Ints
from simulator.basics.tables import conditional
from simulator.core.events import SetParameters
from simulator.experiments.basics.tables import TableSnapshot

_Snapshot = TypeVar("_Snapshot", bound=TableSnapshot)


def draws_so_far(snapshot: TableSnapshot) -> list[float | None]:
    """The sample's uniform draws, with None for those that are still to come."""
    return [float(draw) if k < snapshot.drawn else None for k, draw in enumerate(snapshot.draws)]


class JointTableView(ExperimentView[_Snapshot]):
    """The base of both views. `titles` are those of the joint table and its two conditionals,
    `labels` those of the rows and columns, and `margins` those of their sums."""

    titles: Sequence[str]
    labels: Sequence[str]
    margins: Sequence[str]
    conditional_names: Sequence[str]  # by which a lesson shows one alone

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.stage = QWidget()
        self.joint = TableEditor(self.titles[0], self.labels, self.margins)
        self.joint.edited.connect(self._set_entry)
        self.conditionals = [TableView(title, self.labels) for title in self.titles[1:]]
        self.intervals = IntervalView()
        self.parts = {"joint": self.joint, "intervals": self.intervals}
        self.parts.update(zip(self.conditional_names, self.conditionals, strict=True))
        self.warning = label(style="warning")
        self.rescale = action(
            self.stage, "Rescale the &table", self._rescale, tip="Make the entries sum to 1"
        )
        self.actions = [self.rescale]
        self._remedy = QWidget()
        button = ActionButton(self.rescale, "scale-balance", "Rescale")
        self._remedy.setLayout(row(self.warning, button, None))
        tables = row(self.joint, *self.conditionals, gap=12)
        for place, share in enumerate((44, 28, 28)):
            tables.setStretch(place, share)
        layout = column(tables, self._remedy, self.intervals, gap=2)
        layout.setStretch(0, 45)
        layout.setStretch(2, 55)
        self.stage.setLayout(layout)
        self.formula = self.lines = FormulaView()
        self.errors = Plot("samples", "distance", counted=True, logarithmic=True)

    def _set_entry(self, place: int, text: str) -> None:
        name = list(dict(self.snapshot.parameters))[place]
        self.host.send(SetParameters({name: text}))

    def _rescale(self) -> None:
        entries = zip(
            dict(self.snapshot.parameters), self.snapshot.joint.ravel().tolist(), strict=True
        )
        self.host.send(SetParameters(dict(entries)))

    def show_tables(self, snapshot: _Snapshot, lit: Sequence[Sequence[Cell]]) -> None:
        """`lit` lists the cells to bring out in each of the three tables."""
        entries = snapshot.parameters.entries
        joint = snapshot.joint
        wording = wording_for(joint)
        total = float(entries.sum())
        self.joint.show_table(joint, wording, lit[0])
        self.joint.show_entries(entries, wording_for(entries))
        for view, given, cells in zip(self.conditionals, (1, 0), lit[1:], strict=True):
            view.show_table(conditional(joint, given), wording, cells)
        self.warning.setText(f"The entries sum to {number(total, 7)}, so each is divided by that.")
        self._remedy.setVisible(abs(total - 1) > 1e-6)

    def show_counts(
        self,
        view: StateBars,
        snapshot: _Snapshot,
        counts: Ints,
        order: Sequence[Cell],
        colour_role: str,
    ) -> None:
        cells = np.array(order)
        first = int(self.labels[0][-1])
        shares = counts / max(counts.sum(), 1)
        view.set_bars(
            Bars(
                states=cells > 0,
                filled=shares[*cells.T],
                outlined=snapshot.joint[*cells.T],
                others=False,
                columns=2,
                keys=[
                    Key("sampled", colour_role, "bar"),
                    Key("exact", "ink", "outline"),
                    Key(f"{counts.sum():,} samples", "muted"),
                ],
                axis=f"({self.labels[0][0]}, {self.labels[2][0]})",
                label=lambda on: f"({first + on[0]}, {on[1]:d})",
                top=0.6 if max(shares.max(), snapshot.joint.max()) <= 0.6 else 1,
                written=True,
            )
        )

    def show_errors(self, snapshot: _Snapshot, samplers: Sequence[tuple[str, str]]) -> None:
        rows = snapshot.errors.rows.reshape(-1, 1 + len(samplers))
        logs = np.log10(rows[:, 1:].clip(1e-5))
        curves = [Curve(*sampler, rows[:, 0], logs[:, k]) for k, sampler in enumerate(samplers)]
        keys = [Key(name, colour_role, "line") for name, colour_role in samplers]
        low = min(-2, np.floor(np.median(logs[-20:]) - 0.5)) if len(rows) else -2
        self.errors.show_curves(
            curves,
            epoch_range(rows[-1, 0] if len(rows) else 0, 0),
            (low - 0.1, 0.15),
            [*keys, Key("½ Σ |sampled − exact|", "muted")],
        )
