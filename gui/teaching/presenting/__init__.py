"""Presenting: the stage on the projector and, with two screens, the lecturer's own."""
