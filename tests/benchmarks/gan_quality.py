"""The GAN's defaults on ring8 and grid25, the digit GANs' classes, and whether they copy."""

import time

import numpy as np

from simulator import train_gan
from simulator.cli.rebuild.bundled_digits import read_mnist
from simulator.experiments.gan.digits import bundled_generator, judged
from simulator.gan.measures import mode_hits, nearest_examples
from simulator.gan.targets import bundled_target, pictures_target
from simulator.gan.train_gan import play_out
from simulator.runs.scenes import bundled_scene


def measure_copying(folder):
    """The distance to the nearest of the digits that digit-gan learned."""
    learned = pictures_target("", read_mnist(folder, "train"))
    unseen = read_mnist(folder, "test").probabilities(slice(2000))
    made = bundled_generator("digit-gan").sample(2000).astype(np.float32)
    for name, pictures in (("samples", made), ("unseen digits", unseen)):
        nearest = np.hstack([nearest_examples(learned, part) for part in np.split(pictures, 4)])
        gaps = np.linalg.norm(pictures - learned.data[nearest], axis=1)
        print(f"{name}: least, 5%, median {np.quantile(gaps, [0, 0.05, 0.5]).round(2)}")


def measure(data):
    measure_copying(data / "mnist")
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
    for name in ("gan-trained", "gan-labels", "gan-digits"):
        game, began = (
            bundled_scene(name).experiment().snapshot().matches[0].game,
            time.perf_counter(),
        )
        play_out(game)
        shares = judged(game.generate(game.noise(2500, np.uint64(0))))[1]
        print(f"{name}: {(100 * shares).round(1)} % after {time.perf_counter() - began:.0f} s")
