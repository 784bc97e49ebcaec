"""The commands `sample`, `anneal` and `states`."""

import csv
import math
import time
from argparse import Namespace

from simulator.boltzmann.annealing import anneal
from simulator.boltzmann.gibbs_sampler import UPDATES_PER_CALL, Sampler
from simulator.boltzmann.problem import Problem
from simulator.boltzmann.state_table import exponential, state_table
from simulator.cli.input_files import read_input
from simulator.cli.reporting import Report, progress_bar
from simulator.errors import InputError, require_temperature
from simulator.files.error_messages import naming
from simulator.files.export.writing import (
    spreadsheet_text,
    writing_text,
)

_UNITS_PRINTED = 64


def sample_network(options: Namespace) -> Report:
    network = _read_problem(options).network
    sampler = Sampler(network, seed=options.seed, rule=options.rule, order=options.order)
    total = options.burn_in + options.sweeps
    stride = max(1, UPDATES_PER_CALL // network.size)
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
    problem = _read_problem(options)
    if options.maximize:
        problem = problem.as_maximization()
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
    winner = objectives.argmax() if problem.maximized else objectives.argmin()
    best = float(objectives[winner])
    state = result.states[winner].tolist()
    hits = int((abs(objectives - best) <= 1e-9 * abs(best)).sum())
    name = "cut" if problem.kind == "cut" else "objective"
    shown = " ".join(map(str, state[:_UNITS_PRINTED]))
    if len(state) > _UNITS_PRINTED:
        shown += " … (--json has all)"
    return Report(
        {"state": state, "objective": best, "objectives": objectives.tolist(), "seconds": seconds},
        f"Best {name}: {best:.10g}, in {hits} of {options.reads} reads ({seconds:.2f} s).\n"
        f"State: {shown}",
    )


def list_states(options: Namespace) -> Report:
    require_temperature("--temperature", options.temperature)
    if options.temperature == 0:
        raise InputError("--temperature must be above 0, since e^(−E/T) divides by it")
    network = _read_problem(options).network
    with naming(options.network):
        table = state_table(network, options.temperature)
    if not math.isfinite(table.log_z):
        raise InputError("--temperature is too near 0 for these energies: E/T overflows")
    count = len(table.energies)
    with writing_text(options.out) as file, progress_bar("Writing") as progress:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(spreadsheet_text, table.header()))
        written = 0
        for block in table.blocks():
            writer.writerows(block)
            written += len(block)
            progress(written / count)
    z = exponential(table.log_z, 10)
    return Report(
        {"log_z": table.log_z, "states": count},
        f"Z = {z if isinstance(z, str) else format(z, '.10g')} and ln Z = {table.log_z:.10g} "
        f"at T = {options.temperature:g}. Wrote {count:,} states to {options.out}.",
    )


def _read_problem(options: Namespace) -> Problem:
    """The network in a file of any network form, or in a stack's npz of one RBM."""
    return read_input(options, options.network, lambda reader: reader.problem())
