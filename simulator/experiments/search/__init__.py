"""The Search experiment: Gibbs sampling and annealing on a network that can be edited."""
