"""The one kind of error that is the user's to mend."""


class InputError(ValueError):
    """A file, setting or message cannot be used. The text names it, the cause and, if there is one, the remedy."""
