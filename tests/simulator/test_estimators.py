"""The scikit-learn estimators."""

import importlib
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from simulator import InputError, train_stack
from simulator.estimators import RbmTransformer, StackClassifier

ROWS = np.tile([[1, 1, 0, 0, 1], [0, 0, 1, 1, 1], [1, 0, 1, 0, 1]], (8, 1))
BRIEF = {"hidden": 8, "epochs": 3, "random_state": 0}


@pytest.mark.parametrize(
    "estimator",
    [RbmTransformer(**BRIEF), StackClassifier(**BRIEF, tuning_epochs=15, tuning_rate=0.1)],
    ids=lambda estimator: type(estimator).__name__,
)
def test_scikit_learns_own_checks_pass_with_no_exemption(estimator):
    check_estimator(estimator, on_skip=None)


def test_bits_train_the_same_rbm_as_train_stack():
    fitted = RbmTransformer(3, epochs=5, random_state=4).fit(ROWS)
    stack = train_stack(ROWS, 3, epochs=5, seed=4)
    assert (fitted.rbm_.weights == stack.layers[0].weights).all()
    assert fitted.transform(ROWS) == pytest.approx(stack.features(ROWS), abs=1e-5)


def test_measurements_are_scaled_by_the_training_range_whatever_the_later_rows():
    in_units = RbmTransformer(**BRIEF).fit(ROWS[:, :4] * [3, 50, 2, 900] - 7)
    in_bits = RbmTransformer(**BRIEF).fit(ROWS[:, :4])
    expected = in_bits.transform([[1, 0.5, 0, 1]])
    assert in_units.transform([[-4, 18, -99, 1e6]]) == pytest.approx(expected)


@pytest.mark.parametrize(
    "names", [[10, 9, -1], [2.0, 0.0, 1.0], ["b", "ccc", "a"], [True, False, True]], ids=str
)
def test_labels_come_back_as_they_were_given(names):
    labels = np.tile(names, 8)
    predicted = StackClassifier(**BRIEF, tuning_epochs=150).fit(ROWS, labels).predict(ROWS)
    assert (predicted.dtype, predicted.tolist()) == (labels.dtype, labels.tolist())


def test_more_than_ten_classes_keep_their_order():
    fitted = StackClassifier(16, epochs=1, tuning_epochs=300, random_state=0)
    assert fitted.fit(np.eye(12), range(12)).predict(np.eye(12)).tolist() == list(range(12))


def test_both_work_in_a_grid_search_on_a_data_frame():
    table, species = load_iris(return_X_y=True, as_frame=True)
    stack = StackClassifier(epochs=3, tuning_epochs=200, random_state=0)
    search = GridSearchCV(stack, {"hidden": [8, (8, 6)]}, cv=2, error_score="raise")
    assert search.fit(table, species).best_score_ > 0.9
    rbm = RbmTransformer(epochs=200, rate=0.5, random_state=0).set_output(transform="pandas")
    pipeline = make_pipeline(rbm, LogisticRegression(C=100, max_iter=1000))
    search = GridSearchCV(pipeline, {"rbmtransformer__hidden": [1, 8]}, cv=2, error_score="raise")
    assert search.fit(table, species).best_score_ > 0.8
    assert isinstance(search.best_estimator_[0].transform(table), pd.DataFrame)


def test_a_transformer_has_one_layer():
    with pytest.raises(InputError, match="hidden must be a whole number"):
        RbmTransformer([4, 2]).fit(ROWS)


@pytest.mark.parametrize(
    ("module", "needed", "extra"),
    [("estimators", "sklearn.base", "sklearn"), ("ocean", "dimod", "dimod")],
)
def test_a_missing_extra_is_named(monkeypatch, module, needed, extra):
    monkeypatch.setitem(sys.modules, needed, None)
    monkeypatch.delitem(sys.modules, f"simulator.{module}", raising=False)
    with pytest.raises(ImportError, match=rf'pip install "\.\[{extra}\]"'):
        importlib.import_module(f"simulator.{module}")
