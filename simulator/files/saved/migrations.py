"""Bringing what an earlier release saved up to date, a version at a time.

A migration is a function over plain dicts and arrays. It builds no objects and reads no defaults,
so it goes on meaning the same however the program changes.
"""

from collections.abc import Callable
from typing import Any

from simulator.errors import InputError
from simulator.files.saved import migrate_format_1
from simulator.files.saved.bms_archive import Archive, packed_in
from simulator.files.saved.fields import Packed

FORMAT = 2
FILE = "file"  # the subject of a migration that concerns every experiment

Migration = Callable[[Any], Packed]
_MIGRATIONS: dict[tuple[str, int], Migration] = {}


def migration(subject: str, version: int) -> Callable[[Migration], Migration]:
    """Register the step from `version` to the next.

    `subject` is FILE, and the function takes the whole file; or it is an experiment's name, and
    the function takes each saved state of that experiment.
    """

    def register(function: Migration) -> Migration:
        _MIGRATIONS[subject, version] = function
        return function

    return register


def migrated(subject: str, packed: Any, version: int, newest: int) -> Any:
    if version > newest:
        raise InputError(
            f"version {version} of {subject!r} is not known to this Boltzmann Studio, which reads "
            f"up to version {newest}; a newer version may have written it"
        )
    for step in range(version, newest):
        packed = _MIGRATIONS[subject, step](packed)
    return packed


def up_to_date(archive: Archive) -> Any:
    """The whole file, as the present format has it."""
    # Format 1 refers to its arrays in a way of its own.
    content = archive if archive.format == 1 else packed_in(archive)
    return migrated(FILE, content, archive.format, FORMAT)


migration(FILE, 1)(migrate_format_1.to_format_2)
