"""An input is believed only while the picture agrees."""
