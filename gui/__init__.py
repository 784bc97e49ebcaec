"""The window. It draws snapshots and sends commands; the maths lives in `simulator`."""
