"""What the scenes of Search, Learning, Memory and Basics claim and suggest.

Each function takes a `Player` of the scene as it opens. It yields words of the scene's text, and
whether they came true. The function has the scene's name, with underscores for its hyphens.
"""

import itertools
import math
from dataclasses import replace

import numpy as np

from simulator.experiments.basics.mixture import Reseed, UsePoints
from simulator.experiments.learning.events import SetCue, SetLearningMode, SetTask
from simulator.experiments.learning.training_sets import typed
from simulator.experiments.memory.hebb import FlipPixel
from simulator.experiments.memory.memories import drawn
from simulator.experiments.memory.recall import CueFrom, Paint, Remember
from simulator.experiments.memory.repair import Brush, ShowPicture
from simulator.runs.scenes import bundled_scene
from tests.claims.player import Player

SCENES = {}
PUBLISHED_SHIFTER = [0.50, 0.71, 0.81, 0.86, 0.89, 0.82, 0.66]


def scene(claims):
    SCENES[claims.__name__.replace("_", "-")] = claims
    return claims


def scene_claims(name, seed=None):
    return SCENES[name](Player(bundled_scene(name), seed))


def learned(run):
    return run.experiment.outcome().kind == "learned"


@scene
def three_units(run):
    yield "P(x₁ = +1) = 0.9526", round(run.step().probability, 4) == 0.9526
    yield "pile up to the exact distribution", run.step(5000, "sweep").total_variation < 0.04


@scene
def frustrated(run):
    stuck = run.edit("hold", 0).step(5, "sweep").energy
    yield "sticks in the nearest valley", run.step(50, "sweep").energy == stuck
    run.edit("hold", 3)
    yield "Warm it to get out", any(run.step(1, "sweep").energy > stuck + 2 for _ in range(30))
    yield "press A to anneal again", sum(run.anneal().in_deepest_valley for _ in range(20)) > 10


def reading(run):
    return run.view.picture.reading(run.view.state > 0)


def either_reading_wins(run):
    return {reading(run.anneal()) for _ in range(10)} >= {0, 1}


@scene
def necker_cube(run):
    yield "settles on one whole cube", "seen from" in run.play().verdict
    yield "either reading can win", either_reading_wins(run)
    run.clamp_on("a")
    readings = [reading(run.anneal()) for _ in range(10)]
    yield "to decide which", readings.count(1) > 5 and 0 not in readings


@scene
def max_cut(run):
    greedy, annealed = run.play().race()
    yield "compare with greedy descent", annealed > 2 * greedy
    yield "watch the success rate fall", run.set(sweeps=4).race()[1] < 0.8 * annealed


def solved_around_a_queen(run):
    names = run.view.network.names
    square = names[run.experiment.seed * 11 % len(names)]
    return "solved: 8 queens" in run.clamp_on(square).anneal().verdict


@scene
def eight_queens(run):
    yield "−8, is a solution", run.play().energy == -8 and "solved" in run.verdict
    yield "anneal the others around her", solved_around_a_queen(run)


@scene
def salesman(run):
    greedy, annealed = run.race()
    yield "seldom the shortest tour", greedy < 0.25 < annealed
    yield "annealing finds it less often too", run.set(sweeps=20).race()[1] < 0.8 * annealed


@scene
def hot_and_cold(run):
    def spread(experiment):
        """The number of states that the samples are in effect shared among."""
        counts = experiment.state.counts
        return counts.sum() ** 2 / (counts**2).sum()

    run.step(1000)
    yield "keeps to the few states", spread(run.experiment) < 3
    yield "spreads over them all", spread(run.experiment.twin) > 6
    run.set(temperature=3).step(20)
    states = ((run.step().view.state, run.experiment.twin.snapshot().state) for _ in range(20))
    yield "the two chains become one", all(np.array_equal(*pair) for pair in states)


@scene
def visible_only(run):
    before = run.view.network.weights[0, 1]
    view = run.step(3).view
    by_hand = 0.1 * (view.rho_plus - view.rho_minus)[0, 1]
    yield "check one edge's update", math.isclose(view.network.weights[0, 1] - before, by_hand)
    _, plus, minus, *_ = np.mean(run.play().view.history.attachments[-30:], axis=0)
    yield "until the two match on average", abs(plus - minus).max() < 0.1 and learned(run)


