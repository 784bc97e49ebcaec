"""The conditional GAN, pictures of one's own, a generator's file, and `gan` and `generate`."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.special import expit

import simulator
from main import main
from simulator import (
    Exact,
    InputError,
    Rbm,
    Run,
    Stack,
    as_examples,
    bundled_digits,
    read_model,
    read_problem,
    train_gan,
    write_generator,
    write_stack,
)
from simulator.deep import generating
from simulator.experiments.gan.digits import bundled_generator, digits_target, judged
from simulator.experiments.gan.events import AskFor
from simulator.files.arrays.gan_npz import generator_from_arrays
from simulator.files.arrays.npy_and_idx import read_arrays
from simulator.gan.game import Game
from simulator.gan.measures import copied_share, fit_of, nearest_examples
from simulator.gan.outcome import variety
from simulator.gan.parameters import GanParameters
from simulator.gan.targets import pictures_target
from simulator.runs.saving import write_saved
from tests import support
from tests.simulator.test_gan import plain_forward
from tests.support import SAMPLES, finite_differences, read_anything

GENERATOR = SAMPLES / "generator-format-1.npz"


def bars(count=120):
    """Pictures of 4 × 5 with one bar, and their labels. A quarter of them are upright."""
    noise = np.random.default_rng(0)
    pictures = 0.1 * noise.random((count, 4, 5))
    upright = np.arange(count) % 4 == 0
    pictures[upright, :, 1] += 0.9
    pictures[~upright, 2, :] += 0.9
    return pictures, np.where(upright, "up", "flat")


def share_upright(samples):
    pictures = samples.reshape(-1, 4, 5)
    return (pictures[:, :, 1].mean(axis=1) > pictures[:, 2].mean(axis=1)).mean()


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert main([*map(str, arguments), "--json"]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return run


def conditional_game(**changes):
    small = {"batch": 8, "g_width": 4, "d_width": 5, "activation": "tanh", "dropout": 0.3}
    parameters = GanParameters(conditional="yes", centred="yes", **small | changes)
    return Game(pictures_target("", as_examples(*bars())), parameters, seed=1)


@pytest.mark.parametrize("packing", [1, 2])
def test_conditional_gradients_with_dropout_match_finite_differences(packing):
    game = conditional_game(packing=packing)
    game.play_round()
    maker, judge = game.generator.net, game.discriminator.net

    def scores(weights, shown):
        outputs = plain_forward(judge, weights, shown.reshape(-1, judge.sizes[0]))
        heads = np.resize(turn.noise[::packing, 2:].argmax(axis=1), len(outputs))
        return outputs[np.arange(len(outputs)), heads]

    def judging(weights):
        fake, real = scores(weights, turn.shown.astype(float)).reshape(2, -1)
        return -(np.log(expit(real)) + np.log(expit(-fake))).mean()

    def making(weights):
        fakes = expit(plain_forward(maker, weights, turn.noise.astype(float)))
        return -np.log(expit(scores(judge.parameters, (2 * fakes - 1) * kept / 0.7))).mean()

    for of_generator, net, objective in ((False, judge, judging), (True, maker, making)):
        turn, weights = game.turn(of_generator), net.parameters.astype(float)
        kept = turn.shown != 0
        assert turn.loss == pytest.approx(objective(weights), abs=1e-5)
        slopes = finite_differences(objective, [weights], 1e-7)[0]
        assert turn.gradient == pytest.approx(slopes, abs=2e-5)


def test_real_examples_have_their_fakes_labels_and_packs_are_of_one_class():
    turn = conditional_game(packing=4, dropout=0, batch=2000).turn(of_generator=False)
    upright = turn.noise[:, 2:].argmax(axis=1) == 0
    assert np.array_equal(turn.shown[2000:, 1] > 0, upright)
    assert not np.ptp(upright.reshape(-1, 4).astype(int), axis=1).any()
    assert upright.mean() == pytest.approx(0.25, abs=0.06)
    dropped = conditional_game(batch=500).turn(of_generator=False).shown == 0
    assert dropped.mean() == pytest.approx(0.3, abs=0.015)


def test_conditional_rounds_played_at_once_equal_those_played_turn_by_turn():
    quick, slow = conditional_game(averaging=0.9), conditional_game(averaging=0.9)
    quick.play_round()
    assert quick.skip(9)
    for _ in range(10):
        slow.play_round()
    assert support.fingerprint(quick) == support.fingerprint(slow)


def test_a_gan_makes_the_class_that_it_is_asked_for_and_survives_its_file(tmp_path):
    pictures, labels = bars()
    trained = train_gan(pictures, labels=labels, rounds=400)
    write_generator(trained, tmp_path / "g.npz")
    read = read_model(tmp_path / "g.npz")
    assert np.array_equal(read.sample(50, 3), trained.sample(50, 3))
    assert [share_upright(read.sample(200, label=name)) for name in ("up", "flat")] == [1, 0]
    assert share_upright(read.sample(4000)) == pytest.approx(0.25, abs=0.03)
    assert trained.history["js"][-1] < trained.history["js"][0]
    with pytest.raises(InputError, match="no label 'round'; the labels are up, flat"):
        read.sample(1, label="round")


def test_the_sample_file_gives_what_its_arrays_say():
    generator, arrays = read_model(GENERATOR), np.load(GENERATOR)
    inputs = values = generator.inputs(5, np.uint64(0))
    for k in range(3):
        values = values @ arrays[f"G_W{k}"] + arrays[f"G_b{k}"]
        values = np.maximum(values, 0.2 * values) if k < 2 else expit(values)
    assert generator.outputs(inputs) == pytest.approx(values, abs=1e-5)
    assert share_upright(generator.sample(50, label="up")) == 1


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"format": 2}, "newer version"),
        ({"format": None}, "format is missing"),
        ({"G_W1": np.zeros((3, 3))}, "G_W1 must have shape"),
        ({"G_b2": None}, "G_b2 is missing"),
        ({"G_b0": np.full(8, np.nan)}, "G_b0"),
        ({"noise_size": 99}, "noise_size"),
        ({"classes": ["a", "a"]}, "different labels"),
        ({"shares": [-1, 2]}, "shares"),
        ({"shape": [9, 9]}, "does not fit"),
        ({"activation": "exec"}, "activation must be one of"),
    ],
)
def test_a_faulty_generator_is_refused_with_its_place(tmp_path, changes, complaint):
    arrays = read_arrays(GENERATOR) | changes
    np.savez(tmp_path / "g.npz", **{k: v for k, v in arrays.items() if v is not None})
    with pytest.raises(InputError, match=f"g.npz: .*{complaint}"):
        read_model(tmp_path / "g.npz")


@settings(max_examples=150)
@given(
    st.sampled_from(sorted(read_arrays(GENERATOR))),
    st.sampled_from([0, -1, 2.5, np.inf, "x", b"x", True]),
    st.sampled_from([(), (0,), (1,), (2,), (8,), (2, 2), (8, 0)]),
)
def test_any_array_in_any_place_is_refused_or_samples(name, value, shape):
    try:
        generator = generator_from_arrays(read_arrays(GENERATOR) | {name: np.full(shape, value)})
    except InputError:
        return
    assert np.isfinite(generator.sample(3)).all()


def test_gan_takes_a_folder_of_labelled_images_and_generate_repeats_it(run, tmp_path):
    for k, (picture, label) in enumerate(zip(*bars(24), strict=True)):
        (folder := tmp_path / "bars" / label).mkdir(parents=True, exist_ok=True)
        Image.fromarray((255 * picture).astype(np.uint8)).save(folder / f"{k}.png")
    out, model = tmp_path / "out.npy", tmp_path / "g.npz"
    run("gan", tmp_path / "bars", "--steps", 300, "--samples", 40, "--out", out, "--save", model)
    made = np.load(out)
    assert (made.shape, made.min() >= 0, made.max() <= 1) == ((40, 20), True, True)
    assert run("generate", model, "--samples", 40, "--out", out) == {"samples": 40}
    assert np.array_equal(np.load(out), made)
    run("generate", model, "--samples", 9, "--label", "up", "--out", tmp_path / "up.csv")
    assert share_upright(np.loadtxt(tmp_path / "up.csv", delimiter=",", skiprows=1)) == 1
    assert "only make samples" in run("score", model, out, status=2)
    assert "no label '7'" in run("generate", model, "--label", 7, "--out", out, status=2)
    assert np.array_equal(np.load(out), made)


def test_a_saved_gan_of_points_keeps_their_names_and_units(run, tmp_path):
    (source := tmp_path / "p.csv").write_text("t,u,v\n1000,2,3\n1010,2,5\n1030,2,4\n")
    first, second, model = (tmp_path / name for name in ("a.csv", "b.csv", "g.npz"))
    run("gan", source, "--steps", 5, "--out", first, "--save", model)
    run("generate", model, "--out", second)
    assert first.read_text() == second.read_text()
    assert first.read_text().startswith("t,u,v\n10")
    assert Run(model).metrics["mean"] > 300


@pytest.mark.parametrize(
    ("array", "options", "pictures"),
    [
        (np.arange(60.0).reshape(30, 2), {}, False),
        (np.eye(5), {}, True),
        (np.eye(200), {}, True),
        (bars()[0], {}, True),
        (np.eye(2), {"width": 2}, True),
    ],
)
def test_the_gan_tab_tells_pictures_from_points(tmp_path, array, options, pictures):
    np.save(tmp_path / "x.npy", array)
    assert (read_anything(tmp_path / "x.npy", use="gan", **options).shape is not None) == pictures


def test_a_table_that_is_neither_points_nor_pictures_has_both_faults_named(tmp_path):
    (tmp_path / "x.csv").write_text("1.5,-2,3\n4,5,900\n")
    with pytest.raises(InputError, match=r"one or two columns.*as pictures: line 1, column 2"):
        read_anything(tmp_path / "x.csv", use="gan")


def distance_from(truth, bits):
    """The total variation."""
    numbers = (bits > 0) @ 2 ** np.arange(bits.shape[1])[::-1]
    return np.abs(np.bincount(numbers, minlength=len(truth)) / len(bits) - truth).sum() / 2


@pytest.mark.parametrize("enumerated", [0, 14])
@pytest.mark.parametrize("hidden", [2, 5])
def test_generate_draws_an_rbms_distribution(run, tmp_path, monkeypatch, hidden, enumerated):
    monkeypatch.setattr(generating, "_MOST_ENUMERATED_LAYER", enumerated)
    noise = np.random.default_rng(0)
    rbm = Rbm(noise.normal(0, 1.5, (3, hidden)), noise.normal(size=3), noise.normal(size=hidden))
    write_stack(Stack((rbm,)), tmp_path / "m.npz")
    run("generate", tmp_path / "m.npz", "--samples", 3000, "--out", tmp_path / "x.npy")
    truth = Exact(rbm.as_network()).visible_probabilities
    assert distance_from(truth, np.load(tmp_path / "x.npy")) < 0.04


@pytest.mark.parametrize("enumerated", [0, 20])
def test_generate_draws_a_networks_distribution(run, tmp_path, monkeypatch, enumerated):
    monkeypatch.setattr(generating, "_MOST_ENUMERATED_UNITS", enumerated)
    path = SAMPLES / "network-format-1.json"
    run("generate", path, "--samples", 2000, "--out", tmp_path / "x.npy")
    truth = Exact(read_problem(path).network).visible_probabilities
    assert distance_from(truth, np.load(tmp_path / "x.npy")) < 0.05


@pytest.mark.parametrize("model", ["digit-gan", "belief-net"])
def test_the_bundled_models_make_the_digit_that_is_asked_for(run, tmp_path, model):
    run("generate", model, "--samples", 30, "--label", 7, "--out", tmp_path / "x.npy")
    assert judged(np.load(tmp_path / "x.npy").astype(np.float32))[1][7] > 0.8


def test_the_bundled_gans_samples_are_as_far_from_the_data_as_other_real_digits_are():
    target = digits_target()

    def gaps(pictures):
        return np.linalg.norm(pictures - target.data[nearest_examples(target, pictures)], axis=1)

    made = bundled_generator("digit-gan").sample(300).astype(np.float32)
    unseen = bundled_digits()[1].probabilities(slice(300))
    assert np.median(gaps(made)) > 0.9 * np.median(gaps(unseen))
    assert (copied_share(target, made), copied_share(target, target.data[:50])) == (0, 1)


def test_a_style_carries_from_digit_to_digit():
    generator = bundled_generator("digit-gan")
    ink = [generator.sample(200, label=digit).sum(axis=1) for digit in (2, 3, 8)]
    assert np.corrcoef(ink).min() > 0.4


def test_the_measures_of_pictures_see_through_a_haze_a_mean_and_one_class():
    target = digits_target()
    real = target.data[-500:]
    whole = fit_of(target, real)
    assert (whole.covered > 0.95, whole.good > 0.9, whole.js < 0.05) == (True,) * 3
    assert fit_of(target, np.tile(real.mean(axis=0), (500, 1))).covered < 0.3
    assert fit_of(target, target.data[target.labels == 0]).covered < 0.6
    haze = 0.4 + 0.3 * real
    assert (fit_of(target, haze).good, judged(haze)[0].good) == (0, 0)


def test_one_picture_for_each_label_counts_as_no_variety():
    game = Run("gan-trained")._timeline.experiment.state.matches[0].game
    inputs = game.noise(500, np.uint64(0))
    assert variety(game, inputs) == pytest.approx(1, abs=0.1)
    inputs[:, : game.parameters.noise_size] = 0
    assert variety(game, inputs) < 0.3


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"rounds": 1000}, "Learned"),
        ({"rounds": 12}, "Cannot tell"),
        ({"rounds": 100, "offset": 2, "g_rate": 2e-4, "final_rate": 1}, "Still improving"),
        ({"rounds": 100, "offset": 5, "frozen": "g"}, "Stuck: G is frozen"),
        ({"rounds": 200, "offset": 9, "g_rate": 1e-7, "d_rate": 0.02}, "Stuck: D has won"),
    ],
)
def test_a_finished_run_says_how_it_went(changes, words):
    points = np.random.default_rng(0).normal(size=2000)
    assert str(train_gan(points, codes=0, **changes).outcome).startswith(words)


def test_a_conditional_run_and_a_generator_are_saved_with_the_class_on_show(tmp_path):
    np.savez(tmp_path / "bars.npz", x=bars()[0], y=bars()[1])
    scene = support.scene_from_file(tmp_path / "bars.npz", "gan")
    for source in (scene, support.scene_from_file(GENERATOR)):
        timeline = source.timeline()
        support.drain(timeline.stepping(source.grain, 3))
        timeline.apply(AskFor("flat"))
        write_saved(replace(source, recording=timeline.recording()), tmp_path / "run.bms")
        again = Run(tmp_path / "run.bms")
        again.step(2)
        support.drain(timeline.stepping(source.grain, 2))
        assert again.metrics == timeline.experiment.metrics()
        assert again._timeline.experiment.setup.asked == "flat"


def test_a_large_networks_samples_visit_both_of_its_modes():
    magnet = simulator.Network(0.3 * (1 - np.eye(24)))
    totals = generating.network_samples(magnet, 200, 0, lambda _: None).sum(axis=1)
    assert (np.abs(totals) == 24).mean() > 0.9
    assert (totals > 0).mean() == pytest.approx(0.5, abs=0.12)
