"""Every scene with edits of every kind, for saving. It runs under the first release too, so it
keeps to the public API and finds the window's own events by name."""

import hashlib
import sys
from dataclasses import replace

import numpy as np

from simulator import Network, Run


def apply(run, name, *arguments):
    homes = [
        module
        for path, module in sorted(sys.modules.items(), reverse=True)
        if path.startswith("simulator.experiments") and hasattr(module, name)
    ]
    run._timeline.apply(getattr(homes[0], name)(*arguments))


def ticks(run, count):
    run.step(count, run._timeline.experiment.grains[0])


def _search(run):
    first, second, third = run.model.names[:3]
    run.edit("clamp", third)
    ticks(run, 23)
    for edit in (("weight", first, second, 0.75), ("flip", first), ("hold", 1.5), ("add", "=z")):
        run.edit(*edit)
        ticks(run, 9)
    for edit in (("undo",), ("redo",), ("hide", second), ("remove", "=z"), ("undo",), ("anneal",)):
        run.edit(*edit)
    run.set(rule="metropolis")
    ticks(run, 40)


def _learning(run):
    run.step(2, "epoch")
    run.set(momentum=0.5)
    apply(run, "SetCue", (1, *[-1] * (run.model.visible - 1)))
    run.step(2, "phase")
    run.edit("mode", "learn")
    run.step(3, "phase")
    ticks(run, 7)
    if run.model.size % 2:
        run.edit("mode", "dream")
        run.step(30, "sweep")


def _stack(run):
    experiment = run._timeline.experiment
    snapshot = experiment.snapshot()
    # New weights are kept few, so that the samples stay small.
    pretrained = snapshot.trainers[0].ready_made
    if not pretrained:
        run.set(hidden=", ".join(["6"] * len(experiment.parameters.sizes)), batch=20)
    ticks(run, 1 if pretrained else 7)
    run.set(decay=0.001)
    apply(run, "SetPicture", np.linspace(0, 1, snapshot.data.train.width, dtype=np.float32))
    ticks(run, 3)
    run.edit("mode", snapshot.mode)
    ticks(run, 1 if pretrained else 11)
    if len(snapshot.data.train) < 100:  # quick enough to go on into what follows the RBMs
        run.edit("mode", "train")
        run.set(epochs=1)
        ticks(run, 15 * len(experiment.parameters.sizes) + 8)


def _gan(run):
    run.set(g_width=6, d_width=5, batch=8)
    ticks(run, 40)
    run.set(d_rate=0.003)
    apply(run, "ExtraTurn", True)
    ticks(run, 2)


def _generator(run):
    ticks(run, 2)
    apply(run, "AskFor", "7")
    ticks(run, 1)


def _hebb(run):
    ticks(run, 5)
    apply(run, "FlipPixel", 0, 1)
    ticks(run, 9)


def _recall(run):
    apply(run, "Paint", (0, 1, 2), True, True)
    apply(run, "Remember", "mine", np.arange(run.model.size) % 3 == 0)
    ticks(run, 5)
    apply(run, "Paint", (3, 4), False, False)
    run.set(temperature=0.2)
    ticks(run, 9)


def _repair(run):
    ticks(run, 2)
    apply(run, "ShowPicture", 3)
    apply(run, "Brush", (300, 301, 302), "scribble")
    ticks(run, 4)


def _mixture(run):
    ticks(run, 30)
    apply(run, "Reseed")
    ticks(run, 3)


def _set_then_step(**changes):
    def edit(run):
        ticks(run, 4)
        run.set(**changes)
        ticks(run, 7)

    return edit


_EDITS = {
    "Search": _search,
    "Learning": _learning,
    "Stack": _stack,
    "Gan": _gan,
    "Generator": _generator,
    "Hebb": _hebb,
    "Recall": _recall,
    "DigitRepair": _repair,
    "Mixture": _mixture,
    "Restriction": _set_then_step(visible=2, hidden=2),
    "Capacity": _set_then_step(neurons=50),
    "SmallRbm": _set_then_step(method="pcd", momentum=0.5, batch=3),
    "OneStep": _set_then_step(neurons=20),
    "Sampling": _set_then_step(p00=0.25),
    "Bayes": _set_then_step(p11=0.1),
    "Walk": _set_then_step(burn_in=2),
    "Ising": _set_then_step(field=0.1),
    "Classifier": _set_then_step(x1=0.5),
    "Divergence": _set_then_step(p_mean=-0.5),
}


def _take_little_data(run):
    """In place of the bundled digits and trained models, which would fill a sample file."""
    snapshot = run._timeline.experiment.snapshot()
    if hasattr(snapshot, "trainers"):
        data = snapshot.data
        few = (examples.subset(np.arange(60)) for examples in (data.train, data.test))
        apply(run, "SetData", type(data)("A few digits", *few))
    elif hasattr(snapshot, "matches"):
        target = snapshot.matches[0].game.target
        rows = [name for name in ("data", "labels") if getattr(target, name, None) is not None]
        few = {name: getattr(target, name)[:200] for name in rows}
        apply(run, "SetTarget", replace(target, **few))


def edited_run(scene, small=False):
    run = Run(scene)
    if small:
        _take_little_data(run)
    _EDITS[type(run._timeline.experiment).__name__.removesuffix("Experiment")](run)
    return run


def model_hash(run):
    """A hash of the weights, for comparing with those that another release had."""
    model = run.model
    if model is None:
        return ""
    if isinstance(model, Network):
        arrays = [model.weights, model.biases, np.array(model.names)]
    else:
        rbms = [*model.layers, *filter(None, [model.machine])]
        arrays = [part for r in rbms for part in (r.weights, r.visible_biases, r.hidden_biases)]
        arrays += [model.classifier.parameters] if model.classifier else []
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16]
