"""The RBM's sums, chains and updates, against enumeration and finite differences."""

import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from simulator import InputError, Rbm, as_examples, bundled_digits, read_examples, train_stack
from simulator.deep.base_trainer import PASSES
from simulator.deep.contrastive_divergence import LayerActivity, no_steps, update_of
from simulator.deep.parameters import StackParameters
from simulator.deep.rbm_trainer import RbmTrainer
from simulator.deep.units import Draws, sigmoid, softplus_sums, weighted_sums
from simulator.errors import DivergedError
from tests.support import (
    SAMPLES,
    bit_rows,
    fingerprint,
    finite_differences,
    random_rbm,
    rbm_parts,
    rbm_table,
    row_numbers,
)

ROWS = np.array([[1, 1, 0, 0], [0, 0, 1, 1], [1, 1, 1, 0], [1, 0, 0, 0], [1, 1, 0, 0]], np.uint8)


def trainer_for(rows, start, **settings):
    return RbmTrainer(as_examples(rows), StackParameters(**settings), 0, (), start)


def run_batches(trainer, count):
    for _ in range(count * PASSES):
        trainer.advance()
    return trainer


def log_likelihood(weights, below, above):
    marginal = rbm_table(weights, below, above).sum(axis=1)
    return np.log(marginal[row_numbers(ROWS)] / marginal.sum()).mean()


@given(
    rows=st.sampled_from([1, 7, 70]),
    units=st.integers(1, 40),
    width=st.sampled_from([1, 9, 301, 600]),
    share=st.sampled_from([0, 0.15, 0.25, 0.9]),
    turned=st.booleans(),
)
def test_every_way_of_summing_inputs_is_the_matrix_product(rows, units, width, share, turned):
    rng = np.random.default_rng(units)
    states = (rng.random((rows, units)) < share).astype(np.uint8)
    weights, biases = rng.standard_normal((units, width), "f"), rng.standard_normal(width, "f")
    sums = weighted_sums(states, np.asfortranarray(weights) if turned else weights, biases)
    np.testing.assert_allclose(sums, states @ weights.astype(float) + biases, atol=2e-5)


def test_the_fast_sigmoid_and_softplus_are_good_to_single_precision():
    inputs = np.hstack([np.linspace(-40, 40, 4001), [-1e9, 1e9]]).astype(np.float32)[:, None]
    exact = inputs.astype(float)
    np.testing.assert_allclose(softplus_sums(inputs), np.logaddexp(0, exact[:, 0]), 3e-7, 3e-7)
    Draws(np.uint64(0)).sample_bernoulli(inputs)
    np.testing.assert_allclose(inputs, expit(exact), 3e-6, 1e-12)


def test_grey_levels_are_probabilities_and_each_call_draws_afresh():
    draws, levels = Draws(np.uint64(3)), np.tile(np.array([0, 51, 128, 255], np.uint8), (40_000, 1))
    first, second = draws.levels(levels), draws.levels(levels)
    assert first.mean(axis=0) == pytest.approx([0, 0.2, 0.502, 1], abs=0.008)
    assert (first[:, 0].max(), first[:, 3].min()) == (0, 1)
    assert abs(np.corrcoef(first[:, 2], second[:, 2])[0, 1]) < 0.02


def test_conditionals_and_free_energy_match_enumeration():
    rbm = random_rbm(4, 3)
    table, v, h = rbm_table(*rbm_parts(rbm)), bit_rows(4), bit_rows(3)
    assert rbm.free_energy(v) == pytest.approx(-np.log(table.sum(axis=1)), abs=1e-5)
    assert rbm.hidden_means(v) == pytest.approx(table @ h / table.sum(axis=1)[:, None], abs=1e-6)
    assert rbm.visible_means(h) == pytest.approx(table.T @ v / table.sum(axis=0)[:, None], abs=1e-6)


@pytest.mark.parametrize("offset", [0, 0.4])
def test_the_update_is_the_gradient_in_the_centred_parameters(offset):
    rbm, chains = random_rbm(4, 3), np.array([[0, 1, 0, 1], [1, 1, 1, 1], [0, 0, 0, 1]], np.uint8)
    v_bar, h_bar = (offset * np.linspace(0.5, 1.5, n, dtype=np.float32) for n in (4, 3))

    def plain(weights, below, above):
        return weights, below - weights @ h_bar, above - v_bar @ weights

    def objective(*centred):
        logs = np.log(rbm_table(*plain(*centred)).sum(axis=1))
        penalty = 0.05 / 2 * np.square(centred[0]).sum()
        return logs[row_numbers(ROWS)].mean() - logs[row_numbers(chains)].mean() - penalty

    weights, below, above = rbm_parts(rbm)
    centred = [weights, below + weights @ h_bar, above + v_bar @ weights]
    slopes = finite_differences(objective, centred)
    phases = [LayerActivity(states, rbm.hidden_means(states)) for states in (ROWS, chains)]
    parameters, steps = StackParameters(decay=0.05, momentum=0.5), no_steps(rbm)
    for reach in (0.1, 0.15):  # the second time, momentum adds half of the first step
        update = update_of(rbm, *phases, (v_bar, h_bar), steps, parameters, 0.1)
        steps = update.steps
        expected = plain(
            *(part + reach * slope for part, slope in zip(centred, slopes, strict=True))
        )
        for made, wanted in zip(rbm_parts(update.rbm), expected, strict=True):
            assert made == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize(("method", "k"), [("pcd", 1), ("pt", 1), ("pt", 2), ("cd", 40)])
