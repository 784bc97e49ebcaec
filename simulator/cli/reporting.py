"""The commands' output: results on standard output, progress on standard error."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple


class Report(NamedTuple):
    """A command's result: `fields` for `--json`, and otherwise the `summary`."""

    fields: dict[str, Any]
    summary: str

    def print(self, as_json: bool) -> None:
        text = json.dumps(self.fields, allow_nan=False) if as_json else self.summary
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding))


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], object]]:
    """Yields a function that takes the fraction done. Short work shows nothing."""
    if sys.stderr is None:  # as under pythonw
        yield lambda _: None
        return
    from tqdm import tqdm  # the window seldom needs it

    tqdm.monitor_interval = 0  # or its thread would outlive the command
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"
    interval = 0.1 if sys.stderr.isatty() else 5.0
    with tqdm(
        desc=title, total=1.0, bar_format=layout, delay=2, leave=False, mininterval=interval
    ) as bar:
        yield lambda fraction: bar.update(min(fraction, 0.9999) - bar.n)
