"""The command `learn`."""

from argparse import Namespace

from simulator.boltzmann.learn_to_end import learn
from simulator.cli.input_files import open_input
from simulator.cli.reporting import Report, progress_bar
from simulator.files.error_messages import naming
from simulator.files.export.writing import (
    writing_text,
)
from simulator.files.networks.network_json import format_network


def learn_patterns(options: Namespace) -> Report:
    with open_input(options, options.data) as reader:
        data = reader.patterns()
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
