"""The Boltzmann machine: networks, sampling, annealing, enumeration and learning."""
