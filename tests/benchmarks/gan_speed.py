"""A GAN round (two hidden layers of 32, batch 128, Adam), against the same round in PyTorch."""

import os
from functools import partial

import torch
from torch.nn.functional import softplus

from simulator.gan.game import Game
from simulator.gan.parameters import GanParameters
from simulator.gan.targets import bundled_target
from tests.benchmarks.timing import median_seconds

ROUNDS = 300


def ours(game):
    for _ in range(ROUNDS // 50):  # as `train_gan` does
        goal = game.rounds + 50
        game.skip(49)
        while game.rounds < goal:
            game.play_round()


def player(outputs):
    hidden = (part for n in (2, 32) for part in (torch.nn.Linear(n, 32), torch.nn.LeakyReLU(0.2)))
    net = torch.nn.Sequential(*hidden, torch.nn.Linear(32, outputs))
    return net, torch.optim.Adam(net.parameters(), 0.001, (0.5, 0.99))


def pytorch(data, maker, judge, threads):
    torch.set_num_threads(threads)
    (generate, g_steps), (discriminate, d_steps) = maker, judge
    for _ in range(ROUNDS):
        with torch.no_grad():
            shown = torch.cat(
                [generate(torch.randn(128, 2)), data[torch.randint(len(data), (128,))]]
            )
        fake, real = discriminate(shown).chunk(2)
        d_steps.zero_grad()
        (softplus(fake).mean() + softplus(-real).mean()).backward()
        d_steps.step()
        g_steps.zero_grad()
        loss = softplus(-discriminate(generate(torch.randn(128, 2)))).mean()
        loss.backward(inputs=list(generate.parameters()))
        g_steps.step()


def measure(_data):
    target = bundled_target("ring8")
    contenders = {"ours": partial(ours, Game(target, GanParameters(), 0))}
    for threads in (1, os.cpu_count()):
        arguments = torch.tensor(target.data), player(2), player(1), threads
        contenders[f"pytorch, {threads} threads"] = partial(pytorch, *arguments)
    seconds = median_seconds(contenders, rounds=9)
    for name, taken in seconds.items():
        print(f"{name:<22}{1000 * taken / ROUNDS:6.3f} ms  {taken / seconds['ours']:5.1f} ×")
