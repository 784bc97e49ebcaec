"""How often `score`'s error covers the truth, over models with known log-likelihoods"""

import numpy as np

from tests.known_likelihoods import FAMILIES, STRENGTHS, trial

SEEDS_BY_STEPS = {20: 10, 200: 10, 2000: 3}


def _report(name, trials):
    off, warned = np.array(trials).T
    quiet = warned == 0
    print(
        f"{name:<16}{len(off):5} runs  within 2 errors {np.mean(off <= 2):6.1%}  "
        f"warned {warned.mean():6.1%}  no warning and beyond 2: {np.sum(quiet & (off > 2))}, "
        f"beyond 4: {np.sum(quiet & (off > 4))}, at worst {off[quiet].max():.1f}",
        flush=True,
    )


def measure(_data):
    every = []
    for family in FAMILIES:
        trials = [
            trial(family, strength, 1000 * place + steps + seed, steps=steps)
            for place, strength in enumerate(STRENGTHS)
            for steps, seeds in SEEDS_BY_STEPS.items()
            for seed in range(seeds)
        ]
        _report(family.__name__, trials)
        every += trials
    _report("all", every)
