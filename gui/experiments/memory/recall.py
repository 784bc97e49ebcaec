"""Draws a Hopfield net: the cue, the running state and the stored memories."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from gui import theme
from gui.experiments.host import Host
from gui.experiments.memory.full_sheets import ExcerptPlot
from gui.experiments.memory.pattern_canvas import LabelledPicture, PatternCanvas
from gui.experiments.memory.recall_formulas import HopfieldUpdateView, synchronous_lines
from gui.experiments.memory.weight_picture import WeightPicture
from gui.experiments.view import ExperimentView, SideView
from gui.plots.curve import Curve
from gui.plots.plot import Plot, epoch_range
from gui.widgets.colour_maps import overlay_of
from gui.widgets.controls import ActionButton, MenuButton, action
from gui.widgets.copyable_numbers import Sheet
from gui.widgets.formula import FormulaView
from gui.widgets.legend import Key
from gui.widgets.numbers import number, signed_number
from gui.widgets.shaded_images import Pictures
from gui.widgets.step_strip import StripStep
from simulator.arrays import Bools, Floats
from simulator.core.events import SetParameters
from simulator.experiments.memory.cues import rows_of
from simulator.experiments.memory.memories import glyphs
from simulator.experiments.memory.recall import (
    CueFrom,
    Forget,
    Paint,
    RecallExperiment,
    Remember,
    UseCues,
)
from simulator.experiments.memory.recall_state import RecallSnapshot
from simulator.files.tables.rows_with_gaps import Cues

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
    likeness = snapshot.parameters.overlaps(snapshot.memories.on, snapshot.cue)
    if not snapshot.parameters.is_sparse:  # a memory's inverse is a minimum too
        likeness = np.abs(likeness)
    return sorted(np.argsort(-likeness, kind="stable")[:_MOST_SHOWN].tolist())


def _unshown_memories(snapshot: RecallSnapshot) -> list[int]:
    return sorted(set(range(len(snapshot.memories))) - set(_shown_memories(snapshot)))


def _cue_picture(snapshot: RecallSnapshot) -> LabelledPicture:
    title = "Cue"
    cues = snapshot.setup.cues
    if cues is not None and snapshot.parameters.cue:
        title = f"Cue {snapshot.parameters.cue} of {len(cues)}"
    gaps = snapshot.gaps
    caption = f"Gaps, which start off: {gaps.sum()}" if gaps.any() else theme.hint("Drag to paint")
    overlay = overlay_of(gaps, "accent", 0.3)[None]
    picture = Pictures(snapshot.cue[None].astype(float), snapshot.memories.shape, overlay=overlay)
    return LabelledPicture(title, picture, caption, paintable=True, name="cue")


def _known_patterns(snapshot: RecallSnapshot) -> dict[str, Bools]:
    """All that can be ticked, in an order that ticking leaves alone: glyphs, then the user's."""
    stored = snapshot.memories
    spare = snapshot.setup.spare
    own = dict(zip((*spare.names, *stored.names), (*spare.on, *stored.on), strict=True))
    own = {name: own[name] for name in sorted(own, key=lambda name: (len(name), name))}
    if stored.shape != glyphs().shape:
        return own
    return dict(zip(glyphs().names, glyphs().on, strict=True)) | own


def _trace(snapshot: RecallSnapshot) -> Floats:
    """Rows of (sweep, energy, each overlap), with a last one for the present."""
    time = snapshot.tick / (snapshot.memories.size if snapshot.parameters.update == "single" else 1)
    present = np.hstack([time, snapshot.energy, snapshot.overlaps])
    return np.vstack([snapshot.trace.rows, present])


