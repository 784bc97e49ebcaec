"""Greedy descent against annealing: how each gets on, and how often each reaches the bottom."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QHideEvent, QPainter, QPainterPath

from gui import theme
from gui.plots.curve import Curve
from gui.plots.end_labels import name_ends
from gui.plots.plot import Plot
from gui.plots.targets import Opacities, faded, opacity_of
from gui.runtime import compiler
from gui.runtime.background_task import LatestTask
from gui.theme import px
from gui.widgets.canvas import LEFT, RIGHT, Canvas, write
from gui.widgets.copyable_numbers import Sheet, columns_sheet, stacked
from gui.widgets.legend import Key
from gui.widgets.numbers import number
from gui.widgets.pointing import shape_of_box
from simulator.arrays import Floats
from simulator.basics.shares import share_error
from simulator.boltzmann.greedy_against_annealing import Race, racing
from simulator.boltzmann.schedule import schedule
from simulator.experiments.search.snapshot import SearchSnapshot
from simulator.lessons.targets import ScreenTarget

_SIDES = {"Greedy": "muted", "Annealing": "heat"}
_SUCCESS = ScreenTarget.of("part", "success")


def _percent_error(race: Race, curves: Floats) -> int:
    return max(1, round(100 * share_error(race.successes(curves), len(curves))))


class _SuccessBars(Canvas):
    def __init__(self) -> None:
        super().__init__()
        self.race: Race | None = None
        self._opacities: Opacities = {}

    def restyle(self) -> None:
        self.setFixedHeight(px(72 if theme.look.hall else 58))

    def fade(self, opacities: Opacities) -> None:
        """A method's bar goes with its curve."""
        self._opacities = opacities
        self.update()

    def shape_of(self, target: ScreenTarget) -> QPainterPath | None:
        return shape_of_box(QRectF(self.rect())) if target == _SUCCESS else None

    def target_at(self, point: QPointF) -> ScreenTarget | None:
        return _SUCCESS

    def sheet(self) -> Sheet:
        if (race := self.race) is None:
            return []
        sides = [*zip(_SIDES, (race.greedy, race.annealed), strict=True)]
        summary: Sheet = [
            ["method", "successes", "runs", "minimum" if race.proven else "lowest found"],
            *([name, race.successes(curves), len(curves), race.target] for name, curves in sides),
        ]
        ends = [(f"{name}: final E", curves[:, -1]) for name, curves in sides]
        return stacked([summary, columns_sheet([("run", np.arange(len(race.greedy)) + 1), *ends])])

    def draw(self, painter: QPainter) -> None:
        if (race := self.race) is None:
            return
        runs = len(race.greedy)
        hall = theme.look.hall
        painter.setOpacity(self._opacities.get(_SUCCESS, 1))
        line = QRectF(0, 0, self.width() - px(4), px(24 if hall else 19))
        so_far = f"{runs:,}" if runs == race.planned_runs else f"{runs:,} of {race.planned_runs:,}"
        goal = "the minimum" if race.proven else "the lowest found"
        heading = f"Success in {so_far} runs: reaching {goal}, {number(race.target)}"
        if hall:
            heading = f"Of {runs:,} runs, reaching {goal}:"
        write(painter, line, heading, LEFT, "muted", theme.font(0.92))
        for (name, colour_role), curves in zip(
            _SIDES.items(), (race.greedy, race.annealed), strict=True
        ):
            line.translate(0, line.height())
            share = race.successes(curves) / runs
            track = line.adjusted(px(74), 3, -px(60 if hall else 76), -3)
            with faded(painter, opacity_of(self._opacities, "curve", [name.lower()])):
                write(painter, line, name, LEFT)
                percent = line.adjusted(0, 0, 0 if hall else -px(32), 0)
                font = theme.font(1.4 if hall else 1, bold=True)
                write(painter, percent, f"{share:.0%}", RIGHT, font=font)
                if not hall:
                    error = f"± {_percent_error(race, curves)}"
                    write(painter, line, error, RIGHT, "muted", theme.font(0.92))
                painter.fillRect(track, theme.colour("field"))
                track.setWidth(share * track.width())
                painter.fillRect(track, theme.colour(colour_role))

    def describe(self, point: QPointF) -> str | None:
        if (race := self.race) is None:
            return None
        lines = [
            f"{name}: {race.successes(curves)} of {len(curves)} runs; "
            f"mean final energy {number(curves[:, -1].mean())}"
            for name, curves in zip(_SIDES, (race.greedy, race.annealed), strict=True)
        ]
        lines.append("Each pair shares a random start, and ends in a local minimum.")
        return "\n".join([*lines, "± is one standard error, in percentage points."])


class RaceView(Plot):
    """Runs afresh, behind the live chain, whenever the network or the schedule changes."""

    def __init__(self) -> None:
        super().__init__("sweep", "mean energy", counted=True)
        self.bars = _SuccessBars()
        self.rows.addWidget(self.bars)
        self.background = LatestTask[Race]("The race", compiler.ready["annealing"])
        self._setting: object = None

    @property
    def busy(self) -> bool:
        task = self.background.task
        return task is not None and not (task.done and self.bars.race is task.result)

    def show_snapshot(self, snapshot: SearchSnapshot) -> None:
        clamp = {int(unit): snapshot.state[unit] for unit in np.flatnonzero(snapshot.clamped)}
        parameters = snapshot.parameters
        setting = (
            snapshot.network,
            parameters.model_dump(exclude={"temperature"}),
            clamp,
            snapshot.seed,
        )
        if setting != self._setting:
            self._setting = setting
            temperatures = snapshot.schedule
            if len(temperatures) == 1:  # nothing is being cooled, so race the default schedule
                temperatures = schedule("geometric", *snapshot.default_range, parameters.sweeps)
            self.background.start(
                racing(
                    snapshot.network,
                    temperatures,
                    parameters.runs,
                    seed=snapshot.seed,
                    rule=parameters.rule,
                    order=parameters.order,
                    clamp=clamp,
                )
            )
        self.poll()

    def poll(self) -> None:
        task = self.background.task
        race = task.result if task else None
        self.set_message("" if race else str((task and task.error) or "Running the race…"))
        if race is self.bars.race:
            return
        self.bars.race = race
        self.bars.refresh()
        if race is not None:
            self._show_race(race)

    def _show_race(self, race: Race) -> None:
        greedy = race.greedy.mean(axis=0)
        annealed = race.annealed.mean(axis=0)
        curves = [Curve("", "clamped", race.sweeps[[0, -1]], [race.target] * 2, "dashed", 1.2)]
        keys = []
        for (name, colour_role), mean in zip(_SIDES.items(), (greedy, annealed), strict=True):
            curves.append(Curve(f"{name}: mean E", colour_role, race.sweeps, mean, size=2.5))
            keys.append(Key(name.lower(), colour_role, "line"))
        keys.append(
            Key("minimum" if race.proven else "lowest found", "clamped", "dashed", 1, "minimum")
        )
        name_ends(self, [*zip(map(str.lower, _SIDES), curves[1:], strict=True)])
        # The random start can lie so high that it would flatten everything after it.
        on_show = np.hstack([greedy[-1], annealed[min(3, len(race.sweeps) - 1) :], race.target])
        self.show_curves(curves, (0, race.sweeps[-1]), self.steady_y(on_show), keys)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.busy and not event.spontaneous():
            self.background.cancel()
            self._setting = None
