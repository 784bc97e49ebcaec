"""Lessons, presenting, authoring and the gallery of scenes."""