@scene
def what_learning_does(run):
    fit = run.play().view.assessment.fit
    data, model = fit.data_probabilities, fit.visible_probabilities
    yield "until the arrows match", abs(data - model).max() < 0.05 and learned(run)
    yield "the data lies lowest", model[data > 0].min() > model[data == 0].max()


@scene
def parity_visible(run):
    fit = run.play().view.assessment.fit
    yield "the KL stays at ln 2", abs(run.kl - math.log(2)) < 0.01
    yield "ρ⁺ and ρ⁻ agree", abs(fit.rho_plus - fit.rho_minus).max() < 0.05
    yield "the model is still wrong", "Add hidden units" in run.verdict
    yield "give the net 3 hidden units", learned(run.set(hidden=3).play())


def completion(run, cue, runs=30):
    return run.send(SetCue(tuple(cue))).step(runs, "epoch").view.completion_mean


def supplies_the_third_bit(run):
    pairs = itertools.product((0, 1), repeat=2)
    return all(abs(completion(run, (a, b, -1))[2] - (a ^ b)) < 0.25 for a, b in pairs)


@scene
def parity_hidden(run):
    yield "the KL is near 0", run.play().kl < 0.1
    yield "the net supplies the third", supplies_the_third_bit(run)


@scene
def encoder_4_2_4(run):
    yield "until all four differ", run.play().distinct_codes == 4 and learned(run)
    yield "talk only through two hidden units", not run.view.network.weights[:4, 4:8].any()


@scene
def encoder_8_3_8(run):
    yield "the count of distinct codes", run.play().distinct_codes == 8 and learned(run)
    answers = [completion(run, [*row, *[-1] * 8], 20)[8:].argmax() for row in np.eye(8, dtype=int)]
    yield "the other follows", answers == list(range(8))


def dreams_its_patterns(run):
    view = run.send(SetLearningMode("dream")).step(24, "epoch").view
    known = {row.tobytes() for row in view.task.data.on}
    return np.mean([dream.tobytes() in known for dream in view.completions]) >= 0.8


@scene
def bars_and_stripes(run):
    yield "14 of the 512", len(run.view.task.data.on) == 14
    yield "no hidden units are needed", learned(run.play())
    yield "see what the net believes in", dreams_its_patterns(run)
    finished = completion(run, [1, 0, 1, 1, 0, 1, -1, -1, -1])[6:]
    yield "finish a picture", abs(finished - [1, 0, 1]).max() < 0.25


@scene
def shifter(run):
    accuracy = run.play().experiment.assessor.shift_test(run.view.network, run.epoch).accuracy
    yield "learn to detect it", (accuracy >= PUBLISHED_SHIFTER).all() and learned(run)
    row = np.array([1, 1, 0, 0, 1, 0, 0, 0])
    named = [completion(run, [*row, *np.roll(row, k), -1, -1, -1])[16:] for k in (-1, 0, 1)]
    yield "let the net name the shift", np.argmax(named, axis=1).tolist() == [0, 1, 2]


@scene
def your_patterns(run):
    yield "These three small letters", learned(run.play())
    run.send(SetTask(typed(["110011", "001100", "10101?", "010100"]))).play()
    yield "type or draw your own", learned(run)


def repairs(run):
    return run.play().wrong_pixels < run.wrong_without_model


def erased_more(run):
    """Two more rows, above the hidden half."""
    return run.send(Brush(tuple(range(12 * 28, 14 * 28)), "erase"))


def finishes_a_drawn_top(run):
    top = run.view.cue.seen.copy()
    top[14 * 28 :] = False
    run.send(ShowPicture(None)).send(Brush(tuple(np.flatnonzero(top).tolist()), "draw"))
    return (run.play().view.repair.means[0, 14 * 28 :] > 0.5).sum() > 20


@scene
def repair_a_three(run):
    yield "annealing fills in the rest", repairs(run)
    yield "erase or scribble over more", repairs(erased_more(run))
    yield "draw the top of your own", finishes_a_drawn_top(run)


def cleans_heavy_noise(run):
    """It leaves under half as many wrong pixels as the noise made."""
    return run.set(noise=0.35).play().wrong_pixels < 0.35 * 784 / 2


@scene
def noisy_three(run):
    yield "weighed against what the machine knows", repairs(run)
    yield "Raise the noise", cleans_heavy_noise(run)


