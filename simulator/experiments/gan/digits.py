"""What judges a digit GAN, and what it is compared with."""

from functools import cache

import numpy as np

from simulator.arrays import Array, Floats, Singles, frozen
from simulator.deep.dreams import Dreams
from simulator.deep.mlp import Perceptron
from simulator.deep.stack import Stack, reader_of
from simulator.deep.units import Draws, logit
from simulator.files.arrays.npy_and_idx import read_arrays
from simulator.files.bundled import bundled_digits, bundled_model, model_path
from simulator.gan.game import Game
from simulator.gan.measures import SampleQuality, divergences
from simulator.gan.targets import Target, pictures_target

LEAST_SHARE = 0.03  # of the samples, for a class to count as covered
SURE = 0.9
COMPARED = 7
PLAYERS = ("G", "D")
_RBM_STEPS = 1000


@cache
def digits_target() -> Target:
    return pictures_target("Digits", bundled_digits()[0])


def arrays_of_players(game: Game) -> dict[str, Array]:
    nets = zip(PLAYERS, (game.sampler, game.discriminator.net), strict=True)
    return {
        name: array
        for player, net in nets
        for name, array in ((player, net.parameters), (f"{player}_sizes", np.array(net.sizes)))
    }


def bundled_players(name: str) -> tuple[Perceptron, Perceptron]:
    """Bundled players have leaky ReLUs."""
    arrays = read_arrays(model_path(name))
    generator, discriminator = (
        Perceptron(tuple(arrays[f"{p}_sizes"].tolist()), frozen(arrays[p].astype("f")), "leaky")
        for p in PLAYERS
    )
    return generator, discriminator


def judged(pictures: Singles) -> tuple[SampleQuality, Floats]:
    """The quality of these pictures by the stack's classifier, and each class's share of them."""
    probabilities = reader_of(bundled_model("classifier")).probabilities(pictures)
    counts = np.bincount(probabilities.argmax(axis=1), minlength=probabilities.shape[1])
    shares = counts / len(pictures)
    sure = float((probabilities.max(axis=1) >= SURE).mean())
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
