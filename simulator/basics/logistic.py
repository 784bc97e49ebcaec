"""Logistic regression in the plane: P(y = 1 | x) = σ(w₁x₁ + w₂x₂ + b), with (w₁, w₂, b) as one."""

import numpy as np

from simulator.arrays import Array, Floats
from simulator.special import expit


def probabilities(weights: Floats, points: Array) -> Floats:
    return np.asarray(expit(points @ weights[:2] + weights[2]))


def gradient(weights: Floats, points: Floats, labels: Array) -> Floats:
    """The gradient (3,) of the mean of ln P(y | x) by the weights."""
    errors = labels - probabilities(weights, points)
    return np.append(errors @ points, errors.sum()) / len(points)
