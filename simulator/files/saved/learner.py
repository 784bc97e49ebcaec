"""The schema of two-phase learning under way."""

import numpy as np

from simulator.arrays import frozen
from simulator.boltzmann.learner import Learner, WeightUpdate
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.phase_correlations import Phase, PhasePlan
from simulator.files.saved.fields import ANY, Fields, Packed, pack_optional
from simulator.files.saved.models import (
    pack_coding,
    pack_network,
    unpack_coding,
    unpack_network,
    unpack_update_record,
)
from simulator.kernels.phase import Tallies


def pack_patterns(data: Patterns) -> Packed:
    packed: Packed = {"on": data.on, "shares": data.shares, "names": data.names}
    packed |= pack_coding(data.coding)
    return packed if data.gaps is None else packed | {"gaps": data.gaps}


def unpack_patterns(saved: Fields) -> Patterns:
    on = saved.constant("on", np.bool, ANY, ANY)
    if not on.size:
        saved.refuse("on", "at least one pattern")
    count, width = on.shape
    names = saved.each("names", Fields.text, width, width) if saved.has("names") else None
    gaps = saved.constant("gaps", np.bool, count, width) if saved.has("gaps") else None
    if gaps is not None and (not gaps.any() or (gaps & on).any()):
        saved.refuse("gaps", "at least one gap, and none where a value is on")
    shares = saved.constant("shares", np.float64, count)
    return Patterns(on, shares, names, gaps, unpack_coding(saved, width))


def pack_phase(phase: Phase) -> Packed:
    """Without its plan, its network and its random key, which its owner has."""
    return {
        "states": phase.states,
        "shares": phase.shares,
        "serial": phase.serial,
        "ticks": phase.tick,
        "last_update": phase.record,
        "products": phase.tallies.products,
        "activity": phase.tallies.activity,
        "energies": phase.tallies.energies,
        "running_energy": phase.tallies.running_energy,
    }


def unpack_phase(saved: Fields, plan: PhasePlan, network: Network, key: np.uint64) -> Phase:
    runs = plan.runs
    size = network.size
    tallies = Tallies(
        saved.array("products", np.float64, size, size),
        saved.array("activity", np.float64, runs, size),
        saved.array("energies", np.float64, runs, plan.sweeps + 1),
        saved.array("running_energy", np.float64, 1),
    )
    phase = Phase(
        plan,
        network,
        saved.array("states", np.float64, runs, size),
        saved.array("shares", np.float64, runs),
        key,
        saved.integer("serial"),
        tallies,
    )
    phase.tick = saved.integer("ticks", 1, plan.length)
    phase.record = unpack_update_record(saved, "last_update", size)
    return phase


def _pack_update(update: WeightUpdate) -> Packed:
    return {
        "before": pack_network(update.before),
        "parameters": update.parameters.model_dump(),
        "step_size": update.step_size,
        "rho_plus": update.rho_plus,
        "rho_minus": update.rho_minus,
        "previous_step": update.previous_step,
        "step": update.step,
    }


def _unpack_update(saved: Fields, like: Network) -> WeightUpdate:
    square = like.size, like.size
    return WeightUpdate(
        _unpack_network_like(saved, "before", like),
        saved.parameters("parameters", LearningParameters),
        saved.number("step_size"),
        saved.array("rho_plus", np.float64, *square),
        saved.array("rho_minus", np.float64, *square),
        saved.array("previous_step", np.float64, *square),
        saved.array("step", np.float64, *square),
    )


def _unpack_network_like(saved: Fields, key: str, like: Network) -> Network:
    network = unpack_network(saved.part(key))
    if (network.size, network.visible, network.states) != (like.size, like.visible, like.states):
        saved.refuse(key, f"a network of {like.size} units, {like.visible} of them visible")
    return network


def pack_learner(learner: Learner) -> Packed:
    return {
        "network": pack_network(learner.network),
        "links": learner.mask,
        "epoch": learner.epoch,
        "offset": learner.offset,
        "update": pack_optional(learner.update, _pack_update),
        "positive": pack_optional(learner.positive, pack_phase),
        "negative": pack_optional(learner.negative, pack_phase),
        "batch": learner.batch,
        "exact_rho": learner.exact_rho,
        "chains": learner.chains,
    }


def unpack_learner(
    saved: Fields, data: Patterns, parameters: LearningParameters, seed: int
) -> Learner:
    learner = Learner(data, parameters, seed)
    size = learner.size
    clamped_plan, free_plan = learner.plans
    learner.network = _unpack_network_like(saved, "network", learner.network)
    learner.mask = frozen(saved.array("links", np.bool, size, size))
    learner.epoch = saved.integer("epoch")
    learner.offset = saved.integer("offset", 0, learner.epoch_length - 1)
    learner.update = saved.optional("update", _unpack_update, learner.network)
    # Between epochs, the phases on show are those that led to the latest update.
    between = learner.update is not None and learner.offset == 0
    measured = learner.update.before if learner.update and between else learner.network
    learner.positive = saved.optional("positive", unpack_phase, clamped_plan, measured, learner.key)
    learner.negative = saved.optional("negative", unpack_phase, free_plan, measured, learner.key)
    runs = clamped_plan.runs if learner.positive else ANY
    learner.batch = saved.indices("batch", len(data.on), runs)
    if learner.positive and data.gaps is not None:
        learner.positive.gaps = data.gaps[learner.batch]
    learner.exact_rho = saved.each(
        "exact_rho", lambda items, k: items.array(k, np.float64, size, size), most=2
    )
    learner.chains = saved.optional_array("chains", np.float64, free_plan.runs, size)
    if not between and learner.offset != _ticks_made(learner):
        saved.refuse("offset", "the ticks that the phases have made")
    return learner


def _ticks_made(learner: Learner) -> int:
    phases = (phase for phase in (learner.positive, learner.negative) if phase)
    return len(learner.exact_rho) + sum(phase.tick for phase in phases)
