"""Learning a model from labelled data. No node imports this package."""
