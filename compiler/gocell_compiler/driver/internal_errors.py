"""Converts an unexpected exception in the compiler into an internal compiler error."""

import traceback

from ..ssa.ir import Function
from ..support.errors import GocellError
from ..syntax.nodes import FuncDecl

_MAX_TRACEBACK_FRAMES = 12


class InternalCompilerError(GocellError):
    """A bug in gocell, as opposed to an error in the user's program."""


def create_internal_error(error: Exception, stage: str) -> InternalCompilerError:
    """Return an error that names `stage` and the current Go function, with the traceback of `error`."""
    function = _find_current_function(error)
    location = f"stage {stage}, function {function}" if function else f"stage {stage}"
    details = "".join(traceback.format_exception(error, limit=-_MAX_TRACEBACK_FRAMES))
    return InternalCompilerError(f"internal compiler error in {location}:\n{details.rstrip()}")


def _find_current_function(error: Exception) -> str | None:
    """Return the name of the Go function in the innermost frame of `error`'s traceback that has one.

    Searching the frames' locals saves every stage from tracking its current function.
    """
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    for frame in reversed(frames):
        for value in frame.f_locals.values():
            for candidate in (value, getattr(value, "function", None)):
                if isinstance(candidate, Function):
                    return candidate.symbol
                if isinstance(candidate, FuncDecl):
                    return candidate.name.name
    return None
