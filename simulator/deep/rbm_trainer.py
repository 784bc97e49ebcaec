"""Training one RBM of a stack by contrastive divergence, persistent chains or tempering."""

import numpy as np

from simulator.arrays import Bools, Bytes, Ints, Singles
from simulator.deep.base_trainer import PASSES, Trainer
from simulator.deep.contrastive_divergence import (
    Fantasy,
    LayerActivity,
    RbmBatch,
    carried,
    no_steps,
    update_of,
    within_links,
)
from simulator.deep.examples import Examples, class_numbers, smoothed_rates
from simulator.deep.parameters import StackParameters
from simulator.deep.rbm import Rbm, hidden_inputs, unchecked_rbm, visible_inputs
from simulator.deep.team import Team
from simulator.deep.tempering import ladder, temper
from simulator.deep.units import CALLS_PER_STEP, Draws, logit, read_only
from simulator.deep.unwatched_batches import RbmProgress, after_batches
from simulator.kernels.random import Stream, generator
from simulator.kernels.rbm_batches import Batches, phases_in_batch
from simulator.kernels.rbm_learning import slide_mean

_STARTING_BIAS = -2.0  # hidden units start mostly off, and tend to stay so
_RATE_SAMPLE = 500  # examples that estimate the base rates above the first layer
_TRIPS_FOR_GAPS = 10
_MOST_AT_ONCE = 4_000_000  # visible states in one call of the kernel


def _with_gaps_drawn(rbm: Rbm, states: Bytes, gaps: Bools | None, draws: Draws) -> Bytes:
    """Gibbs sampling with the known units clamped. `gaps` stops short of any labels' units."""
    if gaps is None or not gaps.any():
        return states
    free = np.pad(gaps, ((0, 0), (0, rbm.visible - gaps.shape[1])))
    for _ in range(_TRIPS_FOR_GAPS):
        hidden = draws.sample_bernoulli(hidden_inputs(rbm, states))
        states = np.where(free, draws.sample_bernoulli(visible_inputs(rbm, hidden)), states)
    return states


