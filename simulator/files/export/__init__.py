"""Writing results safely, and the films and formulas that are written."""
