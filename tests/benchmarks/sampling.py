"""Total variation from enumeration: 8 units, 200,000 sweeps, T = 1.7"""

import itertools

from simulator import Sampler
from tests.support import plain_distribution, random_network, total_variation


def measure(_data):
    distances = []
    choices = (("pm1", "01"), ("gibbs", "metropolis"), ("sequential", "random"), ({}, {2: 1, 5: 1}))
    for states, rule, order, clamp in itertools.product(*choices):
        network = random_network(8, 2, states)
        samples = Sampler(network, rule=rule, order=order, clamp=clamp).sample(200_000, 1.7)
        distances.append(total_variation(samples, plain_distribution(network, 1.7, clamp)))
    print(f"{min(distances):.4f} to {max(distances):.4f} over {len(distances)} combinations")
