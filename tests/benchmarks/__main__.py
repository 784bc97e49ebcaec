"""Measures the figures in docs/benchmarks.md: python -m tests.benchmarks DATA [PART ...]"""

import argparse
import importlib
from pathlib import Path

from threadpoolctl import threadpool_limits

PARTS = (
    "sampling",
    "annealing",
    "target",
    "chain",
    "scale",
    "optima",
    "learning",
    "drawing",
    "rbm_speed",
    "tuning_speed",
    "rbm_quality",
    "rbm_defaults",
    "claims",
    "ais_speed",
    "importance",
    "coverage",
    "completion",
    "memory",
    "gan_speed",
    "gan_quality",
    "gan_claims",
    "watching",
    "reading",
    "large_networks",
    "saving",
    "frames",
    "motion",
    "engine",
    "restyling",
    "starting",
    "teaching",
    "slides",
    "steadiness",
    "soak",
)

parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
parser.add_argument(
    "data", type=Path, help="a folder with optima.csv and its instances, mnist/ and rbm-weights/"
)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: {', '.join(PARTS)}")
options = parser.parse_args()
for part in options.parts or PARTS:
    module = importlib.import_module(f"tests.benchmarks.{part}")
    print(f"\n== {module.__doc__}", flush=True)
    with threadpool_limits(1, user_api="blas"):
        module.measure(options.data)
