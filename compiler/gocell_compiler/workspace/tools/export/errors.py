"""The error for a notebook that cannot be exported."""

from ....support.errors import GocellError


def create_export_error(subject: str, cause: str) -> GocellError:
    """Return the error that `subject`, a declaration or a cell, cannot be exported because of `cause`."""
    return GocellError(f"cannot export {subject}: {cause}")
