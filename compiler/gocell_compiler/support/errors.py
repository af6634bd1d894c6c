"""The base class of the errors that are shown to the user."""


class GocellError(Exception):
    """A failure whose message is complete for the user, and is shown without a traceback."""
