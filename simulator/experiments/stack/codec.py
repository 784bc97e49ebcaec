"""The schema of a saved stack."""

from dataclasses import replace
from typing import get_args

import numpy as np

from simulator.core.codec import Codec, Context
from simulator.core.curves import pack_curves, unpack_curves
from simulator.deep.base_trainer import Trainer
from simulator.deep.classifier import ClassifierTrainer
from simulator.deep.dbm import DbmTrainer
from simulator.deep.dreams import Dreams
from simulator.deep.examples import Dataset
from simulator.deep.parameters import StackParameters
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.deep.stack import Stack, without_labels
from simulator.deep.suggestions import LAYER_SETTINGS, TUNING_SETTINGS
from simulator.deep.training_plan import TrainingPlan
from simulator.experiments.stack.monitors import (
    ClassifierMonitor,
    LabelMonitor,
    LayerMonitor,
    Monitor,
)
from simulator.experiments.stack.round_trip import LayerPass, RoundTrip
from simulator.experiments.stack.snapshot import StackMode
from simulator.experiments.stack.state import (
    StackSetup,
    StackState,
    belief_net_of,
    dreamers_of,
    has_dreams,
)
from simulator.files.saved.fields import ANY, Fields, Packed, pack_optional
from simulator.files.saved.models import pack_dataset, pack_stack, unpack_dataset, unpack_stack
from simulator.files.saved.trainers import pack_plan, restored_plan


def _pack_monitor(monitor: Monitor) -> Packed:
    curves = {"curves": pack_curves(monitor.curves)}
    if isinstance(monitor, ClassifierMonitor):
        return curves | {"readings": monitor.readings, "gradients": monitor.gradients}
    if monitor.labels:
        curves["accuracy"] = pack_curves(monitor.labels.curves)
    # The states that the curves are measured on were drawn, so they are kept with the curves.
    return curves | {"train": monitor.train, "test": monitor.test, "pictures": monitor.pictures}


def _unpack_monitor(saved: Fields, trainer: Trainer, data: Dataset) -> Monitor:
    if isinstance(trainer, ClassifierTrainer):
        return _unpack_classifier_monitor(saved, trainer, data)
    assert isinstance(trainer, RbmTrainer)
    width = data.train.width if isinstance(trainer, DbmTrainer) else trainer.rbm.visible
    monitor = LayerMonitor(
        saved.array("train", np.uint8, ANY, width),
        saved.optional_array("test", np.uint8, ANY, width),
        saved.array("pictures", np.float32, ANY, data.train.width),
        unpack_curves(saved.part("curves"), 4),
        _unpack_label_monitor(saved, trainer, data) if trainer.classes else None,
    )
    if not (len(monitor.train) and 0 < len(monitor.pictures) <= len(monitor.states)):
        saved.refuse("pictures", "of some of the examples that are watched")
    return monitor


def _unpack_label_monitor(saved: Fields, trainer: RbmTrainer, data: Dataset) -> LabelMonitor:
    monitor = LabelMonitor.of(trainer, data)
    if not saved.has("accuracy"):
        return monitor.measured(trainer)
    return replace(monitor, curves=unpack_curves(saved.part("accuracy"), 2))


def _unpack_classifier_monitor(
    saved: Fields, trainer: ClassifierTrainer, data: Dataset
) -> ClassifierMonitor:
    monitor = ClassifierMonitor.of(trainer, data)
    count = len(trainer.classifiers)
    readings = saved.items("readings", count, count)
    gradients = saved.items("gradients", count, count)
    classes = len(data.train.classes)
    return replace(
        monitor,
        curves=unpack_curves(saved.part("curves"), 1 + count),
        readings=tuple(readings.indices(k, classes, len(monitor.examples)) for k in range(count)),
        gradients=tuple(
            gradients.array(k, np.float64, len(classifier.net.sizes) - 1)
            for k, classifier in enumerate(trainer.classifiers)
        ),
    )


