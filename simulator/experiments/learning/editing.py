"""What an edit of the network, or new patterns, mean for the start that Reset returns to."""

from dataclasses import replace

import numpy as np

from simulator.boltzmann.editing import links_of
from simulator.boltzmann.learner import Learner
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import Network, changed
from simulator.boltzmann.starting_network import USUAL_SPREAD, given_network, matched_to
from simulator.experiments.learning.events import SetTask
from simulator.experiments.learning.training_sets import LearningSetup


def after_edit(
    setup: LearningSetup, parameters: LearningParameters, edited: Network, new_weights: bool
) -> tuple[LearningSetup, LearningParameters]:
    """The start takes the names and links of `edited`, and with `new_weights` its weights too."""
    given = given_network(setup.data, parameters, setup.start)
    allowed = parameters.connection_mask(setup.data.width)
    if (links_of(edited) & ~allowed).any():  # from here on, the links alone say what is connected
        parameters = parameters.changed({"connections": "full"})
        allowed = np.ones_like(allowed)
    links = np.where(allowed, links_of(edited), links_of(given))
    weights = given.weights * links + 0.0
    biases = given.biases
    if new_weights:
        parameters = parameters.changed({"spread": 0})
        weights = np.where(allowed, edited.weights, weights)
        biases = edited.biases
    start = changed(edited, weights=weights, biases=biases, links=links)
    return replace(setup, start=start), parameters


def after_new_patterns(
    setup: LearningSetup, learner: Learner, event: SetTask
) -> tuple[LearningSetup, LearningParameters]:
    """Fresh weights keep the names and links, unless the patterns have another width."""
    parameters = learner.parameters
    start = setup.start
    if event.weights == "present":
        start = learner.machine()
        parameters = parameters.changed({"spread": 0})
    elif event.weights == "fresh" and start is not None:
        blank = changed(start, weights=np.zeros_like(start.weights), biases=None)
        start = blank if start.visible == event.task.data.width else None
        if parameters.hidden and not parameters.spread:
            parameters = parameters.changed({"spread": USUAL_SPREAD})
    data = event.task.data
    if start is not None:
        data, _ = matched_to(start, data)
    return replace(event.task, data=data, start=start), parameters