def made_alike(run):
    """The second pattern is clicked until it is one pixel from the first."""
    first, second = run.view.memories.on[:2]
    for pixel in np.flatnonzero(first != second)[1:]:
        run.send(FlipPixel(1, int(pixel)))
    return run


@scene
def hebb(run):
    yield "digs a hollow in the energy", run.play().stable == 3
    yield "are all three still stable?", made_alike(run).stable < 3


def recalls(run, name):
    return run.play().view.name == f"the memory “{name}”"


def painted(run):
    return run.send(Paint(tuple(range(40, 46)), False, cue=True))


@scene
def hopfield(run):
    yield "the cue has become a memory", recalls(run, "heart")
    yield "Paint on the cue", recalls(painted(run), "heart")
    yield "hide its bottom half", recalls(run.set(noise=0, mask="bottom"), "heart")
    own = drawn({"own": " ".join(["##########"] * 2 + ["##......##"] * 6 + ["##########"] * 2)})
    run.set(mask="none").send(Remember("own", own.on[0])).send(CueFrom(own.on[0]))
    yield "use the pseudo-inverse", recalls(run.set(storage="pseudo-inverse"), "own")


@scene
def crowded_memory(run):
    yield "slides away into a spurious state", "memory" not in run.play().view.name
    yield "Storkey", recalls(run.set(storage="storkey"), "house")
    yield "the pseudo-inverse", recalls(run.set(storage="pseudo-inverse"), "house")


@scene
def spurious_state(run):
    yield "rests in the mixture", run.play().view.name.startswith("the mixture")
    trapped = run.energy
    run.set(temperature=0.45).step(20, "sweep").set(temperature=0).play()
    yield "a deeper, true memory", run.view.name.startswith("the memory") and run.energy < trapped
    yield "then cool it to 0", run.restless == 0


@scene
def two_cycle(run):
    yield "the net never rests", "two-cycle" in run.step(20).view.name
    yield "the tie is broken", run.set(update="single").play().view.name.startswith("the memory")


def cliff_width(run):
    """The span of loads over which recall falls from all to none."""
    recall, loads = run.view.recall, run.view.loads
    return (recall * (1 - recall)).sum() * (loads[1] - loads[0])


@scene
def capacity(run):
    hebb = run.set(rounds=3).play().load_held
    yield "holds out a little longer", 0.138 < hebb < 0.2
    width = cliff_width(run)
    yield "More neurons make the cliff steeper", width < cliff_width(run.set(neurons=100).play())
    yield "Storkey's rule", run.set(storage="storkey").play().load_held > 1.5 * hebb
    run.set(storage="pseudo-inverse", noise=0.1).play()
    yield "the pseudo-inverse with a noisy cue", 1.5 * hebb < run.load_held < 0.9


@scene
def one_step_error(run):
    errors = run.set(rounds=40).play().view.errors
    yield "grows with the load", (np.diff(errors[:, 0]) > 0).all()
    yield "far fewer flip", (errors[:, 1] < errors[:, 0] / 3).all()
    view = run.set(neurons=10, rounds=200).play().view
    gaussian = view.parameters.gaussian(view.parameters.counts)
    yield "visibly off", (abs(view.errors - gaussian) > 3 * view.standard_errors + 0.005).any()
    other = run.set(ties="keep").play().view
    yield "sign(0) matters", abs(other.errors - view.errors).max() > 0.01


@scene
def sparse_patterns(run):
    def lit():
        return (run.step(10, "sweep").view.chain.state > 0).sum()

    yield "the net recalls", run.play().recovered
    run.set(threshold=0)
    yield "stray neurons light up", lit() > 15
    run.set(threshold=9)
    yield "the net falls silent", lit() == 0
    yield "Then try Hebb's rule", not run.set(storage="hebb").step(10, "sweep").recovered


@scene
def two_variables(run):
    run.step(5000, "sample")
    yield "the same histogram", max(run.experiment.metrics().values()) < 0.04
    run.set(p00=0.4, p01=0.1, p10=0.2, p11=0.3).step(5000, "sample")
    yield "Type your own numbers", max(run.experiment.metrics().values()) < 0.04


