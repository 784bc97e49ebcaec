"""The small probability models that the lectures build on."""
