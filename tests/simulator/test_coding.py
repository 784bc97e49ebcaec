"""Measured and named columns as bits, and models that remember how they were made."""

import csv
import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from openpyxl import Workbook
from scipy.special import softmax

from main import main
from simulator import InputError, Network, Rbm, Run, Stack, learn, train_stack
from simulator.boltzmann.coding import GAP, CodedColumn, Coding
from simulator.boltzmann.editing import renamed, selected, with_weight
from simulator.deep.coded_answers import drawn_levels, fill_levels, with_labels_as_column
from simulator.files.arrays.stack_npz import arrays_of, stack_from_arrays, write_stack
from simulator.files.data_source import Source
from simulator.files.formats.registry import reader_for
from simulator.files.networks.network_json import format_network, parse_network
from simulator.files.read_functions import read_model
from simulator.files.read_options import ReadOptions
from simulator.runs.opening import open_source
from simulator.runs.transfers import sent_to
from tests.support import SAMPLES

FRUIT = """weight,colour,ripe
1.5,red,yes
2.5,red,yes
3.5,green,no
4.5,green,no
5.5,blue,no
6.5,blue,yes
"""
WEIGHT = CodedColumn("weight", ("2.5", "5.5"), (3.5,))
COLOUR = CodedColumn("colour", ("blue", "green", "red"))
CODING = Coding((WEIGHT, COLOUR, CodedColumn("ripe", ("no", "yes"))))
NETWORK = SAMPLES / "network-format-2.json"
STACK = SAMPLES / "stack-format-2.npz"


def source_of(text, bits="threshold", **settings):
    return Source(pasted=text, options=ReadOptions(bits=bits, **settings))


def patterns_of(text, *bits, **settings):
    return reader_for(source_of(text, *bits, **settings)).patterns()


