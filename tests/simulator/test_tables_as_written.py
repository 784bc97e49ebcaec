"""Tables, print-outs and drawings, in the forms in which people really save them."""

import numpy as np
import pytest

import simulator
from simulator import InputError
from simulator.deep.examples import Dataset
from simulator.files.data_source import Source
from simulator.files.formats.registry import reader_for
from simulator.files.read_options import ReadOptions
from simulator.files.tables import csv_reader
from simulator.files.tables.patterns import parse_table
from simulator.gan.targets import Target
from tests.support import SAMPLES

WRITTEN = SAMPLES / "as-people-write"
LETTERS = ["1111100100001000010000100", "1000010000100001000011111", "1000101010001000101010001"]
MATRIX = [[0, 1500, -2], [1500, 0, 3], [-2, 3, 0]]
RESAVINGS = {
    "as it is": lambda text: text.encode(),
    "windows": lambda text: (text + "\n\n").replace("\n", "\r\n").encode("utf-8-sig"),
    "fenced": lambda text: f"Here it is:\n```text\n{text}\n```\n".encode("utf-16"),
}


@pytest.fixture(params=RESAVINGS)
def read(request, tmp_path):
    """The reader of a text or of a sample, after an ordinary re-saving."""

    def read(content, **options):
        text = content if isinstance(content, str) else content.read_text()
        if "```" in text and request.param == "fenced":
            text = text.replace("```csv", "").replace("```", "")
        (path := tmp_path / "data.txt").write_bytes(RESAVINGS[request.param](text))
        return reader_for(Source(path, ReadOptions(**options)))

    return read


def pasted(text, **options):
    return reader_for(Source((), ReadOptions(**options), text))


def said(reader):
    return " ".join(reader.source.notes)


def bits(examples):
    return ["".join(map(str, row)) for row in examples.levels // 255]


def coordinates(target):
    return target.in_own_units(target.data)


def csv_of(table, header=()):
    return "\n".join(",".join(map(str, row)) for row in [*([header] if header else []), *table])


@pytest.mark.parametrize("name", ["grid-blocks", "art-hash-numbered", "art-characters"])
def test_letters_drawn_in_text_are_pictures(read, name):
    reader = read(WRITTEN / f"{name}.txt")
    pictures = reader.guess_content().train
    assert (bits(pictures), pictures.shape) == (LETTERS, (5, 5))
    assert "skip=none" in said(reader)
    assert reader.gan_content().shape == (5, 5)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("a\n1 -1 -1 1\n-1 1 1 -1\n1 -1 -1 1\n\nb\n1 1 1 1\n1 -1 -1 1\n1 1 1 1", ["a", "b"]),
        ("1001\n0110\n1001\n 7\n1111\n1001\n1111\n 0", ["7", "0"]),
        ("# cross\n1,0,0,1\n0,1,1,0\n1,0,0,1\n# box\n1,1,1,1\n1,0,0,1\n1,1,1,1", ["cross", "box"]),
        ("X:\n* . . *\n. * * .\n* . . *\n\nD:\n* * * *\n* . . *\n* * * *", ["X", "D"]),
        ("X\n#  #\n ##\n#  #\n\nD\n####\n#  #\n####", ["X", "D"]),
        ("[[[1 0 0 1]\n [0 1 1 0]\n [1 0 0 1]]\n\n [[1 1 1 1]\n [1 0 0 1]\n [1 1 1 1]]]", None),
    ],
)
def test_other_drawings_keep_their_shape_and_captions(read, text, labels):
    pictures = read(text).guess_content().train
    assert (bits(pictures), pictures.shape) == (["100101101001", "111110011111"], (3, 4))
    assert labels == (None if pictures.labels is None else pictures.labels.tolist())


