"""How close generated samples are to the data."""

from typing import NamedTuple

import numpy as np
import scipy  # loads its parts when they are first used

from simulator.arrays import Array, Floats, Ints
from simulator.gan.targets import Target
from simulator.kernels.neighbours import neighbours
from simulator.special import rel_entr
from simulator.weak_cache import weakly_cached

_BINS = {1: 40, 2: 20}  # along each axis
_REFERENCE_POINTS = 1000
_REGIONS = 30  # where there are too many dimensions for a grid


class SampleQuality(NamedTuple):
    """How close generated samples are to the data.

    `kl` is KL(data ‖ generated) and `js` the Jensen-Shannon divergence, in nats, between
    histograms. `covered` and `good` are shares: of the modes (or data) reached, and of the samples
    that land on the data.
    """

    kl: float
    js: float
    covered: float
    good: float


def divergences(data: Array, generated: Array) -> tuple[float, float]:
    """KL(data ‖ generated) and the Jensen-Shannon divergence, from counts in bins.

    The KL gives each bin a twentieth of a sample more, to stay finite.
    """
    p = data / data.sum()
    q = generated / generated.sum()
    padded = (generated + 0.05) / (generated + 0.05).sum()
    middle = (p + q) / 2
    kl = rel_entr(p, padded).sum()
    js = (rel_entr(p, middle) + rel_entr(q, middle)).sum() / 2
    return float(kl), float(js)


@weakly_cached
def extent(target: Target) -> Floats:
    """The corners (2, d), on the players' scale, of a roomy box around the data."""
    if target.window is not None:
        return target.scaled(target.window).astype(float)
    low, high = np.quantile(target.data, [0.001, 0.999], axis=0)
    middle = (low + high) / 2
    half = np.maximum(0.62 * (high - low), 1.8)
    return np.array([middle - half, middle + half])


def _counts(target: Target, points: Array) -> Ints:
    """The counts on a grid over the data's box, with one more bin for all that lies outside."""
    (low, high) = extent(target)
    bins = _BINS[target.width]
    cells = np.floor((points - low) / (high - low) * bins)
    inside = ((cells >= 0) & (cells < bins)).all(axis=1)
    places = np.where(inside, cells @ bins ** np.arange(target.width), bins**target.width)
    return np.bincount(places.astype(int), minlength=bins**target.width + 1)


class _Reference(NamedTuple):
    counts: Ints
    points: Floats
    radius: float


@weakly_cached
def _reference(target: Target) -> _Reference:
    """The radius is the one within which 99% of the real points have a real neighbour."""
    chosen = np.random.default_rng(0).permutation(len(target.data))[:_REFERENCE_POINTS]
    points = target.data[chosen].astype(float)
    gaps = np.asarray(scipy.spatial.KDTree(points).query(points, k=2)[0])[:, 1]
    return _Reference(
        _counts(target, target.data), points, max(0.02, float(np.quantile(gaps, 0.99)))
    )


def mode_hits(target: Target, samples: Floats) -> Ints:
    """How many samples, in the data's own units, lie within 3σ of each mode."""
    assert target.modes is not None
    distances, nearest = neighbours(samples, target.modes)
    return np.bincount(nearest[distances < 3 * target.spread], minlength=len(target.modes))


def fit_of(target: Target, samples: Array) -> SampleQuality:
    """The quality of `samples`, on the players' scale. A tenth of its fair share covers a mode."""
    if target.shape or target.width not in _BINS:
        return _fit_by_regions(target, samples)
    real = _reference(target)
    kl, js = divergences(real.counts, _counts(target, samples))
    if target.modes is not None:
        hits = mode_hits(target, target.in_own_units(samples)) / len(samples)
        return SampleQuality(kl, js, float((hits >= 0.1 / len(hits)).mean()), float(hits.sum()))

    def share_near(points: Array, others: Array) -> float:
        return float((neighbours(points, others)[0] < real.radius).mean())

    return SampleQuality(kl, js, share_near(real.points, samples), share_near(samples, real.points))


