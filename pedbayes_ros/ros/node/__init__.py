"""What every node is made of: its lifecycle, parameters, subscriptions, work and diagnostics."""
