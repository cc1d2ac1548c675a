"""The errors that a person can act on."""


class InputError(Exception):
    """Wrong usage or unreadable input. The message is one line that names the cause."""


class NotSent(Exception):
    """An agent could not be reached, or it was not safe to type. The message says why, and what to do."""