def test_groups_of_rows_can_still_be_rows():
    groups = "1001\n0110\n1000\n\n1111\n0001\n1011\n"
    assert len(pasted(groups, skip="none").examples()) == len(parse_table(groups)[0]) == 6
    assert pasted(groups).cues(4).values.shape == (6, 4)
    assert pasted(groups, width=4).cues(12).values.shape == (2, 12)
    tall = "100\n011\n100\n001\n\n111\n000\n101\n110\n"
    assert [pasted(tall).cues(width).values.shape for width in (3, 12)] == [(8, 3), (2, 12)]
    uneven = pasted(groups + "0000")
    assert len(uneven.examples()) == 7
    assert "differ in height" in said(uneven)
    assert len(pasted("########\n# bits\n########\n########\n1,0,1").examples()) == 1


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("#.#\n.#.\n#.#\n\n###\n#.\n###", "line 6 has 2 pixels"),
        ("#.#\n.#.\n#.#\n\n###\n###", "line 5: this picture has 2 rows"),
        ("X.O\n.X.\nO.X", "one character for on and one for off"),
        ("1001\n0110\n1000\n01x0\n1111\n0001\n1011", "line 4, column 3"),
        ("[[1 0 ... 1 0]\n [0 1 ... 1 1]]", "leaves values out"),
        ("[[1 0]\n ...\n [0 1]]", "leaves values out"),
        ("    a  b\n0   1  0\n.. .. ..\n99  0  1\n\n[100 rows x 2 columns]", "leaves values out"),
        ("[1 0 1\n 0 1\n 1 1 0]", "line 2 has 2 values"),
        ("[[1, 0],\n [0, 1]", "line 2: a bracket is never closed"),
        ("[[1, 0, 1],\n [0, 1],\n [0, 1, 1]]", "line 2 has 2 values"),
    ],
)
def test_faulty_drawings_and_print_outs_are_refused(text, complaint):
    with pytest.raises(InputError, match=complaint):
        pasted(text).examples()


def test_one_long_line_is_cut_into_pictures(read):
    line = WRITTEN / "one-long-line.dat"
    on = np.loadtxt(line, delimiter=",") > 0
    pictures = read(line, width=16).guess_content().train
    assert pictures.shape == (16, 16)
    assert np.array_equal(pictures.levels > 0, on.reshape(3, 256))
    (whole := read(line)).guess_content()
    assert "--read width=16" in said(whole)
    assert bits(read("".join(LETTERS), width=5).examples()) == LETTERS


@pytest.mark.parametrize(
    "text",
    [
        "[[   0 1500   -2]\n [1500    0\n   3]\n [  -2    3    0]]",
        "array([[ 0. , 1.5e3, -2. ],\n [1.5e3, 0. , 3. ],\n [-2., 3., 0.]], dtype=float32)",
        "W = [[0, np.int64(1500), -2], [1500, 0, 3], [-2, 3, 0]]",
        "[0, 1500, -2]\n[1500, 0, 3]\n[-2, 3, 0]",
        "W = [0 1500 -2; 1500 0 ...\n 3; -2 3 0];",
        "[0 1500 -2\n 1500 0 3\n -2 3 0]",
        "W =\n\n 1.0e+03 *\n\n Columns 1 through 2\n\n 0 1.5000\n 1.5000 0\n -0.0020 0.0030\n\n"
        " Column 3\n\n -0.0020\n 0.0030\n 0",
        "     [,1] [,2]\n[1,] 0 1500\n[2,] 1500 0\n[3,] -2 3\n     [,3]\n[1,] -2\n[2,] 3\n[3,] 0",
        "     a b c\n[1,] 0 1500 -2\n[2,] 1500 0 3\n[3,] -2 3 0",
        "[1] 0 1500\n[3] -2\n[1] 1500 0 3\n[1] -2 3 0",
        '"V1" "V2" "V3"\n"1" 0 1500 -2\n"2" 1500 0 3\n"3" -2 3 0',
        '"","V1","V2","V3"\n"1",0,1500,-2\n"2",1500,0,3\n"3",-2,3,0',
        "      0     1  2\n0     0  1500 -2\n1  1500     0  3\n2    -2     3  0",
        "      a     b  \\\n0     0  1500\n1  1500     0\n2    -2     3\n\n   c\n0 -2\n1  3\n2  0",
    ],
)
def test_printed_arrays_are_weights_or_points(read, text):
    assert read(text).guess_content().network.weights.tolist() == MATRIX
    assert coordinates(read(text).points()) == pytest.approx(np.array(MATRIX), abs=1e-3)


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        (WRITTEN / "bracket-patterns.txt", ["11011", "11010", "10100"]),
        (WRITTEN / "code-fence.csv", ["101", "011", "110"]),
        (WRITTEN / "votes-y-n.csv", ["0101", "0100", "1100", "0000", "0111", "1100"]),
        ("x;y;n\nY;N;N\nN;N;Y", ["100", "001"]),
        ("[[ True False]\n [False False]]", ["10", "00"]),
        ("   a  b\n7  1  0\n2  0  0", ["10", "00"]),
        (",0,1\n0,1,0\n1,0,0\n2,1,1", ["10", "00", "11"]),
        ("a,b,target\n0,1,1\n1,1,0", ["011", "110"]),
    ],
)
def test_rows_of_bits(read, content, rows):
    assert bits(read(content).examples()) == rows


