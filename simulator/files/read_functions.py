"""The public functions that read a file of any format."""

from pathlib import Path

from simulator.boltzmann.network import Network
from simulator.boltzmann.patterns import Patterns
from simulator.boltzmann.problem import Problem
from simulator.deep.examples import Examples
from simulator.deep.stack import Stack
from simulator.files.data_source import Source
from simulator.files.error_messages import naming
from simulator.files.formats.base import Model
from simulator.files.formats.registry import reader_for


def read_problem(path: str | Path) -> Problem:
    """Read network JSON, a weight matrix, or a G-set, qbsolv, Biq Mac or dimod file."""
    with naming(path):
        return reader_for(Source(path)).problem()


def read_model(path: str | Path) -> Stack | Network:
    """An npz file gives a Stack; any of the network forms gives a Network. A GAN is refused."""
    with naming(path):
        return reader_for(Source(path)).model()


def read_any_model(path: str | Path) -> Model:
    """An npz file gives a Stack or a GAN's Generator; any of the network forms gives a Network."""
    with naming(path):
        return reader_for(Source(path)).any_model()


def read_patterns(path: str | Path) -> Patterns:
    """Any data as bits; grey levels above one half are on."""
    with naming(path):
        return reader_for(Source(path)).patterns()


def read_examples(path: str | Path, labels: str | Path | None = None) -> Examples:
    """One example a row, or one picture each. `labels` is a file with one label for each."""
    with naming(path):
        examples = reader_for(Source(path)).examples()
    return with_labels(examples, labels)


def with_labels(examples: Examples, labels: str | Path | None) -> Examples:
    """`examples` with the labels in the file `labels`, if one is given."""
    if labels is None:
        return examples
    with naming(labels):
        return reader_for(Source(labels)).add_labels_to(examples)
