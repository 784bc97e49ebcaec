"""The commands `scenes`, `run` and `sweep`."""

import csv
import math
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from os.path import realpath

from simulator.cli.input_files import read_options_of, report_reading
from simulator.cli.reporting import Report, progress_bar
from simulator.core.timeline import Timeline
from simulator.errors import InputError
from simulator.files.error_messages import naming
from simulator.files.export.writing import (
    WriteError,
    as_cells,
    replacing,
    writing_text,
)
from simulator.files.progress import listening
from simulator.parameters import parse_settings
from simulator.runs.opening import find_scene
from simulator.runs.saving import fill_saved
from simulator.runs.scenes import Scene, bundled_scenes
from simulator.runs.sweeps import parse_values, sweeping
from simulator.runs.tracing import Tracer


def list_scenes(_: Namespace) -> Report:
    scenes = bundled_scenes().values()
    name_width = max(len(scene.name) for scene in scenes)
    tab_width = max(len(scene.tab) for scene in scenes)
    return Report(
        {"scenes": [{"name": s.name, "tab": s.tab, "title": s.title} for s in scenes]},
        "\n".join(f"{s.name:<{name_width}}  {s.tab:<{tab_width}}  {s.title}" for s in scenes),
    )


def chosen_scene(options: Namespace) -> Scene:
    """The scene or file that a command names, with its `--read`, `--set` and `--seed`."""
    with progress_bar("Reading") as progress, listening(progress):
        scene = find_scene(
            options.scene, read_options_of(options), partial(report_reading, options)
        )
    with naming(options.scene):
        return scene.varied(parse_settings(options.set), options.seed)


def run_scene(options: Namespace) -> Report:
    scene = chosen_scene(options)
    with naming(options.scene):
        # Checkpoints are of use only to whoever steps back in the saved file.
        timeline = scene.timeline() if options.save else scene.timeline(memory_budget=0)
    grain = options.grain or scene.grain
    steps_made = _run_and_write(options, scene, timeline, grain)
    done = scene.steps + steps_made
    options.notes += timeline.notes
    metrics = timeline.experiment.metrics()
    if twin := timeline.experiment.twin:
        metrics |= {f"twin_{name}": value for name, value in twin.metrics().items()}
    lines = [f"{scene.title}, after {done:,} × {grain}:"]
    lines += [f"  {name.replace('_', ' ')}: {value:.6g}" for name, value in metrics.items()]
    return Report({"step": done, "metrics": metrics}, "\n".join(lines))


def _run_and_write(options: Namespace, scene: Scene, timeline: Timeline, grain: str) -> int:
    """Runs the steps, writes any trace and saved file, and returns the number of steps made. Once
    the run has begun, neither file's failure costs the other."""
    if options.save and options.trace and realpath(options.save) == realpath(options.trace):
        raise InputError(f"{options.save}: --save and --trace need a file each")
    done = 0
    failures: list[WriteError] = []
    with ExitStack() as saving, ExitStack() as tracing, progress_bar("Running") as progress:
        saved = options.save and saving.enter_context(replacing(options.save))
        trace = options.trace and csv.writer(tracing.enter_context(writing_text(options.trace)))

        def advance(count: int) -> None:
            nonlocal done
            for steps in timeline.stepping(grain, count):
                done += steps
                progress(done / options.steps)

        if trace:
            with _collecting(failures), tracing:
                tracer = Tracer(timeline.experiment, grain)
                trace.writerow(tracer.header)
                while done < options.steps:
                    advance(1)
                    trace.writerow(as_cells(tracer.row(scene.steps + done, timeline.stepped_to)))
        while done < options.steps and (saved or not failures):
            advance(options.steps - done)
        if saved:
            with _collecting(failures), saving:
                steps = scene.steps + done
                fill_saved(replace(scene, recording=timeline.recording(), steps=steps), saved)
    if failures:
        raise WriteError("\n".join(map(str, failures)))
    return done


@contextmanager
def _collecting(failures: list[WriteError]) -> Iterator[None]:
    try:
        yield
    except WriteError as error:
        failures.append(error)


def sweep_scene(options: Namespace) -> Report:
    scene = chosen_scene(options)
    name, _, values = options.vary.partition("=")
    start = scene.experiment()
    grain = options.grain or scene.grain
    work = sweeping(start, name.strip(), parse_values(values), options.seeds, grain, options.steps)
    with ExitStack() as stack:
        out = options.out and csv.writer(stack.enter_context(writing_text(options.out)))
        progress = stack.enter_context(progress_bar("Sweeping"))
        for sweep in filter(None, work):
            progress(len(sweep.finished) / sweep.planned)
        if out:
            out.writerows(map(as_cells, sweep.table()))
    lines = [f"{scene.title}: mean ± standard deviation over {options.seeds} seeds"]
    for metric in sweep.metrics:
        rows = zip(sweep.values, sweep.summary(metric), sweep.errors(metric), strict=True)
        lines.append(metric)
        lines += [f"  {name} = {value}: {_mean(m, sd, error)}" for value, (m, sd), error in rows]
    options.notes += sweep.warnings
    runs = [
        {"value": sweep.values[r.place], "seed": r.seed, "metrics": r.metrics}
        for r in sweep.outcomes
    ]
    return Report({"runs": runs, "warnings": sweep.warnings}, "\n".join(lines))


def _mean(mean: float, deviation: float, error: float) -> str:
    if math.isnan(mean):
        return "no result"
    if math.isnan(error):
        return f"{mean:.4g} (one run)"
    return f"{mean:.4g} ± {deviation:.2g} (standard error {error:.2g})"
