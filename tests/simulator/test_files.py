import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator import (
    InputError,
    Network,
    Patterns,
    Problem,
    anneal,
    learn,
    read_patterns,
    read_problem,
    write_network,
)
from simulator.deep.examples import Dataset
from simulator.deep.stack import Stack
from simulator.files.export.writing import writing_text
from simulator.gan.generator import Generator
from simulator.gan.targets import Target
from tests.support import SAMPLES, random_network, read_anything


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def save(content, name="file.txt"):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    ("name", "objective", "state"),
    [
        ("one-unit.json", -1.5, [-1]),
        ("faint-biases.coo", -0.12, None),
        ("exponents.coo", -0.005, [1, 1, 0]),
        ("named-topology.qubo", -5, [0, 1, 1]),
        ("upper-triangle.csv", -3, None),
        ("ring.gset", 4, None),
        ("small.sparse", -7, [0, 1, 1]),
    ],
)
def test_samples_anneal_to_their_known_optimum(name, objective, state):
    problem = read_problem(SAMPLES / name)
    best = anneal(problem.network).best_state
    assert problem.objective(best) == pytest.approx(objective)
    assert state in (None, best.tolist())


def test_format_1_opens_whole():
    network = read_problem(SAMPLES / "network-format-1.json").network
    assert (network.names, network.visible, network.states) == (("a", "b", "h"), 2, "pm1")
    assert network.weights.tolist() == [[0, 1, -0.5], [1, 0, 0.8], [-0.5, 0.8, 0]]
    assert network.biases.tolist() == [0, 0, 0.1]


@given(
    st.lists(st.text(max_size=5), min_size=1, max_size=5, unique=True),
    st.integers(0, 99),
    st.sampled_from(["pm1", "01"]),
)
def test_networks_round_trip_exactly(saved, names, seed, states):
    base, path = random_network(len(names), seed), saved("", "network.json")
    write_network(Network(base.weights, base.biases, states=states, visible=1, names=names), path)
    back = read_problem(path).network
    assert (list(back.names), back.states, back.visible) == (names, states, 1)
    assert np.array_equal(back.weights, base.weights)
    assert np.array_equal(back.biases, base.biases)


@pytest.mark.parametrize("name", ["thirteen-rows-spreadsheet.csv", "thirteen-rows-typed.txt"])
def test_the_same_patterns_give_the_same_model(name):
    clean, other = read_patterns(SAMPLES / "thirteen-rows.csv"), read_patterns(SAMPLES / name)
    assert (clean.shares * 13).round().tolist() == [1] * 11 + [2]
    for batch in (10, 100):
        first, second = (learn(data, 1, epochs=5, batch=batch).network for data in (clean, other))
        assert np.array_equal(first.weights, second.weights)


