"""The schema of a saved GAN."""

from dataclasses import replace

import numpy as np

from simulator.arrays import frozen
from simulator.core.codec import Codec, Context
from simulator.core.curves import pack_curves, unpack_curves
from simulator.deep.examples import MOST_CLASSES
from simulator.experiments.gan.digits import digits_target
from simulator.experiments.gan.monitored_game import GanMetrics, MonitoredGame
from simulator.experiments.gan.state import SUB_STEPS, GanSetup, GanState
from simulator.files.saved.fields import ANY, Fields, Packed, pack_optional
from simulator.files.saved.models import (
    pack_descent,
    pack_perceptron,
    unpack_descent,
    unpack_perceptron,
    unpack_shape,
)
from simulator.gan.game import Game, Turn
from simulator.gan.measures import sample_count
from simulator.gan.parameters import GanParameters
from simulator.gan.targets import Target
from simulator.kernels.random import Stream, stream_key

_DIGIT_CLASSES = 10
_DIGIT_PIXELS = 784


def _pack_target(target: Target) -> Packed:
    return {
        "title": target.title,
        "data": target.data,
        "centre": target.centre,
        "scale": target.scale,
        "names": target.names,
        "modes": target.modes,
        "spread": target.spread,
        "shape": target.shape,
        "window": target.window,
        "labels": target.labels,
        "classes": target.classes,
        "digits": target.digits,
    }


def _unpack_target(saved: Fields) -> Target:
    data = saved.constant("data", np.float32, ANY, ANY)
    if not data.size:
        saved.refuse("data", "at least one example")
    width = data.shape[1]
    shape = unpack_shape(saved, "shape", width) if saved.has("shape") else None
    named = 0 if shape else width
    classes = saved.each("classes", Fields.text, 0, MOST_CLASSES) if saved.has("classes") else ()
    # The first release's only pictures were the digits.
    digits = saved.flag("digits") if saved.has("digits") else shape is not None
    if digits and width != _DIGIT_PIXELS:
        saved.refuse("data", f"digits of {_DIGIT_PIXELS} pixels")
    if digits and np.array_equal(data, bundled := digits_target().data):
        data = bundled  # or each run that is read back would keep 30 MB of its own
    return Target(
        saved.text("title"),
        data,
        saved.array("centre", np.float64, width),
        saved.array("scale", np.float64, width),
        saved.each("names", Fields.text, named, named),
        saved.optional_array("modes", np.float64, ANY, width),
        saved.number("spread"),
        shape,
        saved.optional_array("window", np.float64, 2, width),
        frozen(saved.indices("labels", len(classes), len(data))) if classes else None,
        classes,
        digits,
    )


def _pack_turn(turn: Turn) -> Packed:
    return {
        "of_generator": turn.of_generator,
        "gradient": turn.gradient,
        "loss": turn.loss,
        "noise": turn.noise,
        "shown": turn.shown,
        "scores": turn.scores,
        "parameters": turn.parameters.model_dump(),
    }


