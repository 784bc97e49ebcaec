"""Draws the one-step error against the load, beside its theory."""

import math
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QPainter

from gui import theme
from gui.experiments.host import Host
from gui.experiments.memory.full_sheets import ExcerptPlot
from gui.experiments.view import ExperimentView, SideView
from gui.plots.curve import Curve
from gui.theme import px
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.formula import FormulaView, Line, Piece, latex, words
from gui.widgets.legend import Key
from gui.widgets.number_table import NumberTable
from gui.widgets.numbers import number, round_up
from gui.widgets.step_strip import StripStep
from simulator.arrays import Floats
from simulator.boltzmann.one_step_error import signal_of
from simulator.experiments.memory.one_step import (
    VARIANTS,
    OneStepExperiment,
    OneStepParameters,
    OneStepSnapshot,
)

_LOAD = "load α = P/N"
_NAMES = ("no self-weights", "with self-weights")
_GAUSSIANS = (
    latex(r"\Phi(\text{−}1/\sqrt{\alpha})"),
    latex(r"\Phi(\text{−}(1+\alpha)/\sqrt{\alpha})"),
)
_THEORY_POINTS = 60


def _colour(variant: int) -> str:
    return theme.category(variant)


@lru_cache(maxsize=4)
def _theory(parameters: OneStepParameters) -> tuple[Floats, Floats, Floats]:
    """Loads up to the heaviest, with the exact and the Gaussian errors at each."""
    between = np.linspace(1, parameters.counts[-1], _THEORY_POINTS).round().astype(int).tolist()
    counts = sorted({*between, *parameters.counts})
    loads = np.array(counts) / parameters.neurons
    return loads, parameters.exact(counts), parameters.gaussian(counts)


def _error_bars(variant: int, x: Floats, y: Floats, errors: Floats, cap: float) -> Curve:
    """Two standard errors either way, between caps that reach `cap` to each side."""
    across = np.array([-1, 1, np.nan, 0, 0, np.nan, -1, 1, np.nan])
    up = np.array([-2, -2, np.nan, -2, 2, np.nan, 2, 2, np.nan])
    xs = x[:, None] + cap * across
    ys = y[:, None] + errors[:, None] * up
    return Curve("", _colour(variant), xs.ravel(), ys.ravel(), size=1.5)


def _lines(snapshot: OneStepSnapshot) -> list[Line]:
    parameters = snapshot.parameters
    size = parameters.neurons
    place = snapshot.place
    count = parameters.counts[place]
    load = count / size
    lines: list[Line] = [
        [
            latex(r"N\,z_j\,x_j"),
            words(" = signal + a sum of  "),
            Piece(f"(N − 1)(P − 1) = {(size - 1) * (count - 1):,}"),
            words("  random signs, at  "),
            Piece(f"P = {count}"),
        ]
    ]
    gaussian = parameters.gaussian([count])[0]
    for k, own in enumerate(VARIANTS):
        signal = f"N − 1{' + P' if own else ''} = {signal_of(size, count, own)}"
        argument = -(1 + load if own else 1) / load**0.5
        lines.append(
            [
                Piece(f"Signal {signal}", colour_role=_colour(k)),
                words(":  exactly  "),
                Piece(number(snapshot.exact[place, k])),
                words(";  "),
                _GAUSSIANS[k],
                Piece(f" = Φ({number(argument)}) = {number(gaussian[k])}"),
            ]
        )
    if not snapshot.tick:
        return [*lines, [words("A bit flips when the random signs outweigh the signal.")]]
    bits = snapshot.bits[place]
    without, with_them = (
        Piece(f"{flipped:,} / {bits:,} = {number(flipped / bits)}", colour_role=_colour(k))
        for k, flipped in enumerate(snapshot.latest.tolist())
    )
    return [*lines, [words("Flipped in this net:  "), without, words("  and  "), with_them]]


