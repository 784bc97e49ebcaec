"""A scene with its run in one .bms file. docs/formats.md describes the format."""

from dataclasses import replace
from pathlib import Path

from simulator.core.checkpoints import worth_recording
from simulator.core.codec import Context
from simulator.core.events import Event, pack_event, unpack_event
from simulator.core.experiment import AnyExperiment
from simulator.core.recording import Origin, Recording
from simulator.errors import InputError
from simulator.experiments.registry import experiments_by_name
from simulator.files.export.writing import replacing
from simulator.files.saved.bms_archive import archive_of, read_archive, write_archive
from simulator.files.saved.fields import DamagedError, Fields, Packed
from simulator.files.saved.migrations import FORMAT, migrated, up_to_date
from simulator.kernels.jit import ENGINE_VERSION
from simulator.runs.results import pack_results, unpack_results
from simulator.runs.scenes import TABS, Scene, already_built

SUFFIX = ".bms"


def write_saved(scene: Scene, path: str | Path, compressed: bool = True) -> None:
    """An existing file is replaced only once the new one is whole."""
    with replacing(path) as scratch:
        fill_saved(scene, scratch, compressed)


def fill_saved(scene: Scene, path: Path, compressed: bool = True) -> None:
    """Write straight into `path`, which is a scratch file."""
    recording = scene.recording or scene.timeline().recording()
    now = recording.now
    packed = {
        "experiment": now.name,
        "version": now.codec.version,
        "scene": _pack_scene(scene),
        "results": pack_results(scene.results),
        "now": _pack_experiment(now),
        "history": _pack_history(recording),
    }
    summary = {
        "experiment": now.name,
        "title": scene.title,
        "seed": now.seed,
        "parameters": now.parameters.model_dump(),
    }
    write_archive(path, archive_of(FORMAT, packed), summary, compressed)


def read_saved(path: Path) -> Scene:
    archive = read_archive(path, FORMAT)
    try:
        scene = _unpack_file(Fields(up_to_date(archive)))
    except InputError:
        raise
    except Exception as error:  # the checksum fits, so some other program wrote it
        raise DamagedError(f"the file is damaged: its parts do not fit ({error!r:.80})") from None
    return replace(scene, name=str(path))


def _unpack_file(saved: Fields) -> Scene:
    name = saved.text("experiment")
    if name not in experiments_by_name():
        raise InputError(
            f"the experiment {name[:40]!r} is not known to this Boltzmann Studio; "
            "a newer version may have written the file"
        )
    kind = experiments_by_name()[name]
    version = saved.integer("version", least=1)
    now = _unpack_experiment(saved.part("now"), kind, version)
    recording = _unpack_history(saved.part("history"), now, version)
    scene = _unpack_scene(saved.part("scene"), recording)
    return replace(scene, results=unpack_results(saved.part("results")))


def _pack_scene(scene: Scene) -> Packed:
    return {
        "tab": scene.tab,
        "title": scene.title,
        "renamed": scene.renamed,
        "caption": scene.caption,
        "suggestion": scene.suggestion,
        "note": scene.note,
        "grain": scene.grain,
        "speed": scene.speed,
        "controls": scene.controls,
        "panels": scene.panels,
        "formula": scene.show_formula,
        "steps": scene.steps,
        "places": [[name, x, y] for name, (x, y) in scene.places.items()],
    }


def _unpack_scene(saved: Fields, recording: Recording) -> Scene:
    speed = saved.number("speed")
    if not speed >= 1:
        saved.refuse("speed", "1 or more")
    known = recording.now.parameter_type.model_fields
    return Scene(
        name="",
        tab=saved.choice("tab", TABS),
        title=saved.text("title"),
        renamed=saved.has("renamed") and saved.flag("renamed"),
        make_setup=already_built,
        caption=saved.text("caption"),
        suggestion=saved.text("suggestion"),
        note=saved.text("note"),
        grain=saved.choice("grain", recording.now.grains),
        speed=speed,
        controls=tuple(name for name in saved.each("controls", Fields.text) if name in known),
        panels=saved.each("panels", Fields.text, most=3),
        show_formula=saved.flag("formula"),
        steps=saved.integer("steps"),
        places={each.text(0): (each.number(1), each.number(2)) for each in saved.parts("places")},
        recording=recording,
    )


def _pack_experiment(experiment: AnyExperiment) -> Packed:
    packed = _pack_alone(experiment)
    if experiment.altered:
        packed["altered"] = True
    if twin := experiment.twin:
        packed["twin"] = _pack_alone(twin) | {"own_settings": twin.own_settings}
    return packed


def _pack_alone(experiment: AnyExperiment) -> Packed:
    return {
        "tick": experiment.tick,
        "seed": experiment.seed,
        "parameters": experiment.parameters.model_dump(),
        "setup": experiment.codec.pack_setup(experiment.setup),
        "state": experiment.codec.pack_state(experiment.state),
    }


def _unpack_experiment(saved: Fields, kind: type[AnyExperiment], version: int) -> AnyExperiment:
    experiment = _unpack_alone(saved, kind, version)
    if saved.has("altered") and saved.flag("altered"):
        experiment.mark_altered()
    if saved.has("twin"):
        part = saved.part("twin")
        experiment.twin = _unpack_alone(part, kind, version)
        experiment.twin.own_settings = part.each(
            "own_settings", lambda names, k: names.choice(k, kind.parameter_type.model_fields), 1
        )
    return experiment


def _unpack_alone(saved: Fields, kind: type[AnyExperiment], version: int) -> AnyExperiment:
    codec = kind.codec
    saved = saved.changed(lambda packed: migrated(kind.name, packed, version, codec.version))
    setup = codec.unpack_setup(saved.part("setup"))
    parameters = saved.parameters("parameters", kind.parameter_type)
    seed = saved.integer("seed")
    tick = saved.integer("tick")
    state = codec.unpack_state(saved.part("state"), Context(setup, parameters, seed, tick))
    return kind(setup, parameters.model_dump(), seed, resume=(tick, state))


def _pack_history(recording: Recording) -> Packed:
    now = recording.now
    kept = worth_recording(recording.checkpoints, now) - {now.tick}
    return {
        "engine": ENGINE_VERSION,
        "end": recording.end,
        "events": [
            {"tick": tick, "event": pack_event(event)}
            for tick, events in sorted(recording.events.items())
            for event in events
        ],
        "checkpoints": [_pack_experiment(recording.checkpoints[tick]) for tick in sorted(kept)],
    }


def _unpack_history(saved: Fields, now: AnyExperiment, version: int) -> Recording:
    states = [_unpack_experiment(part, type(now), version) for part in saved.parts("checkpoints")]
    checkpoints = {state.tick: state for state in (*states, now)}
    begin = min(checkpoints)
    end = saved.integer("end", least=max(checkpoints))
    events: dict[int, list[Event]] = {}
    for entry in saved.parts("events"):
        event = unpack_event(entry.part("event"), now.events)
        events.setdefault(entry.integer("tick", begin, end), []).append(event)
    return Recording(
        checkpoints,
        {tick: tuple(made) for tick, made in events.items()},
        now,
        end,
        prelude=None,
        origin=Origin(now.tick, other_engine=saved.text("engine") != ENGINE_VERSION),
        saved=dict.fromkeys(checkpoints.keys() - {begin}, False),
    )
