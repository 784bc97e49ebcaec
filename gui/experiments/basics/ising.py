"""Draws the Ising lattice, and its measurements against Onsager's curves."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gui import theme
from gui.experiments.host import Host
from gui.experiments.view import ExperimentView, SideView
from gui.plots.curve import Curve
from gui.plots.plot import Plot, epoch_range
from gui.theme import px
from gui.widgets.canvas import LEFT, write
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.formula import FormulaView, Line, Piece, latex, words
from gui.widgets.legend import Key, draw_keys
from gui.widgets.numbers import number, signed_number
from gui.widgets.parted_canvas import PartedCanvas, part
from gui.widgets.shaded_images import Pictures, fitted
from gui.widgets.step_strip import StripStep
from simulator.basics import ising
from simulator.basics.chain_mixing import mixing_of
from simulator.basics.ising import CRITICAL_TEMPERATURE
from simulator.experiments.basics.ising import IsingExperiment, IsingSnapshot
from simulator.lessons.targets import ScreenTarget

_SWEEPS_SHOWN = 1000
_LEAST_EFFECTIVE = 20  # independent sweeps, for an error worth giving
_NEAR_CRITICAL = 0.08
_ORDERED, _CRITICAL, _DISORDERED = range(3)  # places in _PHASES
_PHASES = (
    StripStep("ordered", "accent", "Below the critical temperature, one direction takes over."),
    StripStep(
        f"critical, T ≈ {CRITICAL_TEMPERATURE:.3f}",
        "free",
        "Patches of every size; mixing is slow.",
    ),
    StripStep("disordered", "heat", "Above it, spins agree with close neighbours only."),
)
_TEMPERATURES = np.sort(np.append(np.linspace(0.5, 5, 451), CRITICAL_TEMPERATURE))
_ONSAGER = ising.onsager_energy(_TEMPERATURES), ising.onsager_magnetisation(_TEMPERATURES)


class LatticeView(PartedCanvas):
    def __init__(self) -> None:
        super().__init__()
        self._snapshot: IsingSnapshot | None = None
        self.setAccessibleName("The lattice of spins")

    def show_snapshot(self, snapshot: IsingSnapshot) -> None:
        self._snapshot = snapshot
        self._picture = Pictures(snapshot.spins.reshape(1, -1) > 0, snapshot.spins.shape)
        self.refresh()

    def sheet(self) -> Sheet:
        return self._snapshot.spins.tolist() if self._snapshot else []

    def _box(self) -> QRectF:
        beside = px(140 if theme.look.hall else 170)
        return fitted(QRectF(self.rect()).adjusted(2, 2, -beside, -2), (1, 1))

    def _readings(self) -> dict[str, str]:
        """By their labels, whose first words name them as parts."""
        if (snapshot := self._snapshot) is None:
            return {}
        energy, magnetisation = snapshot.series[-1]
        if theme.look.hall:
            return {
                "temperature T": number(snapshot.temperature, 3),
                "magnetisation": f"{magnetisation:+z.2f}".replace("-", "−"),
            }
        return {
            "temperature T": number(snapshot.temperature),
            "energy a spin": f"{energy:.3f}".replace("-", "−"),
            "magnetisation m": f"{magnetisation:+.3f}".replace("-", "−"),
        }

    def _line(self, place: int) -> QRectF:
        """Where a reading's label goes. The key follows the last reading."""
        box = self._box()
        lacking = 0 if theme.look.hall else min(max(px(232) - self.height(), 0), px(54))
        top = box.center().y() - px(83 if theme.look.hall else 115) + lacking / 2
        top += place * (px(64) - lacking / 3)
        return QRectF(box.right() + px(22), top, px(112 if theme.look.hall else 150), px(20))

    def boxes(self) -> dict[ScreenTarget, QRectF]:
        boxes = {part("lattice"): self._box()}
        for place, name in enumerate(self._readings()):
            boxes[part(name.split()[0])] = self._line(place).adjusted(-px(3), 0, 0, px(28))
        return boxes

    def draw(self, painter: QPainter) -> None:
        if not (readings := self._readings()):
            return
        with self.fading(painter, part("lattice")):
            self._picture.draw(painter, [self._box()])
        for place, (name, value) in enumerate(readings.items()):
            line = self._line(place)
            with self.fading(painter, part(name.split()[0])):
                write(painter, line, name, LEFT, "muted")
                write(
                    painter, line.translated(0, px(24)), value, LEFT, "ink", theme.font(1.7, True)
                )
        line = self._line(len(readings))
        for key in (Key("up, +1", "on", "bar"), Key("down, −1", "muted", "outline")):
            draw_keys(painter, line, [key])
            line.translate(0, px(20))

    def describe(self, point: QPointF) -> str | None:
        if not self._snapshot or (cell := self._picture.cell_at(self._box(), point)) is None:
            return None
        spins = self._snapshot.spins
        parameters = self._snapshot.parameters
        row, column = divmod(cell, len(spins))
        around = np.array([[0, 0, 1, -1], [1, -1, 0, 0]])
        total = int(spins[*(around + np.array([[row], [column]])) % len(spins)].sum())
        probability = ising.up_probabilities(self._snapshot.temperature, parameters.field)[
            total // 2 + 2
        ]
        spin = f"Spin ({row + 1}, {column + 1}) is {signed_number(spins[row, column])}"
        return f"{spin}\nits neighbours sum to {number(total)}\nP(up) = {probability:.4f}"


