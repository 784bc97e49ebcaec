import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator import InputError, complete
from simulator.boltzmann import hopfield
from simulator.boltzmann.gibbs_sampler import Chain
from simulator.boltzmann.hopfield_net import HopfieldNet
from simulator.boltzmann.network import as_values
from simulator.core.events import SetParameters
from simulator.deep.completion import Repair, evidence_of
from simulator.experiments.memory.hebb import FlipPixel
from simulator.experiments.memory.memories import Damage, Memories, drawn, glyphs
from simulator.experiments.memory.recall import CueFrom, Forget, Paint, RecallExperiment, Remember
from simulator.experiments.memory.recall_setup import RecallSetup
from simulator.experiments.memory.repair_state import Brush, ShowPicture, pictures_of
from simulator.experiments.memory.storage import StorageParameters
from simulator.files.bundled import bundled_model
from simulator.runs.scenes import bundled_scene
from tests.support import (
    bit_rows,
    finished,
    plain_energy,
    random_network,
    random_rbm,
    rbm_parts,
    rbm_table,
    scene_from_file,
)


def scene(name, seed=None, **changes):
    return bundled_scene(name).varied(changes, seed).experiment()


def store(on, rule):
    return StorageParameters(storage=rule).net_of(on).network


def coins(seed, *shape):
    return np.random.default_rng(seed).random(shape) < 0.5


def at_rest(experiment):
    experiment.advance(12 * experiment.step_schedule.length)
    assert experiment.ticks_to_finish()
    return experiment.snapshot()


def test_the_rules_match_their_definitions():
    on = coins(0, 4, 9)
    x, storkey = np.where(on, 1.0, -1), np.zeros((9, 9))
    for p in x:
        h = [[storkey[i] @ p - storkey[i, j] * p[j] for j in range(9)] for i in range(9)]
        for i, j in itertools.permutations(range(9), 2):
            storkey[i, j] += (p[i] * p[j] - p[i] * h[j][i] - h[i][j] * p[j]) / 9
    truths = {
        "hebb": sum(np.outer(p, p) for p in x) / 9,
        "storkey": storkey,
        "pseudo-inverse": x.T @ np.linalg.solve(x @ x.T, x),
    }
    for rule, truth in truths.items():
        assert store(on, rule).weights == pytest.approx(truth * (1 - np.eye(9)), abs=1e-7)
    repeated = store(on[[0, 1, 2, 3, 3]], "pseudo-inverse").weights
    assert repeated == pytest.approx(store(on, "pseudo-inverse").weights, abs=1e-9)


@settings(max_examples=30)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["hebb", "storkey", "pseudo-inverse"]),
    st.sampled_from(["pm1", "01"]),
    st.sampled_from(["sequential", "random"]),
)
def test_energy_never_rises_one_neuron_at_a_time(seed, storage, states, order):
    on = coins(seed, 2 + seed % 6, 12)
    subject = RecallSetup(Memories(tuple("abcdefg"[: len(on) - 1]), on[1:], (3, 4)), on[0])
    net = RecallExperiment(subject, {"storage": storage, "states": states, "order": order}, seed)
    energies = []
    for _ in range(40):
        energies.append(plain_energy(net.snapshot().network, net.snapshot().chain.state))
        net.advance(1)
    assert (np.diff(energies) <= 1e-12).all()
    assert net.snapshot().trace.rows[:40, 1] == pytest.approx(energies, abs=1e-9)


@pytest.mark.parametrize("states", ["pm1", "01"])
def test_the_ten_bit_cue_recalls_the_first_pattern(states):
    memories = drawn({"first": "..##..##..", "second": "#####....."})
    cue = np.array(list("0011001110")) == "1"
    for seed in range(10):
        net = RecallExperiment(RecallSetup(memories, cue), {"states": states}, seed)
        assert at_rest(net).name == "the memory “first”"


def test_states_are_named():
    net = scene("hopfield", noise=0.1)
    heart, cross, stairs, _ = net.snapshot().memories.on
    net.apply(CueFrom(~heart))
    assert at_rest(net).name == "the memory “heart”, inverted"
    net.apply(CueFrom(hopfield.blend(np.array([heart, ~cross, stairs])), as_is=True))
    assert net.snapshot().name == "the mixture “heart” − “cross” + “stairs”"
    net.apply(CueFrom(heart, as_is=True))
    net.apply(Paint((0, 1), True, cue=True))
    assert net.snapshot().name == "2 pixels from the memory “heart”"
    net.apply(CueFrom(coins(1, 100), as_is=True))
    assert net.snapshot().name == "not near any memory"


def test_scenes_do_what_they_say():
    assert at_rest(scene("hopfield")).name == "the memory “heart”"
    assert "spurious" in at_rest(scene("crowded-memory")).name
    for rule in ("storkey", "pseudo-inverse"):
        assert at_rest(scene("crowded-memory", storage=rule)).name == "the memory “house”"
    cycle = scene("two-cycle")
    cycle.advance(20)
    assert "two-cycle" in cycle.snapshot().name
    assert cycle.ticks_to_finish() is None
    assert at_rest(scene("two-cycle", update="single")).name.startswith("the memory")
    for seed in range(5):
        net = scene("spurious-state", seed)
        trapped = at_rest(net)
        assert trapped.name == "the mixture “ring” + “plus” + “note”"
        net.apply(SetParameters({"temperature": 0.45}))
        net.advance(1500)
        net.apply(SetParameters({"temperature": 0}))
        assert at_rest(net).name.startswith("the memory")
        assert net.snapshot().chain.energy < trapped.chain.energy