class RecallView(ExperimentView[RecallSnapshot]):
    experiment = RecallExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.stage = self.canvas = PatternCanvas("Cue, state and memories", 0.27)
        self._recall = PatternCanvas("Cue and state")
        self._memories = PatternCanvas("Memories")
        self.parts = {"recall": self._recall, "memories": self._memories}
        for canvas in (self.canvas, self._recall, self._memories):
            canvas.pressed.connect(self._dip_brush)
            canvas.brushed.connect(self._paint)
            canvas.picked.connect(partial(self._pick, canvas))
        self.canvas.left_out = self._unshown_pictures
        self.update_view = HopfieldUpdateView()
        self.lines = FormulaView()
        self._formulas = QStackedWidget()
        self._formulas.addWidget(self.update_view)
        self._formulas.addWidget(self.lines)
        self.formula = self._formulas
        self._energy = Plot("sweep", "energy E")
        self._overlaps = ExcerptPlot("sweep", "overlap m", self._unshown_overlaps)
        self._weights = WeightPicture()
        self.side_views = {
            "energy": SideView("Energy", self._energy, self._show_energy),
            "overlaps": SideView("Overlap with each memory", self._overlaps, self._show_overlaps),
            "weights": SideView("Weight matrix", self._weights, self._show_weights),
        }
        self.blank = action(
            self.stage, "&Blank cue", self._clear, "C", "Clear the cue, to draw on it"
        )
        self.store = action(
            self.stage, "&Store the cue", self._store, "S", "Add the cue to the memories"
        )
        self.next_cue = action(
            self.stage, "Ne&xt cue", self._cue_next, "P", "The file's next cue, or the next memory"
        )
        self.open_cues = action(self.stage, "Open c&ues…", self._ask_for_cues)
        self.actions = [self.blank, self.store, self.next_cue, self.open_cues]
        self.patterns = MenuButton(self.stage, "Patterns", "Choose what is stored", "shape-outline")
        self.patterns.menu().aboutToShow.connect(self._list_patterns)
        self.tools = [
            ActionButton(self.next_cue, "image-refresh-outline", "Next"),
            ActionButton(self.blank, "file-outline", "Blank"),
            ActionButton(self.store, "tray-arrow-down", "Store"),
            self.patterns,
        ]
        self._ink = True

    def _dip_brush(self, picture: int, pixel: int) -> None:
        self._ink = not self.canvas.large[picture].picture.values[0, pixel]

    def _paint(self, picture: int, pixels: tuple[int, ...]) -> None:
        self.host.send(Paint(pixels, self._ink, cue=picture == 0))

    def _pick(self, canvas: PatternCanvas, place: int) -> None:
        memories = self.snapshot.memories
        chosen = _shown_memories(self.snapshot)[place]
        if canvas.right_button:
            self.host.send(Forget(memories.names[chosen]))
        else:
            self.host.send_replacement(CueFrom(memories.on[chosen]))

    def _clear(self) -> None:
        self.host.pause()
        self.host.send_replacement(CueFrom(np.zeros(self.snapshot.memories.size, bool), as_is=True))

    def _store(self) -> None:
        known = _known_patterns(self.snapshot)
        names = (f"mine {k + 1}" for k in range(len(known) + 1))
        name = next(name for name in names if name not in known)
        self.host.send(Remember(name, self.snapshot.cue))

    def _cue_next(self) -> None:
        setup = self.snapshot.setup
        if count := len(setup.memories if setup.cues is None else setup.cues):
            number = (self.snapshot.parameters.cue or 0) % count + 1
            self.host.send_replacement(SetParameters({"cue": number}))

    def _ask_for_cues(self) -> None:
        self.host.ask_for_cues(self.snapshot.memories.size, self._use_cues)

    def _use_cues(self, cues: Cues) -> None:
        self.host.send_replacement(UseCues(rows_of(cues)))

    def _unshown_pictures(self) -> Sheet:
        memories = self.snapshot.memories
        unshown = _unshown_memories(self.snapshot)
        return [[memories.names[k], *memories.on[k].astype(float).tolist()] for k in unshown]

    def _unshown_overlaps(self) -> Sheet:
        rows = _trace(self.snapshot).tolist()
        names = self.snapshot.memories.names
        return [[names[k], r[0], r[2 + k]] for k in _unshown_memories(self.snapshot) for r in rows]

    def automatic_values(self, snapshot: RecallSnapshot) -> Mapping[str, float]:
        activity = snapshot.parameters.activity_of(snapshot.memories.on)
        threshold = snapshot.parameters.threshold_at(activity, snapshot.memories.size)
        return {"activity": activity, "threshold": threshold}

    def _list_patterns(self) -> None:
        menu = self.patterns.menu()
        stored = self.snapshot.memories
        menu.clear()
        menu.addAction(action(menu, "Open patterns…", lambda: self.host.ask_for_file("recall")))
        menu.addAction(self.open_cues)
        menu.addSeparator()
        for name, on in _known_patterns(self.snapshot).items():
            event = Forget(name) if name in stored.names else Remember(name, on)
            item = action(menu, name.replace("&", "&&"), partial(self.host.send, event))
            item.setCheckable(True)
            item.setChecked(name in stored.names)
            menu.addAction(item)

    def show_stage(self, snapshot: RecallSnapshot) -> None:
        memories = snapshot.memories
        details = snapshot.details

        def picture(on: Bools) -> Pictures:
            return Pictures(on[None].astype(float), memories.shape)

        overlap = snapshot.overlaps
        changed = (snapshot.on != snapshot.cue).sum()
        watched = self.host.pace.grain == "neuron" and not theme.look.hall  # which has no key
        marked = details.unit if details and watched else None
        state = "" if theme.look.hall else f"{changed} of {memories.size} changed"
        large = [
            _cue_picture(snapshot),
            LabelledPicture(
                "The net's state",
                picture(snapshot.on),
                state,
                paintable=True,
                marked=marked,
                name="state",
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
        self.canvas.show_frames(large, small, () if theme.look.hall else keys)
        self._recall.show_frames(large, (), ())
        self._memories.show_frames((), small, ())

    def show_strip(self, snapshot: RecallSnapshot) -> None:
        ending = _ending(snapshot)
        steps = [step._replace(current=name == ending) for name, step in _ENDINGS.items()]
        story = f"{'The state is' if snapshot.restless else 'At rest in'} {snapshot.name}."
        self.steps.show_steps(steps, story, f"E = {number(snapshot.energy)}", in_turn=False)

    def show_formula(self, snapshot: RecallSnapshot) -> str:
        single = snapshot.parameters.update == "single"
        self._formulas.setCurrentWidget(self.update_view if single else self.lines)
        self.update_view.show_update(snapshot)
        self.lines.show_lines(() if single else synchronous_lines(snapshot))
        return self.update_view.heading if single else "All at once"

    def _show_weights(self, snapshot: RecallSnapshot) -> None:
        self._weights.show_weights(snapshot.net.weights, snapshot.network.names)

    def _show_energy(self, snapshot: RecallSnapshot) -> None:
        times, energies = _trace(snapshot).T[:2]
        memories = snapshot.memories
        span = epoch_range(times[-1], 0, least=2)
        curves = [Curve("energy", "ink", times, energies)]
        if len(memories):
            net = snapshot.net
            lowest = net.energy(np.where(memories.on[_shown_memories(snapshot)], 1, net.off)).min()
            curves.append(Curve("deepest memory", "clamped", span, [lowest] * 2, "dashed"))
        self._energy.show_curves(
            [*curves, Curve("", "ink", times[-1:], energies[-1:], "dot", 8)], span
        )

    def _show_overlaps(self, snapshot: RecallSnapshot) -> None:
        rows = _trace(snapshot)
        names = snapshot.memories.names
        curves = [
            Curve(
                names[memory],
                theme.category(k),
                rows[:, 0],
                rows[:, 2 + memory],
                size=max(2, 4 - k),
            )
            for k, memory in enumerate(_shown_memories(snapshot))
        ]
        keys = [Key(curve.label[:12], curve.colour_role, curve.mark) for curve in curves]
        if len(curves) > 4:
            keys = [Key("Coloured like the memories' frames", "muted")]
        span = epoch_range(rows[-1, 0], 0, least=2)
        self._overlaps.show_curves(curves, span, (-1.08, 1.08), keys)
