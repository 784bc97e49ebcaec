"""The view of each experiment. It mirrors `simulator.experiments`."""
