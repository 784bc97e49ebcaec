"""Examples, models and downloads."""

import contextlib
import gzip
import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from simulator import InputError, as_examples, read_examples, read_model, train_stack, write_stack
from simulator.files import download
from simulator.files.arrays.stack_npz import arrays_of
from simulator.runs.opening import find_scene
from tests.support import SAMPLES, idx_bytes, read_anything

PICTURES = np.arange(24, dtype=np.uint8).reshape(4, 2, 3) * 11


def saved(save, *parts, **named):
    buffer = io.BytesIO()
    save(buffer, *parts, **named)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def file_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def file_of(content, name="data"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return file_of


@given(arrays(np.uint8, array_shapes(min_dims=3, max_dims=3, min_side=2)))
def test_every_form_gives_the_same_examples(file_of, pictures):
    pictures[0, 0, 0], pictures[pictures == 1] = 255, 0
    table = pictures.reshape(len(pictures), -1)
    header = ";".join(f"p{k}" for k in range(table.shape[1]))
    for content in (
        idx_bytes(pictures),
        gzip.compress(idx_bytes(pictures)),
        saved(np.save, np.asfortranarray(pictures)),
        saved(np.save, table / 255),
        saved(np.savez_compressed, x_train=table.astype(">i4"), x_test=table[:1]),
        "\r\n".join([header, *(";".join(map(str, row)) for row in table)]),
    ):
        assert np.array_equal(read_examples(file_of(content)).levels, table)


@pytest.mark.parametrize(
    "labels",
    [
        idx_bytes([7, 10, 7, 2]),
        saved(np.save, [7.0, 10, 7, 2]),
        "7\n10\n7\n2",
        "digit\n7\n10\n7\n2\n",
        "7,10,7,2",
        '"7.0"\n"1E+01"\n"7"\n"2"',
        "id,label\n1,7\n2,10\n3,7\n4,2",
    ],
    ids=range(7),
)
def test_every_form_gives_the_same_labels(file_of, labels):
    examples = read_examples(file_of(idx_bytes(PICTURES)), file_of(labels, "labels"))
    assert (examples.labels.tolist(), examples.classes) == (["7", "10", "7", "2"], ("2", "7", "10"))
    assert examples.shape == (2, 3)


def test_a_label_column_is_kept_apart(file_of):
    examples = read_examples(file_of("a,Label,b\n-1,cat,1\n1,dog,1\n"))
    assert (examples.levels.tolist(), examples.classes) == ([[0, 255], [255, 255]], ("cat", "dog"))


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (idx_bytes(PICTURES)[:-1], "cut short"),
        (idx_bytes(PICTURES) + b"x", "more values"),
        (gzip.compress(idx_bytes(PICTURES))[:-12], "damaged"),
        (b"\0\0\x08\x03" + b"\x7f\xff\xff\xff" * 3, "exceed the limit"),
        (idx_bytes([1, 2, 3]), "such as labels"),
        (saved(np.save, np.array([[{}]], object)), "never pickled"),
        (saved(np.save, [[0.5, np.nan]]), "row 1, column 2"),
        (saved(np.savez, a=PICTURES, b=PICTURES), "found 'a', 'b'"),
        ("0,1,0\n1,2,0\n", "line 2, column 2: the largest value is 2"),
        ("1,1,0\n1,90,0\n", "line 2, column 2: the largest value is 90"),
        ("0,100\n300,7\n", "line 2, column 1"),
        ("label,a,b\n1,0,1\n,1,1\n", "line 3: the label is missing"),
    ],
    ids=range(12),
)
def test_bad_examples_are_explained(file_of, content, complaint):
    with pytest.raises(InputError, match=f"data: .*{complaint}"):
        read_examples(file_of(content))


def test_the_wrong_number_of_labels_is_explained(file_of):
    with pytest.raises(InputError, match="labels: there are 4 examples but 2 labels"):
        read_examples(file_of(idx_bytes(PICTURES)), file_of("1\n2\n", "labels"))


def test_an_idx_file_opens_with_the_labels_and_test_set_beside_it(file_of):
    parts = (PICTURES, [0, 1, 0, 1], PICTURES[2:], [1, 0])
    paths = [
        file_of(gzip.compress(idx_bytes(p)), n) for p, n in zip(parts, download.FILES, strict=True)
    ]
    data = read_anything(paths[0])
    assert (len(data.train), data.train.classes, data.test.labels.tolist()) == (
        4,
        ("0", "1"),
        ["1", "0"],
    )


