"""What the nodes share: conversions, joins, inputs, diagnostics and launching."""
