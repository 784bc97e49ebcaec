"""Whether a finished stack has learned, is still improving or is stuck.

It is measured against a model that needs no training, against the best possible where that is
known, and against itself after a trial of more updates.
"""

import math
from dataclasses import replace

import numpy as np

from simulator.arrays import Bools, Bytes, Floats, Ints
from simulator.boltzmann.patterns import as_patterns
from simulator.deep.accuracy import label_log_probabilities, labelled, reader_names, standard_error
from simulator.deep.base_trainer import Trainer
from simulator.deep.dbm import DbmTrainer
from simulator.deep.examples import Dataset, class_numbers, smoothed_rates
from simulator.deep.rbm import Rbm, hidden_inputs
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.deep.small.exact_sums import SmallFit
from simulator.deep.small.outcome import MORE_EPOCHS, table_outcome
from simulator.deep.small.weight_table import table_of
from simulator.deep.suggestions import is_small_table
from simulator.deep.training_plan import TrainingPlan
from simulator.deep.trial import trained_further
from simulator.deep.units import Draws, softplus_sums
from simulator.kernels.random import Stream, generator, stream_key
from simulator.learning_outcome import Outcome

_MOST_LISTED = 16  # units of the smaller layer, for an exact sum
_ROWS = 1000
_UNITS_ASKED = 20  # in each row
_TRIAL_ROWS = 2000
_LEAST_GAIN = 0.02  # of a loss
_LEAST_POINTS = 0.002  # of an accuracy


def outcome_of(plan: TrainingPlan, data: Dataset) -> Outcome:
    """Of the classifiers, if there are any; else of the first RBM and the top one."""
    active = plan.active
    if isinstance(active, DbmTrainer):
        evidence = "a deep machine's likelihood takes too long to estimate"
        return Outcome("unknown", evidence, "Compare its samples with the belief net's.")
    if reader_names(plan.parameters):
        return _classifier_outcome(active, data)
    first, *above = plan.layer_trainers
    outcome = layer_outcome(first, data)
    if not above:
        return outcome
    place = 1
    if outcome.kind == "learned":
        outcome = layer_outcome(above[-1], data)
        place += len(above)
    return replace(outcome, evidence=f"in RBM {place}, {outcome.evidence}")


def _clearly_lower(losses: Floats, others: Floats) -> bool:
    """Whether `losses` beat `others` on the same rows, by enough to matter and beyond chance."""
    gains = others - losses
    noise = 2 * gains.std() / math.sqrt(len(gains))
    return bool(gains.mean() > max(noise, _LEAST_GAIN * others.mean(), 1e-4))


def layer_outcome(trainer: RbmTrainer, data: Dataset) -> Outcome:
    """Of one RBM that has no labels joined to it."""
    listable = min(trainer.rbm.weights.shape) <= _MOST_LISTED
    if trainer.below or not (listable and is_small_table(data.train)):
        return _sample_outcome(trainer, data)
    train = data.train
    gaps = False if train.gaps is None else train.gaps
    patterns = as_patterns(np.where(gaps, np.nan, train.levels > 0))
    now, later = (
        SmallFit(table_of(each.rbm.as_network()), 0.0, patterns)
        for each in (trainer, trained_further(trainer))
    )
    tempered = trainer.parameters.method == "pt"
    advice = "Try more hidden units, or another seed."
    if not tempered:
        advice = "Try more hidden units, or tempering with a rate near 1 and a spread near 2."
    return table_outcome(now, later, len(train), advice)


def surprises(rbm: Rbm, states: Bytes, asked: Ints) -> Floats:
    """For each row, the mean of −ln P(v_i | the other units) = ln(1 + e^(F(v) − F(v, i flipped)))
    over its units `asked` (N, n). This pseudo-likelihood needs no Z."""
    inputs = hidden_inputs(rbm, states)
    own = softplus_sums(inputs)
    total = np.zeros(len(states))
    for units in asked.T:
        signs = 1 - 2 * states[np.arange(len(states)), units].astype(np.float32)
        flipped = softplus_sums(inputs + signs[:, None] * rbm.weights[units])
        total += np.logaddexp(0, signs * rbm.visible_biases[units] + flipped - own)
    return np.asarray(total / asked.shape[1])


