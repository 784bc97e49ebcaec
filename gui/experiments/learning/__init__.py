"""The Learning tab: the two-phase rule."""
