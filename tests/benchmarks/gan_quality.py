"""The GAN's defaults on ring8 and grid25, and the digit GANs' classes."""

import time

import numpy as np

from simulator import train_gan
from simulator.experiments.gan.digits import judged
from simulator.gan.measures import mode_hits
from simulator.gan.targets import bundled_target
from simulator.gan.train_gan import play_out
from simulator.runs.scenes import bundled_scene


def measure(_data):
    train_gan([0, 1], rounds=1)
    for name in ("ring8", "grid25"):
        target, results = bundled_target(name), []
        for seed in range(5):
            began = time.perf_counter()
            samples = train_gan(target.in_own_units(target.data), seed=seed).sample(2500, seed)
            hits = mode_hits(target, samples)
            gaps = (
                np.linalg.norm(samples[:, None] - target.modes, axis=2).min(axis=1) / target.spread
            )
            spread = np.sqrt(np.square(gaps[gaps < 3]).mean() / 2)
            results.append([(hits > 0).sum(), hits.sum() / 25, spread, time.perf_counter() - began])
        print(f"{name}: modes, % within 3σ, spread in σ, seconds")
        print(
            f"  median {np.median(results, 0).round(2)}, least {np.min(results, 0).round(2)}",
            flush=True,
        )
    for name in ("gan-trained", "gan-digits"):
        game, began = (
            bundled_scene(name).experiment().snapshot().matches[0].game,
            time.perf_counter(),
        )
        play_out(game)
        shares = judged(game.generate(game.noise(2500, np.uint64(0))))[1]
        print(f"{name}: {(100 * shares).round(1)} % after {time.perf_counter() - began:.0f} s")
