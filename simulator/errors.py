"""The errors that users are meant to read, and checks that raise them."""

import inspect
import math
import numbers
import traceback
import warnings
from collections.abc import Collection


class InputError(ValueError):
    """A file, argument or setting cannot be used. The message names the place and the cause."""


class DivergedError(InputError):
    """Learning blew up under the given settings; the last good weights were kept."""


def warn_caller(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the line of the user's script, however deep in this package the cause was found."""
    frames = traceback.walk_stack(inspect.currentframe())
    modules = (frame.f_globals.get("__name__", "") for frame, _ in frames)
    outside = (k for k, name in enumerate(modules) if name.partition(".")[0] != __package__)
    warnings.warn(message, category, stacklevel=next(outside, 0) + 1)


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; got {value!r}")


def require_count(name: str, value: object, least: int, most: int = 2**62) -> None:
    if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        limits = f"of at least {least}" if most == 2**62 else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {limits}; got {value!r}")


def require_temperature(name: str, value: float) -> None:
    if not (math.isfinite(value) and value >= 0):
        raise InputError(f"{name} must be a finite number, zero or more; got {value!r}")
