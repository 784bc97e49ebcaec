"""Format 1 of .bms, turned into format 2. Frozen: it must read the same for ever.

Format 1 listed the attributes of the objects that one release had, as records that refer to
earlier records. Here each becomes a plain dict, with its class's name under "$kind".
"""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from simulator.files.saved.bms_archive import Archive
from simulator.files.saved.fields import Packed

Old = Any  # a value as format 1 had it


class _Records:
    def __init__(self, archive: Archive) -> None:
        self._arrays = archive.arrays
        self._things: list[Old] = []
        for record in archive.content["records"]:
            self._things.append(self._thing(record))

    def value(self, value: Any) -> Old:
        match value:
            case list(items) | {"tuple": list(items)} | {"frozenset": list(items)}:
                return [self.value(item) for item in items]
            case {"record": int(place)}:
                return self._things[place]
            case {"range": [int(start), int(stop), int(step)]}:
                return range(start, stop, step)
            case {"map": list(pairs)}:
                return dict(self.value(pairs))
            case {"float": str(text)}:
                return float(text)
            case {"scalar": [str(), number]}:
                return self.value(number)
            case dict():
                raise ValueError("a value of an unknown kind")
        return value

    def _thing(self, record: dict[str, Any]) -> Old:
        match record["kind"]:
            case "array":
                return self._arrays[record["number"]]
            case "sparse":
                return dict(
                    zip(("values", "columns", "starts"), self.value(record["rows"]), strict=True)
                )
            case "identity":
                return len(self._things)
        fields = {name: self.value(value) for name, value in record["fields"].items()}
        return fields | {"$kind": record["kind"]}


def to_format_2(archive: Archive) -> Packed:
    records = _Records(archive)
    scene = records.value(archive.content["scene"])
    recording = records.value(archive.content["recording"])
    name, convert = _EXPERIMENTS[recording["now"]["$kind"]]
    events = [
        {"tick": tick, "event": {"verb": _VERBS[event["$kind"]], **_plain(event)}}
        for tick, made in sorted(recording["events"].items())
        for event in made
    ]
    return {
        "experiment": name,
        "version": 1,
        "scene": scene
        | {
            "formula": scene["working"],
            "places": [[unit, *place] for unit, place in scene["places"].items()],
        },
        "results": {"pinned": [], "likelihoods": []},
        "now": _experiment(recording["now"], convert),
        "history": {
            "engine": "",
            "end": recording["end"],
            "events": events,
            "checkpoints": [_experiment(recording["start"], convert)],
        },
    }


Parts = tuple[int, Packed, Packed]  # an experiment's tick, set-up and state


def _experiment(old: Old, convert: Callable[[Old], Parts]) -> Packed:
    tick, setup, state = convert(old)
    parameters = _plain(old["parameters"])
    return {
        "tick": tick,
        "seed": old["seed"],
        "parameters": parameters,
        "setup": setup,
        "state": state,
    }


def _plain(old: Old) -> Packed:
    return {name: value for name, value in old.items() if name != "$kind"}


def _picked(old: Old, names: str, **renamed: str) -> Packed:
    """The fields in `names` as they are, and others as new=old."""
    return {name: old[name] for name in names.split()} | {
        new: old[was] for new, was in renamed.items()
    }


def _optional(old: Old, convert: Callable[[Old], Any] = _plain) -> Any:
    return None if old is None else convert(old)


def _curves(old: Old) -> Packed:
    return {"stride": old["stride"], "rows": old["rows"] if len(old["rows"]) else None}


def _network(old: Old) -> Packed:
    weights = "weights" if isinstance(old["_matrix"], np.ndarray) else "sparse_weights"
    return _picked(old, "biases states visible names") | {weights: old["_matrix"]}


def _chain(old: Old) -> Packed:
    return _picked(
        old, "state clamped rule order sweep place energy", updates="tick", last_update="record"
    )


def _dataset(old: Old) -> Packed:
    return {"title": old["title"], "train": _plain(old["train"]), "test": _optional(old["test"])}


def _descent(old: Old) -> Packed:
    return _picked(old, "moments steps") | {
        "net": _plain(old["net"]),
        "optimiser": _optional(old["optimiser"]),
    }


