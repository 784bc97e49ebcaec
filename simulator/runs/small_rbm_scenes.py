"""The stack tab's scenes for an RBM that is small enough to show as a graph."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Any

import numpy as np

from simulator.boltzmann.network import Network
from simulator.deep.coded_examples import coding_of
from simulator.deep.examples import Dataset
from simulator.deep.parameters import StackParameters
from simulator.deep.small.parameters import MOST_ROWS, SmallRbmParameters
from simulator.deep.small.weight_table import table_of, with_table
from simulator.deep.stack import Stack, as_stack, network_of, require_width
from simulator.deep.two_layers import in_two_layers, two_layer_network
from simulator.errors import InputError
from simulator.experiments.stack.small_rbm.state import SmallRbmSetup, is_small, rows_of
from simulator.runs.scenes import Scene

_WIDEST_TABLE = 16  # wider rows are pictures, which filters show better than a graph
# CD-1 from small weights learns pairwise correlations, but leaves such tables as XOR at chance.
_FROM_RANDOM_WEIGHTS = MappingProxyType(
    {"k": 10, "rate": 0.5, "final_rate": 0.02, "epochs": 4000, "spread": 1.5, "products": "means"}
)


@dataclass(frozen=True, eq=False, kw_only=True)
class SmallRbmScene(Scene):
    """Settings that only a stack takes, such as a second layer, turn it into a stack's scene."""

    stack_scene: Callable[[], Scene]

    def varied(self, changes: Mapping[str, Any], seed: int | None = None) -> Scene:
        if self.recording is not None or _takes(changes):
            return super().varied(changes, seed)
        own = {name: getattr(self, name) for name in ("name", "title", "origin", "unsaved")}
        return replace(self.stack_scene(), **own).varied(changes, seed)


def _takes(settings: Mapping[str, Any]) -> bool:
    """Whether the settings are for a small RBM. Faulty ones are, if no stack has them."""
    try:
        SmallRbmParameters.checked(settings)
    except InputError:
        return not settings.keys() <= StackParameters.model_fields.keys()
    return True


def small_rows(data: Dataset) -> tuple[str, ...] | None:
    """The training rows, if they are few, unlabelled and all bits. Only a stack keeps a coding."""
    examples = data.train
    if data.test or examples.classes or coding_of(examples) or len(examples) > MOST_ROWS:
        return None
    gaps = np.zeros(examples.levels.shape, bool) if examples.gaps is None else examples.gaps
    if (examples.levels % 255)[~gaps].any():
        return None
    return rows_of(np.where(gaps, np.nan, examples.levels))


def small_table_scene(data: Dataset, title: str, stack_scene: Callable[[], Scene]) -> Scene | None:
    """The scene of a new RBM for `data`, if that is a small table of bits."""
    width = data.train.width
    if width > _WIDEST_TABLE or (rows := small_rows(data)) is None:
        return None
    hidden = min(3 * width, 12)
    network = two_layer_network(np.zeros((width, hidden)), np.zeros(width + hidden))
    caption = f"An RBM learns {len(rows):,} patterns of {width} bits, from random weights."
    return _scene(SmallRbmSetup(network, rows, given=False), title, caption, stack_scene)


def small_model_scene(
    model: Network | Stack, title: str, data: Dataset | None, stack_scene: Callable[[], Scene]
) -> Scene | None:
    """The scene of `model`, if it is one small RBM and any `data` is a small table of bits."""
    stack = as_stack(model)
    if len(stack.layers) > 1 or stack.joined or stack.classifier or not is_small(*stack.sizes):
        return None
    if stack.coding or (rows := small_rows(data) if data else ()) is None:
        return None
    if data:
        require_width(data.train, stack.sizes[0])
    visible, hidden = stack.sizes
    caption = f"An RBM of {visible} visible and {hidden} hidden neurons, with its own weights."
    return _scene(SmallRbmSetup(_exact_network(model), rows), title, caption, stack_scene)


def _exact_network(model: Network | Stack) -> Network:
    """Without the dust of single precision, in which 0.1 is 0.10000000149."""
    if isinstance(model, Network):
        network = in_two_layers(model)
        return with_table(network, table_of(network))
    network = network_of(model)
    return with_table(network, table_of(network).astype(np.float32).astype(str).astype(float))


def _scene(
    setup: SmallRbmSetup, title: str, caption: str, stack_scene: Callable[[], Scene]
) -> Scene:
    suggestion = "Step through one update, or choose epochs and play. Click a weight to edit it."
    if not setup.given:
        suggestion = "Play to train it. To check an update by hand, set k to 1 and step by neuron."
    return SmallRbmScene(
        name=title,
        tab="stack",
        title=title,
        make_setup=lambda: setup,
        caption=caption,
        suggestion=suggestion if setup.rows else "Type its patterns under Data (E), then step.",
        grain="neuron" if setup.given else "epoch",
        speed=2 if setup.given else 500,
        parameters={} if setup.given else dict(_FROM_RANDOM_WEIGHTS),
        controls=("hidden", "states", "k", "products", "rate", "batch"),
        panels=("matrix", "distribution", "fit"),
        stack_scene=stack_scene,
    )
