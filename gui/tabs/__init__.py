"""A tab: the host that runs an experiment and lays its view out among the panels."""
