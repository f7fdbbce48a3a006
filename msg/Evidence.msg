# What one edge of the Bayesian network says of a candidate.
string name
# What it adds to the log odds of a person: above 0 speaks for one, and 0 abstains. In the paper's recipe it is the log of
# P(observation | person) / P(observation | nobody). The default's edges are fitted together, so each gives only the
# part of that which the others do not.
float64 log_ratio
