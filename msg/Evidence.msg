# What one edge of the Bayesian network says of a candidate.
string name
float64 log_ratio  # log of P(observation | person) / P(observation | nobody); above 0 speaks for a person, and 0 abstains
