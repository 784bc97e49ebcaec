"""Doing what a scene or a lesson suggests, with the events that the window sends."""

from simulator import Exact
from simulator.boltzmann.greedy_against_annealing import racing
from simulator.lessons.schema import Action
from simulator.lessons.staging import perform


def race_of(view):
    """The shares of greedy and of annealed runs that succeed, as the race panel has them."""
    *_, race = racing(view.network, view.schedule, view.parameters.runs, seed=view.seed)
    return [race.successes(each) / len(each) for each in (race.greedy, race.annealed)]


class Player:
    """A run in a user's hands. The readings of its present state are attributes."""

    def __init__(self, scene, seed=None):
        self.timeline = scene.varied({}, seed).timeline()
        self.timeline.slice_seconds = 1  # nobody is watching
        self.grain = scene.grain

    def __getattr__(self, name):
        metrics = self.experiment.metrics()
        return metrics[name] if name in metrics else self.experiment.readings()[name]

    @property
    def experiment(self):
        return self.timeline.experiment

    @property
    def view(self):
        return self.experiment.snapshot()

    @property
    def verdict(self):
        return self.experiment.verdict()

    def act(self, action):
        self.grain = action.grain or self.grain
        perform(action, self.timeline, self.grain)
        return self

    def set(self, **changes):
        return self.act(Action(set=changes))

    def edit(self, *verb_and_arguments):
        return self.act(Action(edit=list(verb_and_arguments)))

    def send(self, event):
        self.timeline.apply(event)
        return self

    def step(self, count=1, grain=None):
        perform(Action(step=count), self.timeline, grain or self.grain)
        return self

    def play(self):
        """Until it pauses by itself. A user who has to press Reset first must be told so."""
        assert self.experiment.ends_by_itself, "Play would not come to an end from here"
        return self.act(Action(play=True))

    def reset(self):
        return self.act(Action(reset=True))

    def with_seed(self, seed):
        return self.act(Action(seed=seed))

    def another_seed(self):
        return self.with_seed(self.experiment.seed + 1000)

    def clamp_on(self, name):
        view = self.view
        if view.state[view.network.names.index(name)] <= 0:
            self.edit("flip", name)
        return self.edit("clamp", name)

    def anneal(self):
        return self.edit("anneal").play()

    def race(self):
        return race_of(self.view)

    @property
    def in_deepest_valley(self):
        """Whether going straight downhill from here ends at the lowest energy."""
        network, state = self.view.network, self.view.state.copy()
        off = -1 if network.states == "pm1" else 0
        for _ in range(network.size):
            for unit in range(network.size):
                state[unit] = 1 if network.weights[unit] @ state + network.biases[unit] > 0 else off
        return network.energy(state) < Exact(network).energies.min() + 1e-9
