"""Restricted machines, stacks of them, and the perceptrons that they start off."""