def test_votes_may_have_gaps(read):
    rows, _ = read("left,y,n,?\nright,?,y,y\nleft,n,n,y").bits_and_gaps()
    np.testing.assert_equal(rows, [[1, 0, np.nan], [np.nan, 1, 1], [0, 0, 1]])


@pytest.mark.parametrize(
    ("name", "labels", "note"),
    [
        ("label-unheaded.csv", "102021210021", "Column 1 is taken for labels"),
        ("label-other-heading.csv", "102021210021", "Column 65, 'class', is taken for labels"),
        ("label-one-hot.data", "733371520928", "Columns 65 to 74"),
    ],
)
def test_labels_are_not_pixels(read, name, labels, note):
    reader = read(WRITTEN / name)
    pictures = reader.guess_content().train
    assert (pictures.levels.shape, "".join(pictures.labels)) == ((12, 64), labels)
    assert note in said(reader)
    assert read(WRITTEN / name, skip="none").examples().width > 64


@pytest.mark.parametrize("white", [1, 255])
@pytest.mark.parametrize("way", ["first", "last", "numbered", "savetxt", "y", "one-hot", "words"])
def test_labels_are_found_in_sorted_and_large_tables(monkeypatch, way, white):
    monkeypatch.setattr(csv_reader, "_LARGE_CHARACTERS", 0)
    pixels = np.random.default_rng(0).integers(0, 2, (330, 25)) * white
    pixels[:, [0, -1]] = 0
    labels = np.arange(330) // 110
    names = [f"p{k}" for k in range(25)]
    last = np.c_[pixels, labels]
    text = {
        "first": csv_of(np.c_[labels, pixels]),
        "last": csv_of(last),
        "numbered": csv_of(last, [*range(25), "target"]),
        "savetxt": "# " + csv_of(last, [*names, "digit"]),
        "y": csv_of(last, [*names, "y"]),
        "one-hot": csv_of(
            np.c_[np.eye(3, dtype=int)[labels], pixels], ["class_0", "class_1", "class_2", *names]
        ),
        "words": csv_of([*row, f"c{label}"] for row, label in zip(pixels, labels, strict=True)),
    }[way]
    examples = (reader := pasted(text)).examples()
    assert np.array_equal(examples.levels > 0, pixels > 0)
    assert [int(label[-1]) for label in examples.labels] == labels.tolist()
    assert "labels" in said(reader)


def test_labels_that_come_in_turn_are_found():
    table = np.c_[np.arange(1000) % 10, np.full((1000, 16), 200)]
    assert pasted(csv_of(table)).examples().width == 16


def test_measurements_with_gaps_are_sent_to_bits():
    with pytest.raises(InputError, match=r"line 3.*--read bits=threshold"):
        pasted("Alien,Up,Jaws\n5,3,2\n1,,4\n" + "2,2,5\n4,1,3\n" * 2).guess_content()


def test_one_bit_more_than_a_picture_is_pointed_out():
    reader = pasted(csv_of(np.random.default_rng(0).integers(0, 2, (9, 65))))
    assert reader.examples().width == 65
    assert "--read labels=N" in said(reader)


