"""The error that a person can act on."""


class InputError(Exception):
    """Wrong usage or unreadable input. The message is one line that names the cause."""
