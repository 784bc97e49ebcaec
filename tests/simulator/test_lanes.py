import itertools

import numpy as np
import pytest

from simulator.kernels.layers import sum_columns, sum_rows
from simulator.kernels.rbm_learning import RbmRule, update

SIZES = list(itertools.product((1, 31, 32, 70), (1, 33, 64), (1, 17, 70)))


def singles(source, *shape):
    return source.normal(size=shape).astype(np.float32)


@pytest.mark.parametrize("share", [0, 0.2, 1])
def test_layers_of_any_width_match_matrix_products(share):
    source = np.random.default_rng(0)
    for below, above, batch in SIZES:
        weights, a, b = (
            singles(source, below, above),
            singles(source, below),
            singles(source, above),
        )
        v, h = ((source.random((batch, n)) < share).astype(np.uint8) for n in (below, above))
        assert np.allclose(sum_rows(v, weights, b), v @ weights + b, atol=1e-4)
        assert np.allclose(sum_columns(h, weights, a), h @ weights.T + a, atol=1e-4)


def test_an_update_of_any_width_matches_the_formula_and_counts_runaways():
    source, rule = np.random.default_rng(1), RbmRule(0.5, 0.01, 0.0, 2.0)
    for below, above, batch in SIZES:
        shapes = (below, above), (below,), (above,)
        model, previous = (tuple(singles(source, *shape) for shape in shapes) for _ in range(2))
        offsets = singles(source, below), singles(source, above)
        v = tuple(source.integers(0, 2, (n, below), np.uint8) for n in (batch, batch + 1))
        h = tuple(singles(source, len(states), above) for states in v)
        plus, minus = (
            (x - offsets[0]).T @ (y - offsets[1]) / len(x) for x, y in zip(v, h, strict=True)
        )
        step = 0.1 * (plus - minus - 0.01 * model[0]) + 0.5 * previous[0]
        (weights, a, _), steps, _, runaways = update(model, v, h, offsets, previous, 0.1, rule)
        assert np.allclose(weights, model[0] + step, atol=1e-4)
        assert np.allclose(a, model[1] + steps[1] - step @ offsets[1], atol=1e-3)
        assert runaways == np.sum(abs(weights) > 2)
