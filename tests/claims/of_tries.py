"""Each "try" of the bundled lessons, by its exact words.

Its function takes a `Player` as the step's last action left it, and says whether the outcome that
the words imply came about. None stands for words that imply no outcome.
"""

import math

import numpy as np

from simulator.deep.scoring import finish
from simulator.experiments.gan.plot_data import profile_of
from tests.claims import of_scenes
from tests.claims.of_scenes import learned


def recall_fails_in_noise(run):
    return not all(of_scenes.recalls(run.set(noise=noise), "heart") for noise in (0.4, 0.5))


def fewer_effective_samples(run):
    return run.effective_samples / 4 > run.set(correlation=0.99).play().effective_samples


def samples_the_new_table(run):
    run.set(p00=0.4, p01=0.1, p10=0.2, p11=0.3).step(3000)
    return run.direct_total_variation < 0.04


def mixes_slowly(run):
    return of_scenes.mixes_slowly(run.set(p00=0.49, p01=0.01, p10=0.01, p11=0.49))


def flips_by_twice_the_input(run):
    network, before, energy = run.view.network, run.view.state, run.energy
    z = network.weights[1] @ before + network.biases[1]
    moved = run.edit("flip", "2").view.state[1] - before[1]
    return math.isclose(run.energy - energy, -moved * z)


def flattens(run):
    def highest_bar():
        counts = run.experiment.state.counts
        return counts.max() / counts.sum()

    before = highest_bar()
    run.set(temperature=3).step(3000)
    return highest_bar() < 0.7 * before


def haste_misses_the_deepest_valley(run):
    patient = run.race()[1]
    run.set(sweeps=3)
    return run.race()[1] < patient and not all(run.anneal().in_deepest_valley for _ in range(10))


def haste_misses_the_shortest_tour(run):
    return 0.8 * run.race()[1] > run.set(sweeps=20).race()[1]


def fails_without_hidden_units(run):
    return abs(run.set(hidden=0).play().kl - math.log(2)) < 0.01


def stays_independent(run):
    run.set(hidden=run.experiment.parameters.hidden + 1)
    return run.dependence > 0.01 and run.step(30).dependence < 1e-12


def fits_more_with_more_gaussians(run):
    two, five = (run.set(components=count).play().log_likelihood for count in (2, 5))
    return two < five


def d_finds_the_best_answer(run):
    run.reset().set(frozen="g").play()
    profile = profile_of(run.view.matches[0])
    busy = profile.data + profile.generated > 0.05
    error = np.abs(profile.verdicts - profile.best)[busy].mean()
    return np.ptp(profile.best[busy]) > 0.5 and error < 0.05


def melts(run):
    return run.set(temperature=1.5).step(30).best_overlap < 0.5


def lingers_when_cold(run):
    def changes_of_state():
        states = [run.step().experiment.state.chain.state for _ in range(400)]
        return np.diff(states, axis=0).any(axis=1).sum()

    warm = changes_of_state()
    run.set(temperature=0.3)
    return changes_of_state() < warm / 2


def finds_other_codes(run):
    def codes():
        return run.view.assessment.codes.likeliest.tolist()

    first = codes()
    run.another_seed().play()
    return run.distinct_codes == 4 and codes() != first


def seeds_end_apart(run):
    alone = run.kl
    run.set(hidden=2)
    ends = [run.another_seed().play().kl for _ in range(3)]
    return np.ptp(ends) > 0.002 and min(ends) < alone


def likelihood(stop):
    trainer, monitor = stop.view.layer(0)
    return finish(monitor.likelihood(trainer)).log_likelihood


def tempering_beats_cd(run):
    cd = likelihood(run.reset().set(method="cd").play())
    return likelihood(run.reset().set(method="pt").play()) > cd + 5


def adam_narrows_the_gap(run):
    gap = run.accuracy_pretrained - run.accuracy_random
    run.reset().set(optimiser="adam").play()
    return run.accuracy_pretrained - run.accuracy_random < gap / 2


