"""The Search tab: sampling and annealing with fixed weights."""