def _unpack_turn(saved: Fields, game: Game) -> Turn:
    of_generator = saved.flag("of_generator")
    player = game.generator if of_generator else game.discriminator
    noise = saved.array("noise", np.float32, ANY, game.sampler.sizes[0])
    shown = len(noise) if of_generator else 2 * len(noise)
    return Turn(
        saved.array("gradient", np.float32, len(player.net.parameters)),
        saved.number("loss"),
        noise,
        saved.array("shown", np.float32, shown, game.target.width),
        saved.array("scores", np.float32, shown // game.parameters.packing),
        of_generator,
        saved.parameters("parameters", GanParameters),
    )


def _pack_match(match: MonitoredGame) -> Packed:
    game = match.game
    return {
        "generator": pack_descent(game.generator),
        "discriminator": pack_descent(game.discriminator),
        "sampler": pack_perceptron(game.sampler),
        "ready_made": game.ready_made,
        "rounds": game.rounds,
        "turns": game.turns,
        "noise": match.noise,
        "curves": pack_curves(match.curves),
        "class_shares": match.class_shares,
        "judged": [_pack_turn(turn) for turn in match.judged],
        "turn": pack_optional(match.turn, _pack_turn),
    }


def _unpack_game(saved: Fields, target: Target, parameters: GanParameters, seed: int) -> Game:
    game = Game(
        target, parameters.changed({"head_start": 0}), seed
    )  # the saved D has had its start
    game.parameters = parameters
    game.generator = unpack_descent(saved.part("generator"), game.generator.net.sizes)
    game.discriminator = unpack_descent(saved.part("discriminator"), game.discriminator.net.sizes)
    game.sampler = unpack_perceptron(saved.part("sampler"), game.generator.net.sizes)
    game.ready_made = saved.flag("ready_made")
    game.rounds = saved.integer("rounds")
    game.turns = saved.integer("turns")
    return game


def _unpack_match(
    saved: Fields, name: str, game: Game, seed: int, trial_curves: bool
) -> MonitoredGame:
    judging, making = (_unpack_turn(part, game) for part in saved.parts("judged", 2, 2))
    names = GanMetrics._fields
    return MonitoredGame(
        name,
        game,
        stream_key(seed, Stream.WATCHING),
        saved.array("noise", np.float32, sample_count(game.target), game.sampler.sizes[0]),
        replace(unpack_curves(saved.part("curves"), len(names)), names=names),
        (judging, making),
        saved.optional("turn", _unpack_turn, game),
        saved.array("class_shares", np.float64, _DIGIT_CLASSES) if game.target.digits else None,
        trial_curves,
    )


class GanCodec(Codec[GanSetup, GanParameters, GanState]):
    def pack_setup(self, setup: GanSetup) -> Packed:
        return {
            "target": _pack_target(setup.target),
            "start": [pack_perceptron(net) for net in setup.start] if setup.start else None,
            "twin": dict(setup.twin),
            "names": setup.names,
            "asked": setup.asked,
            "trial_curves": setup.trial_curves,
        }

    def unpack_setup(self, saved: Fields) -> GanSetup:
        start = None
        if saved.has("start"):
            generator, discriminator = map(unpack_perceptron, saved.parts("start", 2, 2))
            start = generator, discriminator
        changed = saved.part("twin").keys()
        twin = saved.parameters("twin", GanParameters).model_dump(include=set(changed))
        games = 2 if twin else 1
        names = saved.each("names", Fields.text, games, games)
        target = _unpack_target(saved.part("target"))
        asked = saved.choice("asked", target.classes) if saved.has("asked") else None
        trial_curves = saved.flag("trial_curves") if saved.has("trial_curves") else True
        return GanSetup(target, start, twin, names, asked, trial_curves)

    def pack_state(self, state: GanState) -> Packed:
        return {
            "matches": [_pack_match(match) for match in state.matches],
            "turns": state.turns,
            "sub_steps": state.sub_steps,
            "extra": state.extra,
        }

    def unpack_state(self, saved: Fields, context: Context[GanSetup, GanParameters]) -> GanState:
        setup = context.setup
        parameters_of_games = setup.parameters_of_games(context.parameters)
        parts = saved.parts("matches", len(parameters_of_games), len(parameters_of_games))
        matches = []
        for part, name, parameters in zip(parts, setup.names, parameters_of_games, strict=True):
            game = _unpack_game(part, setup.target, parameters, context.seed)
            matches.append(_unpack_match(part, name, game, context.seed, setup.trial_curves))
        under_way = all(match.turn for match in matches)
        return GanState(
            matches=tuple(matches),
            turns=saved.integer("turns", 0, context.parameters.k),
            sub_steps=saved.integer("sub_steps", 0, SUB_STEPS - 1 if under_way else 0),
            extra=saved.flag("extra") if saved.has("extra") else None,
        )
