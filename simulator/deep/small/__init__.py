"""An RBM small enough to check by hand: in double precision, and in either notation."""