def _distances(rows: Array, others: Array) -> Floats:
    """The distance of each of `rows` from each of `others`."""
    lengths = [np.einsum("nk,nk->n", each, each) for each in (rows, others)]
    return np.asarray(np.sqrt((lengths[0][:, None] + lengths[1] - 2 * rows @ others.T).clip(0)))


class _Regions(NamedTuple):
    """Real `examples`. The first few are the centres of regions, which hold `counts` of them."""

    examples: Array
    counts: Ints
    radius: float  # within which 95% of them have a neighbour
    gap: float  # the median distance to the nearest that differs


@weakly_cached
def _regions(target: Target) -> _Regions:
    chosen = np.random.default_rng(0).permutation(len(target.data))[:_REFERENCE_POINTS]
    examples = target.data[chosen]
    distances = _distances(examples, examples)
    spread = float(np.sqrt(examples.var(axis=0).sum()))
    others = distances + np.diag(np.full(len(examples), np.inf))
    # Where patterns repeat, their neighbours are at 0, which no sample could match.
    radius = max(0.25 * spread, float(np.quantile(others.min(axis=1), 0.95)))
    gap = float(np.median(np.where(distances < 0.02 * spread, np.inf, others).min(axis=1)))
    # Centres that differed only by noise would split what is one kind of example.
    centres = [0]
    for row in range(len(examples)):
        if len(centres) < _REGIONS and distances[row, centres].min() > min(1.2 * radius, spread):
            centres.append(row)
    order = np.r_[centres, np.setdiff1d(np.arange(len(examples)), centres)]
    counts = np.bincount(distances[:, centres].argmin(axis=1), minlength=len(centres))
    return _Regions(examples[order], counts, radius, gap)


def _fit_by_regions(target: Target, samples: Array) -> SampleQuality:
    """A sample is good if it is as near to a real example as those are to each other. The bins
    are the regions nearest to a few examples, and a tenth of its fair share covers one."""
    real = _regions(target)
    distances = _distances(samples, real.examples)
    good = distances.min(axis=1) <= real.radius
    regions = len(real.counts)
    places = np.where(good, distances[:, :regions].argmin(axis=1), regions)
    counts = np.bincount(places, minlength=regions + 1)
    shares = real.counts / real.counts.sum()
    covered = shares[counts[:regions] / len(samples) >= 0.1 * shares].sum()
    kl, js = divergences(np.append(real.counts, 0), counts)
    return SampleQuality(kl, js, min(1.0, float(covered)), float(good.mean()))


def copied_share(target: Target, pictures: Array) -> float:
    """The share of `pictures` that are four times nearer to an example than its neighbours are."""
    offsets = pictures - target.data[nearest_examples(target, pictures)]
    return float((np.linalg.norm(offsets, axis=1) < _regions(target).gap / 4).mean())


def coverage_in_words(target: Target, share: float) -> str:
    if target.modes is None:
        return f"{share:.0%} of the data covered"
    return f"{round(share * len(target.modes))} of {len(target.modes)} modes"


def quality_in_words(target: Target, share: float) -> str:
    return f"{share:.0%} {'near real pictures' if target.shape else 'good samples'}"


def sample_count(target: Target) -> int:
    """How many samples a game is measured on."""
    return 500 if target.shape else 2000


def density(values: Array, grid: Floats) -> Floats:
    """A smoothed histogram of `values`, at the evenly spaced `grid`."""
    step = grid[1] - grid[0]
    counts, _ = np.histogram(values, len(grid), (grid[0] - step / 2, grid[-1] + step / 2))
    return np.asarray(scipy.ndimage.gaussian_filter1d(counts / len(values) / step, 2.5))


def nearest_examples(target: Target, pictures: Array) -> Ints:
    """The row of the data that is closest to each picture, by squared distance."""
    return np.asarray((target.square_lengths - 2 * pictures @ target.data.T).argmin(axis=1))
