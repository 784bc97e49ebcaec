"""The schema of a stack's training under way: its RBMs, and a classifier or deep machine."""

from collections.abc import Sequence

import numpy as np

from simulator.arrays import Singles
from simulator.deep.base_trainer import PASSES, Trainer
from simulator.deep.classifier import Classifier, ClassifierBatch, ClassifierPass, ClassifierTrainer
from simulator.deep.contrastive_divergence import (
    Fantasy,
    LayerActivity,
    RbmBatch,
    RbmSteps,
    RbmUpdate,
)
from simulator.deep.dbm import DbmTrainer
from simulator.deep.examples import Examples
from simulator.deep.parameters import StackParameters
from simulator.deep.rbm import Rbm
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.deep.training_plan import TrainingPlan
from simulator.files.saved.fields import ANY, IDENTITY, Fields, Packed, pack_optional
from simulator.files.saved.models import pack_descent, pack_rbm, unpack_descent, unpack_rbm


def pack_plan(plan: TrainingPlan) -> list[Packed]:
    """The trainers that have begun, from the bottom up."""
    return [_pack_trainer(trainer) for trainer in plan.trainers]


def unpack_plan(
    saved: Fields, key: str, examples: Examples, parameters: StackParameters, seed: int
) -> TrainingPlan:
    return restored_plan(saved, key, TrainingPlan(examples, parameters, seed))


def restored_plan(saved: Fields, key: str, plan: TrainingPlan) -> TrainingPlan:
    """`plan`, which is new, brought to where the saved one stood."""
    plan.redo_from(0)
    for place, part in enumerate(saved.parts(key, 1, plan.planned_trainers)):
        # Each trainer is made as training would make it, on top of those already read.
        if place:
            plan.begin_next()
        _restore_trainer(plan.active, part)
    return plan


def _pack_trainer(trainer: Trainer) -> Packed:
    packed = {IDENTITY: id(trainer.token), "ticks": trainer.ticks, "ready_made": trainer.ready_made}
    if isinstance(trainer, ClassifierTrainer):
        return packed | _pack_classifier_trainer(trainer)
    assert isinstance(trainer, RbmTrainer)
    return packed | _pack_rbm_trainer(trainer)


def _restore_trainer(trainer: Trainer, saved: Fields) -> None:
    trainer.token = saved.identity()
    trainer.ticks = saved.integer("ticks")
    trainer.ready_made = saved.flag("ready_made")
    if isinstance(trainer, ClassifierTrainer):
        _restore_classifier_trainer(trainer, saved)
    else:
        assert isinstance(trainer, RbmTrainer)
        _restore_rbm_trainer(trainer, saved)


def _pack_rbm_trainer(trainer: RbmTrainer) -> Packed:
    return {
        "rbm": pack_rbm(trainer.rbm),
        "base": trainer.base,
        "guess": trainer.guess if isinstance(trainer, DbmTrainer) else None,
        "means": trainer.means,
        "steps": _pack_steps(trainer.steps),
        "chains": trainer.chains,
        "batch": pack_optional(trainer.contrast, _pack_contrast),
        "fantasy": pack_optional(trainer.fantasy, _pack_fantasy),
        "swap_rate": trainer.swap_rate,
    }


def _restore_rbm_trainer(trainer: RbmTrainer, saved: Fields) -> None:
    rbm = unpack_rbm(saved.part("rbm"), trainer.rbm.visible, trainer.rbm.hidden)
    trainer.rbm = rbm
    trainer.base = saved.array("base", np.float32, rbm.visible)
    if isinstance(trainer, DbmTrainer):
        trainer.guess = saved.array("guess", np.float32, len(trainer.guess))
    trainer.means = _unpack_means(saved, "means", rbm)
    trainer.steps = _unpack_steps(saved.part("steps"), rbm)
    trainer.chains = saved.optional_array("chains", np.uint8, ANY, rbm.hidden)
    trainer.contrast = saved.optional("batch", _unpack_contrast, trainer)
    trainer.fantasy = saved.optional("fantasy", _unpack_fantasy, rbm)
    trainer.swap_rate = saved.number("swap_rate") if saved.has("swap_rate") else None
    batch = trainer.contrast
    passes = [batch, batch.clamped, batch.fantasy, batch.free, batch.update] if batch else []
    _require_passes(saved, trainer, passes)


def _require_passes(saved: Fields, trainer: Trainer, results: Sequence[object]) -> None:
    """`results` has what each pass of the latest batch made, or None if it is still to come."""
    made = (trainer.ticks - 1) % PASSES + 1 if trainer.ticks else 0
    present = [place for place, result in enumerate(results) if result is not None]
    if present != list(range(made)):
        saved.refuse("batch", f"{made} passes into its {PASSES}")


def _unpack_means(saved: Fields, key: str, rbm: Rbm) -> tuple[Singles, Singles]:
    pair = saved.items(key, 2, 2)
    return pair.array(0, np.float32, rbm.visible), pair.array(1, np.float32, rbm.hidden)


def _pack_steps(steps: RbmSteps) -> Packed:
    return {"weights": steps.weights, "visible": steps.visible, "hidden": steps.hidden}


def _unpack_steps(saved: Fields, rbm: Rbm) -> RbmSteps:
    weights = saved.array("weights", np.float32, ANY, rbm.hidden)
    if len(weights) not in (0, rbm.visible):
        saved.refuse("weights", f"a table of {rbm.visible} rows, or of none")
    return RbmSteps(
        weights,
        saved.array("visible", np.float32, rbm.visible),
        saved.array("hidden", np.float32, rbm.hidden),
    )


def _pack_fantasy(fantasy: Fantasy) -> Packed:
    return {
        "probabilities": fantasy.probabilities,
        "states": fantasy.states,
        "source": fantasy.source,
    }


