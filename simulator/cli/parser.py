"""The command line's grammar. It imports none of the engine, so that `--help` is instant."""

import argparse
import re
from collections.abc import Callable, Sequence
from typing import NoReturn

from simulator.cli import engine_values
from simulator.errors import InputError
from simulator.version import VERSION

PROGRAM = "boltzmann-studio"
_NETWORK_HELP = "network JSON, a weight matrix, or a G-set, .qubo, .sparse or .coo file"
_DATA_HELP = "examples, one a row: CSV, text, xlsx, npy, npz, IDX, or a folder of images"
_COMMANDS = {
    "scenes": "list the bundled scenes",
    "run": "advance a scene at full speed and report its numbers",
    "sweep": "run a scene at several values of one parameter, with several seeds",
    "shot": "save the whole window as a picture or a film",
    "handout": "write a lesson as a PDF, to print or as it is projected",
    "sample": "draw states from a network's distribution",
    "states": "list every state of a network, with its energy and probability",
    "anneal": "search for a network's best state",
    "learn": "train a fully connected machine on patterns",
    "stack": "train RBMs one on another; with labels, fine-tune them",
    "score": "measure a model's log-likelihood on some examples",
    "classify": "label rows with a stack that was trained with labels",
    "complete": "fill the gaps in rows with their likeliest values",
    "gan": "train a GAN on points or pictures, and write new ones",
    "generate": "write new samples from a saved GAN, stack or network",
    "prepare": "compile every kernel now, so that no first use has to wait",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see '{self.prog} --help')")


def _at_least(least: int) -> Callable[[str], int]:
    """An argparse type for whole numbers from `least` up."""

    def whole_number(text: str) -> int:
        if not re.fullmatch(r"\d{1,18}", text, re.ASCII) or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {least} or more")
        return int(text)

    return whole_number


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{3,4})[x×](\d{3,4})", text)
    if not match or not (1024 <= int(match[1]) <= 7680 and 520 <= int(match[2]) <= 4320):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size from 1024x520 to 7680x4320")
    return int(match[1]), int(match[2])


