"""The Bayesian network that decides which candidates are people."""
