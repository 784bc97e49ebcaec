"""The view of a small RBM: its graph, and one learning step opened up."""
