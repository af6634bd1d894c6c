"""The error for an invalid command line, and the conversion of any exception to a message for the user."""

from pathlib import Path
lazy import traceback

from gocell_compiler.source.diagnostics import CompileError
from gocell_compiler.support.errors import GocellError
from gocell_compiler.support.system_errors import explain_exception
lazy from gocell_compiler.source.render import render_diagnostics


class UsageError(GocellError):
    """An invalid command line. The shell command exits with status 2."""


def format_failure(error: BaseException, *, excerpts: bool) -> str:
    """Return the message for `error`. With `excerpts`, a compile error includes its source lines.

    Only an internal error names a location in Python code.
    """
    if explanation := explain_exception(error):
        return explanation
    if isinstance(error, KeyboardInterrupt):
        return "interrupted"
    if isinstance(error, CompileError) and excerpts:
        return render_diagnostics(error.diagnostics)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, GocellError | OSError):
        return str(error)

    frame = traceback.extract_tb(error.__traceback__)[-1]
    location = f"{frame.name} ({Path(frame.filename).name}:{frame.lineno})"
    return f"internal error in gocell, not in your program: {type(error).__name__}: {error}, in {location}"
