"""Whole rounds of a GAN in a row, and the small steps that they share with single turns."""

from typing import NamedTuple

import numpy as np

from simulator.arrays import Floats, Ints, Singles
from simulator.kernels.gan_turn import Net, TurnResults, TurnRules, take_turn
from simulator.kernels.jit import kernel
from simulator.kernels.mlp import descend

Learned = tuple[Singles, Singles, int]  # a player's parameters, moments and count of steps


class RoundPlan(NamedTuple):
    """The rounds to play. The arrays have an entry for each round."""

    blurs: Floats
    g_rates: Floats
    d_rates: Floats
    memories: Floats  # of G's running mean
    d_turns: int
    adaptive: bool
    betas: tuple[float, float]
    clip: float  # on D's parameters; 0 for none
    limit: float


@kernel
def followed(mean: Singles, latest: Singles, memory: float) -> Singles:
    """An exponential moving average: memory × mean + (1 − memory) × latest."""
    blend = latest.copy()
    share = np.float32(memory)
    for k in range(len(blend)):
        blend[k] += share * (mean[k] - latest[k])
    return blend


@kernel
def play_rounds(
    generator: Net,
    discriminator: Net,
    maker: Learned,
    judge: Learned,
    mean: Singles,
    data: Singles,
    labels: Ints,
    rules: TurnRules,
    plan: RoundPlan,
    key: np.uint64,
    turns: int,
) -> tuple[Learned, Learned, Singles, int, TurnResults, TurnResults]:
    """What `Game` does turn by turn, to the bit, without going back to Python in between.

    Stops short of a round that diverges. The last results are the count of rounds made, and the
    latest turns of D and of G.
    """
    clip = np.float32(plan.clip)
    nothing = np.empty(0, np.float32)
    of_d = of_g = nothing, 0.0, nothing.reshape(0, 1), nothing.reshape(0, 1), nothing
    for made in range(len(plan.blurs)):
        new_maker = maker
        new_judge = judge
        for turn in range(plan.d_turns + 1):
            making = turn == plan.d_turns
            nets = (
                (maker[0], generator[1], generator[2]),
                (new_judge[0], discriminator[1], discriminator[2]),
            )
            number = turns + made * (plan.d_turns + 1) + turn
            results = take_turn(
                nets[0], nets[1], data, labels, rules, making, plan.blurs[made], key, number
            )
            parameters, moments, steps = maker if making else new_judge
            rate = plan.g_rates[made] if making else plan.d_rates[made]
            parameters, moments, runaways = descend(
                parameters,
                results[0],
                moments,
                plan.adaptive,
                plan.betas,
                rate,
                steps + 1,
                plan.limit,
            )
            if runaways:
                return maker, judge, mean, made, of_d, of_g
            if making:
                new_maker = parameters, moments, steps + 1
                of_g = results
                continue
            for k in range(len(parameters) if clip else 0):
                parameters[k] = min(max(parameters[k], -clip), clip)
            new_judge = parameters, moments, steps + 1
            of_d = results
        maker = new_maker
        judge = new_judge
        memory = plan.memories[made]
        mean = followed(mean, maker[0], memory) if memory else maker[0]
    return maker, judge, mean, len(plan.blurs), of_d, of_g
