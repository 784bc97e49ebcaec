"""Widgets that draw one thing each, for any tab."""
