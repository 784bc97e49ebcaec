"""A lesson's quantities by plain loops and closed forms, which owe nothing to the engine's sums."""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy.stats import norm

from simulator.experiments.gan.plot_data import profile_of
from simulator.lessons.schema import Action
from simulator.lessons.staging import perform
from simulator.runs.scenes import bundled_scene

ROWS = {
    "learning": ["110", "110", "110", "011", "011", "001"],
    "small-rbm": ["000", "011", "101", "110"],
}


def sigmoid(u):
    return 1 / (1 + math.exp(-u))


@dataclass
class Net:
    """Every answer by a plain loop over all states. Neurons are numbered from 0."""

    weights: np.ndarray
    biases: np.ndarray
    off: float
    temperature: float
    state: tuple
    rows: list[str]

    def energy(self, x):
        pairs = itertools.combinations(range(len(x)), 2)
        return -sum(self.weights[j, i] * x[j] * x[i] for j, i in pairs) - self.biases @ x

    def weight_of(self, x):
        return math.exp(-self.energy(x) / self.temperature)

    def states(self, held):
        every = itertools.product((self.off, 1), repeat=len(self.biases))
        return [x for x in every if all(x[j] == value for j, value in held.items())]

    def total(self, held):
        return sum(map(self.weight_of, self.states(held)))

    def chance(self, asked, given):
        return self.total(asked | given) / self.total(given)

    def mean(self, neurons, given):
        terms = (self.weight_of(x) * math.prod(x[j] for j in neurons) for x in self.states(given))
        return sum(terms) / self.total(given)

    def with_neuron(self, j, value):
        return (*self.state[:j], value, *self.state[j + 1 :])

    def rest(self, *neurons):
        return {j: value for j, value in enumerate(self.state) if j not in neurons}

    def gap(self, j):
        return self.energy(self.with_neuron(j, self.off)) - self.energy(self.with_neuron(j, 1))

    def input(self, j):
        return self.gap(j) / (1 - self.off)

    def chance_on(self, j):
        return self.chance({j: 1}, self.rest(j))

    def pattern(self, bits):
        return {j: 1 if bit == "1" else self.off for j, bit in enumerate(bits)}

    def over_data(self, function):
        return sum(function(self.pattern(row)) for row in self.rows) / len(self.rows)

    def likelihood(self):
        return self.over_data(lambda v: math.log(self.chance(v, {})))

    def entropy(self):
        return -np.mean([math.log(self.rows.count(row) / len(self.rows)) for row in self.rows])

    def kl(self):
        shares = {row: self.rows.count(row) / len(self.rows) for row in self.rows}
        return sum(p * math.log(p / self.chance(self.pattern(v), {})) for v, p in shares.items())

    def rho_plus(self, *neurons):
        return self.over_data(lambda v: self.mean(neurons, v))

    def nudged(self, neurons, change):
        weights, biases = self.weights.copy(), self.biases.copy()
        if len(neurons) == 1:
            biases[neurons[0]] += change
        else:
            weights[neurons, neurons[::-1]] += change
        return replace(self, weights=weights, biases=biases).likelihood()

    def slope(self, *neurons):
        return (self.nudged(neurons, 1e-4) - self.nudged(neurons, -1e-4)) / 2e-4


def net_of(experiment):
    snapshot = experiment.snapshot()
    network = snapshot.rbm if experiment.name == "small-rbm" else snapshot.network
    off = -1 if network.states == "pm1" else 0
    on = snapshot.moment.activity if experiment.name == "learning" else snapshot.state
    state = tuple(1 if value > 0 else off for value in on)
    temperature = getattr(experiment.parameters, "temperature", 1)
    rows = ROWS.get(experiment.name, [])
    return Net(network.weights, network.biases, off, temperature, state, rows), network.names


def by_enumeration(experiment, name):
    net, names = net_of(experiment)
    word, *words = name.split()
    if word == "sigmoid":
        return sigmoid(by_enumeration(experiment, " ".join(words)))
    left, _, right = (part.split() for part in " ".join(words).partition("|"))
    neurons = [names.index(each) for each in left if each in names]

    def named(side):
        pairs = (each.split("=") for each in side if "=" in each)
        return {names.index(n): 1 if value in ("on", "1", "+1") else net.off for n, value in pairs}

    asked = (net.rest() if "rest" in left else {}) | named(left)
    given = (net.rest(*neurons, *asked) if "rest" in right else {}) | named(right)
    whole = tuple((net.rest() | asked | given).values())
    answers = {
        "temperature": lambda: net.temperature,
        "draw": lambda: experiment.snapshot().details.draw,
        "weight": lambda: net.weights[tuple(neurons)],
        "bias": lambda: net.biases[neurons[0]],
        "state": lambda: net.state[neurons[0]],
        "input": lambda: replace(net, state=whole).input(*neurons),
        "gap": lambda: replace(net, state=whole).gap(*neurons),
        "energy": lambda: net.energy(whole),
        "boltzmann_weight": lambda: net.weight_of(whole),
        "Z": lambda: net.total(asked),
        "ln_Z": lambda: math.log(net.total(asked)),
        "P": lambda: net.chance(asked, given),
        "ln_P": lambda: math.log(net.chance(asked, given)),
        "odds": lambda: 1 / (1 / net.chance({neurons[0]: 1}, given) - 1),
        "flow": lambda: (
            (net.chance(net.rest(*asked), {}) - net.chance(net.rest() | asked, {}))
            * net.chance(asked, net.rest(*asked))
        ),
        "mean": lambda: net.mean(neurons, given),
        "data": lambda: net.over_data(lambda v: asked.items() <= v.items()),
        "data_entropy": net.entropy,
        "clamped_term": lambda: net.over_data(lambda v: math.log(net.total(v))),
        "log_likelihood": net.likelihood,
        "kl": net.kl,
        "rho_plus": lambda: net.rho_plus(*neurons),
        "rho_minus": lambda: net.mean(neurons, {}),
        "nudged_L": lambda: net.nudged(neurons, float(left[-1])),
        "slope": lambda: net.slope(*neurons),
    }
    return answers[word]()


def by_closed_form(experiment, name):
    """For the two humps. G's noise is one Gaussian, so q is the density of a function of it."""
    word, x = name.split()[0], float(name.split()[1])
    match = experiment.snapshot().matches[0]
    target = match.game.target
    if word == "D":
        drawn = profile_of(match)
        return np.interp(x, drawn.xs, drawn.verdicts)
    z = np.linspace(-6, 6, 6001)
    fakes = target.in_own_units(match.game.generate(match.noise_at(z[:, None]))).ravel()
    p = (norm.pdf(x, -1.5, 0.6) + norm.pdf(x, 1.5, 0.6)) / 2
    q = (norm.pdf(z) * norm.pdf(x, fakes, 0.1)).sum() * (z[1] - z[0])
    return {"p": p, "q": q, "best_D": p / (p + q)}[word]


def truth(experiment, name):
    """A GAN's curves are smoothed histograms of a few thousand samples, so they are only near."""
    if experiment.name != "gan":
        return pytest.approx(by_enumeration(experiment, name), rel=1e-6, abs=1e-8)
    return pytest.approx(by_closed_form(experiment, name), rel=0.06, abs=0.004)


def opened(scene, *actions, **settings):
    timeline = bundled_scene(scene).varied(settings, None).timeline()
    for action in actions:
        perform(Action(**action), timeline, bundled_scene(scene).grain)
    return timeline.experiment
