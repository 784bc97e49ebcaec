"""Curves, points and bars on axes."""
