"""Splitting a set of examples into a training set and a test set."""

import numpy as np

from simulator.deep.examples import Dataset, Examples

_LEAST_TO_SPLIT = 300


def with_held_out(title: str, examples: Examples, least: int = _LEAST_TO_SPLIT) -> Dataset:
    """The examples as a data set. Of `least` or more, a random sixth is held out for testing, the
    same each time."""
    if len(examples) < least:
        return Dataset(title, examples)
    held = np.random.default_rng(0).permutation(len(examples)) < len(examples) // 6
    if examples.labels is not None:  # a class that is never learned could never be named
        held &= np.isin(examples.labels, examples.labels[~held])
    train, test = (examples.subset(np.flatnonzero(rows)) for rows in (~held, held))
    return Dataset(title, train, test or None)
