"""A finished run says whether it learned, its advice helps, and the defaults follow the net."""

import json
import math

import numpy as np
import pytest

from main import main
from simulator import ExactFit, Network, learn
from simulator.boltzmann.diagnosis import lowest_possible_kl
from simulator.boltzmann.patterns import as_patterns
from simulator.boltzmann.suggested_settings import suggested_settings
from simulator.experiments.learning.events import SetTask
from simulator.experiments.learning.training_sets import parity
from simulator.runs.learning_scenes import scene_for_network
from simulator.runs.scenes import bundled_scene
from tests.claims.player import Player
from tests.support import parity_rows

PARITY = parity_rows(3)
PAIRS = [[1, 1, 0, 0]] * 3 + [[0, 0, 1, 1]] * 2 + [[1, 1, 1, 0], [0, 0, 0, 1]]
TWO_MODES = [[1] * 8] * 3 + [[0] * 8]
EXACT = {"estimator": "exact", "epochs": 200}
PLAIN = {"momentum": 0, "final_rate": 1}


@pytest.mark.parametrize(
    ("rows", "settings", "kind", "words", "remedy"),
    [
        (PARITY, {"hidden": 0} | EXACT, "stuck", "Add hidden units", {"hidden": 4, "epochs": 400}),
        (PARITY, {"hidden": 4, "spread": 0} | EXACT, "stuck", "saddle", {"spread": 1}),
        (PAIRS, {"epochs": 5}, "improving", "more epochs", {"epochs": 200}),
        (PAIRS, {"rate": 0} | EXACT, "stuck", "the rate is 0", {"rate": 0.05}),
        (PAIRS, {"rate": 5} | PLAIN | EXACT, "stuck", "overshoot", {"rate": 0.2}),
        (PAIRS, {"rate": 50, "epochs": 100}, "stuck", "overshoot", {"rate": 0.05}),
        (PAIRS, {"decay": 2} | EXACT, "stuck", "Lower the decay", {"decay": 0}),
        (PAIRS, {"noise_on": 0.3, "epochs": 200}, "stuck", "Lower the noise", {"noise_on": 0}),
        (
            TWO_MODES,
            {"annealing": "1@1", "measure": 1, "epochs": 400},
            "stuck",
            "miss equilibrium",
            {"estimator": "exact"},
        ),
    ],
)
def test_a_failure_is_named_and_the_advice_mends_it(rows, settings, kind, words, remedy):
    settings = {"hidden": 0} | settings
    outcome = learn(rows, **settings).outcome
    assert outcome.kind == kind
    assert words in str(outcome)
    mended = learn(rows, **settings | remedy)
    assert mended.outcome.kind == "learned"
    assert mended.kl < 0.1


def test_a_curve_that_the_falling_rate_has_flattened_is_still_improving():
    run = Player(bundled_scene("visible-only")).set(rate=0.002, final_rate=0).play()
    kls = run.view.history.rows[:, 1]
    assert abs(kls[-1] - kls[-5]) < 0.002
    assert "Still improving" in run.verdict
    assert run.kl - 0.2 > run.set(epochs=400).reset().play().kl


@pytest.mark.parametrize("states", ["pm1", "01"])
def test_the_curves_hold_the_exact_fit_of_their_weights(states):
    run = Player(bundled_scene("parity-hidden")).set(epochs=30, states=states, temperature=1.5)
    view = run.play().view
    matrix, _, _, rho_plus, rho_minus = view.history.attachments[-1]
    biases = matrix.diagonal()
    network = Network(matrix - np.diag(biases), biases, states=states, visible=view.network.visible)
    fit = ExactFit(network, view.task.data, 1.5)
    assert view.history.rows[-1, 1:3] == pytest.approx([fit.kl, fit.log_likelihood], abs=1e-5)
    assert rho_plus == pytest.approx(fit.rho_plus, abs=1e-5)
    assert rho_minus == pytest.approx(fit.rho_minus, abs=1e-5)


def test_sampling_noise_is_told_from_a_lack_of_epochs():
    noisy = {"repeats": 1, "measure": 1, "rate": 0.3, "epochs": 300}
    runs = [Player(bundled_scene("visible-only"), seed).set(**noisy).play() for seed in range(5)]
    assert not any("Still improving" in run.verdict for run in runs)
    assert any("sampling noise" in run.verdict for run in runs)


def test_above_20_units_it_says_what_cannot_be_known():
    outcome = learn(np.eye(21), 0, epochs=2).outcome
    assert outcome.kind == "unknown"
    assert "above 20 units" in outcome.evidence


def test_gaps_that_contradict_each_other_are_no_failure_to_learn():
    rows = [[1, 1], [0, math.nan]]  # the best table gives a half to each
    assert lowest_possible_kl(as_patterns(rows)) == pytest.approx(math.log(2))
    assert learn(rows, 0, **EXACT).outcome.kind == "learned"


def test_the_command_adds_the_outcome_to_its_line_and_its_fields(tmp_path, capsys):
    np.savetxt(data := tmp_path / "parity.csv", PARITY, fmt="%d", delimiter=",")
    command = ["learn", str(data), "--hidden", "0", "--epochs", "50"]
    command += ["--out", str(tmp_path / "net.json")]
    main(command)
    first, second = capsys.readouterr().out.splitlines()
    assert first.startswith("Learned 4 distinct patterns")
    assert second.startswith("Stuck: KL = 0.69")
    main([*command, "--json"])
    fields = json.loads(capsys.readouterr().out)
    assert (fields["outcome"], fields["advice"]) == ("stuck", "Add hidden units.")
    assert fields["kl"] == pytest.approx(math.log(2), abs=0.01)


def test_em_on_a_low_peak_is_stuck():
    runs = [Player(bundled_scene("em"), seed).play() for seed in range(105, 111)]
    best = max(run.log_likelihood for run in runs)
    low = [run.log_likelihood < best - 0.05 for run in runs]
    assert any(low)
    assert [run.verdict.startswith("Stuck") for run in runs] == low


def test_a_gaussian_balanced_between_two_humps_is_stuck():
    run = Player(bundled_scene("kl-two-humps")).set(q_mean=0).play()
    assert run.verdict.startswith("Stuck")
    assert f"another Gaussian gives {math.log(2):.3f}" in run.verdict
    assert run.set(q_mean=-2.5, q_deviation=0.6).play().verdict.startswith("Learned")


def test_settings_follow_the_net_unless_the_user_chose_them():
    run = Player(bundled_scene("your-patterns")).set(epochs=77).set(hidden=20, states="01")
    wanted = suggested_settings(run.view.task.data, 20, "01") | {"epochs": 77}
    assert run.view.parameters.model_dump(include=set(wanted)) == wanted
    opened = bundled_scene("your-patterns").varied({"epochs": 77, "hidden": 20, "states": "01"})
    assert opened.experiment().parameters == run.view.parameters
    run.set(rate=0.123).send(SetTask(parity(3)))
    wanted = suggested_settings(parity(3).data, 20, "01") | {"epochs": 77, "rate": 0.123}
    assert run.view.parameters.model_dump(include=set(wanted)) == wanted


def test_more_hidden_units_add_no_noise_to_the_users_weights():
    network = Network([[0, 1], [1, 0]])
    run = Player(scene_for_network(network, "mine", as_patterns([[0, 1]]))).set(hidden=2)
    assert run.view.network.weights[0, 1] == 1


def test_the_defaults_learn_parity_with_01_states():
    assert learn(PARITY, 3, states="01", epochs=600).kl < 0.1
