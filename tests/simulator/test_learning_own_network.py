"""Learning from the user's own network, and from patterns with gaps."""

import itertools
import json
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from main import main
from simulator import InputError, Network, Run, learn, read_patterns
from simulator.boltzmann.exact import ExactFit
from simulator.boltzmann.learner import Learner, parameter_matrix
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import changed
from simulator.boltzmann.patterns import as_patterns
from simulator.core.events import SetParameters
from simulator.experiments.learning.events import SetTask
from simulator.experiments.learning.training_sets import typed
from simulator.experiments.network_edits import RenameUnit, SetWeight
from simulator.files.networks.network_json import format_network
from simulator.files.tables.patterns import parse_table
from simulator.runs.learning_scenes import scene_for_network
from simulator.runs.saving import write_saved

GAP = np.nan
ROWS = [[1, 0, 1], [1, 0, 1], [0, 0, 1], [1, 1, 0]]
GAPPED = [[1, GAP, 1], [1, GAP, 1], [0, GAP, 1], [GAP, GAP, 0], [1, 1, 0]]


def own_network(states="pm1", hidden=2):
    size = 3 + hidden
    generator = np.random.default_rng(4)
    links = ~np.eye(size, dtype=bool)
    links[0, 2] = links[2, 0] = False
    upper = np.triu(generator.normal(0, 0.5, (size, size)), 1) * links
    biases = generator.normal(0, 0.5, size)
    return Network(
        upper + upper.T, biases, states=states, visible=3, names="abcxy"[:size], links=links
    )


def by_hand(network, rows):
    """ρ⁺, ρ⁻ and the log-likelihood, from a plain list of all states."""
    off = -1 if network.states == "pm1" else 0
    states = np.array(list(itertools.product((off, 1), repeat=network.size)), float)
    weights = np.exp([0.5 * x @ network.weights @ x + network.biases @ x for x in states])

    def rho(weights):
        products = states.T * weights @ states
        np.fill_diagonal(products, weights @ states)
        return products / weights.sum()

    agreeing = [
        (np.isnan(row) | ((states[:, :3] > 0) == row)).all(axis=1) for row in np.array(rows)
    ]
    plus = np.mean([rho(weights * agree) for agree in agreeing], axis=0)
    return plus, rho(weights), np.mean([np.log(weights @ a / weights.sum()) for a in agreeing])


def stepped_by_hand(network, rows, epochs=1):
    for _ in range(epochs):
        plus, minus, _ = by_hand(network, rows)
        step = 0.05 * (plus - minus + (plus - minus).T)
        weights = network.weights + step * network.links
        network = changed(network, weights=weights, biases=network.biases + step.diagonal())
    return network


@pytest.mark.parametrize("states", ["pm1", "01"])
@pytest.mark.parametrize("rows", [ROWS, GAPPED])
@pytest.mark.parametrize("epochs", [1, 3])
def test_learning_on_from_a_network_makes_the_textbook_steps(states, rows, epochs):
    start = own_network(states)
    result = learn(rows, start=start, estimator="exact", epochs=epochs, rate=0.1).network
    expected = stepped_by_hand(start, rows, epochs)
    assert parameter_matrix(result) == pytest.approx(parameter_matrix(expected), abs=1e-12)
    assert (result.names, result.states) == (start.names, states)
    assert np.array_equal(result.links, start.links)


def test_a_start_that_does_not_fit_is_refused():
    with pytest.raises(InputError, match="2 columns, but the network has 3 visible"):
        learn([[0, 1]], start=own_network())
    with pytest.raises(InputError, match=r"3 hidden units were asked for, but .* has 2"):
        learn(ROWS, 3, start=own_network())
    with pytest.raises(InputError, match="number of hidden units, or a network"):
        learn(ROWS)
    with pytest.raises(InputError, match="Every neuron is hidden"):
        scene_for_network(Network(np.zeros((2, 2)), visible=0), "mine")


