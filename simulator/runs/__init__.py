"""Scenes and their runs: opening, saving, scripting, sweeping and tracing them."""
