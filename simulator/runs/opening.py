"""Opening a bundled scene by its name, or a user's file as a scene."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from simulator.deep.examples import Dataset
from simulator.deep.stack import Stack
from simulator.errors import InputError
from simulator.files.data_source import Source
from simulator.files.error_messages import naming
from simulator.files.formats.base import PICTURE_CORRECTIONS, Content, Reader
from simulator.files.read_options import ReadOptions, Use
from simulator.files.tables.rows_with_gaps import Cues, cues_in_array
from simulator.runs.saving import read_saved
from simulator.runs.scenes import Scene, bundled_scene, bundled_scenes


class Opened(NamedTuple):
    """A source's scene, and the `content` that it was understood to hold: None for a saved
    experiment."""

    scene: Scene
    content: Content | None


def find_scene(
    name_or_path: str | Path,
    options: ReadOptions | None = None,
    report: Callable[[Source, Content], object] | None = None,
) -> Scene:
    """The bundled scene of this name, or else the scene of this file, whose reading is reported."""
    path = Path(name_or_path)
    name = str(name_or_path)
    looks_like_file = bool(path.suffix) or len(path.parts) > 1 or path.exists()
    if looks_like_file and name not in bundled_scenes():
        source = Source(path, options)
        scene, content = open_source(source)
        if content is not None and report:
            report(source, content)
        return scene
    return _with_cues(bundled_scene(name), options.cues if options else "")


def _with_cues(scene: Scene, path: str) -> Scene:
    """The scene of a Hopfield net with the cues in that file; as it is, without a path."""
    from simulator.experiments.memory.cues import rows_of
    from simulator.experiments.memory.recall import UseCues
    from simulator.experiments.memory.recall_setup import RecallSetup

    if not path:
        return scene
    timeline = scene.timeline()
    if not isinstance(setup := timeline.experiment.setup, RecallSetup):
        raise InputError("cues are for a Hopfield net's recall; open patterns with use=recall")
    cues = read_cues(Source(path), setup.memories.size)
    with naming(path):
        timeline.apply(UseCues(rows_of(cues)))
    return replace(scene, recording=timeline.recording(), origin="")


def open_source(source: Source) -> Opened:
    """Reads a source, in the way that its options say, and makes its scene."""
    from simulator.files.formats.registry import reader_for
    from simulator.runs.data_scenes import scene_of

    with naming(source.name):
        reader = reader_for(source)
        if saved := reader.saved_run():
            scene = read_saved(saved)
            if not scene.renamed:
                scene = replace(scene, title=source.title)
            return Opened(_with_cues(scene, source.options.cues), None)
        content = _stack_in(reader) or _read_content(reader, source.options.use)
        scene = scene_of(content, source.title, source.options)
        scene.experiment()  # refuse a file that is too large now, before any work is replaced
    reopens_alike = len(source.paths) == 1 and source.options == ReadOptions()
    origin = str(source.paths[0].resolve()) if reopens_alike else ""
    unsaved = source.pasted is not None
    scene = replace(scene, name=source.name, title=source.title, origin=origin, unsaved=unsaved)
    return Opened(_with_cues(scene, source.options.cues), content)


def read_data(source: Source) -> Content:
    """What the source holds, for a run that is already open. Its use is not up for correction."""
    from simulator.files.formats.registry import reader_for

    try:
        with naming(source.name):
            reader = reader_for(source)
            if reader.saved_run():
                raise InputError("expected data, but this is a saved experiment")
            return _read_content(reader, source.options.use)
    finally:
        source.corrections = tuple(name for name in source.corrections if name != "use")


def read_cues(source: Source, width: int) -> Cues:
    """The source's rows of `width` bits, which may have gaps; or its pictures, which have none."""
    from simulator.files.formats.image_format import ImageReader
    from simulator.files.formats.registry import reader_for

    with naming(source.name):
        reader = reader_for(source)
        heeded: tuple[str, ...] = ("sheet",)
        try:
            if not isinstance(reader, ImageReader):
                return reader.cues(width)
            heeded = PICTURE_CORRECTIONS
            pictures = reader.examples(bits=True)
        finally:
            source.corrections = tuple(name for name in source.corrections if name in heeded)
        if pictures.width != width:
            raise InputError(
                f"a picture has {pictures.width:,} pixels, but the net has {width:,} neurons"
            )
        return cues_in_array(pictures.levels > 0, width)


def _stack_in(reader: Reader) -> Stack | None:
    """The stack tab opens a saved model as well as data."""
    from simulator.files.arrays.stack_npz import is_model, stack_from_arrays
    from simulator.files.formats.array_format import ArrayReader

    if (
        reader.options.use == "stack"
        and isinstance(reader, ArrayReader)
        and is_model(reader.arrays)
    ):
        return stack_from_arrays(reader.arrays)
    return None


def _read_content(reader: Reader, use: Use) -> Content:
    """What the source holds, read as `use` needs it."""
    from simulator.files.held_out import with_held_out

    match use:
        case "auto":
            return reader.guess_content()
        case "search":
            return reader.problem()
        case "learning":
            return reader.patterns()
        case "stack":
            return reader.dataset()
        case "recall":
            return Dataset(reader.source.title, reader.examples(bits=True))
        case "repair":
            pictures = replace(reader.examples(bits=True), labels=None)
            return with_held_out(reader.source.title, pictures, least=12)
        case "mixture":
            return reader.points()
        case "gan":
            return reader.gan_content()
