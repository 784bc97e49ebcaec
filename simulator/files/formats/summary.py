"""One sentence on what a file was understood to hold, for the commands and the preview."""

import numpy as np

from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.problem import Problem
from simulator.deep.examples import Dataset, Examples
from simulator.deep.stack import Stack
from simulator.files.formats.base import Content, Model
from simulator.files.formats.coded_table import CodedTable
from simulator.files.tables.rows_with_gaps import Cues
from simulator.gan.targets import Target

Understood = Content | Model | Examples | Cues | CodedTable
_MOST_NAMED = 6


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _some(names: tuple[str, ...]) -> str:
    shown = [name[:20] for name in names]
    if len(shown) > _MOST_NAMED:
        shown = [*shown[:3], "…", shown[-1]]
    return ", ".join(shown)


def _labels(classes: tuple[str, ...]) -> str:
    return f"{_count(len(classes), 'label')} ({_some(classes)})" if classes else "no labels"


def _of_examples(examples: Examples, held_out: int = 0) -> str:
    held = f" and {held_out:,} held out" if held_out else ""
    known = examples.levels[:1000] if examples.gaps is None else examples.levels[~examples.gaps]
    kind = "grey level" if (known % 255).any() else "bit"
    high, wide = examples.shape
    return (
        f"{_count(len(examples), 'example')}{held}, with {_labels(examples.classes)}: "
        f"{_count(examples.width, kind)} each, {wide} wide and {high} high."
    )


def _sizes(network: Network, units: str, weights: str) -> str:
    return f"{_count(network.size, units)} and {_count(network.sparse_weights.nnz // 2, weights)}"


def summary_of(content: Understood) -> str:
    match content:
        case Problem(kind="cut"):
            return f"A graph of {_sizes(content.network, 'node', 'edge')}, to cut."
        case Problem():
            return summary_of(content.network)
        case Network():
            values = "±1" if content.states == "pm1" else "0/1"
            return f"A network of {_sizes(content, 'unit', 'weight')}, with states {values}."
        case Patterns():
            patterns = _count(len(content.on), "distinct pattern")
            return f"{patterns} of {_count(content.width, 'bit')}."
        case Cues(values):
            rows = f"{_count(len(values), 'row')} of {_count(values.shape[1], 'bit')}"
            return f"{rows}; {np.isnan(values).sum():,} unknown."
        case CodedTable():
            rows, columns = content.levels.shape
            return (
                f"{_count(rows, 'row')} of {_count(columns, 'column')}, in the model's own terms."
            )
        case Target(shape=(high, wide)):
            pictures = _count(len(content.data), "picture")
            return f"{pictures}, with {_labels(content.classes)}: {wide} wide and {high} high."
        case Target():
            columns = f"{_count(content.width, 'column')}: {_some(content.names)}"
            return f"{_count(len(content.data), 'point')} of {columns}."
        case Dataset():
            return _of_examples(content.train, len(content.test or ()))
        case Examples():
            return _of_examples(content)
        case Stack():
            return f"A trained stack of {', '.join(map(str, content.sizes))} units."
    return f"A GAN's generator, with {_labels(content.classes)}."
