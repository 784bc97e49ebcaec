"""A new format, or a new form of network text, needs only its declaration and one registration."""

import re
from functools import cached_property

import numpy as np
import pytest

import simulator
from simulator import InputError, Network, Problem, as_examples
from simulator.files.data_source import Source
from simulator.files.formats import registry
from simulator.files.formats.array_format import ArrayReader
from simulator.files.formats.base import Reader
from simulator.files.networks import registry as network_registry
from simulator.files.networks.text_form import TextForm
from simulator.files.read_options import ReadOptions
from simulator.runs.opening import find_scene, open_source


class NibbleReader(Reader):
    """After the signature, one example of four bits in each byte."""

    name = "a file of nibbles"
    corrections = ("use", "polarity")

    @classmethod
    def recognises(cls, source):
        return source.signature.startswith(b"NIB\0")

    def raw_examples(self):
        self.offer_corrections()
        self.source.add_note("The high bits are left out.")
        content = np.frombuffer(self.source.paths[0].read_bytes()[4:], np.uint8)
        return as_examples(np.unpackbits(content[:, None], axis=1)[:, 4:])


class SquareReader(ArrayReader):
    """A square array of signed bytes."""

    name = "a square of bytes"

    @classmethod
    def recognises(cls, source):
        return source.suffix == ".square"

    @cached_property
    def arrays(self):
        values = np.fromfile(self.source.paths[0], np.int8)
        return {"": values.reshape(round(len(values) ** 0.5), -1)}


def parse_chain(text):
    """The word "chain", then the weights between neighbours."""
    upper = np.diag([float(word) for word in text.split()[1:]], 1)
    return Problem(Network(upper + upper.T))


@pytest.fixture
def toy_formats(monkeypatch):
    monkeypatch.setattr(registry, "READERS", (NibbleReader, SquareReader, *registry.READERS))


@pytest.fixture
def nibbles(tmp_path):
    path = tmp_path / "rows.dat"
    path.write_bytes(b"NIB\0" + bytes([0b0011, 0b1000, 0b0011]))
    return path


def test_an_unregistered_format_is_refused(nibbles):
    with pytest.raises(InputError, match=r"rows\.dat: "):
        simulator.read_examples(nibbles)


@pytest.mark.usefixtures("toy_formats")
def test_a_new_format_is_read_by_the_public_functions(nibbles, tmp_path):
    labels = tmp_path / "labels.txt"
    labels.write_text("a\nb\na\n")
    examples = simulator.read_examples(nibbles, labels)
    assert (examples.levels // 255).tolist() == [[0, 0, 1, 1], [1, 0, 0, 0], [0, 0, 1, 1]]
    assert examples.labels.tolist() == ["a", "b", "a"]
    assert sorted(simulator.read_patterns(nibbles).on.tolist()) == [[0, 0, 1, 1], [1, 0, 0, 0]]


@pytest.mark.usefixtures("toy_formats")
@pytest.mark.parametrize("read", [simulator.read_problem, simulator.read_model])
def test_a_new_format_refuses_what_it_does_not_declare(nibbles, read):
    with pytest.raises(InputError, match=r"rows\.dat: .*but this is a file of nibbles"):
        read(nibbles)


@pytest.mark.usefixtures("toy_formats")
def test_a_new_format_opens_as_a_scene_with_its_own_corrections(nibbles):
    assert find_scene(nibbles).tab == "stack"
    assert find_scene(nibbles, ReadOptions(use="learning")).tab == "learning"
    source = Source(nibbles, ReadOptions(polarity="invert"))
    assert open_source(source).content.train.levels[0].tolist() == [255, 255, 0, 0]
    assert source.corrections == ("use", "polarity")
    assert source.notes == ["The high bits are left out."]


@pytest.mark.usefixtures("toy_formats")
def test_a_new_format_of_arrays_is_read_as_all_that_arrays_can_hold(tmp_path):
    weights = [[0, -2], [-2, 0]]
    path = tmp_path / "pair.square"
    np.array(weights, np.int8).tofile(path)
    assert simulator.read_problem(path).network.weights.tolist() == weights
    assert simulator.read_model(path).weights.tolist() == weights
    assert find_scene(path).tab == "search"
    assert find_scene(path, ReadOptions(use="gan")).tab == "gan"


@pytest.mark.parametrize(
    "recognition",
    [
        {"suffixes": (".chain",)},
        {"signature": re.compile(r"\Achain")},
        {"resembles": lambda lines: lines[0][1].startswith("chain")},
    ],
    ids=["suffix", "signature", "resemblance"],
)
def test_a_new_form_of_network_text_is_read_and_opened(monkeypatch, tmp_path, recognition):
    path = tmp_path / "three.chain"
    path.write_text("chain 2 -3\n")
    with pytest.raises(InputError):
        simulator.read_problem(path)
    chain = TextForm("chain", parse_chain, **recognition)
    monkeypatch.setattr(network_registry, "TEXT_FORMS", (*network_registry.TEXT_FORMS, chain))
    weights = [[0, 2, 0], [2, 0, -3], [0, -3, 0]]
    assert simulator.read_problem(path).network.weights.tolist() == weights
    assert simulator.read_model(path).weights.tolist() == weights
    assert find_scene(path).tab == "search"


@pytest.mark.parametrize("reader", registry.READERS)
def test_every_reader_has_a_name_and_offers_only_real_options(reader):
    assert reader.name
    assert set(reader.corrections) <= set(ReadOptions.model_fields)
