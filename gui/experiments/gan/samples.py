"""The view of a trained generator by itself."""

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from gui.experiments.gan.galleries import ClassMenu, Samples
from gui.experiments.host import Host
from gui.experiments.view import ExperimentView, SideView
from gui.plots.curve import Curve
from gui.plots.plot import Plot
from gui.widgets.formula import FormulaView, Piece, latex, words
from gui.widgets.legend import Key
from gui.widgets.step_strip import StripStep
from simulator.arrays import Array
from simulator.experiments.gan.samples import GeneratorExperiment, GeneratorSnapshot
from simulator.gan.generator import Generator
from simulator.runs.scenes import Scene

_STEPS = [
    StripStep("draw noise", "accent", "Random numbers, one vector for each sample or style."),
    StripStep("G turns it into samples", "free", "One pass through the layers; D is not needed."),
]


def _padded_range(values: Array) -> tuple[float, float]:
    margin = 0.06 * float(np.ptp(values)) or 1.0
    return float(values.min()) - margin, float(values.max()) + margin


class GeneratorView(ExperimentView[GeneratorSnapshot]):
    experiment = GeneratorExperiment

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.samples = Samples()
        self.points = Plot("", "")
        self.stage = self._pages = QStackedWidget()
        self._pages.addWidget(self.samples)
        self._pages.addWidget(self.points)
        self.formula = self.lines = FormulaView()
        self.inputs = Plot("input", "value", counted=True)
        self.side_views = {"inputs": SideView("What G is given", self.inputs, self._show_inputs)}
        self.class_menu = ClassMenu(self.stage, host)
        self.tools = [self.class_menu]
        self.samples.chosen.connect(host.redraw)

    def begin(self, scene: Scene, snapshot: GeneratorSnapshot) -> None:
        self.samples.forget()

    def show_stage(self, snapshot: GeneratorSnapshot) -> None:
        generator = snapshot.generator()
        self.class_menu.show_classes(generator.classes, snapshot.setup.asked)
        page = self.samples if generator.shape else self.points
        self._pages.setCurrentWidget(page)
        self.lay_out_stage(page)
        if generator.shape:
            self.samples.show_samples(generator, snapshot.noise, snapshot.setup.asked)
        else:
            self._show_points(generator, generator.in_own_units(generator.outputs(snapshot.noise)))

    def _show_points(self, generator: Generator, points: Array) -> None:
        """The first two columns; or a single one against the number of its sample."""
        xs = points[:, 0]
        ys = points[:, 1] if generator.width > 1 else np.arange(1.0, len(xs) + 1)
        names = (*generator.names, "sample")
        self.points.axes.set_label("bottom", names[0][:40])
        self.points.axes.set_label("left", names[1][:40])
        dots = Curve("generated", "free", xs, ys, "dot", 5)
        self.points.show_curves([dots], _padded_range(xs), _padded_range(ys))

    def _show_inputs(self, snapshot: GeneratorSnapshot) -> None:
        generator = snapshot.generator()
        values = self.samples.chosen_input if generator.shape else snapshot.noise[0]
        places = np.arange(1, len(values) + 1)
        parts = [("noise z", "muted", slice(generator.noise_size))]
        if generator.codes:
            name = "label y" if generator.classes else "code"
            parts.append((name, "clamped", slice(generator.noise_size, None)))
        curves = []
        for name, colour_role, part in parts:
            stems = np.outer(values[part], [0, 1, np.nan]).ravel()
            curves.append(Curve("", colour_role, np.repeat(places[part], 3), stems, size=2))
            curves.append(Curve(name, colour_role, places[part], values[part], "dot", 5))
        reach = max(3.6, 1.1 * float(np.abs(values).max()))
        keys = [Key(name, colour_role, "dot") for name, colour_role, _ in parts]
        self.inputs.show_curves(curves, (0, len(values) + 1), (-reach, reach), keys)

    def show_strip(self, snapshot: GeneratorSnapshot) -> None:
        self.steps.show_steps(_STEPS, "Each step draws fresh noise. Nothing is learned here.")

    def show_formula(self, snapshot: GeneratorSnapshot) -> str:
        generator = snapshot.generator()
        sizes = " → ".join(f"{size:,}" for size in generator.net.sizes)
        given = f"   z: {generator.noise_size} random numbers"
        if generator.classes:
            given += f", the style.   y: one of {len(generator.classes)} labels."
        elif generator.codes:
            given += f", and one of {generator.codes} codes."
        self.lines.show_lines(
            [
                [latex("x=G(z,y)" if generator.classes else "x=G(z)"), words(given)],
                [words("One pass through layers of  "), Piece(sizes)],
            ]
        )
        return "The generator"