def _pack_journey(round_trip: RoundTrip) -> Packed:
    stops = [
        {"inputs": stop.inputs, "probabilities": stop.probabilities, "states": stop.states}
        for stop in round_trip.stops
    ]
    return {
        "picture": round_trip.picture,
        "stops": stops,
        "label_probabilities": round_trip.label_probabilities,
        "trip": round_trip.trip,
    }


def _unpack_journey(saved: Fields, stack: Stack) -> RoundTrip:
    up = [rbm.hidden_biases for rbm in stack.layers]
    down = [without_labels(stack, k).visible_biases for k in reversed(range(len(stack.layers)))]
    stops = tuple(
        LayerPass(
            biases,
            stop.array("inputs", np.float32, len(biases)),
            stop.array("probabilities", np.float32, len(biases)),
            stop.array("states", np.uint8, len(biases)),
        )
        for stop, biases in zip(saved.parts("stops", most=2 * len(up)), up + down, strict=False)
    )
    return RoundTrip(
        stack,
        saved.array("picture", np.float32, stack.sizes[0]),
        stops,
        saved.optional_array("label_probabilities", np.float64, len(stack.classes)),
        saved.integer("trip", least=1),
    )


def _pack_dreams(dreams: Dreams) -> Packed:
    return {
        "probabilities": dreams.probabilities,
        "visible": dreams.visible,
        "hidden": dreams.hidden,
        "steps": dreams.steps,
    }


def _unpack_dreams(saved: Fields, plan: TrainingPlan) -> Dreams:
    stack = belief_net_of(plan)
    top = stack.layers[-1]
    count = dreamers_of(plan)
    return Dreams(
        stack,
        plan.layer_trainers[-1].base,
        saved.array("probabilities", np.float32, count, stack.sizes[-2]),
        saved.array("visible", np.uint8, count, top.visible),
        saved.array("hidden", np.uint8, count, top.hidden),
        saved.integer("steps"),
    )


class StackCodec(Codec[StackSetup, StackParameters, StackState]):
    def pack_setup(self, setup: StackSetup) -> Packed:
        learns_on = {"learns_on": True} if setup.learns_on else {}
        return learns_on | {
            "data": pack_dataset(setup.data),
            "start": pack_optional(setup.start, pack_stack),
            "mode": setup.mode,
            "picture": setup.picture,
            "suited": setup.suited,
        }

    def unpack_setup(self, saved: Fields) -> StackSetup:
        data = unpack_dataset(saved.part("data"))
        start = saved.optional("start", unpack_stack)
        if start and start.sizes[0] != data.train.width:
            saved.refuse("start", f"a stack over {data.train.width:,} values")
        picture = saved.array("picture", np.float32, data.train.width)
        mode = saved.choice("mode", get_args(StackMode))
        learns_on = saved.has("learns_on") and saved.flag("learns_on")
        suited: tuple[str, ...] = ()
        if saved.has("suited"):
            known = LAYER_SETTINGS + TUNING_SETTINGS
            suited = saved.each("suited", lambda names, k: names.choice(k, known))
        return StackSetup(data, start, mode, picture, learns_on, suited)

    def pack_state(self, state: StackState) -> Packed:
        return {
            "trainers": pack_plan(state.plan),
            "monitors": [_pack_monitor(monitor) for monitor in state.monitors],
            "mode": state.mode,
            "journey": pack_optional(state.round_trip, _pack_journey),
            "dreams": pack_optional(state.dreams, _pack_dreams),
        }

    def unpack_state(
        self, saved: Fields, context: Context[StackSetup, StackParameters]
    ) -> StackState:
        data = context.setup.data
        plan = restored_plan(
            saved, "trainers", context.setup.plan(context.parameters, context.seed)
        )
        count = len(plan.trainers)
        pairs = zip(saved.parts("monitors", count, count), plan.trainers, strict=True)
        mode = saved.choice("mode", get_args(StackMode))
        return StackState(
            plan=plan,
            monitors=tuple(_unpack_monitor(part, trainer, data) for part, trainer in pairs),
            mode=mode,
            round_trip=_unpack_journey(saved.part("journey"), plan.stack())
            if mode == "draw"
            else None,
            dreams=_unpack_dreams(saved.part("dreams"), plan) if has_dreams(plan, mode) else None,
        )