def random_rbm(visible):
    noise = np.random.default_rng(1)
    return Rbm(noise.normal(size=(visible, 3)), noise.normal(size=visible), noise.normal(size=3))


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a command beside the given tables; returns the rows of out.csv, or else all it said."""
    monkeypatch.chdir(tmp_path)

    def command(line, status=0, **tables):
        for name, text in tables.items():
            (tmp_path / f"{name}.csv").write_text(text)
        assert main(line.format(network=NETWORK, stack=STACK).split()) == status
        said = "".join(capsys.readouterr())
        return (tmp_path / "out.csv").read_text() if "out.csv" in line and not status else said

    return command


def test_numbers_are_cut_at_the_median_and_words_are_one_hot():
    data = patterns_of(FRUIT)
    assert data.coding == CODING
    colours = ("colour = blue", "colour = green", "colour = red")
    assert data.names == ("weight > 3.5", *colours, "ripe = yes")
    rows = ["".join(map(str, row)) for row in data.on.astype(int)]
    assert rows == ["00011", "00100", "10100", "11000", "11001"]


def test_bins_have_equal_counts_and_stand_for_their_medians():
    data = patterns_of("x\n" + "\n".join(map(str, (9, 1, 8, 2, 7, 3, 6, 4, 50))), "bins:3")
    assert data.coding.columns == (CodedColumn("x", ("2", "6", "9"), (3, 7)),)
    assert data.names == ("x ≤ 3", "x in (3, 7]", "x > 7")
    assert data.shares == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize("bits", ["threshold", "bins:3", "bins:7", "one-hot"])
def test_no_level_is_empty_and_each_value_codes_as_its_own_level(bits):
    noise = np.random.default_rng(0)
    for _ in range(20):
        numbers = [0, *noise.choice([1, 2, 3, 4.5, 6], 12, p=noise.dirichlet([0.3] * 5))]
        data = patterns_of("x\n" + "\n".join(map(str, numbers)), bits)
        (column,) = data.coding.columns
        assert len(data.on) == len(column.values)
        if column.cuts:
            levels = np.searchsorted(column.cuts, [float(value) for value in column.values])
            assert levels.tolist() == list(range(len(column.values)))


def test_ratings_keep_their_gaps_and_lose_their_names_with_a_note():
    source = source_of("user,Up,Jaws\nann,1,5\nbo,,4.0\ncy,3,?\ndi,5,4\n", "one-hot")
    data = reader_for(source).patterns()
    assert data.names == ("Up = 1", "Up = 3", "Up = 5", "Jaws = 5")
    assert data.marks.tolist() == [[1, 0, 0, 1], [-1, -1, -1, 0], [0, 1, 0, -1], [0, 0, 1, 0]]
    notes = " ".join(source.notes)
    assert "Left out 'user'" in notes
    assert "2 of 8 cells are unknown, the first on line 3" in notes


@pytest.mark.parametrize(
    "text",
    [
        FRUIT.replace("\n", "\r\n") + "\r\n\r\n",
        FRUIT.replace(",", ";").replace(".", ","),
        FRUIT.replace(",", "\t"),
        FRUIT.replace(",", "  "),
        FRUIT.replace("\n", ",\n"),
        "Fruit of the year\n" + FRUIT,
        "Fruit of the year,,\n" + FRUIT,
        "".join(f"{k - 1 if k else ''},{row}\n" for k, row in enumerate(FRUIT.split())),
        "".join(f'"{k}",' * bool(k) + f"{row}\n" for k, row in enumerate(FRUIT.split())),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(text):
    data = patterns_of(text)
    assert data.coding == CODING
    assert np.array_equal(data.on, patterns_of(FRUIT).on)


def test_a_workbook_s_short_row_ends_in_gaps(tmp_path):
    book = Workbook()
    for row in [*csv.reader(FRUIT.split()), [3.5]]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    data = reader_for(Source(tmp_path / "a.xlsx", ReadOptions(bits="threshold"))).patterns()
    assert data.coding == CODING
    assert data.marks[-1].tolist() == [0, -1, -1, -1, -1]


@pytest.mark.parametrize(
    ("text", "first", "advice"),
    [
        ("1.5,oak\n2.5,ash\n3.5,oak\n", "column 1 > 2.5", "header=yes"),
        ("red,big\nred,small\nblue,big\n", "column 1 = red", "header=yes"),
        ("hue,size\nred,small\nblue,big\n", "hue = red", "header=no"),
    ],
)
def test_a_doubtful_header_is_noted(text, first, advice):
    source = source_of(text)
    assert reader_for(source).patterns().names[0] == first
    assert f"--read {advice}" in " ".join(source.notes)


@pytest.mark.parametrize(
    ("text", "bits", "message"),
    [
        (FRUIT.replace("4.5", "4.S"), "bins:3", r"line 5, column 1 \('weight'\): expected a num"),
        (FRUIT.replace("4.5,green,no", "4.5,green"), "threshold", "line 5 has 2 values"),
        (FRUIT.replace("4.5,green,no", "4,5,green,no"), "threshold", "line 5 has 4 values"),
        (FRUIT.replace("ripe", "colour"), "threshold", "two columns are headed 'colour'"),
        ("x\n" + "\n".join(f"{k}.5" for k in range(101)), "one-hot", "101 different values"),
    ],
)
def test_a_faulty_table_is_refused_with_its_place(text, bits, message):
    with pytest.raises(InputError, match=message):
        patterns_of(text, bits)


def test_a_label_column_stays_a_label():
    examples = reader_for(source_of(FRUIT.replace("colour", "class"))).examples()
    assert examples.classes == ("red", "blue", "green")
    assert examples.coding == Coding((WEIGHT, CODING.columns[2]), "class")
    assert examples.subset(slice(2)).coding == examples.coding


def test_training_hands_the_coding_to_the_model_and_refuses_another():
    reader = reader_for(source_of(FRUIT))
    network = learn(reader.patterns(), 1, epochs=2, estimator="exact").network
    stack = train_stack(reader.examples(), 2, epochs=1)
    assert network.coding == stack.coding == CODING
    other = reader_for(source_of(FRUIT.replace("3.5", "3.6")))
    with pytest.raises(InputError, match="other cuts"):
        learn(other.patterns(), start=network)
    with pytest.raises(InputError, match="other cuts"):
        train_stack(other.examples(), start=stack)
    with pytest.raises(InputError, match="other cuts"):
        stack.features(other.examples())


def test_an_edit_keeps_the_coding_while_the_visible_units_stay():
    network = read_model(NETWORK)
    assert renamed(with_weight(network, "h1", "h1", 2), "ripe = yes", "r").coding == CODING
    assert selected(network, np.arange(5)).coding == network.converted("01").coding == CODING
    assert selected(network, np.arange(1, 6)).coding is None
    assert selected(network, np.array([1, 0, 2, 3, 4, 5])).coding is None


def test_only_a_file_with_a_coding_has_format_2():
    network, stack = read_model(NETWORK), read_model(STACK)
    assert network.coding == stack.coding == CODING
    assert format_network(network) == NETWORK.read_text()
    assert arrays_of(stack)["format"] == 2
    plain = arrays_of(replace(stack, coding=None))
    assert plain["format"] == 1
    assert "coding" not in plain
    assert json.loads(format_network(Network(network.weights)))["format"] == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"green", ', "", "make 3 bits, but there are 5"),
        ('"green", ', '"red", ', "none twice"),
        ("[3.5]", "[3.5, 4]", "one value more"),
        ("[3.5]", '["3.5"]', "cuts"),
        ("[3.5]", "[NaN]", "finite"),
        ('"2.5"', '"light"', "needs numbers"),
        ('"name": "ripe"', '"name": "colour"', "more than once"),
    ],
)
def test_a_damaged_coding_is_refused(old, new, message):
    with pytest.raises(InputError, match=f"coding: .*{message}"):
        parse_network(NETWORK.read_text().replace(old, new))
    arrays = arrays_of(read_model(STACK))
    arrays["coding"] = np.array(arrays["coding"].item().replace(old, new))
    with pytest.raises(InputError, match=f"coding: .*{message}"):
        stack_from_arrays(arrays)


@pytest.mark.parametrize("use", ["learning", "stack"])
def test_the_coding_survives_saving_and_sending(use, tmp_path):
    settings = {"connections": "restricted"} if use == "learning" else {}
    run = Run(open_source(source_of(FRUIT, use=use)).scene, **settings)
    run.step(1)
    run.save(tmp_path / "a.bms")
    reopened = Run(tmp_path / "a.bms")
    assert reopened.model.coding == CODING
    reopened.rewind()
    assert reopened.model.coding == CODING
    scene = open_source(Source(tmp_path / "a.bms")).scene
    for tab in ("search", "learning", "stack"):
        model = Run(sent_to(tab, scene)).model
        assert model.coding == CODING
        assert tab == "stack" or model.names[0] == "weight > 3.5"


def valid_rows(coding):
    return np.array(list(itertools.product(*(range(len(c.values)) for c in coding.columns))))


def joint(rbm, visible):
    """Unnormalised P(v), summed over every hidden state."""
    hidden = np.array(list(itertools.product((0, 1), repeat=rbm.hidden)))
    harmony = visible @ rbm.weights @ hidden.T + hidden @ rbm.hidden_biases
    return np.exp(harmony + (visible @ rbm.visible_biases)[:, None]).sum(axis=1)


def test_gaps_are_weighed_among_the_rows_that_a_table_can_have():
    rbm = random_rbm(5)
    ways = CODING.bits(valid_rows(CODING))
    ways = ways[ways[:, 4] == 1]
    expected = softmax(np.log(joint(rbm, ways))) @ ways
    filled = fill_levels(Stack((rbm,)), CODING, np.array([[GAP, GAP, 1]]), 0, lambda _: None)
    assert filled.probabilities[0] == pytest.approx(expected, abs=1e-5)


def test_two_joined_labels_fold_into_one_unit():
    rbm = random_rbm(7)
    stack = with_labels_as_column(Stack((rbm,), classes=("a", "b"), joined=True), CODING, "kind")
    bits = stack.coding.bits(valid_rows(stack.coding))
    whole = joint(rbm, np.column_stack([bits[:, :5], 1 - bits[:, 5], bits[:, 5]]))
    folded = joint(stack.layers[0], bits)
    assert folded / folded.sum() == pytest.approx(whole / whole.sum(), rel=1e-4)


def test_an_unclear_group_is_redrawn_from_the_model():
    rbm = random_rbm(5)
    samples = np.tile([[1, 0, 0, 0, 0], [1, 1, 1, 0, 0]], (2000, 1))
    levels, redrawn = drawn_levels(Stack((rbm,)), CODING, samples, 0)
    expected = joint(rbm, CODING.bits(np.array([[1, k, 0] for k in range(3)])))
    assert redrawn == 4000
    assert (levels[:, [0, 2]] == [1, 0]).all()
    assert np.bincount(levels[:, 1]) / 4000 == pytest.approx(expected / expected.sum(), abs=0.025)


@pytest.mark.parametrize("model", ["{network}", "{stack}"])
def test_complete_answers_in_the_table_s_terms(command, model):
    cues = "who;ripe;colour;weight\nann;yes;?;1,20\nbo;;green;9\ncy;yes;red;\n"
    filled = command(f"complete {model} a.csv --out out.csv", a=cues)
    assert filled == "who;ripe;colour;weight\nann;yes;red;1,20\nbo;no;green;9\ncy;yes;red;2,5\n"


@pytest.mark.parametrize("model", ["{network}", "{stack}"])
def test_generate_writes_the_table_s_header_and_values(command, model):
    header, *rows = csv.reader(command(f"generate {model} --samples 300 --out out.csv").split())
    assert tuple(header) == CODING.headings
    assert [set(cells) for cells in zip(*rows, strict=True)] == [
        set(column.values) for column in CODING.columns
    ]


def test_new_tables_are_coded_as_the_model_s_was(command):
    bits = np.array([[0, 0, 0, 1, 1], [1, 1, 0, 0, 0]])
    rbm = read_model(STACK).layers[0]
    total = joint(rbm, np.array(list(itertools.product((0, 1), repeat=5)))).sum()
    said = command("score {stack} a.csv", a="ripe,colour,weight\nyes,red,-7\nno,blue,3.6\n")
    assert f"{np.log(joint(rbm, bits) / total).mean():.3f}"[:-1] in said
    heavy = "weight,colour,ripe\n10,red,no\n20,red,no\n"
    command("stack a.csv --start {stack} --epochs 1 --out b.npz", a=heavy)
    command("learn a.csv --start {network} --epochs 1 --set estimator=exact --out b.json")
    assert read_model("b.npz").coding == read_model("b.json").coding == CODING


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("weight,colour,ripe\n1,pink,no\n", "line 2, column 2 ('colour'): the model never saw"),
        ("weight,ripe\n1,no\n", "the model needs the column 'colour'"),
        ("weight,colour,ripe\n?,red,no\n", "line 2, column 1 ('weight'): this is a gap"),
    ],
)
def test_a_table_that_misfits_the_model_is_refused(command, table, message):
    assert message in command("score {stack} a.csv", 2, a=table)


def test_joined_labels_are_classified_completed_and_generated(command, tmp_path):
    weights = np.array([[8, -8], [-8, 8], [8, -8]], float)
    rbm = Rbm(weights, np.zeros(3), np.array([-8.0, 0]))
    coding = Coding((WEIGHT,), "size")
    write_stack(Stack((rbm,), classes=("low", "high"), joined=True, coding=coding), "a.npz")
    said = command("classify a.npz a.csv --out b.csv", a="size,weight\nlow,3\nhigh,4\nlow,9\n")
    assert (tmp_path / "b.csv").read_text().split() == ["label", "low", "high", "high"]
    assert "Error: 33.33%" in said
    filled = command("complete a.npz a.csv --out out.csv", a="size,weight\n?,3\nhigh,?\n")
    assert filled == "size,weight\nlow,3\nhigh,5.5\n"
    made = command("generate a.npz --samples 2 --out out.csv")
    assert made == "weight,size\n2.5,low\n5.5,high\n"


def test_species_is_labels_for_a_stack_and_units_for_a_boltzmann_machine(command):
    table = "weight,species\n" + "1,wren\n2,wren\n8,goose\n9,goose\n" * 5
    assert patterns_of(table).names == ("weight > 2", "species = wren")
    command("stack a.csv --hidden 4 --epochs 50 --read bits=threshold --out a.npz", a=table)
    filled = command("complete a.npz a.csv --out out.csv", a="weight,species\n0,?\n7,\n7,wren\n")
    assert filled == "weight,species\n0,wren\n7,goose\n7,wren\n"
    made = command("generate a.npz --samples 50 --out out.csv").split()
    assert set(made) == {"weight,species", "1,wren", "8,goose"}


def test_two_spellings_of_a_word_are_noted():
    source = source_of(FRUIT.replace("2.5,red", "2.5,Red"))
    assert reader_for(source).patterns().width == 6
    assert "In 'colour', 'Red' and 'red' count as two words." in source.notes


def test_single_letters_stay_as_they_are_written(command):
    table = "sex,vote\n" + "f,y\n" * 6 + "m,n\n"
    assert patterns_of(table).names == ("sex = m", "vote = y")
    command("stack a.csv --hidden 2 --epochs 1 --read bits=one-hot --out a.npz", a=table)
    assert command("complete a.npz a.csv --out out.csv") == table
