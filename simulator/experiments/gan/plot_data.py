"""What there is to see of a game: in the plane, on the line, or as pictures."""

from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats, Singles
from simulator.experiments.gan.digits import COMPARED, rbm_samples
from simulator.experiments.gan.monitored_game import MonitoredGame
from simulator.gan.measures import density, extent, nearest_examples
from simulator.gan.targets import Target
from simulator.special import ndtri
from simulator.weak_cache import weakly_cached

NOISE_REACH = {"gaussian": 2.0, "uniform": 3**0.5}
GRID_LINES = 11
_GRID_POINTS = 25
_HEAT_CELLS = 30
_SHOWN = 250
_ARROWS = 15
_LINE_POINTS = 160
_LINE_SAMPLES = 4000


class PlaneData(NamedTuple):
    """What is drawn of a game in the plane, on the players' scale.

    `heat` is D on a grid over the extent, from the top left. `grid` is G of the noise grid's lines,
    (2 × lines, points, 2), if z has no codes to break it up.
    """

    heat: Singles
    real: Singles
    noise: Singles
    fakes: Singles
    pulls: Floats
    grid: Singles | None


def noise_grid(match: MonitoredGame) -> Floats:
    """Lines of constant z₁, and then of constant z₂."""
    reach = NOISE_REACH[match.game.parameters.noise]
    across, along = (np.linspace(-reach, reach, n) for n in (GRID_LINES, _GRID_POINTS))
    upright = np.stack(np.meshgrid(across, along, indexing="ij"), axis=-1)
    return np.vstack([upright, upright[..., ::-1]])


def _some_real(target: Target) -> Singles:
    return target.data[:: max(1, len(target.data) // _SHOWN)]


def plane_of(match: MonitoredGame) -> PlaneData:
    game = match.game
    (low, high) = extent(match.game.target)
    shares = (np.arange(_HEAT_CELLS) + 0.5) / _HEAT_CELLS
    cells = low + np.stack(np.meshgrid(shares, shares[::-1]), axis=-1).reshape(-1, 2) * (high - low)
    noise = match.noise[:_SHOWN]
    fakes = game.generate(noise)
    grid = None
    if not game.parameters.codes:
        lines = noise_grid(match)
        grid = game.generate(match.noise_at(lines.reshape(-1, 2))).reshape(lines.shape)
    heat = match.judge(cells, pulled=False)[0].reshape(_HEAT_CELLS, _HEAT_CELLS)
    return PlaneData(heat, _some_real(game.target), noise, fakes, match.judge(fakes)[1], grid)


class ProfileData(NamedTuple):
    """What is drawn of a game on the line, in the data's own units.

    `best` is D*(x), NaN where neither density says anything; `zs` are evenly spaced quantiles of z,
    and `images` what G makes of them.
    """

    xs: Floats
    data: Floats
    generated: Floats
    verdicts: Singles
    best: Floats
    zs: Floats
    images: Floats


@weakly_cached
def _data_density(target: Target) -> tuple[Floats, Floats]:
    low, high = extent(target)[:, 0]
    grid = np.linspace(low, high, _LINE_POINTS)
    return grid, density(target.data, grid)


def profile_of(match: MonitoredGame) -> ProfileData:
    game = match.game
    target = match.game.target
    (grid, data) = _data_density(target)
    parameters = game.parameters

    def quantiles(count: int) -> Floats:
        shares = (np.arange(count)[:, None] + 0.5) / count
        return np.asarray(
            ndtri(shares) if parameters.noise == "gaussian" else (2 * shares - 1) * 3**0.5
        )

    # One-dimensional noise can be laid out evenly, which leaves no sampling noise in the curve.
    simple = parameters.noise_size == 1 and not parameters.codes
    samples = game.generate(match.noise_at(quantiles(_LINE_SAMPLES)) if simple else match.noise)
    generated = density(samples, grid)
    zs = quantiles(_ARROWS)
    total = np.where(data + generated > 0.004, data + generated, np.nan)
    return ProfileData(
        target.in_own_units(grid),
        data / target.scale,
        generated / target.scale,
        match.judge(grid[:, None], pulled=False)[0],
        (1 - parameters.smoothing) * data / total,
        zs.ravel(),
        target.in_own_units(game.generate(match.noise_at(zs))).ravel(),
    )


def with_nearest(target: Target, pictures: Singles) -> Singles:
    return np.vstack([pictures, target.data[nearest_examples(target, pictures)]])


@weakly_cached
def rbm_with_nearest(target: Target) -> Singles:
    return with_nearest(target, rbm_samples())


def gan_with_nearest(match: MonitoredGame) -> Singles:
    return with_nearest(match.game.target, match.game.generate(match.noise[:COMPARED]))
