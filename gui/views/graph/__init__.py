"""The live network graph."""
