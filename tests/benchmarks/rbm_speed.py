"""A PCD epoch on 10,000 digits, against scikit-learn and a plain PyTorch loop."""

import os
from functools import partial

import numpy as np
import torch
from sklearn.neural_network import BernoulliRBM
from threadpoolctl import threadpool_limits

from simulator import bundled_digits, train_stack
from tests.benchmarks.timing import median_seconds


def scikit_learn(states, hidden, batch, threads):
    with threadpool_limits(threads):
        BernoulliRBM(hidden, batch_size=batch, n_iter=1, random_state=0).fit(states)


def pytorch(states, hidden, batch, threads):
    torch.set_num_threads(threads)
    data = torch.from_numpy(states)
    weights, chains = 0.01 * torch.randn(data.shape[1], hidden), torch.zeros(batch, hidden)
    below, above = torch.zeros(data.shape[1]), torch.zeros(hidden)
    for rows in torch.randperm(len(data)).split(batch):
        seen = data[rows]
        clamped = torch.sigmoid(torch.addmm(above, seen, weights))
        fantasy = torch.bernoulli(torch.sigmoid(torch.addmm(below, chains, weights.T)))
        free = torch.sigmoid(torch.addmm(above, fantasy, weights))
        chains = torch.bernoulli(free)
        weights.addmm_(seen.T, clamped, alpha=0.1 / batch)
        weights.addmm_(fantasy.T, free, alpha=-0.1 / batch)
        below += 0.1 * (seen - fantasy).mean(0)
        above += 0.1 * (clamped - free).mean(0)


def measure(_data):
    digits = bundled_digits()[0].levels
    states = (np.random.default_rng(0).random(digits.shape) < digits / 255).astype(np.float32)
    for hidden, batch in ((500, 100), (128, 20)):
        ours = partial(train_stack, digits, hidden, epochs=1, batch=batch)
        contenders = {"ours": ours, "ours, 1 thread": partial(ours, threads=1)}
        for threads in (1, os.cpu_count()):
            for peer in (scikit_learn, pytorch):
                name = f"{peer.__name__}, {threads} threads"
                contenders[name] = partial(peer, states, hidden, batch, threads)
        seconds = median_seconds(contenders, rounds=9)
        print(f"784 × {hidden}, batch {batch}")
        for name, taken in seconds.items():
            print(f"  {name:<26}{taken:6.3f} s  {taken / seconds['ours']:5.2f} ×", flush=True)
