"""AIS on the published RBM, 100 chains and 20 back, beside its two matrix products for each step"""

import numpy as np

from simulator import bundled_digits, read_model
from simulator.deep.likelihood import annealed_log_z, reverse_chains
from simulator.deep.scoring import finish
from tests.benchmarks.timing import median_seconds

CHAINS, STEPS = 100, 1000


def measure(data):
    rbm = read_model(data / "rbm-weights/mnistvh_CD25.npz").layers[0]
    rates = bundled_digits()[0].base_rates
    rows = CHAINS + reverse_chains(CHAINS)
    visible, hidden = (np.ones((rows, size), np.float32) for size in rbm.weights.shape)

    def products():
        for _ in range(STEPS):
            visible @ rbm.weights, hidden @ rbm.weights.T

    def ours():
        finish(annealed_log_z(rbm, rates, CHAINS, STEPS, np.uint64(0)))

    seconds = median_seconds({"ours": ours, "products": products}, rounds=7)
    for name, taken in seconds.items():
        print(
            f"{name:<10}{1000 * taken / STEPS:6.2f} ms a step {taken / seconds['products']:5.2f}×"
        )
