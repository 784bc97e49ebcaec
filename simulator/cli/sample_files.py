"""Writing what `gan` and `generate` have made."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from simulator.arrays import Array
from simulator.files.export.writing import spreadsheet_text

_PIXEL_DECIMALS = 4


def write_samples(samples: Array, names: Sequence[str], scratch: Path, out: str) -> None:
    """Writes to `scratch` an array if `out` ends in .npy, and otherwise CSV with a header.

    Columns without `names` are the pixels of pictures.
    """
    if out.lower().endswith(".npy"):
        with scratch.open("wb") as binary:
            np.save(binary, samples)
        return
    if not names:
        names = [f"v{k + 1}" for k in range(samples.shape[1])]
        if samples.dtype.kind == "f":
            samples = samples.astype(float).round(_PIXEL_DECIMALS)
    with scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(spreadsheet_text, names))
        writer.writerows(row.tolist() for row in samples)
