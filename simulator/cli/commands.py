"""What each headless command does."""

import csv
import time
from argparse import Namespace
from contextlib import ExitStack

from simulator.boltzmann.annealing import anneal
from simulator.boltzmann.chain import UPDATES_PER_CALL, Sampler
from simulator.boltzmann.training import learn
from simulator.cli.reporting import Report, progress_bar
from simulator.experiments.opening import find_scene
from simulator.experiments.scenes import Scene, bundled_scenes
from simulator.experiments.timeline import Timeline
from simulator.files.network_json import format_network
from simulator.files.networks import read_problem
from simulator.files.patterns import read_patterns
from simulator.files.text import naming
from simulator.files.writing import spreadsheet_text, writing_text
from simulator.parameters import parse_settings


def list_scenes(_: Namespace) -> Report:
    scenes = bundled_scenes().values()
    return Report(
        {"scenes": [{"name": s.name, "tab": s.tab, "title": s.title} for s in scenes]},
        "\n".join(f"{s.name:<20}{s.tab:<10}{s.title}" for s in scenes),
    )


def chosen_scene(options: Namespace) -> Scene:
    """The scene or file that `run` and `shot` name, with their `--set` and `--seed`."""
    return find_scene(options.scene).varied(parse_settings(options.set), options.seed)


def run_scene(options: Namespace) -> Report:
    scene = chosen_scene(options)
    with naming(options.scene):
        timeline = Timeline(scene.experiment(), memory_budget=0)
    grain, done = options.grain or scene.grain, 0
    with ExitStack() as stack:
        trace = options.trace and csv.writer(stack.enter_context(writing_text(options.trace)))
        progress = stack.enter_context(progress_bar("Running"))
        if trace:
            trace.writerow(["step", *timeline.experiment.metrics()])
        while done < options.steps:
            for steps in timeline.stepping(grain, 1 if trace else options.steps):
                done += steps
                progress(done / options.steps)
            if trace:
                trace.writerow([done, *timeline.experiment.metrics().values()])
    metrics = timeline.experiment.metrics()
    lines = [f"{scene.title}, after {done:,} × {grain}:"]
    lines += [f"  {name.replace('_', ' ')}: {value:.6g}" for name, value in metrics.items()]
    return Report({"step": done, "metrics": metrics}, "\n".join(lines))


def sample_network(options: Namespace) -> Report:
    network = read_problem(options.network).network
    sampler = Sampler(network, seed=options.seed, rule=options.rule, order=options.order)
    total, stride = options.burn_in + options.sweeps, max(1, UPDATES_PER_CALL // network.size)
    with writing_text(options.out) as file, progress_bar("Sampling") as progress:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(spreadsheet_text, network.names))
        for first in range(0, total, stride):
            samples = sampler.sample(min(stride, total - first), options.temperature)
            writer.writerows(samples[max(0, options.burn_in - first) :].tolist())
            progress((first + stride) / total)
    return Report(
        {"sweeps": options.sweeps, "units": network.size},
        f"Wrote {options.sweeps:,} states of {network.size:,} units to {options.out}.",
    )


def anneal_network(options: Namespace) -> Report:
    problem = read_problem(options.network)
    problem = problem.as_maximization() if options.maximize else problem
    settings = {name: getattr(options, name) for name in ("rule", "order", "seed", "threads")}
    anneal(problem.network, reads=1, sweeps=1, **settings)  # compile outside the timing
    with progress_bar("Annealing") as progress:
        began = time.perf_counter()
        result = anneal(
            problem.network,
            reads=options.reads,
            sweeps=options.sweeps,
            progress=progress,
            **settings,
        )
        seconds = time.perf_counter() - began
    objectives = problem.objective(result.states)
    read = objectives.argmax() if problem.maximized else objectives.argmin()
    best, state = float(objectives[read]), result.states[read].tolist()
    hits = int((abs(objectives - best) <= 1e-9 * abs(best)).sum())
    name = "cut" if problem.kind == "cut" else "objective"
    shown = " ".join(map(str, state[:64])) + (" … (--json has all)" if len(state) > 64 else "")
    return Report(
        {"state": state, "objective": best, "objectives": objectives.tolist(), "seconds": seconds},
        f"Best {name}: {best:.10g}, in {hits} of {options.reads} reads ({seconds:.2f} s).\n"
        f"State: {shown}",
    )


def learn_patterns(options: Namespace) -> Report:
    data = read_patterns(options.data)
    given = {name: getattr(options, name) for name in ("epochs", "states")}
    settings = {name: value for name, value in given.items() if value is not None}
    with writing_text(options.out) as file, progress_bar("Learning") as progress:
        with naming(options.data):
            result = learn(data, options.hidden, seed=options.seed, progress=progress, **settings)
        file.write(format_network(result.network))
    fit = "too many units for an exact KL" if result.kl is None else f"KL = {result.kl:.4f} nats"
    return Report(
        {} if result.kl is None else {"kl": result.kl},
        f"Learned {len(data.on):,} distinct patterns of {data.width:,} bits with {options.hidden} "
        f"hidden units: {fit}. Wrote {options.out}.",
    )
