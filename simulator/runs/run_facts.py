"""What tells one run from another, as labels for curves that are shown together."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from simulator.core.snapshot import Snapshot
from simulator.experiments.search.snapshot import SearchSnapshot
from simulator.files.saved.fields import IDENTITY, Fields, Packed
from simulator.parameters import Parameters

# The keys of a packed set-up that the user can edit, by what a label calls them.
_EDITABLE = {
    "weights": ("network", "start"),
    "data": ("patterns", "data", "memories", "points", "target"),
}
_MOST_SUMMED = 1 << 22  # entries of an array; a larger one is sampled


class RunFacts(NamedTuple):
    """`settings` has the words for each setting that applies, and `checksums` a number for each
    part that can be edited."""

    title: str
    clock: str
    settings: Mapping[str, str]
    checksums: Mapping[str, int]


def setting_text(parameters: Parameters, name: str) -> str:
    """Such as "T = 3" or "Update: Metropolis"."""
    shown = parameters.shown(name)
    value = getattr(parameters, name)
    if shown.choices:
        return f"{shown.label}: {shown.choices[value]}"
    written = f"{value:.12g}" if isinstance(value, float) else str(value)
    symbol = "T" if shown.label == "Temperature" else shown.label
    return f"{symbol} = {'auto' if value in (None, '') else written}"


def facts_of(snapshot: Snapshot, title: str, checksums: Mapping[str, int]) -> RunFacts:
    parameters = snapshot.parameters
    names = filter(parameters.applies, type(parameters).model_fields)
    settings = {name: setting_text(parameters, name) for name in names}
    if isinstance(snapshot, SearchSnapshot):  # these two are set on the stage, not in the form
        if snapshot.held:
            settings["temperature"] = f"T = {snapshot.temperature:.12g}"
        clamps = (
            f"{snapshot.network.names[unit]} {'on' if snapshot.state[unit] > 0 else 'off'}"
            for unit in np.flatnonzero(snapshot.clamped)
        )
        settings["clamps"] = f"clamped: {', '.join(clamps) or 'none'}"
    return RunFacts(title, snapshot.clock, settings | {"seed": f"seed {snapshot.seed}"}, checksums)


def checksums_of(setup: Packed) -> dict[str, int]:
    return {
        part: _checksum([setup[key] for key in keys if key in setup])
        for part, keys in _EDITABLE.items()
    }


def _checksum(value: Any, so_far: int = 0) -> int:
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value) if key != IDENTITY]
    if isinstance(value, list | tuple):
        for each in value:
            so_far = _checksum(each, so_far)
        return so_far
    if isinstance(value, np.ndarray):
        return zlib.crc32(value.ravel()[:: 1 + value.size // _MOST_SUMMED].tobytes(), so_far)
    return zlib.crc32(str(value).encode(errors="replace"), so_far)


def labels_of(runs: Sequence[RunFacts], pinned: RunFacts | None = None) -> list[str]:
    """For a run and any twin, and then any `pinned` run, the facts that not all of them share."""
    words = _words_against(runs, pinned) if pinned else _differing_settings(runs)
    usual = ["this run", "twin"][: len(runs)] + ["as it was"] * bool(pinned)
    return [", ".join(own) or name for own, name in zip(words, usual, strict=True)]


def _differing_settings(runs: Sequence[RunFacts]) -> list[list[str]]:
    names = dict.fromkeys(name for run in runs for name in run.settings)
    varied = [name for name in names if len({run.settings.get(name) for run in runs}) > 1]
    return [[run.settings[name] for name in varied if name in run.settings] for run in runs]


def _words_against(runs: Sequence[RunFacts], pinned: RunFacts) -> list[list[str]]:
    now = runs[0]
    edited = [part for part, total in now.checksums.items() if pinned.checksums.get(part) != total]
    if edited and pinned.title != now.title:  # another scene, in which nearly everything differs
        return [*([now.title, *own] for own in _differing_settings(runs)), [pinned.title]]
    if "weights" in edited and pinned.settings.get("states") != now.settings.get("states"):
        edited.remove("weights")  # a change of notation converts them
    *present, past = _differing_settings([*runs, pinned])
    if edited:
        parts = " and ".join(edited)
        return [*([*own, f"edited {parts}"] for own in present), [*past, f"earlier {parts}"]]
    return [*present, [*past, f"at {pinned.clock}"] if past == present[0] else past]


def pack_facts(facts: RunFacts) -> Packed:
    return {
        "title": facts.title,
        "clock": facts.clock,
        "settings": [list(pair) for pair in facts.settings.items()],
        "checksums": [list(pair) for pair in facts.checksums.items()],
    }


def unpack_facts(saved: Fields) -> RunFacts:
    return RunFacts(
        saved.text("title"),
        saved.text("clock"),
        {pair.text(0): pair.text(1) for pair in saved.parts("settings")},
        {pair.text(0): pair.integer(1) for pair in saved.parts("checksums")},
    )