def _sample_outcome(trainer: RbmTrainer, data: Dataset) -> Outcome:
    """By how well the RBM predicts one of its visible units from the rest."""
    rbm = trainer.rbm
    draws = Draws(stream_key(trainer.seed, Stream.WATCHING, trainer.place))
    train, states = (
        trainer.visible_states(examples, examples.spread_rows(_ROWS), draws)
        for examples in (data.train, data.test or data.train)
    )
    noise = generator(trainer.seed, Stream.WATCHING, trainer.place)
    asked = noise.integers(rbm.visible, size=(len(states), _UNITS_ASKED))
    rates = smoothed_rates(train.sum(axis=0), len(train)).astype(float)
    alone = -np.log(np.where(states, rates, 1 - rates))
    independent = np.take_along_axis(alone, asked, 1).mean(axis=1)
    now = surprises(rbm, states, asked)
    later = surprises(trained_further(trainer).rbm, states, asked)
    evidence = (
        f"guessing a {'held-out' if data.test else 'training'} unit from the rest costs "
        f"{now.mean():.3f} nats (independent units: {independent.mean():.3f})"
    )
    if _clearly_lower(later, now):
        trial = f"; a trial of more updates reached {later.mean():.3f}"
        return Outcome("improving", evidence + trial, MORE_EPOCHS)
    if _clearly_lower(now, independent):
        return Outcome("learned", evidence)
    if _clearly_lower(independent, now):
        return Outcome("stuck", evidence, "Try a lower rate, more weight decay or more examples.")
    return Outcome("stuck", evidence, "Try a higher rate, more hidden units or many more epochs.")


def _marks(trainer: Trainer, data: Dataset, most: int) -> list[tuple[Bools, Floats]]:
    """For each classifier: which of up to `most` examples it gets right, and its loss on each."""
    examples = labelled(data)
    if most < len(examples):
        examples = examples.subset(examples.spread_rows(most))
    truths = class_numbers(examples, data.train.classes)
    return [
        (each.argmax(axis=1) == truths, -each[np.arange(len(truths)), truths])
        for each in label_log_probabilities(trainer, examples)
    ]


def _share_text(share: float, count: int) -> str:
    """With its standard error in points, unless that would be a misleading 0."""
    error = standard_error(share, count)
    return f"{share:.1%} ± {100 * error:.1f}" if error else f"{share:.0%}"


def _classifier_outcome(trainer: Trainer, data: Dataset) -> Outcome:
    names = reader_names(trainer.parameters)
    tested = labelled(data)
    count = len(tested) if tested is data.test else min(len(tested), _TRIAL_ROWS)
    marks = _marks(trainer, data, count)
    accuracies = {name: float(right.mean()) for name, (right, _) in zip(names, marks, strict=True)}
    results = ", ".join(f"{name} {_share_text(share, count)}" for name, share in accuracies.items())
    kind = "test" if tested is data.test else "training"
    evidence = f"right on {'all ' * (count == len(tested))}{count:,} {kind} examples: {results}"

    now = marks if count <= _TRIAL_ROWS else _marks(trainer, data, _TRIAL_ROWS)
    later = _marks(trained_further(trainer), data, _TRIAL_ROWS)
    rising = [
        name
        for name, (right, losses), (then_right, then_losses) in zip(names, now, later, strict=True)
        if _clearly_lower(then_losses, losses) and then_right.mean() > right.mean() + _LEAST_POINTS
    ]
    if rising:
        which = f" for {' and '.join(rising)}" if len(names) > 1 else ""
        trial = f"; a trial of more updates did better{which}"
        return Outcome("improving", evidence + trial, MORE_EPOCHS)

    chance = np.bincount(class_numbers(tested, data.train.classes)).max() / len(tested)
    floor = min(chance + 2 * standard_error(chance, count), 1 - 0.5 / count)
    guessing = [name for name, share in accuracies.items() if share <= floor]
    if not guessing:
        return Outcome("learned", evidence)
    evidence += f"; always naming the commonest label gets {chance:.1%}"
    if len(guessing) < len(names):
        return Outcome("learned", evidence, f"No clear gain on that: {' and '.join(guessing)}.")
    return Outcome("stuck", evidence, "Try another rate, more hidden units or more examples.")