def test_hebb_ends_with_the_hopfield_weights_and_three_stable_patterns():
    hebb = finished(scene("hebb"))
    assert hebb.snapshot().stable == [True] * 3
    hebb.apply(FlipPixel(0, 4))
    now = hebb.snapshot()
    assert np.array_equal(now.network.weights, store(now.memories.on, "hebb").weights)
    assert now.energies[-1] == pytest.approx(now.network.energy(2 * now.memories.on - 1))


def test_hebb_with_01_states_has_the_same_stable_patterns_and_its_own_energies():
    now = finished(scene("hebb", states="01")).snapshot()
    assert now.energies[-1] == pytest.approx(now.network.energy(now.memories.on))
    assert not any(
        ((now.network.weights @ on + now.network.biases > 0) != on).any() for on in now.memories.on
    )


def test_recall_breaks_down_between_loads_012_and_018():
    now = finished(scene("capacity", rounds=6)).snapshot()
    assert now.parameters.neurons == 500
    assert 0.12 < now.breakdown < 0.18
    assert now.recall[now.loads <= 0.121].min() > 0.9
    assert now.recall[now.loads >= 0.22].max() < 0.1


def test_patterns_of_unequal_size_are_refused(tmp_path):
    net = scene("hopfield")
    with pytest.raises(InputError, match="has 9 pixels, but this net has 100"):
        net.apply(Remember("small", np.ones(9, bool)))
    (path := tmp_path / "uneven.txt").write_text("0110\n1001\n011\n1111\n")
    with pytest.raises(InputError, match=r"uneven\.txt: line 3 has 3 values"):
        scene_from_file(path, "recall")


@pytest.mark.parametrize("storage", ["hebb", "storkey", "pseudo-inverse"])
def test_a_net_may_forget_everything(storage):
    net = scene("two-cycle", storage=storage)
    for name in net.snapshot().memories.names:
        net.apply(Forget(name))
    net.advance(3)
    assert net.metrics()["energy"] == 0


def test_damage_is_exact():
    heart = glyphs().on[0]
    assert (Damage(noise=0.23).done_to(heart, (10, 10), 0)[0] != heart).sum() == 23
    for mask in ("bottom", "top", "left", "right", "random"):
        seen, hidden = Damage(mask=mask).done_to(heart, (10, 10), 0)
        assert hidden.sum() == 50
        assert np.array_equal(seen, heart & ~hidden)


def test_noisy_evidence_gives_the_exact_posterior():
    rbm, states = random_rbm(5, 3), bit_rows(5)
    seen, known = np.array([[1, 0, 1, 1, 0]]) > 0, np.array([[1, 1, 1, 0, 1]]) > 0
    probabilities = np.where(known, np.where(states == seen, 0.8, 0.2), 1).prod(axis=1)
    weights = rbm_table(*rbm_parts(rbm)).sum(axis=1) * probabilities
    repair = Repair.begin(rbm, evidence_of(seen, known, 0.2), 500, np.uint64(1))
    for _ in range(150):
        repair = repair.stepped(rbm)
    assert repair.means[0] == pytest.approx(weights @ states / weights.sum(), abs=0.01)


@pytest.mark.parametrize(("mask", "fewer"), [("bottom", 0.2), ("right", 0.2), ("random", 0.5)])
@pytest.mark.slow
def test_the_bundled_machine_beats_the_average_three(mask, fewer):
    data = pictures_of("3")
    truth = data.test.levels[:100] > 0
    damage = Damage(mask=mask)
    hidden = np.array([damage.done_to(on, (28, 28), 0, k)[1] for k, on in enumerate(truth)])
    filled = complete(bundled_model("threes"), np.where(hidden, np.nan, truth)) > 0.5
    average = data.train.base_rates > 0.5
    assert (filled != truth).sum() <= (1 - fewer) * ((average != truth) & hidden).sum()


def test_the_repair_scenes_repair_and_hold_what_is_known():
    for name in ("repair-a-three", "noisy-three"):
        metrics = finished(scene(name)).metrics()
        assert metrics["wrong_pixels"] < 0.85 * metrics["wrong_without_model"]
    repair = scene("repair-a-three")
    repair.apply(ShowPicture(None))
    for brush in (Brush((700, 701), "draw"), Brush((3, 4), "scribble")):
        repair.apply(brush)
    now = finished(repair).snapshot()
    known = ~now.cue.unknown
    assert (now.repair.visible[:, known] == now.cue.seen[known]).all()
    assert (now.repair.means[0, [700, 701, 3, 4]] > 0.5).tolist() == [True, True, False, False]


def test_retraining_on_the_users_pictures_outlasts_a_reset(tmp_path):
    np.save(path := tmp_path / "glyphs.npy", np.tile(glyphs().on[:4].reshape(4, 10, 10), (6, 1, 1)))
    repair = scene_from_file(path, "repair").varied({"hidden": 12}).experiment()
    assert repair.snapshot().plan
    metrics = finished(repair).metrics()
    assert repair.snapshot().repair.step == 150
    assert metrics["wrong_pixels"] <= 2 < metrics["wrong_without_model"]
    trained = repair.snapshot().rbm
    repair.restart(1)
    assert repair.snapshot().rbm is trained
    assert scene("repair-a-three", digit=7).snapshot().plan


@pytest.mark.parametrize("seed", range(5))
def test_settling_in_one_call_ends_where_the_chain_does_at_zero_temperature(seed):
    network, on, key = random_network(30, seed=seed), coins(seed, 30), np.uint64(seed)
    chain = Chain(network, as_values(on, network.states), np.zeros(30, bool), key)
    chain.advance(30 * 50, np.zeros(1), keep_samples=False)
    assert not HopfieldNet(network, np.zeros(30)).restless(chain.state).any()
    assert np.array_equal(hopfield.settled(network, on, key), chain.state > 0)
