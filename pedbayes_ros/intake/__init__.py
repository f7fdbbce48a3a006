"""From what a camera sends to an admitted frame. Bad input is handled here, once."""
