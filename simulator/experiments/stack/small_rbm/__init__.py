"""A small RBM as a graph, trained a neuron at a time."""
