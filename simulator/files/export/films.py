"""Frames, kept compressed in memory and written as a GIF or an MP4."""

from __future__ import annotations

import importlib.util
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from simulator.errors import InputError
from simulator.files.progress import report

if TYPE_CHECKING:
    from PIL import Image

FRAME_RATE = 10
MOST_FRAMES = 60 * FRAME_RATE
_WIDEST_GIF = 960
_LAST_FRAME_MILLISECONDS = 1500


def require_video() -> None:
    """Raises InputError unless the extra that writes MP4 is installed."""
    if importlib.util.find_spec("av") is None:
        raise InputError('MP4 needs an extra: pip install ".[video]" in the clone. GIF does not.')


class Film:
    """A sequence of frames. Every frame is scaled to the size of the first."""

    def __init__(self) -> None:
        self._frames: list[tuple[tuple[int, int], bytes]] = []

    def __len__(self) -> int:
        return len(self._frames)

    def add(self, size: tuple[int, int], rgbx: bytes) -> None:
        self._frames.append((size, zlib.compress(rgbx, 1)))

    def _image(self, index: int, size: tuple[int, int]) -> Image.Image:
        from PIL import Image

        frame_size, compressed = self._frames[index]
        image = Image.frombytes("RGB", frame_size, zlib.decompress(compressed), "raw", "RGBX")
        return image.resize(size, Image.Resampling.LANCZOS)

    def _images(self, size: tuple[int, int]) -> Iterator[Image.Image]:
        for index in range(len(self)):
            report(index / len(self))
            yield self._image(index, size)

    def write(self, path: Path) -> None:
        """Writes an MP4 if the suffix says so, and otherwise a GIF."""
        if path.suffix.lower() == ".mp4":
            self._write_mp4(path)
        else:
            self._write_gif(path)

    def _write_gif(self, path: Path) -> None:
        """Writes with one palette for all frames, so that nothing flickers."""
        from PIL import Image

        width, height = self._frames[0][0]
        size = min(width, _WIDEST_GIF), round(height * min(1, _WIDEST_GIF / width))
        samples = Image.new("RGB", (size[0], 4 * size[1]))
        for k in range(4):
            samples.paste(self._image(k * (len(self) - 1) // 3, size), (0, k * size[1]))
        palette = samples.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
        frames = (i.quantize(palette=palette, dither=Image.Dither.NONE) for i in self._images(size))
        durations = [1000 // FRAME_RATE] * (len(self) - 1) + [_LAST_FRAME_MILLISECONDS]
        first = next(frames)
        first.save(path, "GIF", save_all=True, append_images=frames, duration=durations, loop=0)

    def _write_mp4(self, path: Path) -> None:
        require_video()
        import av

        width, height = (side // 2 * 2 for side in self._frames[0][0])
        with path.open("wb") as file, av.open(file, "w", format="mp4") as container:
            stream = container.add_stream("h264", rate=FRAME_RATE)
            stream.width = width
            stream.height = height
            stream.pix_fmt = "yuv420p"
            for image in self._images((width, height)):
                container.mux(stream.encode(av.VideoFrame.from_image(image)))  # type: ignore[no-untyped-call]
            container.mux(stream.encode())
