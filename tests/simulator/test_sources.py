"""Workbooks, images, large tables, and the user's corrections."""

import contextlib
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from simulator import InputError, read_examples, read_patterns, read_problem
from simulator.experiments.memory.memories import glyphs
from simulator.files.data_source import Source
from simulator.files.formats.registry import reader_for
from simulator.files.progress import listening
from simulator.files.read_options import ReadOptions
from simulator.files.tables import csv_reader
from tests.support import SAMPLES, random_network, read_anything


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("sources")


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def text(folder, content):
    (path := folder / "table.csv").write_text(content, encoding="utf-8")
    return path


def points(path, **corrections):
    target = read_anything(path, use="gan", **corrections)
    return target.in_own_units(target.data)


@settings(max_examples=10, deadline=None)
@given(st.integers(0, 999))
def test_a_matrix_round_trips_through_every_form(folder, seed):
    weights = random_network(3 + seed % 4, seed).weights
    np.save(folder / "w.npy", np.triu(weights))
    np.savetxt(folder / "w.txt", weights)
    workbook(folder / "w.xlsx", w=[["My weights"], [], *([None, *row] for row in weights.tolist())])
    for name in ("w.npy", "w.txt", "w.xlsx"):
        assert read_problem(folder / name).network.weights == pytest.approx(weights, rel=1e-14)
        assert read_anything(folder / name).network.size == len(weights)


def test_workbooks_hold_any_table(folder):
    rows = [["a", "b", "label"], [True, 0, "cat"], ["1", 1.0, 7]]
    path = workbook(folder / "t.xlsx", notes=[["Collected in spring"]], data=rows)
    assert read_patterns(path).on.tolist() == [[True, False], [True, True]]
    assert read_examples(path).labels.tolist() == ["cat", "7"]
    workbook(path, first=[[1.234, 5.678], [2, "3,5"], [9, 1]], second=[[1, None, 0], ["?", 1]])
    with pytest.raises(InputError, match=r"several sheets.*1: 'first', 2: 'second'"):
        read_anything(path)
    assert points(path, sheet=1) == pytest.approx(np.array([[1.234, 5.678], [2, 3.5], [9, 1]]))
    assert np.isnan(reader_for(Source(path, ReadOptions(sheet=2))).cues(3).values).sum() == 3
    with pytest.raises(InputError, match="line 2, column 1"):
        read_patterns(workbook(path, s=[[1, 0, 1], ["=1*1", 0, 1], [1, 1, 1]]))


@pytest.mark.parametrize(
    "content",
    [
        'x,y\n"1,234.5",2\n"12,000",0.25\n7,1',
        "x;y\n1.234,5;2\n12.000;0,25\n7;1",
        "x;y\n1\u202f234,5;2\n12 000;0,25\n7;1",
        "x\ty\n1'234.5\t2\n12'000\t0.25\n7\t1",
    ],
)
def test_separators_of_thousands(folder, content):
    expected = np.array([[1234.5, 2], [12000, 0.25], [7, 1]])
    assert points(text(folder, content)) == pytest.approx(expected, rel=1e-3)


def test_an_ambiguous_comma_is_never_guessed(folder):
    path = text(folder, 'x,y\n"1,234",2\n900,3\n7,1')
    with pytest.raises(InputError, match="line 2: '1,234' may have a decimal comma"):
        points(path)
    assert [points(path, decimal=mark)[0, 0] for mark in ("point", "comma")] == pytest.approx(
        [1234, 1.234], rel=1e-3
    )


def test_corrections(folder):
    path = text(folder, "3,0,16,8,16\n5,16,0,0,4\n3,0,0,12,16\n")
    with pytest.raises(InputError, match="white=N"):
        read_anything(path, use="stack")
    given = {"use": "stack", "labels": 1, "white": 16}
    data = read_anything(path, **given, width=2).train
    assert (data.labels.tolist(), data.levels[0].tolist(), data.shape) == (
        ["3", "5", "3"],
        [0, 255, 128, 255],
        (2, 2),
    )
    data = read_anything(
        path, **given, skip="2, 5", header="yes", polarity="invert", threshold=0.2
    ).train
    assert data.levels.tolist() == [[255, 255], [255, 255]]
    assert read_anything(text(folder, "a,1,0,0\nb,1,1,0"), examples="columns").names == ("a", "b")
    numbered = Source(text(folder, "1,0,1\n2,1,1\n3,0,0\n4,1,0"))
    assert reader_for(numbered).patterns().width == 2
    assert numbered.notes[0].startswith("Column 1 is left out. It numbers the rows")
    noted = Source(text(folder, "x,note,y\n1.5,fine,2\n2,wet day,4\n3,fine,1"))
    assert reader_for(noted).points().names == ("x", "y")
    assert noted.notes[0].startswith("Column 2 is left out. It holds words")
    averaged = read_anything(SAMPLES / "not-symmetric.csv", asymmetry="average").network.weights
    raw = np.loadtxt(SAMPLES / "not-symmetric.csv", delimiter=",")
    assert averaged == pytest.approx((raw + raw.T) / 2)
    assert read_anything(text(folder, "0.5,2\n1.5,3\n2.5,7")).width == 2


