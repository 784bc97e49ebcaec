"""The experiments of the RBM stack tab."""
