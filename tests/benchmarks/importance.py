"""AIS against the exact ln Z of a 784 × 20 RBM trained on the bundled digits."""

import numpy as np

from simulator import bundled_digits, train_stack
from simulator.deep.likelihood import annealed_log_z, exact_log_z
from simulator.deep.scoring import finish


def measure(_data):
    digits = bundled_digits()[0]
    rbm = train_stack(digits.levels, 20, epochs=60, decay=0.0002).layers[0]
    exact = finish(exact_log_z(rbm)).value
    for chains, seeds in ((100, 2), (400, 3)):
        for seed in range(seeds):
            estimate = finish(
                annealed_log_z(rbm, digits.base_rates, chains, 20_000, np.uint64(seed))
            )
            print(f"{chains} chains: off by {estimate.value - exact:.3f} ± {estimate.error:.3f}")
