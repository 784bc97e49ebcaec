"""What an edit of the network, or new patterns, mean for the start that Reset returns to."""

from dataclasses import replace

import numpy as np

from simulator.boltzmann.editing import links_of
from simulator.boltzmann.learner import Learner
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import Network, changed
from simulator.boltzmann.starting_network import given_network, matched_to, starting_network
from simulator.boltzmann.suggested_settings import suggested_settings
from simulator.experiments.learning.events import SetTask
from simulator.experiments.learning.training_sets import LearningSetup


def after_edit(
    setup: LearningSetup,
    parameters: LearningParameters,
    seed: int,
    edited: Network,
    new_weights: bool,
) -> tuple[LearningSetup, LearningParameters]:
    """The start takes the names and links of `edited`, and with `new_weights` its weights too.
    Whatever of it the parameters leave out stays as it was."""
    width = setup.data.width
    size = max(edited.size, setup.start.size if setup.start else 0)
    whole = parameters.changed({"hidden": size - width, "connections": "full"})
    if parameters.spread:  # the noise is drawn at each restart, and is no part of the start
        old = given_network(setup.data, whole, setup.start)
    else:
        old = starting_network(setup.data, whole, seed, setup.start)
    in_use = parameters.connection_mask(width)
    if (links_of(edited) & ~in_use).any():  # from here on, the links alone say what is connected
        parameters = parameters.changed({"connections": "full"})
        in_use = np.ones_like(in_use)
    entries = np.nonzero(in_use)
    links = links_of(old).copy()
    links[entries] = links_of(edited)[entries]
    weights = old.weights * links + 0.0
    biases = old.biases.copy()
    if new_weights:
        parameters = parameters.changed({"spread": 0})
        weights[entries] = edited.weights[entries]
        biases[: edited.size] = edited.biases
    names = edited.names + old.names[edited.size :]
    start = changed(old, weights=weights, biases=biases, links=links, names=names)
    return replace(setup, start=start), parameters


def after_new_patterns(
    setup: LearningSetup, learner: Learner, event: SetTask
) -> tuple[LearningSetup, LearningParameters]:
    """Fresh weights keep the names and links, unless the patterns have other units."""
    parameters = learner.parameters
    start = setup.start
    data = event.task.data
    if data.coding is None and data.names == setup.data.names and data.names:  # edited by hand
        data = replace(data, coding=setup.data.coding)
    if event.weights == "present":
        start = learner.machine()
        parameters = parameters.changed({"spread": 0})
    elif event.weights == "fresh" and start is not None:
        blank = changed(start, weights=np.zeros_like(start.weights), biases=None)
        same_units = start.visible == data.width and data.coding in (None, start.coding)
        start = changed(blank, coding=data.coding) if same_units else None
        if parameters.hidden and not parameters.spread:
            suggested = suggested_settings(event.task.data, parameters.hidden, parameters.states)
            parameters = parameters.changed({"spread": suggested["spread"]})
    if start is not None:
        data, _ = matched_to(start, data)
    return replace(event.task, data=data, start=start), parameters
