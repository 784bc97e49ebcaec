"""NumPy and IDX files: examples, and stacks of RBMs."""
