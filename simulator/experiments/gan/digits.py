"""What judges a digit GAN, and what it is compared with."""

from dataclasses import replace
from functools import cache
from weakref import WeakValueDictionary

import numpy as np

from simulator.arrays import Array, Floats, Singles
from simulator.deep.dreams import Dreams
from simulator.deep.mlp import Perceptron
from simulator.deep.stack import Stack, reader_of
from simulator.deep.units import Draws, logit
from simulator.files.arrays.gan_npz import (
    arrays_of_generator,
    arrays_of_player,
    generator_from_arrays,
    player_from_arrays,
)
from simulator.files.arrays.npy_and_idx import read_arrays
from simulator.files.bundled import bundled_digits, bundled_model, model_path
from simulator.gan.game import Game
from simulator.gan.generator import Generator
from simulator.gan.measures import SampleQuality, divergences
from simulator.gan.targets import TITLES, Target, bundled_target, pictures_target

LEAST_SHARE = 0.03  # of the samples, for a class to count as covered
SURE = 0.9
COMPARED = 7
TARGET_NAMES = (*TITLES, "digits")
_RBM_STEPS = 1000
_PAPER = 0.25  # most of a digit's pixels are lighter than this
_targets = WeakValueDictionary[str, Target]()
_pixels = WeakValueDictionary[str, Singles]()


def digits_target() -> Target:
    """Runs share its 30 MB, which go with the last of them."""
    if (target := _targets.get("digits")) is None:
        target = pictures_target("Digits", bundled_digits()[0])
        pixels = _pixels.setdefault("digits", target.data)  # a run from a file keeps only these
        target = _targets["digits"] = replace(target, data=pixels, digits=True)
    return target


def named_target(name: str) -> Target:
    """One of `TARGET_NAMES`."""
    return digits_target() if name == "digits" else bundled_target(name)


def arrays_of_players(game: Game) -> dict[str, Array]:
    """A generator's file with D in it too, so that a scene can play on."""
    return arrays_of_generator(game.trained) | arrays_of_player("D", game.discriminator.net)


def bundled_generator(name: str) -> Generator:
    return generator_from_arrays(read_arrays(model_path(name)))


def bundled_players(name: str) -> tuple[Perceptron, Perceptron]:
    arrays = read_arrays(model_path(name))
    return player_from_arrays("G", arrays), player_from_arrays("D", arrays)


def judged(pictures: Singles) -> tuple[SampleQuality, Floats]:
    """The quality of these pictures by the stack's classifier, and each class's share of them."""
    probabilities = reader_of(bundled_model("classifier")).probabilities(pictures)
    counts = np.bincount(probabilities.argmax(axis=1), minlength=probabilities.shape[1])
    shares = counts / len(pictures)
    # The classifier has never seen a grey haze, and can be sure that it is a digit.
    on_paper = (pictures < _PAPER).mean(axis=1) > 0.5
    sure = float((on_paper & (probabilities.max(axis=1) >= SURE)).mean())
    covered = float((shares >= LEAST_SHARE).mean())
    return SampleQuality(*divergences(np.ones(len(counts)), counts), covered, sure), shares


@cache
def rbm_samples() -> Singles:
    """P(v | h) in chains of the bundled 500-unit RBM, run from noise."""
    rbm = bundled_model("classifier").layers[0]
    base = logit(bundled_digits()[0].base_rates)
    dreams = Dreams.begin(Stack((rbm,)), base, COMPARED, Draws(np.uint64(0)))
    for step in range(1, _RBM_STEPS + 1):
        dreams = dreams.stepped(Draws(np.uint64(0), step))
    return dreams.pixels()
