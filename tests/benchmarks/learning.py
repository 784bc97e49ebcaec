"""Learning: parity, the encoders and the shifter"""

import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from simulator import learn
from simulator.boltzmann.exact import ClampedPhase
from simulator.boltzmann.learner import Learner
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.experiments.learning.training_sets import shifter_accuracy
from simulator.runs.scenes import bundled_scene
from tests.support import parity_rows

PATIENCE = 20_000
HOLD = 50  # random weights give distinct codes now and then; learned codes last


def learner_for(name, seed):
    scene = bundled_scene(name)
    return Learner(scene.make_setup().data, LearningParameters.checked(scene.parameters), seed)


def encode(name, cycles, seed):
    """The cycle from which all codes first stayed distinct for HOLD cycles, and whether they are
    distinct after exactly `cycles`. A run that is unsolved by then goes on, up to PATIENCE."""
    learner, streak, solved = learner_for(name, seed), 0, None
    while learner.epoch < (cycles if solved else PATIENCE):
        learner.advance(learner.epoch_length)
        codes = ClampedPhase(
            learner.network, learner.data, learner.parameters.temperature
        ).likeliest
        streak = streak + 1 if len(set(codes)) == len(codes) else 0
        solved = solved or (learner.epoch - HOLD + 1 if streak == HOLD else None)
        if learner.epoch == cycles:
            distinct = streak > 0
    return solved, distinct


def shift(seed):
    learner = learner_for("shifter", seed)
    learner.advance(learner.parameters.epochs * learner.epoch_length)
    test = partial(shifter_accuracy, learner.network, learner.parameters, learner.data)
    return np.mean([test(np.uint64(key)) for key in range(20)], axis=0)


def measure(_data):
    for bits in (3, 4):
        learn(parity_rows(bits), 4, epochs=1)
        began = time.perf_counter()
        kls = [learn(parity_rows(bits), 4, seed=seed).kl for seed in range(10)]
        print(
            f"{bits}-bit parity, 10 seeds: median KL {np.median(kls):.3f}, worst {max(kls):.3f}; "
            f"{(time.perf_counter() - began) / 10:.1f} s each",
            flush=True,
        )
    with ProcessPoolExecutor() as pool:
        eight_cycles = bundled_scene("encoder-8-3-8").parameters["epochs"]
        for name, cycles, seeds in (
            ("encoder-4-2-4", 2000, 50),
            ("encoder-8-3-8", eight_cycles, 20),
        ):
            results = list(pool.map(partial(encode, name, cycles), range(seeds)))
            late = [cycle for cycle, _ in results if cycle and cycle > cycles]
            solved = [cycle for cycle, _ in results if cycle and cycle <= cycles]
            print(
                f"{name}: solved in {len(solved)} of {seeds} seeds within {cycles} cycles "
                f"(median {np.median(solved):.0f}, worst {max(solved)}); "
                f"distinct at that cycle in {sum(last for _, last in results)}; "
                f"solved later, by cycle {PATIENCE}, at {late}",
                flush=True,
            )
        accuracy = 100 * np.array(list(pool.map(shift, range(6))))
    print("shifter, % correct with 1 to 7 bits on, 6 seeds")
    print("  mean", accuracy.mean(axis=0).round(), " worst", accuracy.min(axis=0).round())