def test_sampled_updates_follow_the_exact_gradient(method, k):
    rbm, rate = random_rbm(4, 3, seed=1), 1e-2
    settings = {"method": method, "k": k, "gradient": "plain", "decay": 0, "final_rate": 1}
    trainer = trainer_for(np.tile(ROWS, (1000, 1)), rbm, batch=5000, rate=0, **settings)
    run_batches(trainer, 1 if method == "cd" else 15)
    trainer.parameters = trainer.parameters.changed({"rate": rate / 10})
    run_batches(trainer, 10)
    slopes = finite_differences(log_likelihood, rbm_parts(rbm))
    for after, before, slope in zip(rbm_parts(trainer.rbm), rbm_parts(rbm), slopes, strict=True):
        assert (after - before) / rate == pytest.approx(slope, abs=0.012)


def test_tempering_crosses_between_valleys_that_trap_persistent_chains():
    rbm = Rbm(np.full((6, 4), 4.0), np.full(6, -8.0), np.full(4, -12.0))  # all on, or all off
    shares = {}
    for method in ("pcd", "pt"):
        trainer = trainer_for(np.zeros((400, 6)), rbm, method=method, batch=400, rate=0)
        trainer.base = np.zeros(6, np.float32)
        shares[method] = run_batches(trainer, 150).fantasy.states.mean()
    assert shares["pcd"] < 0.05
    assert shares["pt"] == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("batch", [10, 100])
def test_every_row_counts_whatever_the_batch(batch):
    examples = read_examples(SAMPLES / "thirteen-rows.csv")
    trainer = trainer_for(examples, 4, batch=batch)
    seen = [run_batches(trainer, 1).contrast.rows for _ in range(trainer.batches)]
    assert sorted(np.hstack(seen)) == list(range(13))


def test_resaved_rows_give_the_same_model():
    names = ("thirteen-rows.csv", "thirteen-rows-spreadsheet.csv", "thirteen-rows-typed.txt")
    stacks = [train_stack(read_examples(SAMPLES / name), 3, epochs=5, batch=10) for name in names]
    assert len({stack.layers[0].weights.tobytes() for stack in stacks}) == 1


def test_the_rate_falls_steadily_to_its_final_share():
    trainer = trainer_for(ROWS, 2, rate=0.4, epochs=4, final_rate=0.5)
    rates = [run_batches(trainer, 1).contrast.update.rate for _ in range(6)]
    assert rates == pytest.approx([0.4, 0.35, 0.3, 0.25, 0.2, 0.2])


@pytest.mark.parametrize("target", [0.05, 0.6])
def test_hidden_activity_approaches_the_sparsity_target(target):
    digits = bundled_digits(small=True)[0]
    stack = train_stack(digits.levels, 30, epochs=3, sparsity=target)
    assert stack.features(digits.levels[:500]).mean() == pytest.approx(target, abs=0.03)


def test_two_hidden_units_stay_finite_on_digits():
    trainer = run_batches(trainer_for(bundled_digits()[0], 2, rate=0.1), 300)
    assert 0.1 < np.abs(trainer.rbm.weights).max() < 20


def test_a_wild_rate_is_explained_and_the_last_good_weights_are_kept():
    trainer = trainer_for(bundled_digits(small=True)[0], 20, rate=1000, decay=0.01)
    with pytest.raises(DivergedError, match="lower the rate"):
        run_batches(trainer, 100)
    assert np.abs(trainer.rbm.weights).max() <= 1000
    kept, trainer.parameters = trainer.rbm, trainer.parameters.changed({"rate": 0.1})
    assert trainer.contrast.rbm is kept
    assert run_batches(trainer, 1).rbm is not kept


def test_hidden_units_do_not_saturate_on_sparse_wide_data():
    rows = np.random.default_rng(0).integers(0, 500, (1000, 20_000), np.uint16) == 0
    means = train_stack(rows, 16, epochs=2).features(rows[:100])
    assert ((means > 0.01) & (means < 0.99)).mean() > 0.9


@pytest.mark.parametrize(
    ("parts", "complaint"),
    [
        (([1, 2], [0], [0]), "W must be a table"),
        (([[1, 2]], [0, 0], [0, 0]), "a needs 1 numbers"),
        (([[np.nan]], [0], [0]), "W must be finite"),
        (([["x"]], [0], [0]), "real numbers"),
    ],
)
def test_unsound_weights_are_refused(parts, complaint):
    with pytest.raises(InputError, match=complaint):
        Rbm(*parts)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"method": "cd", "k": 3, "gradient": "plain"},
        {"momentum": 0.5, "sparsity": 0.1, "k": 2},
        {"batch": 70},
        {"rate": 100, "decay": 0.1},  # diverges
    ],
)
def test_batches_made_at_once_equal_those_made_pass_by_pass(settings):
    rows = np.random.default_rng(0).integers(0, 256, (500, 40), np.uint8) // 2 * (np.arange(40) % 3)
    quick, slow = (trainer_for(rows, 9, **{"batch": 7, **settings}) for _ in range(2))
    skipped, total = 0, 3 * PASSES * quick.batches
    with contextlib.suppress(DivergedError):
        while quick.ticks < total:
            skipped += quick.skip(total - quick.ticks)
            quick.advance()
    with contextlib.suppress(DivergedError):
        run_batches(slow, 3 * slow.batches)
    assert skipped > 0
    assert (quick.ticks < total) == ("rate" in settings)
    assert fingerprint([quick.ticks, quick.rbm, quick.contrast, quick.offsets]) == fingerprint(
        [slow.ticks, slow.rbm, slow.contrast, slow.offsets]
    )


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_the_sigmoid_is_the_logistic_function_and_spares_its_input(kind):
    inputs = np.array([[-1e4, -20, -1], [0, 0.5, 1e4]], kind)
    before = inputs.copy()
    assert sigmoid(inputs) == pytest.approx(expit(before.astype(float)), rel=1e-6, abs=1e-30)
    assert np.array_equal(inputs, before)
