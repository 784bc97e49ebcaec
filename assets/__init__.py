"""Bundled scenes and fonts, read through `importlib.resources`."""
