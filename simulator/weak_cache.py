"""A cache for results about large objects, which `functools`' would keep alive."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

_Subject = TypeVar("_Subject")
_Result = TypeVar("_Result")


def weakly_cached(function: Callable[[_Subject], _Result]) -> Callable[[_Subject], _Result]:
    """A result lasts as long as its argument, to which it must not refer."""
    results: WeakKeyDictionary[_Subject, _Result] = WeakKeyDictionary()

    @wraps(function)
    def remembering(subject: _Subject) -> _Result:
        if subject not in results:
            results[subject] = function(subject)
        return results[subject]

    return remembering