def _unpack_fantasy(saved: Fields, rbm: Rbm) -> Fantasy:
    probabilities = saved.array("probabilities", np.float32, ANY, rbm.visible)
    if not len(probabilities):
        saved.refuse("probabilities", "at least one chain")
    return Fantasy(
        probabilities,
        saved.array("states", np.uint8, *probabilities.shape),
        saved.optional_array("source", np.uint8, len(probabilities), rbm.hidden),
    )


def _pack_phase(phase: LayerActivity) -> Packed:
    return {"visible": phase.visible, "hidden": phase.hidden}


def _unpack_phase(saved: Fields, rbm: Rbm, rows: int) -> LayerActivity:
    return LayerActivity(
        saved.array("visible", np.uint8, rows, rbm.visible),
        saved.array("hidden", np.float32, rows, rbm.hidden),
    )


def _pack_contrast(batch: RbmBatch) -> Packed:
    return {
        "rbm": pack_rbm(batch.rbm),
        "rows": batch.rows,
        "data": batch.data,
        "clamped": pack_optional(batch.clamped, _pack_phase),
        "clamped_states": batch.clamped_states,
        "fantasy": pack_optional(batch.fantasy, _pack_fantasy),
        "free": pack_optional(batch.free, _pack_phase),
        "update": pack_optional(batch.update, _pack_update),
    }


def _unpack_contrast(saved: Fields, trainer: RbmTrainer) -> RbmBatch:
    rbm = trainer.rbm
    rows = saved.indices("rows", len(trainer.examples), ANY)
    width = trainer.examples.width if isinstance(trainer, DbmTrainer) else rbm.visible
    clamped = saved.optional("clamped", _unpack_phase, rbm, len(rows))
    fantasy = saved.optional("fantasy", _unpack_fantasy, rbm)
    return RbmBatch(
        unpack_rbm(saved.part("rbm"), rbm.visible, rbm.hidden),
        rows,
        saved.array("data", np.uint8, len(rows), width),
        clamped,
        saved.array("clamped_states", np.uint8, len(rows), rbm.hidden) if clamped else None,
        fantasy,
        saved.optional("free", _unpack_phase, rbm, len(fantasy.states) if fantasy else 0),
        saved.optional("update", _unpack_update, trainer),
    )


def _pack_update(update: RbmUpdate) -> Packed:
    """Its outcome, the new RBM and the steps, is the trainer's own."""
    return {
        "parameters": update.parameters.model_dump(),
        "rate": update.rate,
        "offsets": update.offsets,
        "previous": _pack_steps(update.previous),
        "means": update.means,
    }


def _unpack_update(saved: Fields, trainer: RbmTrainer) -> RbmUpdate:
    return RbmUpdate(
        saved.parameters("parameters", StackParameters),
        saved.number("rate"),
        _unpack_means(saved, "offsets", trainer.rbm),
        _unpack_steps(saved.part("previous"), trainer.rbm),
        trainer.steps,
        trainer.rbm,
        _unpack_means(saved, "means", trainer.rbm),
    )


def _pack_classifier_trainer(trainer: ClassifierTrainer) -> Packed:
    return {
        "classifiers": [pack_descent(each.descent) for each in trainer.classifiers],
        "batch": pack_optional(trainer.latest_batch, _pack_classifier_batch),
    }


def _restore_classifier_trainer(trainer: ClassifierTrainer, saved: Fields) -> None:
    trainer.classifiers = _unpack_classifiers(saved, trainer.classifiers)
    trainer.latest_batch = batch = saved.optional("batch", _unpack_classifier_batch, trainer)
    passes: list[object] = [batch]
    for attempt in batch.attempts[:1] if batch else ():
        passes += [attempt, attempt.loss, attempt.gradient, batch and batch.rate]
    _require_passes(saved, trainer, passes)


def _unpack_classifiers(saved: Fields, like: tuple[Classifier, ...]) -> tuple[Classifier, ...]:
    parts = saved.parts("classifiers", len(like), len(like))
    return tuple(
        Classifier(old.name, unpack_descent(part, old.net.sizes), old.below)
        for old, part in zip(like, parts, strict=True)
    )


def _pack_classifier_batch(batch: ClassifierBatch) -> Packed:
    attempts = [
        {
            "activity": attempt.activity,
            "log_probabilities": attempt.log_probabilities,
            "loss": attempt.loss,
            "gradient": attempt.gradient,
        }
        for attempt in batch.attempts
    ]
    return {
        "classifiers": [pack_descent(each.descent) for each in batch.classifiers],
        "pixels": batch.pixels,
        "classes": batch.numbers,
        "attempts": attempts,
        "rate": batch.rate,
    }


def _unpack_classifier_batch(saved: Fields, trainer: ClassifierTrainer) -> ClassifierBatch:
    classifiers = _unpack_classifiers(saved, trainer.classifiers)
    classes = len(trainer.examples.classes)
    pixels = saved.array("pixels", np.float32, ANY, trainer.examples.width)
    rows = len(pixels)
    parts = saved.parts("attempts")
    if len(parts) not in (0, len(classifiers)):
        saved.refuse("attempts", "one for each classifier, or none")
    attempts = tuple(
        ClassifierPass(
            part.array("activity", np.float32, rows * sum(classifier.net.sizes)),
            part.array("log_probabilities", np.float64, rows, classes),
            part.number("loss") if part.has("loss") else None,
            part.optional_array("gradient", np.float32, len(classifier.net.parameters)),
        )
        for part, classifier in zip(parts, classifiers, strict=False)
    )
    rate = saved.number("rate") if saved.has("rate") else None
    return ClassifierBatch(
        classifiers, pixels, saved.indices("classes", classes, rows), attempts, rate
    )
