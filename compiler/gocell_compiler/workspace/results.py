"""The result of a cell, and the conversion of failures into its error."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from ..driver.artifacts import Artifacts
from ..driver.internal_errors import InternalCompilerError
from ..driver.timings import Timings
from ..source.diagnostics import CompileError
from ..source.files import SourceFile
from ..source.render import render_diagnostics, render_excerpt
from ..support.errors import GocellError
from ..worker.client import JobResult, describe_exit_status
from ..worker.protocol import Outcome

_FRAME_POSITION = re.compile(r"^\t(cell \d+):(\d+)\b.*$", re.MULTILINE)
_REPEATED_FRAME = re.compile(r"^(\S.*\n\t.*\n)(\1{3,})", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class CellError:
    """Why a cell failed. "died" means that the worker did, and "internal" is a bug in the compiler."""

    kind: Literal["compile", "panic", "exit", "interrupt", "died", "internal"]
    message: str


@dataclass(slots=True)
class CellResult:
    value: str | None  # of the final expression, formatted with %v
    error: CellError | None
    timings: Timings
    artifacts: Artifacts | None


INTERRUPTED = CellError("interrupt", "interrupted")


def make_cell_error(job_result: JobResult, sources: Mapping[str, SourceFile]) -> CellError | None:
    """Return the error for `job_result`, or None if it succeeded.

    `sources` maps each file name that a traceback may have to the cell whose lines to quote.
    """
    if job_result.outcome is Outcome.RETURNED:
        return None
    if job_result.outcome is Outcome.INTERRUPTED:
        return INTERRUPTED
    if job_result.outcome is Outcome.KILLED:  # status 0 follows a successful syscall.Exec
        message = f"{job_result.report}\n{describe_exit_status(job_result.status)}".strip()
        return CellError("exit", message) if job_result.status else None
    if job_result.outcome is Outcome.EXIT:
        return CellError("exit", f"exit status {job_result.status}") if job_result.status else None
    return CellError("panic", _annotate_traceback(job_result.report, sources))


def convert_exception(error: GocellError) -> CellError:
    """Return the cell error for `error`, which the compiler raised."""
    if isinstance(error, CompileError):
        return CellError("compile", render_diagnostics(error.diagnostics))
    return CellError("internal" if isinstance(error, InternalCompilerError) else "compile", str(error))


def _annotate_traceback(traceback: str, sources: Mapping[str, SourceFile]) -> str:
    """Quote the source line under each cell frame of `traceback`, and fold runs of identical frames."""
    shown: set[tuple[str, int]] = set()  # recursion repeats a line many times

    def annotate_frame(frame: re.Match[str]) -> str:
        source, line = sources.get(frame[1]), int(frame[2])
        if source is None or not 0 < line <= len(source.line_starts):
            return frame[0]
        position = f"\t{source.name}:{line}"
        if (source.name, line) in shown:
            return position
        shown.add((source.name, line))
        text = source.get_line_text(line)
        start = source.line_starts[line - 1] + len(text) - len(text.lstrip())
        return "\n\t".join([position, *render_excerpt(source, start).split("\n")])

    def fold_frames(run: re.Match[str]) -> str:
        return f"{run[1]}...the same frame {len(run[2]) // len(run[1])} more times...\n"

    return _FRAME_POSITION.sub(annotate_frame, _REPEATED_FRAME.sub(fold_frames, traceback))
