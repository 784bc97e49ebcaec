"""Putting the checks, the reading of DataFrames and the limit on threads around a function."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from simulator.api.argument_kinds import USUAL, Kind
from simulator.api.blas_threads import one_blas_thread
from simulator.api.data_frames import Conversion, is_pandas

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _wrapped(
    function: _Function,
    frames: Mapping[str, Conversion],
    one_thread: bool,
    kinds: Mapping[str, Kind],
) -> _Function:
    signature = inspect.signature(function)
    parameters = signature.parameters
    positional = [name for name, one in parameters.items() if one.kind < one.VAR_POSITIONAL]
    checked = {name: kind for name, kind in {**USUAL, **kinds}.items() if name in parameters}

    @functools.wraps(function)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        converted = []
        for name, value in (*zip(positional, arguments, strict=False), *keywords.items()):
            kind = checked.get(name)
            if name in frames and is_pandas(value):
                converted.append(name)
            elif kind and value is not parameters[name].default and not kind.accepts(value):
                raise kind.refusal(name, value)
        if converted:
            bound = signature.bind(*arguments, **keywords)
            for name in sorted(converted, key=list(parameters).index):
                bound.arguments.update(frames[name](name, bound.arguments))
            arguments, keywords = bound.args, bound.kwargs
        if not one_thread:
            return function(*arguments, **keywords)
        with one_blas_thread():
            return function(*arguments, **keywords)

    return cast("_Function", wrapper)


def public(
    function: _Function,
    frames: Mapping[str, Conversion] | None = None,
    *,
    one_thread: bool = False,
    exported_as: str | None = None,
    **kinds: Kind,
) -> _Function:
    """`function` as `simulator` exports it, with its own signature and docstring.

    `kinds` are for the arguments that `USUAL` does not cover. `frames` says how to read those that
    may come from pandas. With `one_thread`, BLAS is limited during the call.
    """
    wrapper = _wrapped(function, frames or {}, one_thread, kinds)
    # Pickle, and so multiprocessing, finds a function by these.
    wrapper.__module__ = "simulator"
    wrapper.__name__ = wrapper.__qualname__ = exported_as or function.__name__
    return wrapper


def guard(
    owner: type,
    method: str,
    frames: Mapping[str, Conversion] | None = None,
    *,
    one_thread: bool = False,
    **kinds: Kind,
) -> None:
    """The same for a method or a property, in place.

    The engine makes these objects too, so a subclass would miss them; and the classes lie in
    layers below the readers that DataFrames need.
    """
    member = getattr(owner, method)
    is_property = isinstance(member, property)
    wrapper = _wrapped(member.fget if is_property else member, frames or {}, one_thread, kinds)
    setattr(owner, method, property(wrapper) if is_property else wrapper)
