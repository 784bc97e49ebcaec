"""RBMs and stacks as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from simulator.api.blas_threads import one_blas_thread
from simulator.api.functions import train_stack
from simulator.arrays import Array, Floats
from simulator.deep.examples import as_examples
from simulator.deep.stack import Stack, reader_of
from simulator.errors import InputError, require_count

try:
    from sklearn.base import (
        BaseEstimator,
        ClassifierMixin,
        ClassNamePrefixFeaturesOutMixin,
        TransformerMixin,
    )
    from sklearn.preprocessing import MinMaxScaler
    from sklearn.utils import check_random_state
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ModuleNotFoundError(
        "simulator.estimators needs scikit-learn 1.6 or later: "
        'pip install ".[sklearn]" in the clone',
        name=error.name,
    ) from error

__all__ = ["RbmTransformer", "StackClassifier"]


class _StackEstimator(BaseEstimator):
    """A visible unit takes a probability. Training data within 0 to 1 is taken as it is; otherwise
    `scaler_` maps each column's range onto that. Later values beyond the range are clipped."""

    def _trained(self, table: Floats, labels: Array | None = None) -> Stack:
        are_probabilities = table.min() >= 0 and table.max() <= 1
        ends = np.indices((2, table.shape[1]))[0] if are_probabilities else table
        self.scaler_ = MinMaxScaler(clip=True).set_output(transform="default").fit(ends)
        settings = {name: value for name, value in self.get_params().items() if value is not None}
        random_state = settings.pop("random_state", None)
        if not isinstance(random_state, int | np.integer):
            random_state = check_random_state(random_state).randint(2**31 - 1)
        examples = as_examples(self.scaler_.transform(table), labels)
        return train_stack(examples, seed=int(random_state), **settings)

    def _probabilities(self, rows: ArrayLike) -> Floats:
        check_is_fitted(self)
        table = validate_data(self, rows, dtype=np.float64, reset=False)
        return np.asarray(self.scaler_.transform(table))


class RbmTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _StackEstimator):
    """Trains an RBM, `rbm_`, and turns each row into the means of its `hidden` units.

    The other settings are those of `train_stack`; None leaves one to be chosen from the data.
    """

    def __init__(
        self,
        hidden: int = 100,
        *,
        method: str | None = None,
        k: int | None = None,
        epochs: int | None = None,
        rate: float | None = None,
        batch: int | None = None,
        decay: float | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.hidden = hidden
        self.method = method
        self.k = k
        self.epochs = epochs
        self.rate = rate
        self.batch = batch
        self.decay = decay
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        require_count("hidden", self.hidden, 1)
        stack = self._trained(validate_data(self, X, dtype=np.float64))
        self.rbm_ = stack.layers[0]
        self.history_ = dict(stack.history)
        self._n_features_out = self.rbm_.hidden
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """P(hⱼ = 1 | v) = σ(bⱼ + Σᵢ vᵢwᵢⱼ), (N, hidden), in double precision."""
        return np.asarray(
            expit(self._probabilities(X) @ self.rbm_.weights + self.rbm_.hidden_biases)
        )


class StackClassifier(ClassifierMixin, _StackEstimator):
    """Trains RBMs of the `hidden` sizes greedily, and fine-tunes them with a softmax on top.

    The other settings are those of `train_stack`; None leaves one to be chosen from the data.
    The labels of `stack_` are the places in `classes_`.
    """

    def __init__(
        self,
        hidden: int | Sequence[int] = 100,
        *,
        method: str | None = None,
        k: int | None = None,
        epochs: int | None = None,
        rate: float | None = None,
        batch: int | None = None,
        decay: float | None = None,
        tuning_epochs: int | None = None,
        tuning_rate: float | None = None,
        dropout: float | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.hidden = hidden
        self.method = method
        self.k = k
        self.epochs = epochs
        self.rate = rate
        self.batch = batch
        self.decay = decay
        self.tuning_epochs = tuning_epochs
        self.tuning_rate = tuning_rate
        self.dropout = dropout
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        classes, places = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise InputError("a classifier needs two classes or more, but y has only one class")
        self.stack_ = self._trained(table, places)
        self.classes_ = classes
        self.history_ = dict(self.stack_.history)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """P(class | row), (N, classes), in the order of `classes_`."""
        examples = as_examples(self._probabilities(X))
        reader = reader_of(self.stack_)
        with one_blas_thread():
            return np.vstack([reader.probabilities(block) for block in examples.blocks()])

    def predict(self, X: ArrayLike) -> Array:
        """The likeliest label of each row, of the type that `fit` was given."""
        places = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[places])
