"""Fetching MNIST and Fashion-MNIST once, into the user's cache."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import platformdirs

from simulator.arrays import frozen
from simulator.deep.examples import Dataset, Examples
from simulator.errors import InputError
from simulator.files.read_functions import read_examples

FILES = tuple(
    f"{part}-{kind}-ubyte.gz"
    for part in ("train", "t10k")
    for kind in ("images-idx3", "labels-idx1")
)
_TIMEOUT_SECONDS = 15


@dataclass(frozen=True)
class RemoteDataset:
    """A data set in MNIST's four IDX files, and where to get it."""

    title: str
    mirrors: tuple[str, ...]
    checksums: tuple[str, ...]  # the published MD5 of each of FILES
    megabytes: float
    class_names: tuple[str, ...] = ()


SOURCES: Mapping[str, RemoteDataset] = {
    "mnist": RemoteDataset(
        "MNIST",
        (
            "https://storage.googleapis.com/cvdf-datasets/mnist/",
            "https://ossci-datasets.s3.amazonaws.com/mnist/",
        ),
        (
            "f68b3c2dcbeaaa9fbdd348bbdeb94873",
            "d53e105ee54ea40749a09fcbcd1e9432",
            "9fb629c4189551a2d022fa330f9573f3",
            "ec29112dd5afa0611ce80d1b7f02629c",
        ),
        11.6,
    ),
    "fashion": RemoteDataset(
        "Fashion-MNIST",
        (
            "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/",
            "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",
        ),
        (
            "8d4fb7e6c68d591d4c3dfef9ec88bf0d",
            "25c81989df183df01b3e8a0aad5dffbe",
            "bef4ecab320f06d8554ea6380940ec79",
            "bb300cfdad3c16e7a12a480ee83cd310",
        ),
        30.9,
        (
            "T-shirt",
            "trouser",
            "pullover",
            "dress",
            "coat",
            "sandal",
            "shirt",
            "sneaker",
            "bag",
            "boot",
        ),
    ),
}


class _ProgressAdapter:
    """The part of a progress bar that pooch uses, for the files of one source."""

    def __init__(self, report: Callable[[int], object]) -> None:
        self._report = report
        self.earlier_bytes = 0
        self.received = 0
        self.total = 0  # of the present file, if the server says

    def update(self, count: int) -> None:
        self.received = min(self.received + count, self.total or 1 << 40)
        self._report(self.earlier_bytes + self.received)

    def reset(self) -> None:
        """pooch rewinds a finished bar only to fill it again."""

    def close(self) -> None:
        pass


def cache_folder(source: RemoteDataset) -> Path:
    return platformdirs.user_cache_path("boltzmann-studio") / source.title


def fetch(source: RemoteDataset, progress: Callable[[float], object]) -> Dataset:
    """Downloads and reads a data set. Files that are cached and whole are not fetched again. To
    cancel, raise from `progress`: nothing partial is kept."""
    folder = cache_folder(source)
    meter = _ProgressAdapter(lambda n: progress(n / source.megabytes / 1e6))
    paths = []
    for name, checksum in zip(FILES, source.checksums, strict=True):
        paths.append(_fetch_file(source, name, checksum, folder, meter))
        meter.earlier_bytes += paths[-1].stat().st_size
    train_images, train_labels, test_images, test_labels = paths
    train = _with_class_names(read_examples(train_images, train_labels), source)
    test = _with_class_names(read_examples(test_images, test_labels), source)
    return Dataset(source.title, train, test)


def _fetch_file(
    source: RemoteDataset, name: str, checksum: str, folder: Path, meter: _ProgressAdapter
) -> Path:
    """The path of one file in the cache, from the first mirror that has it whole."""
    import pooch  # slow to import, and seldom needed
    import requests

    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(meter, chunk_size=1 << 15, timeout=_TIMEOUT_SECONDS)
    for mirror in source.mirrors:
        meter.received = 0
        try:
            return Path(
                pooch.retrieve(mirror + name, f"md5:{checksum}", name, folder, None, downloader)
            )
        except requests.HTTPError as error:
            cause = f"the server refused {name} ({str(error)[:3]})"
        except requests.RequestException:
            cause = "the server cannot be reached; is this computer offline?"
        except ValueError:
            cause = f"{name} arrived damaged (its checksum is wrong)"
        except OSError as error:
            raise InputError(f"{source.title} cannot be kept in {folder}: {error}") from None
    raise InputError(
        f"{source.title} was not downloaded: {cause}{'' if cause.endswith('?') else '.'} "
        "The bundled digits need no connection, and File > Open reads IDX files."
    )


def _with_class_names(examples: Examples, source: RemoteDataset) -> Examples:
    if not source.class_names or examples.labels is None:
        return examples
    return replace(
        examples, labels=frozen(np.array(source.class_names)[examples.labels.astype(int)])
    )
