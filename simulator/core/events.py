"""What can be done to a running experiment, and how that is saved."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, ClassVar, get_type_hints

import numpy as np
from pydantic import TypeAdapter, ValidationError

from simulator.arrays import Singles
from simulator.files.saved.fields import ANY, Fields, Packed


@dataclass(frozen=True, eq=False)
class Event:
    """Something done to a running experiment. Events are immutable, so they can be replayed.

    An event that always restarts the run is never recorded, so it needs no `verb`.
    """

    verb: ClassVar[str] = ""  # its name in saved files and in `Run.edit`, which never changes
    scriptable: ClassVar[bool] = False  # whether scripts and lessons can make it
    handmade: ClassVar[bool] = True  # the user's own work, as against a setting or a choice of view
    alters_scene: ClassVar[bool] = False  # it changes the network or data that a caption is about


@dataclass(frozen=True)
class SetParameters(Event):
    """Give some parameters new values."""

    verb = "set"
    scriptable = True
    handmade = False
    changes: Mapping[str, Any]


@dataclass(frozen=True)
class SetTwin(Event):
    """Start over beside a twin that differs by `changes`; or, with none, go on without a twin."""

    verb = "twin"
    handmade = False
    changes: Mapping[str, Any]


def argument_types(kind: type[Event]) -> dict[str, Any]:
    """The type of each of an event's fields, in order."""
    hints = get_type_hints(kind)
    return {field.name: hints[field.name] for field in fields(kind)}


def pack_event(event: Event) -> Packed:
    assert event.verb, f"{type(event).__name__} did not restart the run, so it needs a verb"
    return {
        "verb": event.verb,
        **{name: getattr(event, name) for name in argument_types(type(event))},
    }


def unpack_event(saved: Fields, kinds: Iterable[type[Event]]) -> Event:
    known: list[type[Event]] = [SetParameters, SetTwin, *kinds]
    by_verb = {kind.verb: kind for kind in known if kind.verb}
    kind = by_verb[saved.choice("verb", by_verb)]
    return kind(*(_argument(saved, name, hint) for name, hint in argument_types(kind).items()))


def _argument(saved: Fields, name: str, hint: Any) -> Any:
    if hint == Singles:
        return saved.array(name, np.float32, ANY)
    try:
        return adapter_for(hint).validate_python(saved.value(name))
    except ValidationError:
        saved.refuse(name, "what this event takes")


@cache
def adapter_for(hint: Any) -> TypeAdapter[Any]:
    return TypeAdapter(hint)
