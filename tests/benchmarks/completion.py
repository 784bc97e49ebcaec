"""`stack` and then `complete` with their defaults, on threes, against the average 3."""

import numpy as np

from simulator import bundled_digits, complete, read_examples, train_stack
from simulator.files.download import FILES


def measure(data):
    digits, test = bundled_digits()[0], read_examples(*(data / "mnist" / n for n in FILES[2:]))
    train, held_out = (part.levels[part.labels == "3"] > 127 for part in (digits, test))
    stack, average, pixels = train_stack(train, 200), train.mean(axis=0) > 0.5, np.arange(784)
    masks = {
        "bottom half": pixels >= 392,
        "right half": pixels % 28 >= 14,
        "random half": np.random.default_rng(0).random(held_out.shape) < 0.5,
    }
    for name, mask in masks.items():
        hidden = np.broadcast_to(mask, held_out.shape)
        filled = complete(stack, np.where(hidden, np.nan, held_out)) > 0.5
        ours, plain = ((guess != held_out)[hidden].mean() for guess in (filled, average))
        print(
            f"{name}: {ours:.1%} wrong against {plain:.1%}, {1 - ours / plain:.0%} fewer",
            flush=True,
        )