def mixes_slowly(run):
    distances = [[*run.step(100, "sample").experiment.metrics().values()] for _ in range(30)]
    direct, gibbs = np.mean(distances, axis=0)
    return gibbs > 1.5 * direct


@scene
def slow_mixing(run):
    yield "how fast the two distances fall", mixes_slowly(run)


@scene
def cannot_cross(run):
    yield "stays where it started", run.step(2000).gibbs_total_variation == 0.5
    yield "Put 0.01", run.set(p01=0.01).step(10_000).gibbs_total_variation < 0.15


@scene
def gibbs_walk(run):
    loose = run.play().effective_samples
    yield "Raise the correlation", run.set(correlation=0.99).play().effective_samples < loose / 4


def crossings(run):
    return np.count_nonzero(np.diff(run.view.samples.sum(axis=1) > 0))


@scene
def metropolis_walk(run):
    small = crossings(run.set(step=0.3).play())
    yield "Small jumps rarely cross", 4 * small < crossings(run.set(step=3).play())
    yield "large ones are mostly rejected", run.set(step=30).play().acceptance < 0.05
    run.set(step=1, gap=9).play()
    yield "the chain looks settled", run.view.mixing.finding == "settled"
    yield "has seen only one hump", abs(run.mean_x) > 4


def turns_over(run):
    """The field's slider is pushed against the magnet, for ten seconds of play."""
    against = -1 if run.view.spins.mean() > 0 else 1
    return against * run.set(field=0.5 * against).step(1000).view.spins.mean() > 0.9


@scene
def ising(run):
    yield "Cool it to 1.8", run.set(temperature=1.8).step(500).energy < -1.7
    yield "turn it over with the field", turns_over(run)
    yield "heat it to 3", abs(run.set(field=0, temperature=3).step(300).view.spins.mean()) < 0.1


@scene
def onsager(run):
    def steepest_fall():
        return -np.diff(run.play().view.measured[:, 2]).min()

    large = steepest_fall()
    run.set(side=8)
    yield "rounds off the transition", steepest_fall() < 0.7 * large


@scene
def bayes_table(run):
    joint = run.view.joint
    yield "P(y = 1 | x = 2) = 2/3", math.isclose(joint[1, 1] / joint[1].sum(), 2 / 3)
    run.set(p10="3/8", p11="1/8").step(3000, "pair")
    yield "fractions are fine", run.total_variation < 0.04


@scene
def two_classifiers(run):
    run.step(100)
    guesses = [run.set(x1=x).view.model.given(0, x).mean[0] for x in (-2.0, 2.0)]
    yield "watch the guess for x₂", abs(guesses[0] - guesses[1]) > 0.5


def forward_blows_up(run):
    run.set(q_mean=1.0, q_deviation=0.25)
    return run.kl_forward > 5 * run.kl_reverse


@scene
def kl_divergence(run):
    yield "which direction blows up?", forward_blows_up(run)
    yield "Play to fit Q to P", run.play().kl_forward < 1e-3 and learned(run)


@scene
def kl_two_humps(run):
    covering, seeking = run.play().view.fits
    yield "spreads Q over both humps", abs(covering.mean) < 0.1 and covering.deviation > 2
    yield "makes it pick one", abs(seeking.mean - 2.5) < 0.1
    seeking = run.set(q_mean=-1.5).play().view.fits[1]
    yield "Drag Q to the left", abs(seeking.mean + 2.5) < 0.1
    covering, seeking = run.set(p_mean=-0.5, hump_mean=0.5).play().view.fits
    yield "push the humps together", np.allclose(covering, seeking, atol=0.1)


@scene
def em(run):
    yield "The likelihood never falls", np.diff(run.play().view.history.rows[:, 1]).min() > -1e-9
    three = run.log_likelihood
    yield "another K", run.set(components=1).play().log_likelihood < three


@scene
def em_collapse(run):
    seeds = range(run.experiment.seed, run.experiment.seed + 24)
    unlucky = [seed for seed in seeds if run.with_seed(seed).play().collapsed]
    yield "about one start in four", 2 <= len(unlucky) <= 10
    run.with_seed(unlucky[0]).play()
    yield "Re-seed it", run.send(Reseed()).play().collapsed == 0
    scatter = run.reset().view.scatter
    run.send(UsePoints(replace(scatter, points=scatter.points[:-1])))
    yield "rub out the stray point", run.play().collapsed == 0