@settings(max_examples=60)
@given(st.data())
def test_large_tables_read_like_small_ones(folder, data):
    separator, quote = data.draw(st.sampled_from(",;\t ")), data.draw(st.sampled_from(["", '"']))
    levels = np.random.default_rng(0).integers(0, 256, (130, 4))
    rows = [[*map(str, row), f"{quote}c{row[0] % 3}{quote}"] for row in levels]
    odd = ["", "x", "nan", "1_0", "300", "−0", "true", "0x1", "1e1", '"7"', "7,", "#", " 5"]
    for _ in range(data.draw(st.integers(0, 2))):
        rows[data.draw(st.integers(95, 128))][data.draw(st.integers(0, 4))] = data.draw(
            st.sampled_from(odd)
        )
    lines = [separator.join(row) for row in [[*"abcd", "label"], *rows]]
    lines.insert(
        110, data.draw(st.sampled_from(["", "# note", separator * 4, separator.join("123456")]))
    )
    path, outcomes = text(folder, "\n".join(lines)), []
    for large in (1 << 20, 0):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(csv_reader, "_LARGE_CHARACTERS", large)
            try:
                examples = reader_for(Source(path, ReadOptions(white=255))).examples()
                outcomes.append((examples.levels.tolist(), examples.labels.tolist()))
            except InputError as error:
                outcomes.append(str(error))
    assert outcomes[0] == outcomes[1]


def test_a_blank_last_label_gets_one_message_in_small_and_large_tables(folder, monkeypatch):
    rows = [f"{2 * k % 256},{255 - k},c{k % 3}" for k in range(130)]
    rows[120] = "7,200,"
    path = text(folder, "\n".join(["a,b,label", *rows]))
    for large in (1 << 20, 0):
        monkeypatch.setattr(csv_reader, "_LARGE_CHARACTERS", large)
        with pytest.raises(InputError, match="line 122 has 2 values, but the others have 3"):
            read_examples(path)


@pytest.mark.parametrize("use", ["auto", "gan"])
def test_points_too_wide_for_the_window_are_refused_however_they_are_opened(folder, use):
    np.save(path := folder / "wide.npy", np.random.default_rng(0).normal(size=(30, 2)))
    with pytest.raises(InputError, match="one or two columns; these have 30"):
        read_anything(path, examples="columns", use=use)


def test_a_large_table_reports_progress(folder):
    levels, shares = np.random.default_rng(0).integers(0, 256, (700, 784)), []
    np.savetxt(path := folder / "large.csv", levels, "%d", ",")
    with listening(shares.append):
        assert np.array_equal(read_examples(path).levels, levels)
    assert len(shares) > 3
    assert shares == sorted(shares)


def test_images_of_any_size_colour_transparency_and_polarity(tmp_path):
    on = glyphs().on[glyphs().names.index("anchor")].reshape(10, 10)
    plain = Image.fromarray(np.pad(on, 1) * np.uint8(255))
    big = plain.resize((120, 120), Image.Resampling.NEAREST)
    inked = {
        colour_role: Image.new("RGBA", plain.size, colour_role)
        for colour_role in ("black", "white")
    }
    for image in inked.values():
        image.putalpha(plain)
    turned = Image.Exif()
    turned[0x0112] = 3
    (tmp_path / "b").mkdir()
    (tmp_path / "a").mkdir()
    plain.save(tmp_path / "a/1.png")
    ImageOps.invert(big).convert("RGB").save(tmp_path / "a/2.JPG", quality=95)
    ImageOps.colorize(plain, "ivory", "navy").save(tmp_path / "a/3.bmp")
    inked["black"].save(tmp_path / "a/4.png")
    inked["white"].save(tmp_path / "b/5.png")
    Image.fromarray(np.asarray(plain).astype(np.uint16) * 257).save(tmp_path / "b/6.png")
    plain.rotate(180).save(tmp_path / "b/7.png", exif=turned)
    big.convert("1").save(tmp_path / "b/8.tif")
    (tmp_path / "b/.DS_Store").write_text("x")
    (tmp_path / "notes.txt").write_text("x")
    source = Source(tmp_path)
    examples = reader_for(source).examples()
    assert ((examples.levels > 127) == np.pad(on, 1).ravel()).all()
    assert "".join(examples.labels) == "aaaabbbb"
    assert [note.split()[0] for note in source.notes] == ["Files", "Scaled", "Inverted,"]
    (tmp_path / "b/9.png").write_bytes((tmp_path / "a/1.png").read_bytes()[:60])
    with pytest.raises(InputError, match=r"9\.png: this image is damaged"):
        read_examples(tmp_path)


def test_oversized_input_is_refused_before_it_is_read(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(InputError, match="limit of 1 GB"):
        read_examples(path)
    (path := tmp_path / "huge.pgm").write_bytes(b"P5 9000 9000 255 ")
    with pytest.raises(InputError, match="limit of 64,000,000 pixels"):
        read_examples(path)
    for name, member in (("bomb.xlsx", "xl/sheet.xml"), ("bomb.npz", "a.npy")):
        with zipfile.ZipFile(path := tmp_path / name, "w") as archive:
            archive.writestr(member, "x")
            archive.filelist[0].file_size = 2**31 + 1
        with pytest.raises(InputError, match=r"limit of \d GB"):
            read_examples(path)


@settings(max_examples=60)
@given(st.sampled_from(["m.xlsx", "m.png", "m.gif"]), st.data())
def test_mangled_workbooks_and_images_only_raise_our_own_error(folder, name, data):
    path = folder / name
    workbook(path, s=[[1, 0], [0, 1]]) if name == "m.xlsx" else Image.new("L", (9, 9)).save(path)
    content = bytearray(path.read_bytes())
    content[data.draw(st.integers(0, 10**4)) % len(content)] = data.draw(st.integers(0, 255))
    path.write_bytes(
        content[: data.draw(st.none() | st.integers(0, 10**4).map(lambda n: n % len(content)))]
    )
    with contextlib.suppress(InputError):
        assert read_anything(path) is not None
