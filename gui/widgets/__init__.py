"""Controls and hand-drawn views that any experiment can use."""