def _picture(old: Old) -> Packed:
    picture = _plain(old) | {"kind": old["$kind"].lower()}
    if "sides" in picture:
        picture["sides"] = np.array(picture["sides"], np.int64)
    return picture


def _undo_entry(old: Old) -> Packed:
    design, with_states = old
    return _picked(design, "on clamped") | {
        "network": _network(design["network"]),
        "with_states": with_states,
    }


def _search(old: Old) -> Parts:
    puzzle = old["_puzzle"]
    setup = {
        "puzzle": {
            "network": _network(puzzle["problem"]["network"]),
            "objective": puzzle["problem"]["kind"],
            "layout": puzzle["layout"],
            "picture": _optional(puzzle["picture"], _picture),
        },
        "network": _network(old["_network"]),
        "start_on": [name for name, on in old["_start_on"].items() if on],
        "start_off": [name for name, on in old["_start_on"].items() if not on],
        "start_clamped": old["_start_clamped"],
        "undo": [_undo_entry(entry) for entry in old["_done"]],
        "redo": [_undo_entry(entry) for entry in old["_undone"]],
    }
    state = {name: old[f"_{name}"] for name in ("origin", "held", "trace", "counts", "steady")}
    return old["_chain"]["tick"], setup, state | {"chain": _chain(old["_chain"])}


def _phase(old: Old) -> Packed:
    renamed = {"shares": "_shares", "serial": "_serial", "ticks": "tick", "last_update": "record"}
    return _picked(old, "states", **renamed) | _plain(old["_tallies"])


def _weight_update(old: Old) -> Packed:
    return _picked(old, "step_size rho_plus rho_minus previous_step step") | {
        "before": _network(old["before"]),
        "parameters": _plain(old["recipe"]),
    }


def _learner(old: Old) -> Packed:
    return _picked(
        old, "epoch offset batch", links="mask", exact_rho="_exact_rho", chains="_chains"
    ) | {
        "network": _network(old["network"]),
        "update": _optional(old["update"], _weight_update),
        "positive": _optional(old["positive"], _phase),
        "negative": _optional(old["negative"], _phase),
    }


def _history(old: Old) -> Packed:
    records = old["records"]
    columns = "epoch", "kl", "log_likelihood", "clamped_energy", "free_energy"
    rows = np.array([[record[name] for name in columns] for record in records], float)
    return {
        "stride": old["stride"],
        "rows": rows if records else None,
        "matrices": [record["matrices"] for record in records],
    }


def _probe(old: Old) -> Packed:
    probe = _picked(old, "runs offset results", serial="_serial", total="_total")
    return probe | {"phase": _optional(old["phase"], _phase)}


def _learning(old: Old) -> Parts:
    task = old["_task"]
    setup = _picked(task, "columns kind") | {"patterns": _plain(task["data"])}
    state = {
        "learner": _learner(old["_learner"]),
        "history": _history(old["_history"]),
        "cue": old["_cue"],
        "mode": old["_mode"],
        "probe": _optional(old["_probe"], _probe),
    }
    return old["_tick"], setup, state


def _rbm_update(old: Old) -> Packed:
    return _picked(old, "rate offsets means") | {
        "parameters": _plain(old["recipe"]),
        "previous": _plain(old["previous"]),
    }


def _fantasy(old: Old) -> Packed:
    return _picked(old, "states source", probabilities="chances")


def _rbm_batch(old: Old) -> Packed:
    parts = {name: _optional(old[name]) for name in ("rbm", "clamped", "free")}
    parts["fantasy"] = _optional(old["fantasy"], _fantasy)
    return (
        _picked(old, "rows data clamped_states")
        | parts
        | {"update": _optional(old["update"], _rbm_update)}
    )


def _classifier_batch(old: Old) -> Packed:
    attempts = [
        _picked(each, "activity loss gradient", log_probabilities="log_chances")
        for each in old["attempts"]
    ]
    return _picked(old, "pixels rate", classes="numbers") | {
        "classifiers": [_descent(each["descent"]) for each in old["classifiers"]],
        "attempts": attempts,
    }


