"""A short trial of more training. A curve flattens when the rate falls, whether or not there is
more to learn; a trial that begins at the first rate again tells the two apart."""

from contextlib import suppress
from typing import TypeVar

from simulator.deep.base_trainer import PASSES, Trainer
from simulator.deep.classifier import ClassifierTrainer
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.errors import DivergedError

_TrainerT = TypeVar("_TrainerT", bound=Trainer)
_MOST_PRODUCTS = 4e9  # of a weight and a state: about a second's work
_OVERHEAD = 3e6  # of an update, in the same units
_LEAST_UPDATES = 500  # a very short run may not even have left its first plateau


def _cost(trainer: Trainer) -> float:
    """Of one update."""
    parameters = trainer.parameters
    if isinstance(trainer, ClassifierTrainer):
        nets = trainer.classifiers
        frozen = sum(rbm.weights.size for each in nets for rbm in each.below)
        weights = sum(each.net.parameters.size for each in nets) + frozen / 5
    else:
        assert isinstance(trainer, RbmTrainer)
        trips = parameters.k * (parameters.temperatures if parameters.method == "pt" else 1)
        frozen = sum(rbm.weights.size for rbm in trainer.below)
        weights = trips * trainer.rbm.weights.size + frozen / 5
    return _OVERHEAD + max(parameters.batch, 30) * weights


def trained_further(trainer: _TrainerT) -> _TrainerT:
    """A copy that has gone through its schedule of rates once more, in as many updates again, as
    far as they are affordable."""
    planned = max(_LEAST_UPDATES, trainer.planned_epochs * trainer.batches)
    updates = min(planned, int(_MOST_PRODUCTS / _cost(trainer)) + 1)
    parameters = trainer.parameters
    twin = trainer.copy()
    with suppress(DivergedError):  # it keeps its last good weights
        for update in range(updates):
            share = 1 - (1 - parameters.final_rate) * update / updates
            rates = {name: share * getattr(parameters, name) for name in ("rate", "tuning_rate")}
            twin.parameters = parameters.model_copy(update=rates | {"final_rate": 1.0})
            for _ in range(PASSES):
                twin.advance()
    return twin
