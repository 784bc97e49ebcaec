"""The command `learn`."""

import warnings
from argparse import Namespace
from typing import Any

from simulator.boltzmann.learn_to_end import learn
from simulator.boltzmann.learning_parameters import LearningParameters
from simulator.boltzmann.network import Network
from simulator.cli.input_files import read_input, read_model_input
from simulator.cli.reporting import Report, progress_bar
from simulator.deep.stack import network_of
from simulator.errors import InputError
from simulator.files.error_messages import naming
from simulator.files.export.writing import (
    writing_text,
)
from simulator.files.formats.coded_table import coded_by
from simulator.files.networks.network_json import format_network
from simulator.parameters import parse_settings


def _settings(options: Namespace) -> dict[str, Any]:
    """Those of `--set` and of the flags that stand for one, as checked values."""
    with naming("--set"):
        given = {key: text for key, text in parse_settings(options.set).items() if text is not None}
        settings = LearningParameters.checked(given).model_dump(include=set(given))
    for name in ("hidden", "epochs", "states"):
        value = getattr(options, name)
        if value is not None and settings.setdefault(name, value) != value:
            raise InputError(f"--{name} {value} disagrees with --set {name}={given[name]}")
    if "hidden" not in settings and options.start is None:
        raise InputError("give --hidden, the number of hidden units, or --start with a network")
    return settings


def learn_patterns(options: Namespace) -> Report:
    settings = _settings(options)
    start = None
    if options.start is not None:
        model = read_model_input(options, options.start)
        with naming(options.start):
            start = model if isinstance(model, Network) else network_of(model)
    coding = start.coding if start else None
    data = read_input(options, options.data, lambda reader: coded_by(reader, coding).patterns())
    with writing_text(options.out) as file, progress_bar("Learning") as progress:
        with naming(options.data), warnings.catch_warnings(record=True) as remarks:
            warnings.simplefilter("always", UserWarning)
            result = learn(data, seed=options.seed, progress=progress, start=start, **settings)
        file.write(format_network(result.network))
    options.notes += [str(remark.message) for remark in remarks]
    hidden = result.network.size - result.network.visible
    fit = "too many units for an exact KL" if result.kl is None else f"KL = {result.kl:.4f} nats"
    outcome = result.outcome
    assert outcome
    fields: dict[str, Any] = {} if result.kl is None else {"kl": result.kl}
    return Report(
        fields | {"outcome": outcome.kind, "evidence": outcome.evidence, "advice": outcome.advice},
        f"Learned {len(data.on):,} distinct patterns of {data.width:,} bits with {hidden} "
        f"hidden units: {fit}. Wrote {options.out}.\n{outcome}",
    )
