"""Images: one file, several files, or a folder whose subfolders are the labels."""

from collections.abc import Sequence
from pathlib import Path

from simulator.deep.examples import Examples
from simulator.files.data_source import Source
from simulator.files.formats.base import PICTURE_CORRECTIONS, Reader
from simulator.files.images.decoding import is_image, read_images


class ImageReader(Reader):
    name = "an image or a directory"
    corrections = ("use", "white", *PICTURE_CORRECTIONS)

    @classmethod
    def recognises(cls, source: Source) -> bool:
        return len(source.paths) > 1 or any(map(_is_image_or_folder, source.paths))

    @classmethod
    def reads_together(cls, paths: Sequence[Path]) -> bool:
        return all(map(_is_image_or_folder, paths))

    def raw_examples(self) -> Examples:
        self.offer_corrections()
        return read_images(self.source.paths, self.options, self.source.add_note)


def _is_image_or_folder(path: Path) -> bool:
    return path.is_dir() or is_image(path)