def _mean_energy(snapshot: IsingSnapshot) -> list[Piece]:
    """The mean, with a standard error that allows for each sweep's likeness to the last, or with
    the reason why it has none."""
    mean = Piece(f"{snapshot.means[0]:.4f}".replace("-", "−"), colour_role="accent")
    energies = snapshot.stay[:, 0]
    mixing = mixing_of(energies)
    if mixing.finding == "frozen":
        return [mean, words(" (frozen)")]
    if mixing.finding == "short" or mixing.effective < _LEAST_EFFECTIVE:
        return [mean, words(" (unsettled)")]
    error = energies.std(ddof=1) / np.sqrt(mixing.effective)
    return [mean, Piece(f" ± {max(error, 0.0001):.4f}", colour_role="accent")]


def _lines(snapshot: IsingSnapshot) -> list[Line]:
    field = snapshot.parameters.field
    temperature = snapshot.temperature
    probabilities = ",  ".join(
        f"{probability:.4f}" for probability in ising.up_probabilities(temperature, field)
    )
    exact = f"{ising.onsager_energy(np.array(temperature)):.4f}".replace("-", "−")
    return [
        [latex(r"P(\text{up})=\sigma(2z/T),\quad z=\Sigma_\text{neighbours}\,x_i+h")],
        [words("For sums −4, −2, 0, 2, 4:  "), Piece(probabilities)],
        [
            words(f"Mean energy over {len(snapshot.stay):,} sweeps:  "),
            *_mean_energy(snapshot),
            *([words("    Onsager:  "), Piece(exact)] if field == 0 else []),
        ],
    ]


class IsingView(ExperimentView[IsingSnapshot]):
    experiment = IsingExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.stage = self.lattice = LatticeView()
        self.formula = self.lines = FormulaView()
        self._curves = Plot("temperature T", "energy"), Plot("temperature T", "|m|")
        self._trace = Plot("sweep", "for a spin", counted=True)
        self.side_views = {
            "energy": SideView(
                "Energy", self._curves[0], lambda snapshot: self._show_curve(snapshot, 0)
            ),
            "magnetisation": SideView(
                "Magnetisation", self._curves[1], lambda snapshot: self._show_curve(snapshot, 1)
            ),
            "trace": SideView("Sweep by sweep", self._trace, self._show_trace),
        }

    def show_stage(self, snapshot: IsingSnapshot) -> None:
        self.lattice.show_snapshot(snapshot)

    def show_strip(self, snapshot: IsingSnapshot) -> None:
        above = snapshot.temperature - CRITICAL_TEMPERATURE
        if abs(above) <= _NEAR_CRITICAL:
            phase = _CRITICAL
        else:
            phase = _DISORDERED if above > 0 else _ORDERED
        steps = [step._replace(current=k == phase) for k, step in enumerate(_PHASES)]
        self.steps.show_steps(
            steps, _PHASES[phase].help, f"{snapshot.spins.size:,} spins", in_turn=False
        )

    def show_formula(self, snapshot: IsingSnapshot) -> str:
        self.lines.show_lines(_lines(snapshot))
        return "The Gibbs rule, with every weight 1"

    def _show_curve(self, snapshot: IsingSnapshot, which: int) -> None:
        measured = snapshot.measured
        critical = [CRITICAL_TEMPERATURE] * 2
        curves = [
            Curve("", "faint", critical, [-3, 3], "dashed", 1),
            Curve("Onsager, h = 0", "ink", _TEMPERATURES, _ONSAGER[which]),
            Curve("measured", "accent", measured[:, 0], measured[:, 1 + which], "dot", 8),
            Curve("now", "heat", [snapshot.temperature], [snapshot.means[which]], "ring", 12),
        ]
        span = (0.45, 5.05) if snapshot.parameters.plan == "hand" else (1.2, 3.8)
        self._curves[which].show_curves(curves, span, (-0.1, 1.1) if which else (-2.09, 0.1))

    def _show_trace(self, snapshot: IsingSnapshot) -> None:
        series = snapshot.series
        sweeps = np.arange(snapshot.tick + 1 - len(series), snapshot.tick + 1)
        curves = [
            Curve("energy", "ink", sweeps, series[:, 0], size=1.5),
            Curve("magnetisation", "accent", sweeps, series[:, 1], size=1.5),
        ]
        first = sweeps[-_SWEEPS_SHOWN:][0]
        span = (first, sweeps[-1]) if first else epoch_range(snapshot.tick, 0, 100)
        self._trace.show_curves(curves, span, (min(-2.1, series[-_SWEEPS_SHOWN:].min()), 1.1))
