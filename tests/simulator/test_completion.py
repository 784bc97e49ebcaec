"""Filling gaps, against enumeration; and reading rows that have them."""

import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator import InputError, Rbm, complete
from simulator.deep import completion
from simulator.files.data_source import Source
from simulator.files.error_messages import naming
from simulator.files.formats.registry import reader_for
from tests.support import (
    bit_rows,
    plain_distribution,
    random_network,
    random_rbm,
    rbm_parts,
    rbm_table,
)

GAP = np.nan
CUES = np.array([[1, GAP, GAP, 0], [GAP] * 4, [0, 1, 1, 0], [GAP, 1, 0, GAP]])


def conditionals(states, weights):
    agree = ((states == CUES[:, None]) | np.isnan(CUES)[:, None]).all(axis=2) * weights
    return agree @ states / agree.sum(axis=1, keepdims=True)


@pytest.mark.slow
def test_an_rbm_gives_each_gaps_conditional_chance():
    rbm = random_rbm(4, 3, spread=1.5)
    truth = conditionals(bit_rows(4), rbm_table(*rbm_parts(rbm)).sum(axis=1))
    assert complete(rbm, CUES) == pytest.approx(truth, abs=0.015)


@pytest.mark.parametrize("states", ["pm1", "01"])
@pytest.mark.parametrize(("enumerated", "tolerance"), [(16, 1e-9), (0, 0.04)])
def test_a_network_gives_each_gaps_conditional_chance(monkeypatch, states, enumerated, tolerance):
    monkeypatch.setattr(completion, "_MOST_ENUMERATED", enumerated)
    network = random_network(6, states=states, visible=4, spread=0.4)
    table = plain_distribution(network)
    truth = conditionals((np.array(list(table))[:, :4] > 0) * 1.0, list(table.values()))
    assert complete(network, CUES) == pytest.approx(truth, abs=tolerance)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("cues") / "cues.csv"

    def read(text):
        path.write_text(text, encoding="utf-8")
        with naming(path):
            return reader_for(Source(path)).cues(4)

    return read


@pytest.mark.parametrize(
    "text",
    [
        ",,,\n?,1,0,\n,0,,\n",
        "????\n?10?\n?0??",
        "\t\t\t\n\t1\t0\t\n\t0\t\t\n",
        "? ? ? ?\n? 1 0 ?\n? 0 ? ?\n",
        "Homework\n\nid;a;b;c;d\r\n1;;;;\r\n2;NaN;true;0,0;\r\n3;;0;;\r\n",
    ],
)
def test_gaps_count_even_in_whole_rows_and_outer_columns(read, text):
    np.testing.assert_equal(read(text), ([[GAP] * 4, [GAP, 1, 0, GAP], [GAP, 0, GAP, GAP]], 0))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("1,0,?,1\n1,0,?\n", "line 2 has 3 values, but the model has 4"),
        ("1,x,0,1\n", "line 1, column 2"),
        ("1,0,?,1\n1,-1,?,1\n", "not both"),
        ("a,b,c,d\n", "line 1: expected a row"),
    ],
)
def test_bad_cues_are_explained(read, text, complaint):
    with pytest.raises(InputError, match=f"cues.csv: .*{complaint}"):
        read(text)


@given(st.text('01?,,;\t\n\n -a"#', max_size=30))
def test_any_text_is_read_whole_or_refused(read, text):
    with contextlib.suppress(InputError):
        assert read(text).values.shape[1] == 4


def test_seven_is_not_a_bit():
    with pytest.raises(InputError, match=r"row 2, column 1: expected 0, 1.* found 7"):
        complete(Rbm([[1.0], [1.0]], [0, 0], [0]), [[1, np.nan], [7, np.nan]])
