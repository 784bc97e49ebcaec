"""Draws a Hopfield net: the cue, the running state and the stored memories."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from gui import theme
from gui.experiments.host import Host
from gui.experiments.memory.pattern_canvas import LabelledPicture, PatternCanvas
from gui.experiments.memory.weight_picture import WeightPicture
from gui.experiments.view import ExperimentView, SideView
from gui.plots.curve import Curve
from gui.plots.neuron_update_view import NeuronUpdateView
from gui.plots.plot import Plot, epoch_range
from gui.widgets.controls import ActionButton, MenuButton, action
from gui.widgets.formula import FormulaView, Line, Piece, latex, words
from gui.widgets.legend import Key
from gui.widgets.numbers import number, signed_number
from gui.widgets.shaded_images import Pictures
from gui.widgets.step_strip import StripStep
from simulator.arrays import Bools, Floats
from simulator.boltzmann.hopfield import overlaps
from simulator.experiments.memory.memories import glyphs
from simulator.experiments.memory.recall import (
    CueFrom,
    Forget,
    Paint,
    RecallExperiment,
    RecallSnapshot,
    Remember,
)

_MOST_SHOWN = 8
_ENDINGS = {
    "moving": StripStep("on its way", "accent", "Some neurons still disagree with their input."),
    "memory": StripStep("a memory", "clamped", "One of the stored patterns."),
    "inverted": StripStep("inverted", "free", "A memory's negative has the same energy."),
    "mixture": StripStep("a mixture", "free", "The majority of an odd number of memories."),
    "other": StripStep("other spurious", "heat", "A local minimum that nobody stored."),
    "cycle": StripStep("two-cycle", "heat", "Possible only when all neurons update at once."),
}


def _ending(snapshot: RecallSnapshot) -> str:
    kind, _, _, wrong = snapshot.likeness
    if snapshot.cycling:
        return "cycle"
    if snapshot.parameters.temperature > 0:
        return "moving" if kind == "other" else kind
    return "moving" if snapshot.restless else "other" if wrong else kind


def _shown_memories(snapshot: RecallSnapshot) -> list[int]:
    """The memories on show: all of them, or those most like the cue."""
    likeness = np.abs(overlaps(snapshot.memories.on, snapshot.cue))
    return sorted(np.argsort(-likeness, kind="stable")[:_MOST_SHOWN].tolist())


def _synchronous_lines(snapshot: RecallSnapshot) -> list[Line]:
    flipped = int((snapshot.on != snapshot.earlier[-1]).sum()) if snapshot.earlier else 0
    return [
        [latex(r"z=Wx+b"), words("    every input, from the old state")],
        [words("All neurons then follow their inputs at once. Two that pull on each")],
        [words("other can swap for ever, so the energy need not fall.")],
        [
            words("This step flipped  "),
            Piece(str(flipped), colour_role="accent"),
            words("  neurons"),
        ],
    ]


def _trace(snapshot: RecallSnapshot) -> Floats:
    """Rows of (sweep, energy, each overlap), with a last one for the present."""
    time = snapshot.tick / (snapshot.memories.size if snapshot.parameters.update == "single" else 1)
    present = np.hstack([time, snapshot.chain.energy, overlaps(snapshot.memories.on, snapshot.on)])
    return np.vstack([snapshot.trace.rows, present])


class RecallView(ExperimentView[RecallSnapshot]):
    experiment = RecallExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.stage = self.canvas = PatternCanvas("Cue, state and memories", 0.27)
        self.canvas.pressed.connect(self._dip_brush)
        self.canvas.brushed.connect(self._paint)
        self.canvas.picked.connect(self._pick)
        self.update_view = NeuronUpdateView()
        self.lines = FormulaView()
        self._formulas = QStackedWidget()
        self._formulas.addWidget(self.update_view)
        self._formulas.addWidget(self.lines)
        self.formula = self._formulas
        self._energy = Plot("sweep", "energy E")
        self._overlaps = Plot("sweep", "overlap m")
        self._weights = WeightPicture()
        self.side_views = {
            "energy": SideView("Energy", self._energy, self._show_energy),
            "overlaps": SideView("Overlap with each memory", self._overlaps, self._show_overlaps),
            "weights": SideView(
                "Weight matrix",
                self._weights,
                lambda snapshot: self._weights.show_network(snapshot.network),
            ),
        }
        self.blank = action(
            self.stage, "&Blank cue", self._clear, "C", "Clear the cue, to draw on it"
        )
        self.store = action(
            self.stage, "&Store the cue", self._store, "S", "Add the cue to the memories"
        )
        self.actions = [self.blank, self.store]
        self.patterns = MenuButton(self.stage, "Patterns", "Choose what is stored", "shape-outline")
        self.patterns.menu().aboutToShow.connect(self._list_patterns)
        self.tools = [
            ActionButton(self.blank, "file-outline", "Blank"),
            ActionButton(self.store, "tray-arrow-down", "Store"),
            self.patterns,
        ]
        self._ink = True

    def _dip_brush(self, picture: int, pixel: int) -> None:
        self._ink = not self.canvas.large[picture].picture.values[0, pixel]

    def _paint(self, picture: int, pixels: tuple[int, ...]) -> None:
        self.host.send(Paint(pixels, self._ink, cue=picture == 0))

    def _pick(self, place: int) -> None:
        memories = self.snapshot.memories
        chosen = _shown_memories(self.snapshot)[place]
        if self.canvas.right_button:
            self.host.send(Forget(memories.names[chosen]))
        else:
            self.host.send_replacement(CueFrom(memories.on[chosen]))

    def _clear(self) -> None:
        self.host.pause()
        self.host.send_replacement(CueFrom(np.zeros(self.snapshot.memories.size, bool), as_is=True))

    def _store(self) -> None:
        names = (f"mine {k + 1}" for k in range(len(self.snapshot.memories) + 1))
        name = next(name for name in names if name not in self.snapshot.memories.names)
        self.host.send(Remember(name, self.snapshot.cue))

    def _list_patterns(self) -> None:
        menu = self.patterns.menu()
        stored = self.snapshot.memories
        known = dict(zip(stored.names[:30], stored.on, strict=False))
        if stored.shape == glyphs().shape:
            known = dict(zip(glyphs().names, glyphs().on, strict=True)) | known
        menu.clear()
        for name, on in known.items():
            event = Forget(name) if name in stored.names else Remember(name, on)
            item = action(menu, name.replace("&", "&&"), partial(self.host.send, event))
            item.setCheckable(True)
            item.setChecked(name in stored.names)
            menu.addAction(item)
        menu.addSeparator()
        menu.addAction(action(menu, "Open patterns…", lambda: self.host.ask_for_file("recall")))

    def show_stage(self, snapshot: RecallSnapshot) -> None:
        memories = snapshot.memories
        details = snapshot.details

        def picture(on: Bools) -> Pictures:
            return Pictures(on[None].astype(float), memories.shape)

        overlap = overlaps(memories.on, snapshot.on)
        changed = (snapshot.on != snapshot.cue).sum()
        marked = details.unit if details and self.host.pace.grain == "neuron" else None
        state = f"{changed} of {memories.size} changed"
        large = [
            LabelledPicture("Cue", picture(snapshot.cue), "Drag to paint", paintable=True),
            LabelledPicture(
                "The net's state", picture(snapshot.on), state, paintable=True, marked=marked
            ),
        ]
        small = [
            LabelledPicture(
                memories.names[memory],
                picture(memories.on[memory]),
                f"m = {signed_number(round(overlap[memory], 2))}",
                theme.category(k),
            )
            for k, memory in enumerate(_shown_memories(snapshot))
        ]
        hint = "Click a memory to cue from it; right-click to forget it."
        if len(small) < len(memories):
            hint = f"The {len(small)} of {len(memories)} memories most like the cue."
        keys = [
            Key("just updated", "halo", "halo"),
            Key(hint if small else "No memories.", "muted"),
        ]
        self.canvas.show_frames(large, small, keys)

    def show_strip(self, snapshot: RecallSnapshot) -> None:
        ending = _ending(snapshot)
        steps = [step._replace(current=name == ending) for name, step in _ENDINGS.items()]
        story = f"{'The state is' if snapshot.restless else 'At rest in'} {snapshot.name}."
        self.steps.show_steps(steps, story, f"E = {number(snapshot.chain.energy)}", in_turn=False)

    def show_formula(self, snapshot: RecallSnapshot) -> str:
        single = snapshot.parameters.update == "single"
        self._formulas.setCurrentWidget(self.update_view if single else self.lines)
        self.update_view.set_details(snapshot.details, snapshot.network, "gibbs")
        self.lines.show_lines(() if single else _synchronous_lines(snapshot))
        return self.update_view.heading if single else "All at once"

    def _show_energy(self, snapshot: RecallSnapshot) -> None:
        times, energies = _trace(snapshot).T[:2]
        memories = snapshot.memories
        span = epoch_range(times[-1], 0, least=2)
        curves = [Curve("energy", "ink", times, energies)]
        if len(memories):
            off = -1 if snapshot.network.states == "pm1" else 0
            lowest = snapshot.network.energy(
                np.where(memories.on[_shown_memories(snapshot)], 1, off)
            ).min()
            curves.append(Curve("deepest memory", "clamped", span, [lowest] * 2, "dashed"))
        self._energy.show_curves(
            [*curves, Curve("", "ink", times[-1:], energies[-1:], "dot", 8)], span
        )

    def _show_overlaps(self, snapshot: RecallSnapshot) -> None:
        rows = _trace(snapshot)
        names = snapshot.memories.names
        curves = [
            Curve(
                names[memory][:12],
                theme.category(k),
                rows[:, 0],
                rows[:, 2 + memory],
                size=max(2, 4 - k),
            )
            for k, memory in enumerate(_shown_memories(snapshot))
        ]
        keys = [Key("Coloured like the memories' frames", "muted")] if len(curves) > 4 else None
        span = epoch_range(rows[-1, 0], 0, least=2)
        self._overlaps.show_curves(curves, span, (-1.08, 1.08), keys)
