"""The RBM stack tab."""