def test_the_command_matches_columns_by_name_and_reads_gaps(tmp_path, capsys):
    start, data, out = (tmp_path / name for name in ("start.json", "data.csv", "out.json"))
    start.write_text(format_network(own_network()))
    data.write_text("c,a,b\n1,1,?\n1,1,\n1,0,?\n0,,\n0,1,1\n")
    settings = ["--set", "estimator=exact", "--set", "epochs=1", "--set", "rate=0.1"]
    assert main(["learn", str(data), "--start", str(start), "--out", str(out), *settings]) == 0
    said = capsys.readouterr().err
    assert "matched by name" in said
    assert "5 of 15 values are unknown" in said
    expected = stepped_by_hand(own_network(), GAPPED).weights
    assert np.array(json.loads(out.read_text())["weights"]) == pytest.approx(expected)
    assert main(["learn", str(data), "--out", str(out)]) == 2
    assert "--hidden" in capsys.readouterr().err


@pytest.mark.parametrize(
    "text",
    [
        "1?1\n??0\n01?",
        "1 ? 1\n? ? -1\n-1 1 ?",
        "1,,1\n,,0\n0,1,",
        "My data,,,\n,p,q,r\n0,1.0,,1.0\n1,,,0.0\n2,0.0,1.0,",
        "p;q;r\ntrue;NA;true\nNA;NA;false\nfalse;true;NA",
    ],
)
def test_gaps_are_read_in_every_style(text):
    table, _ = parse_table(text)
    assert as_patterns(table).marks.tolist() == [[1, -1, 1], [-1, -1, 0], [0, 1, -1]]


@pytest.mark.parametrize("text", ["1,?,1\n0,1\n1,1,1", "1,?,1\n0,#N/A,1", "1,?,1\n0,2,1"])
def test_a_short_row_or_a_fault_is_no_gap(text):
    with pytest.raises(InputError, match="line 2"):
        parse_table(text)


def test_a_sheets_empty_cells_are_gaps_even_at_the_end_of_a_row(tmp_path):
    book = openpyxl.Workbook()
    for row in (["p", "q", "r"], [1, None, 1], [None, None, 0], [0, 1]):
        book.active.append(row)
    book.save(tmp_path / "rows.xlsx")
    data = read_patterns(tmp_path / "rows.xlsx")
    assert (data.names, data.marks.tolist()) == (
        ("p", "q", "r"),
        [[1, -1, 1], [-1, -1, 0], [0, 1, -1]],
    )


def test_an_array_has_nan_for_a_gap(tmp_path):
    np.save(tmp_path / "rows.npy", GAPPED)
    assert np.array_equal(read_patterns(tmp_path / "rows.npy").marks, as_patterns(GAPPED).marks)


def test_with_gaps_the_likelihood_is_that_of_what_is_known():
    network = own_network()
    fit = ExactFit(network, GAPPED)
    assert fit.log_likelihood == pytest.approx(by_hand(network, GAPPED)[2])
    best = 0.4 * np.log(2 / 3) + 0.2 * np.log(1 / 3)  # the other two are alone with their gaps
    assert fit.kl == pytest.approx(best - fit.log_likelihood)
    nudged = changed(network, biases=network.biases + 1e-6 * np.eye(5)[1])
    slope = (ExactFit(nudged, GAPPED).log_likelihood - fit.log_likelihood) / 1e-6
    assert slope == pytest.approx((fit.rho_plus - fit.rho_minus)[1, 1], abs=1e-5)


@pytest.mark.parametrize(("estimator", "hidden"), [("annealed", 0), ("persistent", 2)])
def test_sampling_leaves_gaps_free_however_ticks_are_grouped(estimator, hidden):
    start = own_network(hidden=hidden)
    parameters = LearningParameters(
        hidden=hidden, spread=0, estimator=estimator, repeats=20, measure=100
    )
    whole, pieces = (Learner(as_patterns(GAPPED), parameters, 1, start=start) for _ in range(2))
    whole.advance(whole.epoch_length)
    while not pieces.epoch:
        pieces.advance(min(137, pieces.epoch_length - pieces.offset))
    assert whole.rho()[0] == pytest.approx(by_hand(start, GAPPED)[0], abs=0.05)
    assert np.array_equal(whole.network.weights, pieces.network.weights)


