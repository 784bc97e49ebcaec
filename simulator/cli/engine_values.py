"""The engine's choices and defaults that `--help` shows.

They are repeated here because importing the engine takes a second. tests/test_starting.py fails if
the two differ.
"""

RULES = ("gibbs", "metropolis")
ORDERS = ("sequential", "random")
NOTATIONS = ("pm1", "01")
METHODS = ("cd", "pcd", "pt")
READS = 64
SWEEPS = 2000
AIS_CHAINS = 100
AIS_STEPS = 20_000
TARGETS = (
    "bell",
    "humps",
    "blob",
    "blobs",
    "blobs8",
    "ring8",
    "grid25",
    "line",
    "ring",
    "moons",
    "spiral",
    "digits",
)
READ_KEYS = (
    "use",
    "sheet",
    "separator",
    "decimal",
    "header",
    "examples",
    "labels",
    "skip",
    "width",
    "white",
    "polarity",
    "threshold",
    "asymmetry",
    "form",
    "diagonal",
    "encoding",
    "bits",
    "cues",
)
