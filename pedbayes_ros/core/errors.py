"""The errors that are the user's to mend."""

REFUSED = 2  # the exit status of a node that meets one at its start


class InputError(ValueError):
    """A file, setting or message cannot be used. The text names it, the cause and, if there is one, the remedy."""


class Refusal(Exception):
    """A running node finds that it should not have started."""
