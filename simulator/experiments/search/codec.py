"""The schema of a saved search."""

import math
from typing import get_args

import numpy as np

from simulator.boltzmann.problem import Objective, Problem
from simulator.boltzmann.schedule import temperature_range
from simulator.core.codec import Codec, Context
from simulator.experiments.search.edits import EditableNetwork
from simulator.experiments.search.parameters import SearchParameters
from simulator.experiments.search.puzzles import Board, Cube, Cut, Interpretation, Puzzle, Tour
from simulator.experiments.search.state import (
    SearchSetup,
    SearchState,
    UndoEntry,
    state_count,
    state_space_of,
)
from simulator.files.saved.fields import ANY, Fields, Packed, pack_optional
from simulator.files.saved.models import pack_chain, pack_network, unpack_chain, unpack_network
from simulator.kernels.random import Stream, stream_key


def _pack_picture(picture: Interpretation) -> Packed:
    match picture:
        case Cube():
            return {"kind": "cube", "corners": picture.corners, "sides": np.array(picture.sides)}
        case Board():
            return {"kind": "board", "side": picture.side, "attacks": picture.attacks}
        case Tour():
            return {
                "kind": "tour",
                "cities": picture.cities,
                "distances": picture.distances,
                "shortest": picture.shortest,
            }
    assert isinstance(picture, Cut)
    return {"kind": "cut"}


def _unpack_picture(saved: Fields, units: int) -> Interpretation:
    kind = saved.choice("kind", ("cube", "board", "tour", "cut"))
    if kind == "cut":
        return Cut()
    side = math.isqrt(units)
    if units != (16 if kind == "cube" else side**2):
        saved.refuse("kind", f"a picture of {units} units")
    if kind == "cube":
        sides = tuple((a, b) for a, b in saved.indices("sides", 8, 12, 2).tolist())
        return Cube(saved.array("corners", np.float64, 8, 2), sides)
    if kind == "board":
        return Board(
            saved.integer("side", side, side), saved.array("attacks", np.bool, units, units)
        )
    return Tour(
        saved.array("cities", np.float64, side, 2),
        saved.array("distances", np.float64, side, side),
        saved.number("shortest"),
    )


def _pack_puzzle(puzzle: Puzzle) -> Packed:
    return {
        "network": pack_network(puzzle.problem.network),
        "objective": puzzle.problem.kind,
        "layout": puzzle.layout,
        "picture": pack_optional(puzzle.picture, _pack_picture),
    } | ({"offset": puzzle.problem.offset} if puzzle.problem.offset else {})


def _unpack_puzzle(saved: Fields) -> Puzzle:
    network = unpack_network(saved.part("network"))
    offset = saved.number("offset") if saved.has("offset") else 0.0
    return Puzzle(
        Problem(network, saved.choice("objective", get_args(Objective)), offset),
        saved.optional_array("layout", np.float64, network.size, 2),
        saved.optional("picture", _unpack_picture, network.size),
    )


def _pack_undo_entry(entry: UndoEntry) -> Packed:
    return {
        "network": pack_network(entry.design.network),
        "on": entry.design.on,
        "clamped": entry.design.clamped,
        "with_states": entry.with_states,
    }


def _unpack_undo_entry(saved: Fields) -> UndoEntry:
    network = unpack_network(saved.part("network"))
    on = saved.array("on", np.bool, network.size)
    clamped = saved.array("clamped", np.bool, network.size)
    return UndoEntry(EditableNetwork(network, on, clamped), saved.flag("with_states"))


class SearchCodec(Codec[SearchSetup, SearchParameters, SearchState]):
    def pack_setup(self, setup: SearchSetup) -> Packed:
        return {
            "puzzle": _pack_puzzle(setup.puzzle),
            "network": pack_network(setup.network),
            "start_on": [name for name, on in setup.start_on.items() if on],
            "start_off": [name for name, on in setup.start_on.items() if not on],
            "start_clamped": sorted(setup.start_clamped),
            "undo": [_pack_undo_entry(entry) for entry in setup.undo],
            "redo": [_pack_undo_entry(entry) for entry in setup.redo],
        }

    def unpack_setup(self, saved: Fields) -> SearchSetup:
        on = dict.fromkeys(saved.each("start_on", Fields.text), True)
        off = dict.fromkeys(saved.each("start_off", Fields.text), False)
        return SearchSetup(
            saved.part("puzzle").shared(_unpack_puzzle),
            unpack_network(saved.part("network")),
            on | off,
            frozenset(saved.each("start_clamped", Fields.text)),
            tuple(map(_unpack_undo_entry, saved.parts("undo"))),
            tuple(map(_unpack_undo_entry, saved.parts("redo"))),
        )

    def pack_state(self, state: SearchState) -> Packed:
        return {
            "chain": pack_chain(state.chain),
            "origin": state.origin,
            "held": state.held,
            "trace": state.trace,
            "counts": state.counts,
            "steady": state.steady,
        }

    def unpack_state(
        self, saved: Fields, context: Context[SearchSetup, SearchParameters]
    ) -> SearchState:
        network = context.setup.network
        chain = unpack_chain(saved.part("chain"), network, stream_key(context.seed, Stream.CHAIN))
        if chain.tick != context.tick or network.states != context.parameters.states:
            saved.refuse("chain", "at the run's tick, and in its notation")
        default_range = temperature_range(network)
        return SearchState(
            chain=chain,
            origin=saved.integer("origin", 0, chain.sweep),
            held=saved.number("held") if saved.has("held") else None,
            trace=saved.array("trace", np.float64, ANY, 3),
            counts=saved.array("counts", np.int64, state_count(chain)),
            steady=saved.array("steady", np.float64, ANY),
            default_range=default_range,
            schedule=context.parameters.temperatures(default_range),
            space=state_space_of(chain),
        )
