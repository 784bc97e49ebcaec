"""The Memory tab's experiments."""
