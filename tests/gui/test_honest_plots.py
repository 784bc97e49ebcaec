"""No axis runs backwards or offers impossible values, and sampled numbers show their errors."""

import math
import re

import numpy as np
import pytest
from PySide6.QtCore import Qt

from gui.plots.axes import Axes
from simulator.deep.scoring import Score
from simulator.runs.results import LikelihoodCurve, LikelihoodPoint
from simulator.runs.scenes import TABS, bundled_scenes

# By pattern, so that a new plot of such a quantity is held to them too.
LIMITS = {
    r"ln P\(|log-lik": (-math.inf, 0),
    r"^KL$|^nats$|error|density|^wrong": (0, math.inf),
    r"%": (0, 100),
    r"probability|^share|\|m\|": (0, 1),
    r"overlap|^recall|^ρ": (-1, 1),
}
TALL = 1000  # pixels, as when a panel is maximised and has its finest ticks


def faults_of(axes):
    for side, (low, high) in axes.ranges.items():
        label = axes.labels[side]
        if low > high:
            yield f"{label} runs backwards"
        for pattern, (least, most) in LIMITS.items():
            if low < high and re.search(pattern, label):
                ticks = np.array(axes.sides[side].tickValues(low, high, TALL)[0][1])
                beyond = max(least - low, high - most) / (high - low)
                if beyond > 0.06 or ticks.min() < least - 1e-9 or ticks.max() > most + 1e-9:
                    yield f"{label} runs from {low:g} to {high:g}"


@pytest.mark.parametrize("tab", TABS)
def test_every_scenes_axes_rise_and_keep_to_what_is_possible(open_scene, tab):
    scenes = [scene for scene in bundled_scenes().values() if scene.tab == tab]
    user = open_scene(scenes[0].name)
    faults = set()
    drawn = 0
    for scene in scenes:
        user.window.load(scene)
        user.settle()
        user.press(Qt.Key_Right)
        view = user.tab.view
        widgets = [view.stage]
        for name in view.offered_panels(user.snapshot):
            view.side_views[name].show(user.snapshot)
            widgets.append(view.side_views[name].widget)
        for axes in (axes for widget in widgets for axes in widget.findChildren(Axes)):
            drawn += axes.ranges["left"] != (0, 0)
            faults |= {f"{scene.name}: {fault}" for fault in faults_of(axes)}
    assert drawn >= len(scenes)
    assert not faults


@pytest.mark.parametrize("scene", ["visible-only", "small-rbm"])
def test_the_log_likelihood_rises_on_screen_as_the_kl_falls(open_scene, scene):
    user = open_scene(scene)
    user.tab.set_pace("epoch", 10)
    user.tab.runner.step(10)
    user.settle()
    plot = user.tab.view.side_views["fit"].widget
    kl, likelihood = plot.curve("KL").y, plot.curve("log-likelihood").y
    low, high = plot.axes.ranges["right"]
    assert low <= likelihood[0] < likelihood[-1] <= high <= 0
    assert kl + likelihood == pytest.approx(high)


def test_the_likelihood_panel_marks_rough_estimates_and_stays_under_zero(open_scene):
    user = open_scene("true-likelihood")
    plot = user.tab.view.likelihood
    token = plot.curves()[0].trainer

    def keys_after(value, error):
        point = LikelihoodPoint(0, 0.0, Score(value, 9.0, "ais", error))
        plot.restore([LikelihoodCurve(token, (point,))])
        plot.show_snapshot(user.snapshot)
        assert not list(faults_of(plot.axes))
        return [key.label for key in plot.legend.keys][:-1]

    assert keys_after(-2, 0.1) == ["−2 ± 0.3 nats"]
    assert keys_after(-2, 1) == ["−2 ± 3 nats", "rough"]
    assert keys_after(1.8, 0.1) == ["0 ± 0.3 nats", "rough"]


def test_the_ising_mean_has_an_error_once_it_has_settled(open_scene):
    user = open_scene("ising", side=32, temperature=3.5)
    assert "(unsettled)" in user.formula
    user.tab.runner.step(1000)
    user.settle()
    found = re.search(r"−([\d.]+) ± ([\d.]+) +Onsager: +−([\d.]+)", user.formula)
    mean, error, exact = map(float, found.groups())
    assert abs(mean - exact) < 3 * error < 0.02