def test_a_run_with_a_start_and_gaps_is_saved_mid_phase(tmp_path):
    scene = scene_for_network(own_network(), "mine", as_patterns(GAPPED))
    scene = scene.varied({"estimator": "annealed", "repeats": 2})
    timeline = scene.timeline()
    list(timeline.stepping("sweep", 40))
    write_saved(replace(scene, recording=timeline.recording()), tmp_path / "run.bms")
    list(timeline.stepping("epoch", 2))
    run = Run(tmp_path / "run.bms")
    run.step(2, "epoch")
    assert np.array_equal(run.model.weights, timeline.experiment.snapshot().network.weights)
    run.reset()
    assert np.array_equal(run.model.weights, own_network().weights)


def test_settings_never_lose_the_given_weights():
    start = own_network()
    timeline = scene_for_network(start, "mine", as_patterns(ROWS)).timeline()

    def network_under(**changes):
        timeline.apply(SetParameters(changes))
        return timeline.experiment.snapshot().machine()

    network_under(hidden=1, connections="restricted")
    timeline.apply(SetWeight("a", "x", float(start.weights[0, 3])))
    grown = network_under(hidden=3, connections="full")
    timeline.apply(RenameUnit("h3", "z"))
    assert np.array_equal(timeline.experiment.snapshot().network.weights, grown.weights)
    assert np.array_equal(grown.weights[:5, :5], start.weights)
    assert grown.weights[5, :5].all()
    assert network_under(hidden=0).names == ("a", "b", "c")
    converted = network_under(hidden=2, states="01")
    assert ExactFit(converted, ROWS).kl == pytest.approx(ExactFit(start, ROWS).kl)
    assert not network_under(connections="restricted", spread=1).links[0, 1]
    restored = network_under(states="pm1", connections="full", spread=0)
    assert np.array_equal(parameter_matrix(restored), parameter_matrix(start))


def test_edits_before_the_first_step_become_the_start(tmp_path):
    run = Run("parity-hidden", connections="restricted", estimator="exact")
    drawn = run.model.weights
    run.edit("weight", "v1", "v2", 0.75)
    run.edit("unlink", "v1", "h1")
    run.step(2)
    run.edit("rename", "h2", "carry")
    run.edit("weight", "v3", "carry", 5)
    assert run.model.weights[2, 4] == 5
    run.step(1)
    run.save(tmp_path / "run.bms")
    run = Run(tmp_path / "run.bms")
    assert (run.model.weights[0, 3], run.model.weights[0, 2]) == (0, 0)
    run.reset()
    assert run.model.names[4] == "carry"
    assert run.model.links[0].tolist() == [False, True, False, False, True, True]
    assert run.model.weights[0].tolist() == [0, 0.75, 0, 0, *drawn[0, 4:]]
    assert run.model.weights[2, 4] == drawn[2, 4]


def test_new_patterns_go_to_the_present_the_given_or_fresh_weights():
    def after(weights, rows=("110", "001")):
        timeline = scene_for_network(own_network(), "mine", as_patterns(ROWS)).timeline()
        list(timeline.stepping("epoch", 1))
        timeline.apply(SetTask(typed(rows), weights))
        return timeline.experiment.snapshot().machine()

    assert after("present").weights == pytest.approx(stepped_by_hand(own_network(), ROWS).weights)
    assert np.array_equal(after("start").weights, own_network().weights)
    fresh = after("fresh")
    assert (fresh.names[0], fresh.links[0, 2], fresh.biases.any()) == ("a", False, False)
    assert after("fresh", ["1100"]).visible == 4
    with pytest.raises(InputError, match="4 columns"):
        after("present", ["1100"])