class RbmTrainer(Trainer):
    """Learns the states that the frozen RBMs `below` draw from the examples, with one more
    visible unit for each of `classes`. The passes are v⁰, h⁰, v¹, h¹ and Δw.

    Without a `start`, the visible biases match the base rates, so that the hidden units need
    not saturate to explain which units are usually off.
    """

    def __init__(
        self,
        examples: Examples,
        parameters: StackParameters,
        seed: int,
        below: tuple[Rbm, ...],
        start: Rbm | int,
        classes: tuple[str, ...] = (),
        place: int | None = None,
    ) -> None:
        """`start` is an RBM, or the number of hidden units for a new one."""
        super().__init__(examples, parameters, seed, len(below) if place is None else place)
        self.below = below
        self.classes = classes
        self.links: Bools | None = None  # (V, H), if some weights must stay zero
        self._numbers = class_numbers(examples, classes) if classes else None
        sample = self._typical_means()
        rates = smoothed_rates(sample.sum(axis=0), len(sample))
        if not below:
            rates[: examples.width] = examples.base_rates
        self.base = logit(rates)
        if isinstance(start, int):
            noise = generator(seed, Stream.WEIGHTS, self.place)
            if (spread := parameters.spread) is None:
                spread = max(0.01, 1 / len(rates))  # few inputs need more to break symmetry
            weights = spread * noise.standard_normal((len(rates), start), np.float32)
            biases = np.asarray(_STARTING_BIAS - rates @ weights, np.float32)
            start = unchecked_rbm(weights, self.base.copy(), biases)
        self._begin_at(start, sample)
        self.means: tuple[Singles, Singles] = rates, self.means[1]

    def _begin_at(self, rbm: Rbm, sample: Singles) -> None:
        self.rbm = rbm
        self.means = sample.mean(axis=0), rbm.hidden_means(sample).mean(axis=0)
        self.steps = no_steps(rbm)
        self.chains: Bytes | None = None
        self.contrast: RbmBatch | None = None
        self.fantasy: Fantasy | None = None  # the latest
        self.swap_rate: float | None = None

    @property
    def planned_epochs(self) -> int:
        return self.parameters.epochs

    @property
    def nbytes(self) -> int:
        rungs = self.parameters.temperatures if self.parameters.method == "pt" else 1
        batch = self.parameters.batch * (self.rbm.visible + self.rbm.hidden)
        return (4 if self.parameters.momentum else 2) * self.rbm.weights.nbytes + (
            12 + rungs
        ) * batch

    @property
    def offsets(self) -> tuple[Singles, Singles]:
        """What centring subtracts from v and from h."""
        if self.parameters.gradient == "centred":
            return self.means
        return np.zeros_like(self.means[0]), np.zeros_like(self.means[1])

    def _typical_means(self) -> Singles:
        rows = self.examples.spread_rows(_RATE_SAMPLE)
        means = self.examples.probabilities(rows)
        for rbm in self.below:
            means = rbm.hidden_means(means)
        if self._numbers is None:
            return means
        return np.hstack([means, np.eye(len(self.classes), dtype=np.float32)[self._numbers[rows]]])

    def visible_states(self, examples: Examples, rows: Ints, draws: Draws) -> Bytes:
        """What this RBM sees of those examples."""
        states = draws.levels(examples.levels[rows])
        gaps = None if examples.gaps is None else examples.gaps[rows]
        if not self.below:
            return _with_gaps_drawn(self.rbm, self._labelled(states, examples, rows), gaps, draws)
        states = _with_gaps_drawn(self.below[0], states, gaps, draws)
        for rbm in self.below:
            states = draws.sample_bernoulli(hidden_inputs(rbm, states))
        return self._labelled(states, examples, rows)

    def _labelled(self, states: Bytes, examples: Examples, rows: Ints) -> Bytes:
        if self._numbers is None:
            return states
        own = examples is self.examples
        numbers = self._numbers if own else class_numbers(examples, self.classes)
        return np.hstack([states, np.eye(len(self.classes), dtype=np.uint8)[numbers[rows]]])

    def _make_batches(self, count: int, team: Team) -> int:
        parameters = self.parameters
        rbm = self.rbm
        count = min(count, _MOST_AT_ONCE // (parameters.batch * rbm.visible))
        plain = self.links is None and self.examples.gaps is None and parameters.method != "pt"
        if not (plain and count) or self.chains is None:
            return 0
        ends = self._ends(count)
        levels = self.examples.levels
        order = self._shuffle()
        if self.below or self.classes:  # what it sees does not depend on what it learns
            states = [
                self.visible_states(self.examples, self._rows(ahead), self._first_draws(ahead))
                for ahead in range(count)
            ]
            levels = np.concatenate(states) * np.uint8(255)
            order = np.arange(len(levels))
            ends -= ends[0]
        passes = self.ticks + np.arange(count * PASSES).reshape(count, PASSES)
        batches = Batches(
            read_only(levels),
            order,
            ends,
            np.array([self._scheduled(parameters.rate, ahead) for ahead in range(count)]),
            passes * CALLS_PER_STEP,
            self._key,
            parameters.k,
            parameters.method == "pcd",
            phases_in_batch(parameters.k),
        )
        start = RbmProgress(rbm, carried(self.steps, rbm, parameters), self.means, self.chains)
        learned, made = after_batches(start, batches, parameters, team)
        if made:
            self.rbm, self.steps, self.means, self.chains = learned
        return made

    def _make_pass(self, number: int, draws: Draws) -> None:
        batch = self.contrast
        if number == 0 or batch is None:
            rows = self._rows()
            batch = RbmBatch(self.rbm, rows, self.visible_states(self.examples, rows, draws))
        elif batch.clamped is None or batch.clamped_states is None:
            clamped, states = self._clamp(batch.data, draws)
            batch = batch._replace(clamped=clamped, clamped_states=states)
        elif batch.fantasy is None:
            batch = batch._replace(fantasy=self._run_free(batch.clamped_states, draws))
        elif batch.free is None:
            hidden = hidden_inputs(self.rbm, batch.fantasy.states)
            states = draws.sample_bernoulli(hidden)
            hotter = () if self.chains is None else (self.chains[len(states) :],)
            self.chains = np.concatenate([states, *hotter])
            batch = batch._replace(free=LayerActivity(batch.fantasy.states, hidden))
        else:
            assert batch.clamped is not None
            batch = self._learn(batch, batch.clamped, batch.free)
        self.contrast = batch
        self.fantasy = batch.fantasy or self.fantasy

    def _clamp(self, data: Bytes, draws: Draws) -> tuple[LayerActivity, Bytes]:
        hidden = hidden_inputs(self.rbm, data)
        states = draws.sample_bernoulli(hidden)
        return LayerActivity(data, hidden), states

    def _run_free(self, from_data: Bytes, draws: Draws) -> Fantasy:
        parameters = self.parameters
        rbm = self.rbm
        self.swap_rate = None
        count = parameters.batch * (parameters.temperatures if parameters.method == "pt" else 1)
        if parameters.method == "cd":
            hidden = from_data
            self.chains = None
        else:
            hidden = from_data if self.chains is None else self.chains
            self.chains = hidden = np.resize(hidden, (count, rbm.hidden))
        if parameters.method == "pt":
            betas = ladder(parameters.temperatures, rbm.visible)
            for trip in range(parameters.k):
                parity = self.updates * parameters.k + trip
                probabilities, visible, hidden, self.swap_rate = temper(
                    rbm, self.base, hidden, betas, parity, draws
                )
            self.chains = hidden
            return Fantasy(probabilities, visible)
        for _ in range(parameters.k - 1):
            hidden = draws.sample_bernoulli(
                hidden_inputs(rbm, draws.sample_bernoulli(visible_inputs(rbm, hidden)))
            )
        probabilities = visible_inputs(rbm, hidden)
        return Fantasy(probabilities, draws.sample_bernoulli(probabilities), hidden)

    def _first_rate(self) -> float:
        return self.parameters.rate

    def _learn(self, batch: RbmBatch, clamped: LayerActivity, free: LayerActivity) -> RbmBatch:
        rate = self._scheduled(self._first_rate())
        update = update_of(self.rbm, clamped, free, self.offsets, self.steps, self.parameters, rate)
        if self.links is not None:
            update = within_links(update, self.links)
        self.rbm = update.rbm
        self.steps = update.steps
        self.means = self.means[0].copy(), self.means[1].copy()
        for running, latest in zip(self.means, update.means, strict=True):
            slide_mean(running, latest)
        return batch._replace(update=update)
