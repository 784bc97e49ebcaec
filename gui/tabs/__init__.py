"""One package for each tab, composing views over its snapshots."""