class ErrorTable(NumberTable):
    """Percentages on screen. Its sheet has the shares in full, with their errors and theories."""

    def __init__(self) -> None:
        super().__init__(
            ("", "P", "without", "theory", "with", "theory")
        )  # the rows have no colours
        self._snapshot: OneStepSnapshot | None = None
        self._all_rows: list[list[str]] = []

    def show_errors(self, snapshot: OneStepSnapshot) -> None:
        self._snapshot = snapshot
        shares = np.stack([snapshot.errors, snapshot.exact], axis=2).reshape(-1, 4)
        self._all_rows = [
            ["", str(count), *("–" if np.isnan(share) else f"{share:.3%}" for share in row)]
            for count, row in zip(snapshot.parameters.counts, shares, strict=True)
        ]
        self.update()

    def draw(self, painter: QPainter) -> None:
        """Where the rows would collide, every second or third is shown, down to the last."""
        room = max(1, self.height() // px(15) - 1)
        stride = max(1, math.ceil(len(self._all_rows) / room))
        self.rows = self._all_rows[::-stride][::-1]
        super().draw(painter)

    def sheet(self) -> Sheet:
        if (now := self._snapshot) is None:
            return []
        counts = now.parameters.counts
        columns = {
            "error": now.errors,
            "standard error": now.standard_errors,
            "exact": now.exact,
            "Gaussian": now.parameters.gaussian(counts),
        }
        rows: Sheet = [["P", "load", "nets", *(f"{c}, {n}" for n in _NAMES for c in columns)]]
        table = np.stack(list(columns.values()), axis=2).reshape(len(counts), -1).tolist()
        for k, values in enumerate(table):
            cells = ("" if np.isnan(value) else value for value in values)
            rows.append([counts[k], float(now.loads[k]), int(now.nets[k]), *cells])
        return rows


class OneStepView(ExperimentView[OneStepSnapshot]):
    experiment = OneStepExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.stage = self.chart = ExcerptPlot(_LOAD, "share of bits that flip", self._error_rows)
        self.formula = self.lines = FormulaView()
        self.table = ErrorTable()
        self._differences = ExcerptPlot(_LOAD, "difference", self._error_rows)
        self.side_views = {
            "table": SideView("Without and with self-weights", self.table, self.table.show_errors),
            "differences": SideView("Measured − exact", self._differences, self._show_differences),
        }

    def _error_rows(self) -> Sheet:
        now = self.snapshot
        return [
            [f"standard error, {name}", load, error]
            for name, errors in zip(_NAMES, now.standard_errors.T.tolist(), strict=True)
            for load, error in zip(now.loads.tolist(), errors, strict=True)
            if not np.isnan(error)
        ]

    def _points(self, snapshot: OneStepSnapshot, values: Floats, size: float) -> list[Curve]:
        loads = snapshot.loads
        curves = []
        for k, name in enumerate(_NAMES):
            errors = snapshot.standard_errors[:, k]
            curves.append(_error_bars(k, loads, values[:, k], errors, 0.014 * loads[-1]))
            curves.append(
                Curve(name, _colour(k), loads, values[:, k], "ring" if k else "dot", size)
            )
        return curves

    def show_stage(self, snapshot: OneStepSnapshot) -> None:
        loads, exact, gaussian = _theory(snapshot.parameters)
        curves = []
        for k, name in enumerate(_NAMES):
            curves.append(Curve(f"Gaussian, {name}", "muted", loads, gaussian[:, k], "dashed", 1.5))
            curves.append(Curve(f"exact, {name}", _colour(k), loads, exact[:, k], size=1.5))
        keys = [
            Key(_NAMES[0], _colour(0), "dot"),
            Key(_NAMES[1], _colour(1), "ring"),
            Key("exact binomial", "ink", "line"),
            Key("Gaussian", "muted", "dashed"),
        ]
        highest = max(exact.max(), gaussian.max(), np.nan_to_num(snapshot.errors).max())
        top = round_up(1.05 * highest)
        curves += self._points(snapshot, snapshot.errors, 9)
        self.chart.show_curves(curves, (0, 1.04 * loads[-1]), (-0.03 * top, top), keys)

    def show_strip(self, snapshot: OneStepSnapshot) -> None:
        steps = [
            StripStep("store", "accent", "Fresh random patterns, by Hebb's rule."),
            StripStep("update each bit", "free", "Always from the stored pattern itself."),
            StripStep("count the flips", "heat", "Each is an error.", snapshot.tick > 0),
        ]
        story = "Each net is tested on every bit of every pattern that it stores."
        if nets := int(snapshot.nets[-1]):
            each = "1 net" if nets == 1 else f"{nets:,} nets"
            story = f"The mean of {each} at each load; bars are ±2 standard errors."
        close, judged = snapshot.agreement
        aside = f"{close} of {judged} meet theory" if judged else ""
        self.steps.show_steps(steps, story, aside)

    def show_formula(self, snapshot: OneStepSnapshot) -> str:
        self.lines.show_lines(_lines(snapshot))
        return "Signal against crosstalk"

    def _show_differences(self, snapshot: OneStepSnapshot) -> None:
        if not snapshot.tick:
            self._differences.set_message("Play, or step, to build the first nets.")
            return
        differences = snapshot.errors - snapshot.exact
        reach = np.nan_to_num(np.abs(differences)) + 2 * np.nan_to_num(snapshot.standard_errors)
        top = round_up(1.1 * reach.max())
        span = (0, 1.04 * snapshot.loads[-1])
        zero = Curve("", "muted", span, [0, 0], size=1)
        curves = [zero, *self._points(snapshot, differences, 6)]
        self._differences.show_curves(curves, span, (-top, top))
