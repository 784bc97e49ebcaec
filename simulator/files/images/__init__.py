"""Image files as examples."""