@given(
    rows=st.integers(3, 6).flatmap(
        lambda n: st.lists(st.lists(st.booleans(), min_size=n, max_size=n), min_size=1, max_size=6)
    ),
    words=st.sampled_from(
        [("0", "1"), ("-1", "1"), ("−1", "+1"), ("FALSE", "True"), ("0.0", "1.0")]
    ),
    separator=st.sampled_from([",", ";", "\t", " ", ", "]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    headed=st.booleans(),
)
def test_patterns_survive_any_way_of_saving(
    saved, rows, words, separator, ending, encoding, headed
):
    lines = [separator.join(words[bit] for bit in row) for row in rows]
    if headed:
        lines = ["Übung", "", separator.join(f"p{k}" for k in range(len(rows[0]))), *lines]
    data = read_patterns(saved(ending.join(lines).encode(encoding)))
    assert data.on.tolist() == [list(row) for row in dict.fromkeys(map(tuple, rows))]
    assert (data.names is not None) == headed


@pytest.mark.parametrize(
    "text",
    [
        "a,b,label\n1,0,x\n0,1,y\n",
        ",a,b\n0,1,0\n1,0,1\n",
        "#,a,b\n1,1,0\n2,0,1\n",
        "a;b\n1,0;0,0\n0;1",
    ],
)
def test_labels_and_row_numbers_are_not_part_of_a_pattern(saved, text):
    data = read_patterns(saved(text))
    assert (data.names, data.on.tolist()) == (("a", "b"), [[True, False], [False, True]])


@pytest.mark.parametrize(
    ("content", "name", "complaint"),
    [
        ("", "a.csv", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\r", "a.dat", "not a text file"),
        ('{"weights": [[0, 1],\n [1 0]]}', "a.json", "line 2, column 5"),
        ('{"weights": [[0]],\n"bias": [1]}', "a.json", "line 2: bias"),
        ('{"weights": [[0, "1"], [1, 0]]}', "a.json", "item 1, item 2"),
        ('{"weights": [[0, 1], [1]]}', "a.json", "row 2 has 1"),
        ('{"weights": [[0]], "weights": [[0]]}', "a.json", "twice"),
        ('{"format": 2, "layers": []}', "a.json", "newer"),
        ("[" * 100_000, "a.json", "nested"),
        ("3 2\n1 2 1\n2 4 1\n", "g.txt", "line 3: unit 4 is outside 1 to 3"),
        ("3 2\n1 2 1\n2 3 nan\n", "g.txt", "line 3: expected"),
        ("3 3\n1 2 1\n2 3 1\n", "g.txt", "line 1 announces 3 terms.*truncated"),
        ("99999999999 1\n1 2 1\n", "g.txt", "line 1.*outside"),
        ("0 1 2\n", "a.coo", "vartype"),
        ("1,0\n0,1\n1,x\n1,1\n", "a.csv", "line 3, column 2"),
        ("1,x,0,1\n0,1,1,1\n", "a.csv", "line 1, column 2"),
        ("1,0,1\n#N/A,1,0\n", "a.csv", "line 2, column 1"),
        ("1,,1\n1,,0\n", "a.csv", "line 1, column 2.*empty"),
        ("1,0,1\n1,-1,1\n1,1,1\n1,1,1\n1,1,1", "a.csv", "line 1 has a 0 and line 2 a -1"),
        ("a,b,c\n1,0,\n0,1,\n", "a.csv", "line 2, column 3.*empty"),
        ("a,b,c\n-,-,-\n1,-1,1\n-1,-,1\n", "a.csv", "line 4, column 2"),
        ("0110\n01x0\n1111\n", "a.txt", "line 2, column 3"),
        ((SAMPLES / "short-row.csv").read_text(), "a.csv", "line 3 has 3 values"),
        ((SAMPLES / "no-terms.qubo").read_text(), "a.qubo", "holds no problem"),
        ((SAMPLES / "not-symmetric.csv").read_text(), "a.csv", r"\(2, 3\).*\(3, 2\)"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_malformed_files_are_refused_with_the_place(saved, content, name, complaint):
    with pytest.raises(InputError, match=f"{name}: .*{complaint}"):
        read_anything(saved(content, name))


def test_a_file_is_recognised_by_its_content(saved):
    for name in ("ring.gset", "exponents.coo", "named-topology.qubo", "one-unit.json"):
        blind = read_anything(saved((SAMPLES / name).read_bytes(), "unnamed"))
        assert np.array_equal(blind.network.weights, read_problem(SAMPLES / name).network.weights)
    assert read_anything(SAMPLES / "upper-triangle.csv").network.names == ("A", "B", "C")
    assert isinstance(read_anything(SAMPLES / "thirteen-rows.csv"), Patterns)
    assert isinstance(read_anything(saved("3 1 J\r\n1 2 1")), Problem)


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.*")), ids=lambda path: path.name)
@given(st.data())
def test_mangled_files_only_raise_our_own_error(saved, sample, data):
    content = sample.read_bytes()
    start = data.draw(st.integers(0, len(content)))
    end = data.draw(st.integers(start, len(content)))
    patch = data.draw(st.binary(max_size=3) | st.text('0129-.,;"e \n#', max_size=4).map(str.encode))
    path = saved(content[:start] + patch + content[end:], sample.name)
    for reader in (read_anything, read_problem, read_patterns):
        with contextlib.suppress(InputError):
            assert isinstance(
                reader(path), Problem | Patterns | Dataset | Stack | Target | Generator
            )


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")

    def fill_the_disk():
        with writing_text(path) as file:
            file.write("new")
            raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match="no space left"):
        fill_the_disk()
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("kept.txt", "old")]
