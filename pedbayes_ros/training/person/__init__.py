"""The person network's training, in PyTorch."""