def _span(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,4})(?:-(\d{1,4}))?", text, re.ASCII)
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
        raise argparse.ArgumentTypeError(f"{text!r} is not a step or a range such as 3-7")
    return int(match[1]), int(match[2] or match[1])


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The parsed arguments. `command` is None when the window is to open; otherwise `perform`
    names the function that carries it out, as "module:function"."""
    if arguments and arguments[0] in _COMMANDS:
        return _command_parser(arguments[0]).parse_args(arguments[1:])
    listing = "\n".join(f"  {name:<10}{purpose}" for name, purpose in _COMMANDS.items())
    parser = _Parser(
        prog=PROGRAM,
        description="Open the Boltzmann Studio window.",
        epilog=f"commands, which need no display (each has --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "file", nargs="?", metavar="FILE", help="a saved experiment, a network, a model or data"
    )
    start.add_argument("--scene", metavar="NAME", help="a bundled scene to open on")
    start.add_argument("--lesson", metavar="NAME", help="tour, lecture-a, lecture-b, or a file")
    parser.add_argument("--present", action="store_true", help="start in full screen")
    parser.add_argument("--theme", choices=("light", "dark"), help="default: the last one used")
    _add_corrections(parser)
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {VERSION}")
    parser.set_defaults(command=None, perform="gui.app:open_window")
    return parser.parse_args(arguments)


def _command_parser(name: str) -> _Parser:
    parser = _Parser(prog=f"{PROGRAM} {name}", description=_COMMANDS[name], allow_abbrev=False)
    parser.set_defaults(command=name, program=PROGRAM, notes=[])
    _DEFINITIONS[name](parser)
    if name not in ("scenes", "handout", "prepare"):
        _add_corrections(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def _add_corrections(parser: _Parser) -> None:
    meaning = f"say how to read the input: {', '.join(engine_values.READ_KEYS)}"
    parser.add_argument("--read", action="append", default=[], metavar="KEY=VALUE", help=meaning)


def _add_seed(parser: _Parser) -> None:
    parser.add_argument("--seed", type=_at_least(0), default=0, help="default: 0")


def _add_dynamics(parser: _Parser, rule: str) -> None:
    parser.add_argument(
        "--rule", choices=engine_values.RULES, default=rule, help=f"default: {rule}"
    )
    parser.add_argument(
        "--order", choices=engine_values.ORDERS, default="sequential", help="default: sequential"
    )
    _add_seed(parser)


def _add_settings(parser: _Parser) -> None:
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change a parameter"
    )


def _add_scene(parser: _Parser, steps_required: bool) -> None:
    parser.add_argument("scene", metavar="SCENE", help="a scene's name, or a file to open")
    parser.add_argument(
        "--steps", type=_at_least(0), required=steps_required, default=0, help="steps to advance"
    )
    parser.add_argument("--grain", help="what one step is; default: the scene's")
    _add_settings(parser)
    parser.add_argument("--seed", type=_at_least(0), help="default: the scene's")


def _define_scenes(parser: _Parser) -> None:
    parser.set_defaults(perform="simulator.cli.scene_commands:list_scenes")


def _define_run(parser: _Parser) -> None:
    _add_scene(parser, steps_required=True)
    parser.add_argument("--trace", metavar="CSV", help="write the numbers after every step")
    parser.add_argument("--save", metavar="SAVED", help="write the whole experiment, as .bms")
    parser.set_defaults(perform="simulator.cli.scene_commands:run_scene")


def _define_sweep(parser: _Parser) -> None:
    _add_scene(parser, steps_required=False)
    add = parser.add_argument
    add("--vary", required=True, metavar="KEY=A,B,...", help="the parameter and its values")
    add("--seeds", type=_at_least(1), default=5, metavar="N", help="runs of each; default: 5")
    add("--out", metavar="CSV", help="write a row for each run")
    parser.set_defaults(perform="simulator.cli.scene_commands:sweep_scene")


def _define_shot(parser: _Parser) -> None:
    _add_scene(parser, steps_required=False)
    parser.add_argument(
        "--out", required=True, metavar="PNG", help="or an svg, pdf, gif or mp4 file"
    )
    parser.add_argument("--frames", type=_at_least(2), default=40, help="of a film; default: 40")
    parser.add_argument("--present", action="store_true", help="as it looks when presenting")
    parser.add_argument("--size", type=_size, default=(1280, 720), help="default: 1280x720")
    parser.add_argument("--theme", choices=("light", "dark"), default="light")
    parser.set_defaults(perform="gui.app:take_shot")


def _define_handout(parser: _Parser) -> None:
    add = parser.add_argument
    add("lesson", metavar="LESSON", help="tour, lecture-a, lecture-b, a lesson's file or a PDF")
    add("--out", required=True, metavar="PDF")
    add("--slides", action="store_true", help="a 16:9 page for each click, as it is projected")
    add("--answers", action="store_true", help="with the model's answers; slides always show them")
    add("--only", type=_span, metavar="FIRST-LAST", help="these steps; default: all")
    add("--theme", choices=("light", "dark"), default="light", help="of slides; default: light")
    parser.set_defaults(perform="gui.handout:write_handout")


def _define_sample(parser: _Parser) -> None:
    parser.add_argument("network", metavar="NETWORK", help=_NETWORK_HELP)
    parser.add_argument("--sweeps", type=_at_least(1), required=True, help="states to write")
    parser.add_argument("--out", required=True, metavar="CSV", help="one state a row")
    parser.add_argument("--temperature", type=float, default=1.0, metavar="T", help="default: 1")
    parser.add_argument(
        "--burn-in",
        type=_at_least(0),
        default=100,
        metavar="N",
        help="sweeps dropped; default: 100",
    )
    _add_dynamics(parser, "gibbs")
    parser.set_defaults(perform="simulator.cli.network_commands:sample_network")


def _define_states(parser: _Parser) -> None:
    parser.add_argument("network", metavar="NETWORK", help=_NETWORK_HELP)
    parser.add_argument("--out", required=True, metavar="CSV", help="one state a row")
    parser.add_argument("--temperature", type=float, default=1.0, metavar="T", help="default: 1")
    _add_seed(parser)  # nothing is random here, but every command takes one
    parser.set_defaults(perform="simulator.cli.network_commands:list_states")


def _define_anneal(parser: _Parser) -> None:
    parser.add_argument("network", metavar="NETWORK", help=_NETWORK_HELP)
    for flag, default, meaning in (
        ("--reads", engine_values.READS, "independent runs"),
        ("--sweeps", engine_values.SWEEPS, "sweeps in each run"),
    ):
        parser.add_argument(
            flag, type=_at_least(1), default=default, help=f"{meaning}; default: {default}"
        )
    parser.add_argument("--maximize", action="store_true", help="seek the largest objective")
    parser.add_argument("--threads", type=_at_least(1), help="default: one for each core")
    _add_dynamics(parser, "metropolis")
    parser.set_defaults(perform="simulator.cli.network_commands:anneal_network")


def _define_learn(parser: _Parser) -> None:
    parser.add_argument("data", metavar="DATA", help=_DATA_HELP)
    parser.add_argument("--hidden", type=_at_least(0), help="hidden units; needed without --start")
    parser.add_argument("--start", metavar="NETWORK", help="learn on from this network")
    parser.add_argument("--out", required=True, metavar="NETWORK", help="the JSON file to write")
    parser.add_argument("--epochs", type=_at_least(1), help="default: 2000, or 1000 above 12 units")
    parser.add_argument("--states", choices=engine_values.NOTATIONS, help="default: pm1")
    _add_settings(parser)
    _add_seed(parser)
    parser.set_defaults(perform="simulator.cli.learn_command:learn_patterns")


def _define_stack(parser: _Parser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help=_DATA_HELP)
    add(
        "--hidden",
        metavar="N[,N...]",
        help="each layer's size, from the bottom",
    )
    add(
        "--start", metavar="MODEL", help="learn on from this stack, or from a network in two layers"
    )
    add("--out", required=True, metavar="NPZ", help="the model to write")
    add("--epochs", type=_at_least(1), help="for each layer; default: from the data's size")
    add("--batch", type=_at_least(1), help="default: 100")
    add("--method", choices=engine_values.METHODS, help="default: pcd")
    add("--k", type=_at_least(1), help="Gibbs steps in the free phase; default: 1")
    add("--labels", metavar="FILE", help="one label for each example")
    add("--test", metavar="DATA", help="examples to measure the fine-tuned net on")
    add("--test-labels", metavar="FILE", help="their labels")
    add("--threads", type=_at_least(1), help="default: one for each core")
    _add_settings(parser)
    _add_seed(parser)
    parser.set_defaults(perform="simulator.cli.stack_commands:train_stack")


def _define_score(parser: _Parser) -> None:
    add = parser.add_argument
    chains = engine_values.AIS_CHAINS
    steps = engine_values.AIS_STEPS
    add("model", metavar="MODEL", help="an npz stack, or a network")
    add("data", metavar="DATA", help=_DATA_HELP)
    add("--layers", type=_at_least(1), metavar="N", help="score only a stack's lowest N RBMs")
    add("--chains", type=_at_least(2), default=chains, help="of AIS; default: %(default)s")
    add("--steps", type=_at_least(1), default=steps, help="of AIS; default: %(default)s")
    _add_seed(parser)
    parser.set_defaults(perform="simulator.cli.score_command:score_model")


def _define_classify(parser: _Parser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="an npz stack: fine-tuned, or with joined labels"
    )
    parser.add_argument("data", metavar="DATA", help=_DATA_HELP)
    parser.add_argument("--out", required=True, metavar="CSV", help="one label a row")
    parser.add_argument("--labels", metavar="FILE", help="the true labels, to measure the error")
    _add_seed(parser)
    parser.set_defaults(perform="simulator.cli.classify_command:classify_rows")


def _define_complete(parser: _Parser) -> None:
    parser.add_argument("model", metavar="MODEL", help="an npz stack, or a network")
    parser.add_argument("data", metavar="DATA", help="rows of 0/1 or ±1, with empty or ? cells")
    parser.add_argument("--out", required=True, metavar="CSV", help="the filled rows, no header")
    _add_seed(parser)
    parser.set_defaults(perform="simulator.cli.stack_commands:complete_rows")


def _add_samples(parser: _Parser) -> None:
    add = parser.add_argument
    add("--out", required=True, metavar="FILE", help="one sample a row: an npy array, or else CSV")
    add("--samples", type=_at_least(1), default=2500, metavar="N", help="default: 2500")


def _define_gan(parser: _Parser) -> None:
    add = parser.add_argument
    bundled = ", ".join(engine_values.TARGETS)
    add("target", metavar="TARGET", help=f"points, pictures as for stack, or one of {bundled}")
    _add_samples(parser)
    add("--save", metavar="MODEL", help="write the generator, as npz")
    add("--labels", metavar="FILE", help="one label for each picture")
    add("--steps", type=_at_least(1), metavar="N", help="rounds; default: from the data's size")
    _add_settings(parser)
    _add_seed(parser)
    parser.set_defaults(perform="simulator.cli.gan_command:train_on_target")


def _define_generate(parser: _Parser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="an npz GAN or stack, a network, or digit-gan")
    _add_samples(parser)
    add("--label", metavar="L", help="the class to make; default: all of them")
    _add_seed(parser)
    parser.set_defaults(perform="simulator.cli.generate_command:generate_samples")


def _define_prepare(parser: _Parser) -> None:
    parser.set_defaults(perform="gui.runtime.prepare_command:prepare_kernels")


_DEFINITIONS = {
    "scenes": _define_scenes,
    "run": _define_run,
    "sweep": _define_sweep,
    "shot": _define_shot,
    "handout": _define_handout,
    "sample": _define_sample,
    "states": _define_states,
    "anneal": _define_anneal,
    "learn": _define_learn,
    "stack": _define_stack,
    "score": _define_score,
    "classify": _define_classify,
    "complete": _define_complete,
    "gan": _define_gan,
    "generate": _define_generate,
    "prepare": _define_prepare,
}