@pytest.mark.parametrize("plan", [{}, {"labels": "joined"}, {"then": "machine"}])
def test_a_stack_comes_back_as_it_was_saved(tmp_path, plan):
    examples = as_examples(PICTURES, ["=a", "b", "=a", "b"])
    stack = train_stack(examples, [3, 2], epochs=2, tuning_epochs=2, **plan)
    write_stack(stack, tmp_path / "model.npz")
    np.testing.assert_equal(arrays_of(read_model(tmp_path / "model.npz")), arrays_of(stack))
    opened = find_scene(str(tmp_path / "model.npz")).experiment()
    assert [rbm.weights.tolist() for rbm in opened.snapshot().stack.layers] == [
        rbm.weights.tolist() for rbm in stack.layers
    ]
    assert opened.snapshot().data.train.shape == (2, 3)
    with np.load(tmp_path / "model.npz") as file:
        assert [file[name].shape for name in ("format", "W0", "a1", "b1")] == [
            (),
            (6, 3),
            (3,),
            (2,),
        ]


def test_examples_of_one_class_train_without_fine_tuning():
    assert train_stack(as_examples(PICTURES, [3] * 4), 2, epochs=1).classifier is None


def test_format_1_still_opens():
    stack = read_model(SAMPLES / "stack-format-1.npz")
    assert (stack.sizes, stack.shape, stack.joined, stack.machine.visible) == (
        (4, 3, 2),
        (2, 2),
        True,
        6,
    )
    assert stack.layers[1].weights[:, 1].tolist() == [0.125, 0.375, 0.625, -1, 1]
    assert find_scene(str(SAMPLES / "stack-format-1.npz")).experiment().snapshot().stack.joined
    assert stack.classify([[1, 1, 0, 0], [0, 0, 1, 1]]).tolist() == ["top", "bottom"]


BARE = {"W": np.ones((3, 2)), "a": np.zeros((1, 3)), "b": np.zeros(2)}


@pytest.mark.parametrize(
    ("contents", "complaint"),
    [
        (BARE | {"format": 2}, "format 2 is not known"),
        (BARE | {"b": np.zeros(3)}, "b needs 2 numbers"),
        (BARE | {"shape": [5, 5]}, "does not fit"),
        ({"W0": BARE["W"], "a0": BARE["a"]}, "b0 is missing"),
        ({f"{k}{n}": v for k, v in BARE.items() for n in "01"}, "W1 has 3 rows, but W0 has 2"),
        ({"x": [1]}, "this has 'x'"),
    ],
)
def test_bad_models_are_explained(file_of, contents, complaint):
    assert read_model(file_of(saved(np.savez, **BARE))).sizes == (3, 2)
    with pytest.raises(InputError, match=complaint):
        read_model(file_of(saved(np.savez, **contents)))


def test_an_archive_that_would_fill_memory_is_refused_unread(file_of):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("W.npy", b"")
        archive.infolist()[0].file_size = 2**31 + 1
    with pytest.raises(InputError, match="larger than the limit"):
        read_model(file_of(buffer.getvalue()))


@given(st.data())
def test_mangled_files_only_raise_our_error(file_of, data):
    model = (SAMPLES / "stack-format-1.npz").read_bytes()
    for whole in (
        model,
        saved(np.save, PICTURES),
        idx_bytes(PICTURES),
        gzip.compress(idx_bytes(PICTURES), mtime=0),
    ):
        content = bytearray(whole[: len(whole) - data.draw(st.sampled_from([0, 0, 0, 1, 20]))])
        for place in data.draw(st.lists(st.integers(0, len(content) - 1), max_size=3)):
            content[place] = data.draw(st.integers(0, 255))
        for reader in (read_anything, read_examples, read_model):
            with contextlib.suppress(InputError):
                reader(file_of(bytes(content)))


def test_a_download_is_checked_reported_and_kept(server):
    seen = []
    data = download.fetch(server.source, seen.append)
    assert (len(data.train), data.test.labels[:2].tolist()) == (300, ["hat", "shoe"])
    assert seen == sorted(seen)
    assert 0 < seen[0] < 0.5 < seen[-1] == pytest.approx(1)
    server.files.clear()
    assert len(download.fetch(server.source, seen.append).train) == 300


def test_a_cancelled_or_damaged_download_leaves_nothing(server):
    with pytest.raises(ZeroDivisionError):
        download.fetch(server.source, lambda _: 1 / 0)
    server.files[download.FILES[0]] += b"!"
    with pytest.raises(InputError, match="checksum is wrong"):
        download.fetch(server.source, float)
    assert list(download.cache_folder(server.source).iterdir()) == []


def test_being_offline_is_explained(server):
    server.stop()
    with pytest.raises(InputError, match=r"offline\? The bundled digits need no connection"):
        download.fetch(server.source, float)