def _trainer(old: Old) -> Packed:
    trainer = _picked(old, "ticks ready_made", id="token")
    if old["$kind"] == "ClassifierTrainer":
        return trainer | {
            "classifiers": [_descent(each["descent"]) for each in old["classifiers"]],
            "batch": _optional(old["lesson"], _classifier_batch),
        }
    return (
        trainer
        | _picked(old, "base swap_rate", means="_means", chains="_chains")
        | {
            "rbm": _plain(old["rbm"]),
            "guess": old.get("guess"),
            "steps": _plain(old["_steps"]),
            "batch": _optional(old["contrast"], _rbm_batch),
            "fantasy": _optional(old["fantasy"], _fantasy),
        }
    )


def _monitor(old: Old) -> Packed:
    names = "train test pictures" if old["$kind"] == "LayerMonitor" else "readings gradients"
    return _picked(old, names) | {"curves": _curves(old["curves"])}


def _trained_stack(old: Old) -> Packed:
    return _picked(old, "classes joined shape") | {
        "layers": [_plain(rbm) for rbm in old["layers"]],
        "classifier": _optional(old["classifier"]),
        "machine": _optional(old["machine"]),
    }


def _journey(old: Old) -> Packed:
    stops = [_picked(stop, "inputs states", probabilities="chances") for stop in old["stops"]]
    return _picked(old, "picture trip", label_probabilities="label_chances") | {"stops": stops}


def _dreams(old: Old) -> Packed:
    return _picked(old, "visible hidden steps", probabilities="chances")


def _stack(old: Old) -> Parts:
    study = old["_study"]
    trainers = old["_course"]["trainers"]
    setup = {
        "data": _dataset(study["data"]),
        "start": _optional(study["start"], _trained_stack),
        "mode": study["mode"],
        "picture": old["_picture"],
    }
    state = {
        "trainers": [_trainer(trainer) for trainer in trainers],
        "monitors": [_monitor(old["_monitors"][trainer["token"]]) for trainer in trainers],
        "mode": old["_mode"],
        "journey": _optional(old["_journey"], _journey),
        "dreams": _optional(old["_dreams"], _dreams),
    }
    return old["_tick"], setup, state


def _layer_update(old: Old) -> Packed:
    return _picked(old, "inputs draws", probabilities="chances") | {
        "hidden": old["units"].start > 0
    }


def _restriction(old: Old) -> Parts:
    state = {
        "network": _network(old["_networks"][0]),
        "chain": _chain(old["_chain"]),
        "values": old["_state"],
        "layer": _optional(old["_layer"], _layer_update),
    }
    return old["_tick"], {}, state


def _turn(old: Old) -> Packed:
    return _picked(old, "of_generator gradient loss noise shown scores") | {
        "parameters": _plain(old["recipe"])
    }


def _match(old: Old) -> Packed:
    game = old["game"]
    return (
        _picked(game, "ready_made rounds turns")
        | _picked(old, "noise class_shares")
        | {
            "generator": _descent(game["generator"]),
            "discriminator": _descent(game["discriminator"]),
            "sampler": _plain(game["sampler"]),
            "curves": _curves(old["curves"]),
            "judged": [_turn(turn) for turn in old["judged"]],
            "turn": _optional(old["turn"], _turn),
        }
    )


def _gan(old: Old) -> Parts:
    contest = old["_contest"]
    setup = _picked(contest, "twin names") | {
        "target": _plain(contest["target"]),
        "start": _optional(contest["start"], lambda nets: [_plain(net) for net in nets]),
    }
    state = _picked(old, "", turns="_turn", sub_steps="_done", extra="_extra")
    return old["_tick"], setup, state | {"matches": [_match(match) for match in old["_matches"]]}


def _hebb(old: Old) -> Parts:
    return old["now"]["tick"], {"memories": _plain(old["_memories"])}, {}


def _recall(old: Old) -> Parts:
    now = old["now"]
    setup = _picked(old, "", source="_source", strokes="_strokes") | {
        "memories": _plain(old["_memories"])
    }
    state = _picked(now, "cue earlier") | {
        "network": _network(now["chain"]["network"]),
        "chain": _chain(now["chain"]),
        "trace": _curves(now["trace"]),
    }
    return now["tick"], setup, state


def _capacity(old: Old) -> Parts:
    now = old["now"]
    return now["tick"], {}, _picked(now, "tally probes") | {"trial": _optional(now["trial"])}


