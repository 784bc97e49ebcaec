"""A small RBM that learns from its own weights, a neuron at a time."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from types import MappingProxyType
from typing import Any, Self

from simulator.arrays import Floats
from simulator.boltzmann.editing import index_of
from simulator.boltzmann.network import OFF_VALUE, Network
from simulator.core.curves import Curves
from simulator.core.events import Event
from simulator.core.experiment import Experiment
from simulator.core.step_schedule import StepSchedule
from simulator.deep.small.exact_sums import SmallFit
from simulator.deep.small.learning_step import Carried, LearningRule, LearningStep
from simulator.deep.small.outcome import table_outcome
from simulator.deep.small.parameters import SmallRbmParameters
from simulator.deep.small.weight_table import learned_entries, table_of, with_table
from simulator.errors import DivergedError, InputError
from simulator.experiments.network_edits import NETWORK_EDITS, AddLink, NetworkEdit, SetWeight
from simulator.experiments.stack.small_rbm.codec import SmallRbmCodec
from simulator.experiments.stack.small_rbm.events import SetPatterns
from simulator.experiments.stack.small_rbm.snapshot import SmallRbmSnapshot
from simulator.experiments.stack.small_rbm.state import (
    HISTORY,
    BetweenUpdates,
    SmallRbmSetup,
    SmallRbmState,
    edited_start,
    given_rbm,
)
from simulator.experiments.stack.small_rbm.ticks import EpochTicks
from simulator.kernels.random import Stream, stream_key

_TERMS_AN_EPOCH = 20_000  # that the curve's exact sums may cost
_TRIAL_COST = 500_000  # about half a second, if an update of a few patterns costs _OVERHEAD
_OVERHEAD = 200
_LEAST_TRIAL = 2000  # epochs, which XOR needs to leave its plateau
_SETTLING_RATE = 0.02
_SHAPE_THE_STEP = ("states", "method", "k", "settling", "batch")


@lru_cache(maxsize=8)
def _ticks_of(setup: SmallRbmSetup, parameters: SmallRbmParameters) -> EpochTicks:
    return EpochTicks(setup.marks, parameters)


@lru_cache(maxsize=4)
def _fit_of(network: Network, setup: SmallRbmSetup) -> SmallFit:
    return SmallFit(table_of(network), OFF_VALUE[network.states], setup.data)


class SmallRbmExperiment(Experiment[SmallRbmSetup, SmallRbmParameters, SmallRbmState]):
    """A tick clamps a pattern, draws one neuron, or updates the weights."""

    name = "small-rbm"
    grains = ("neuron", "pass", "batch", "epoch")
    events = (SetPatterns, *NETWORK_EDITS)
    setup_type = SmallRbmSetup
    builders = MappingProxyType({"given-rbm": given_rbm})
    parameter_type = SmallRbmParameters
    codec = SmallRbmCodec()

    def defaults(self) -> dict[str, Any]:
        network = self.setup.network
        return {"hidden": network.size - network.visible, "states": network.states}

    @property
    def _ticks(self) -> EpochTicks:
        return _ticks_of(self.setup, self.parameters)

    @property
    def _fit(self) -> SmallFit:
        return _fit_of(self.state.now.network, self.setup)

    @property
    def _epochs(self) -> float:
        now = self.state.now
        return now.epoch + now.batch / len(self._ticks.batches)

    @property
    def step_schedule(self) -> StepSchedule:
        return self._ticks.schedule

    @property
    def offset(self) -> int:
        return sum(self._ticks.lengths[: self.state.now.batch]) + self.state.within

    def first(self) -> SmallRbmState:
        network = self.setup.start(self.parameters, self.seed)
        stride = 1 + _fit_of(network, self.setup).cost // _TERMS_AN_EPOCH
        return SmallRbmState(now=BetweenUpdates(network), history=Curves(stride, names=HISTORY))

    def _rule(self) -> LearningRule:
        network = self.state.now.network
        key = stream_key(self.seed, Stream.LEARNING)
        return LearningRule(
            self.parameters, OFF_VALUE[network.states], learned_entries(network), key
        )

    def _step(self, rule: LearningRule, table: Floats, at: BetweenUpdates) -> LearningStep:
        parameters = self.parameters
        done = min(1.0, (at.epoch - self.state.first_epoch) / parameters.epochs)
        rate = parameters.rate * (1 - (1 - parameters.final_rate) * done)
        if self.setup.data.is_blank:  # the chain's noise would only wear the weights away
            rate = 0.0
        return rule.step(table, at.carried, self._ticks.batches[at.batch], rate, at.updates)

    def after(self, ticks: int) -> SmallRbmState:
        """Between updates the weights are a bare table, since making a network takes longer."""
        state = self.state
        lengths = self._ticks.lengths
        now = state.now
        within = state.within + ticks
        if within < lengths[now.batch]:
            return replace(state, within=within)
        rule = self._rule()
        table = table_of(now.network)
        history = state.history
        while within >= lengths[now.batch]:
            within -= lengths[now.batch]
            if not now.batch and history.due(now.epoch):
                fit = SmallFit(table, rule.off, self.setup.data)
                history = history.extended([now.epoch, fit.kl, fit.log_likelihood])
            earlier = now
            step = self._step(rule, table, now)
            table = step.after()
            finished, batch = divmod(now.batch + 1, len(lengths))
            now = BetweenUpdates(
                now.network, step.carried, now.updates + 1, now.epoch + finished, batch
            )
        return replace(
            state,
            now=now._replace(network=with_table(now.network, table)),
            within=within,
            earlier=earlier._replace(network=with_table(now.network, step.before)),
            history=history,
        )

    def handle(self, event: Event) -> None:
        if isinstance(event, SetPatterns):
            self.setup = replace(self.setup, rows=tuple(event.rows))
            self._go_on_from(self._at_new_epoch()._replace(carried=Carried()))
            self.state = replace(self.state, first_epoch=self.state.now.epoch)
        elif isinstance(event, NetworkEdit):
            self._edit(event)

    def _edit(self, edit: NetworkEdit) -> None:
        """Names and links outlast a restart; so do weights that are set before any learning."""
        now = self.state.now
        if isinstance(edit, SetWeight | AddLink):
            _require_across_layers(now.network, edit.first, edit.second)
        network = edit.applied_to(now.network)
        network = with_table(network, table_of(network))
        setup = self.setup
        weights_too = not now.updates and (setup.given or isinstance(edit, SetWeight))
        hidden = max(self.parameters.hidden, setup.network.size - setup.network.visible)
        states = network.states if weights_too else setup.network.states
        start = setup.start(
            self.parameters.changed({"hidden": hidden, "states": states}), self.seed
        )
        start = edited_start(start, network, weights_too)
        self.setup = replace(setup, network=start, given=setup.given or weights_too)
        self._go_on_from(now._replace(network=network))

    def _at_new_epoch(self) -> BetweenUpdates:
        now = self.state.now
        return now._replace(epoch=now.epoch + bool(now.batch), batch=0)

    def _go_on_from(self, now: BetweenUpdates) -> None:
        """An update under way begins again, since its numbers would no longer be true."""
        self.state = replace(self.state, now=now, within=0, earlier=None)

    def retune(self, old: SmallRbmParameters, changes: Mapping[str, Any]) -> None:
        parameters = self.parameters
        now = self.state.now if parameters.batch == old.batch else self._at_new_epoch()
        if parameters.states != old.states:
            network = now.network.converted(parameters.states)
            now = now._replace(network=network, carried=Carried(chains=now.carried.chains))
        if any(getattr(parameters, name) != getattr(old, name) for name in _SHAPE_THE_STEP):
            self._go_on_from(now)
        else:
            self.state = replace(self.state, earlier=None)

    def ticks_to_finish(self) -> int | None:
        epochs = self.state.first_epoch + self.parameters.epochs - self.state.now.epoch
        if epochs <= 0 or self.setup.data.is_blank:
            return None
        return epochs * self.step_schedule.length - self.offset

    def verdict(self) -> str:
        advice = "Try more hidden units, or another seed."
        if self.parameters.method != "exact":
            advice = "Try more hidden units, more Gibbs steps k, or the method Exact."
        later = self._trained_further()._fit
        outcome = table_outcome(self._fit, later, len(self.setup.rows), advice)
        if outcome.kind == "improving" and self.parameters.final_rate > _SETTLING_RATE:
            advice = f"Give it more epochs, and a final rate of {_SETTLING_RATE} to let it settle."
            outcome = replace(outcome, advice=advice)
        return str(outcome)

    def _trained_further(self) -> Self:
        """A copy after as many epochs again, as far as they are affordable. Its rate falls, since
        at a steady one the KL wanders, and could be lower by luck."""
        parameters = self.parameters
        if parameters.method == "exact":
            cost = _OVERHEAD + self._fit.cost // 100
        else:
            cost = (2 + parameters.k) * (_OVERHEAD // 4 + self._ticks.size)
        affordable = 1 + _TRIAL_COST // (cost * len(self._ticks.batches))
        epochs = min(max(parameters.epochs, _LEAST_TRIAL), affordable)
        trial = self.copy()
        final_rate = min(parameters.final_rate, _SETTLING_RATE)
        trial.parameters = parameters.changed({"epochs": epochs, "final_rate": final_rate})
        trial.state = replace(self.state, first_epoch=self.state.now.epoch)
        with suppress(DivergedError):  # it keeps its last good weights
            trial.advance(trial.ticks_to_finish() or 0)
        return trial

    def metrics(self) -> dict[str, float]:
        fit = self._fit
        return {
            "stage": 1,
            "epoch": self._epochs,
            "kl": fit.kl,
            "log_likelihood": fit.log_likelihood,
            "reconstruction_error": fit.reconstruction_error,
            "free_energy": -fit.clamped.log_z,
        }

    def clock(self) -> str:
        whole = len(self._ticks.batches) == 1
        return f"epoch {self._epochs:,.{0 if whole else 2}f}"

    def snapshot(self) -> SmallRbmSnapshot:
        state = self.state
        ticks = self._ticks
        shown = state.now if state.within else state.earlier
        fit = self._fit
        _ = fit.kl  # summed here, so that the window's thread need not
        return self.make_snapshot(
            SmallRbmSnapshot,
            setup=self.setup,
            ticks=ticks,
            rbm=state.now.network,
            epoch=self._epochs,
            last_epoch=state.first_epoch + self.parameters.epochs,
            fit=fit,
            history=state.history,
            step=self._step(self._rule(), table_of(shown.network), shown) if shown else None,
            place=ticks.place(state.now.batch, state.within) if state.within else None,
            first_row=ticks.size * shown.batch if shown else 0,
        )


def _require_across_layers(network: Network, first: str, second: str) -> None:
    one, other = (network.is_hidden[index_of(network, name)] for name in (first, second))
    if first != second and one == other:
        raise InputError(
            f"An RBM has no weights within a layer, and {first[:40]} and {second[:40]} "
            f"are both {'hidden' if one else 'visible'}."
        )
