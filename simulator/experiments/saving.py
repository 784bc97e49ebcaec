"""A whole experiment in one .bms file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from simulator.errors import InputError
from simulator.experiments.records import Packer, Unpacker
from simulator.experiments.scenes import Scene, Tab, already_built
from simulator.experiments.timeline import Recording
from simulator.files.archive import read_archive, write_archive
from simulator.files.writing import replacing

FORMAT, SUFFIX = 1, ".bms"


class _Setting(BaseModel):
    """The fields of a scene that are saved beside its recording."""

    model_config = ConfigDict(defer_build=True)

    tab: Tab
    title: str
    caption: str
    suggestion: str
    note: str
    grain: str
    speed: float = Field(ge=1)
    controls: tuple[str, ...]
    panels: tuple[str, ...] = Field(max_length=3)
    working: bool
    steps: int = Field(ge=0)
    places: dict[str, tuple[float, float]]


def write_saved(scene: Scene, path: str | Path) -> None:
    """An existing file is replaced only once the new one is whole."""
    with replacing(path) as scratch:
        fill_saved(scene, scratch)


def fill_saved(scene: Scene, path: Path) -> None:
    recording, packer = scene.recording or scene.timeline().recording(), Packer()
    state = {
        "scene": packer.pack({name: getattr(scene, name) for name in _Setting.model_fields}),
        "recording": packer.pack(replace(recording, prelude=None)),
        "records": packer.records,
    }
    now = recording.now
    summary = {"title": scene.title, "seed": now.seed, "parameters": now.parameters.model_dump()}
    write_archive(path, {"format": FORMAT, **summary}, state, packer.arrays)


def read_saved(path: Path) -> Scene:
    _, state, arrays = read_archive(path, FORMAT)
    try:
        scene = _scene_in(state, Unpacker(state["records"], arrays))
    except InputError:
        raise
    except Exception as error:  # the checksum fits, so some other program wrote it
        raise InputError(f"the file is damaged: its parts do not fit ({error!r:.80})") from None
    return replace(scene, name=str(path))


def _scene_in(state: dict[str, Any], unpacker: Unpacker) -> Scene:
    setting = dict(_Setting.model_validate(unpacker.unpack(state["scene"])))
    recording: Recording = unpacker.unpack(state["recording"])
    now = recording.now
    if (
        setting["grain"] not in now.grains
        or not 0 == recording.start.tick <= now.tick <= recording.end
    ):
        raise ValueError("the timeline")
    known = type(now.parameters).model_fields
    setting["controls"] = tuple(name for name in setting["controls"] if name in known)
    return Scene(name="", subject=already_built, recording=recording, **setting)