def _repair_training(old: Old) -> Packed:
    return {
        "parameters": _plain(old["recipe"]),
        "trainers": [_trainer(each) for each in old["trainers"]],
    }


def _repair(old: Old) -> Parts:
    now = old["now"]
    trained_for, trained = old["_trained"] or ("{}", None)
    setup = {
        "data": _optional(old["_own"], _dataset),
        "trained": _optional(trained),
        "trained_digit": json.loads(trained_for).get("digit", ""),
        "index": old["_index"],
        "strokes": [_plain(brush) for brush in old["_strokes"]],
    }
    repair = _picked(now["repair"], "evidence visible total step measured", probabilities="chances")
    state = (
        repair
        | _plain(now["cue"])
        | {
            "rbm": _plain(now["rbm"]),
            "training": _optional(now["course"], _repair_training),
            "errors": _curves(now["errors"]),
        }
    )
    return now["tick"], setup, state


def _sampling(old: Old) -> Parts:
    now = old["now"]
    return now["tick"], {}, _picked(now, "direct gibbs recent") | {"errors": _curves(now["errors"])}


def _bayes(old: Old) -> Parts:
    now = old["now"]
    return now["tick"], {}, {"counts": now["counts"], "errors": _curves(now["errors"])}


def _walk(old: Old) -> Parts:
    return old["now"]["tick"], {}, _picked(old["now"], "path noise accepted")


def _ising(old: Old) -> Parts:
    return old["now"]["tick"], {}, _picked(old["now"], "spins temperature series steady measured")


def _classifiers(old: Old) -> Parts:
    now = old["now"]
    state = {"model": _plain(now["model"]), "accuracy": _curves(now["accuracy"])}
    return now["tick"], {}, _picked(now, "train held_out weights") | state


def _divergence(old: Old) -> Parts:
    now = old["now"]
    fits = np.array([[fit["mean"], fit["deviation"]] for fit in now["fits"]], float)
    return now["tick"], {}, {"fits": fits, "history": _curves(now["history"])}


def _mixture(old: Old) -> Parts:
    now = old["now"]
    state = _picked(now, "collapsed likelihood gain", responsibilities="shares")
    state |= {"model": _plain(now["model"]), "history": _curves(now["history"])}
    return now["tick"], _plain(old["_scatter"]), state


_EXPERIMENTS: dict[str, tuple[str, Callable[[Old], Parts]]] = {
    "SearchExperiment": ("search", _search),
    "LearningExperiment": ("learning", _learning),
    "StackExperiment": ("stack", _stack),
    "RestrictionExperiment": ("random-machine", _restriction),
    "GanExperiment": ("gan", _gan),
    "HebbExperiment": ("hebb", _hebb),
    "RecallExperiment": ("recall", _recall),
    "CapacityExperiment": ("capacity", _capacity),
    "RepairExperiment": ("repair", _repair),
    "DigitRepairExperiment": ("digit-repair", _repair),
    "SamplingExperiment": ("sampling-table", _sampling),
    "BayesExperiment": ("bayes-table", _bayes),
    "WalkExperiment": ("walk", _walk),
    "IsingExperiment": ("ising", _ising),
    "ClassifierExperiment": ("classifiers", _classifiers),
    "DivergenceExperiment": ("divergence", _divergence),
    "MixtureExperiment": ("mixture", _mixture),
}
_VERBS = {
    "SetParameters": "set",
    "Flip": "flip",
    "ToggleClamp": "clamp",
    "ToggleHidden": "hide_and_move",
    "SetWeight": "weight",
    "AddUnit": "add",
    "RemoveUnit": "remove",
    "Undo": "undo",
    "Redo": "redo",
    "HoldTemperature": "hold",
    "AnnealAgain": "anneal",
    "learning:SetMode": "mode",
    "SetCue": "cue",
    "stack:SetMode": "mode",
    "Retrain": "retrain",
    "SetPicture": "picture",
    "ExtraTurn": "extra-turn",
    "FlipPixel": "flip-pixel",
    "Paint": "paint",
    "ShowPicture": "show-picture",
    "Brush": "brush",
    "Reseed": "reseed",
}
