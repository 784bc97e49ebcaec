"""A soft brush for drawing on a small picture."""

import numpy as np

from simulator.arrays import Array, Singles


def stroke(
    picture: Singles, shape: tuple[int, int], start: Array, end: Array, erase: bool
) -> Singles:
    """`picture` with a line from `start` to `end`, each (x, y) in cells, as thick as a digit's."""
    rows, columns = np.divmod(np.arange(len(picture)), shape[1])
    offsets = np.column_stack([columns, rows]) + 0.5 - start
    along = end - start
    share = np.clip(offsets @ along / max(float(along @ along), 1e-9), 0, 1)
    distances = np.linalg.norm(offsets - share[:, None] * along, axis=1)
    radius = max(0.5, max(shape) / 22) * (2 if erase else 1)
    ink = np.clip((radius - distances) / min(1, radius) + 0.6, 0, 1).astype(np.float32)
    return np.asarray(np.minimum(picture, 1 - ink) if erase else np.maximum(picture, ink))