@pytest.mark.parametrize(
    ("content", "count", "mean"),
    [
        (WRITTEN / "pandas-default-header.csv", 8, [100.701, 99.348]),
        (WRITTEN / "pandas-default-index.csv", 8, [-1.568, -0.759]),
        (WRITTEN / "numbered-points.txt", 9, [2.844, 70.444]),
        (WRITTEN / "whole-number-points.txt", 7, [67.571, 35.857]),
        (str(np.linspace(-1, 2, 30)), 30, [0.5]),
        ("[1] 0.5 1.5 2.5\n[4] 3.5", 4, [2]),
        ("   arm span  class\n0  1.5  0\n1  2.5  1\n2  2.5  1\n3  1.5  0\n4  2.0  0", 5, [2]),
        ("Run A\n\n0,1\n3,1.5\n5,2.5\n4,2.0\n4,2.0", 4, [4, 2]),
        ("0\n1.5\n2.5\n5.0", 3, [3]),
        ("no;a;b\n1;10;4\n2;30;5\n3;20;9\n4;20;2", 4, [20, 5]),
        ("12 40\n30 50\n18 90\n20 20\n20 50", 5, [20, 50]),
        ("x,y,class\n1.5,2,0\n2.5,4,1\n2,9,1\n2,1,0\n2,4,0", 5, [2, 4]),
        ("[(1.5, 2), (2.5, 4), (2, 9), (2, 1)]", 4, [2, 4]),
        ("0    1.5\n1    2.5\n2    5.0\nName: x, dtype: float64", 3, [3]),
    ],
)
def test_points(read, content, count, mean):
    for points in (read(content).guess_content(), read(content).gan_target(100)):
        assert len(points.data) == count
        assert points.centre == pytest.approx(mean, abs=1e-3)


@pytest.mark.parametrize(
    ("content", "shape"),
    [
        (WRITTEN / "measurements.csv", (12, 3)),
        (WRITTEN / "unheaded-word-column.data", (6, 4)),
        ("age,height,weight\n" + "31,170,65\n45,182,90\n" * 3, (6, 3)),
    ],
)
def test_measurements_are_never_pixels(read, content, shape):
    assert read(content).gan_target(100).data.shape == shape
    for use in ("auto", "gan", "mixture"):
        reader = read(content, use=use)
        shown = {"auto": reader.guess_content, "gan": reader.gan_content, "mixture": reader.points}
        assert shown[use]().data.shape == (shape[0], 2)
        assert "the window shows the first two" in said(reader)
    for needs_bits in (read(content).dataset, read(content).patterns):
        with pytest.raises(InputError, match="--read bits=threshold"):
            needs_bits()


def test_a_column_of_words_is_noted():
    (reader := pasted((WRITTEN / "unheaded-word-column.data").read_text())).points()
    assert "Column 5 holds words" in said(reader)


def test_the_form_settles_what_a_table_is():
    assert isinstance(pasted("0,1\n1,1\n1,0", form="points").guess_content(), Target)
    levels = "90,200,40\n80,10,70\n60,50,99"
    assert isinstance(pasted(levels, form="patterns").guess_content(), Dataset)
    assert pasted("0,1\n1,0", form="weights").guess_content().network.size == 2


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("żółć", "cp1250"), ("Źdźbło", "cp1250"), ("да", "cp1251"), ("да", "koi8-r")],
)
def test_other_code_pages_need_their_name(tmp_path, name, encoding):
    (path := tmp_path / "a.csv").write_bytes(f"{name},b\n1,0\n0,1\n".encode(encoding))
    assert reader_for(Source(path, ReadOptions(encoding=encoding))).patterns().names == (name, "b")
    reader = reader_for(Source(path))
    try:
        reader.guess_content()
    except InputError as error:
        reader.source.add_note(str(error))
    assert "--read encoding=NAME" in said(reader)
    assert "encoding" in reader.source.corrections


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "cp1252"])
def test_usual_encodings_are_found_however_late_they_show(tmp_path, encoding):
    (path := tmp_path / "a.csv").write_bytes((text := "1,0\n" * 60_000 + "é").encode(encoding))
    assert Source(path).text == text


def test_cues_of_separators_alone_are_noted_and_a_seven_is_refused():
    (reader := pasted("1,0,?\n,,\n0,,1")).cues(3)
    assert "all gaps: 1 of them, the first on line 2" in said(reader)
    with pytest.raises(InputError, match="line 1, column 2"):
        pasted("1,7,?").cues(3)


def test_patterns_in_groups_stay_patterns_unless_a_width_is_given(tmp_path):
    (path := tmp_path / "groups.txt").write_text("1100\n0110\n0011\n\n1001\n0101\n1010\n")
    with pytest.warns(UserWarning, match="width=4"):
        assert simulator.read_patterns(path).on.shape == (6, 4)
    with pytest.warns(UserWarning, match="one picture"):
        assert simulator.read_examples(path, width=4).shape == (3, 4)