def handwriting_drifts(run):
    before = run.view.dreams.pixels()
    return np.abs(run.step(600).view.dreams.pixels() - before).mean() > 0.02


def second_gain_is_smaller(run):
    return run.accuracy_2_rbms - run.accuracy_1_rbm < run.accuracy_1_rbm - run.accuracy_pixels


def repairs_more(run):
    return of_scenes.repairs(of_scenes.erased_more(run))


TRIES = {
    # The tour
    "press the blue button or Page Down to go on, or Leave to explore alone.": None,
    "point at any neuron or weight to read its value.": None,
    "drag over the picture to erase more of it.": repairs_more,
    "drop your own network or data onto the window. F1 lists the keys.": None,
    # Lecture A
    "point at a line to read its weight.": None,
    "erase more of the picture.": repairs_more,
    "raise the noise until recall fails.": recall_fails_in_noise,
    "raise the correlation to 0.99.": fewer_effective_samples,
    "type your own numbers into the table.": samples_the_new_table,
    "put 0.49 on the diagonal and 0.01 elsewhere, and see how slowly the chain mixes.": (
        mixes_slowly
    ),
    "step by neuron to see one run settle.": None,
    "double-click a neuron to flip it, and work out E again.": flips_by_twice_the_input,
    "raise T, and the distribution flattens.": flattens,
    "cut the sweeps to 3, and press A to anneal again.": haste_misses_the_deepest_valley,
    "use no hidden neurons.": fails_without_hidden_units,
    "click another edge, and check it by hand.": None,
    "add hidden neurons.": stays_independent,
    "change the joint table; fractions are fine.": lambda run: (
        run.set(p20="1/4", p21="1/4").step(3000).total_variation < 0.04
    ),
    "point at the noise to see where G sends it.": None,
    "drag Q until it is narrow and beside P.": of_scenes.forward_blows_up,
    "use two Gaussians, or five.": fits_more_with_more_gaussians,
    "reset, freeze the generator and play: D settles on the dashed curve.": d_finds_the_best_answer,
    "change the length and the burn-in.": None,
    "cut the sweeps to 20.": haste_misses_the_shortest_tour,
    "compare the second RBM's gain with the first's.": second_gain_is_smaller,
    # Lecture B
    "click the patterns to make two of them nearly the same.": lambda run: (
        of_scenes.made_alike(run).stable < 3
    ),
    "paint on the cue.": lambda run: of_scenes.recalls(of_scenes.painted(run), "heart"),
    "turn the cold magnet over with the field.": of_scenes.turns_over,
    "press A to anneal again; either reading can win.": of_scenes.either_reading_wins,
    "clamp a queen on, and anneal the others around her.": of_scenes.solved_around_a_queen,
    "choose Dream to see what the net believes in.": of_scenes.dreams_its_patterns,
    "erase more, or draw the top of your own 3.": lambda run: (
        repairs_more(run) and of_scenes.finishes_a_drawn_top(run)
    ),
    "raise the noise until you cannot see the 3.": of_scenes.cleans_heavy_noise,
    "lower T to 0.3, and the net lingers far longer in each state.": lingers_when_cold,
    "drag the temperature yourself.": None,
    "give the net 3 hidden neurons.": lambda run: learned(run.set(hidden=3).play()),
    "choose Complete: given two bits, the net supplies the third.": (
        of_scenes.supplies_the_third_bit
    ),
    "step by neuron through one run.": None,
    "another seed finds other codes.": finds_other_codes,
    "add two hidden neurons, and compare some seeds.": seeds_end_apart,
    "click a pixel or a hidden neuron to see its numbers.": None,
    "reset, choose Tempering and play.": tempering_beats_cd,
    "reset, choose Adam, which rescales small gradients, and race again.": adam_narrows_the_gap,
    "let it play, and the handwriting drifts.": handwriting_drifts,
}
