"""What every stage shares: types, geometry, settings, errors and the model file."""
