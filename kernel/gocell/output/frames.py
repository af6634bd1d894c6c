"""The display protocol: frames of rich output that the Go package internal/frontend embeds in stdout.

With D for the delimiter, a frame is `D{TARGET D,MIME_TYPE D,CONTENT ... D}`, without the spaces. TARGET is
"new" for a new display, "result" for the cell's result, or the ID of a display that can be updated.
"""

import os
import secrets
from collections.abc import Callable
from subprocess import PIPE

from gocell_compiler.support.child_processes import start_python

from ..views.images import add_html_fallback
from .destinations import Bundle

_DOT_MIME_TYPE = "text/vnd.graphviz"
_LAYOUT_SCRIPT = (
    "import pygraphviz, sys; pygraphviz.AGraph(string=sys.stdin.read()).draw(sys.stdout.buffer, 'svg', 'dot')"
)


def create_frame_delimiter() -> str:
    """Return a new random delimiter, and export it to the processes that this one starts."""
    secret = secrets.token_hex(8)
    os.environ["GOCELL_KERNEL"] = f"{os.getpid()}:{secret}"
    return f"\x1e{secret}"


class FrameParser:
    """Splits a stream incrementally into text for `on_text`, and frames for `on_frame(target, bundle)`."""

    def __init__(
        self, delimiter: str, on_text: Callable[[str], None], on_frame: Callable[[str, Bundle], None]
    ) -> None:
        self._delimiter, self._on_text, self._on_frame = delimiter, on_text, on_frame
        self._partial_delimiter = ""  # a suffix of the input that may be the start of a delimiter
        self._frame_parts: list[str] | None = None  # None outside a frame

    def feed_text(self, text: str) -> None:
        """Parse the next chunk of the stream, which may end inside a frame or a delimiter."""
        text, self._partial_delimiter = self._partial_delimiter + text, ""
        start = text.rfind("\x1e", -len(self._delimiter))
        if start >= 0 and self._delimiter.startswith(text[start:]):
            text, self._partial_delimiter = text[:start], text[start:]
        first, *delimited_parts = text.split(self._delimiter)
        self._consume_text(first)
        for part in delimited_parts:
            if part.startswith("{"):
                self._frame_parts = []
            elif part.startswith(","):
                self._consume_text(self._delimiter)
            elif self._frame_parts is not None:
                target, *fields = "".join(self._frame_parts).split(self._delimiter)
                self._frame_parts = None
                self._on_frame(target, dict(zip(fields[::2], fields[1::2], strict=False)))
            self._consume_text(part[1:])

    def end_job(self, was_aborted: bool) -> None:
        """Discard an unfinished frame if `was_aborted`, and emit a final \\x1e that was held back."""
        if was_aborted:
            self._frame_parts = None  # its writer may have been interrupted
        if self._frame_parts is None and self._partial_delimiter == "\x1e":
            self._on_text(self._partial_delimiter)
            self._partial_delimiter = ""

    def _consume_text(self, text: str) -> None:
        """Append `text` to the open frame, or emit it if there is none."""
        if self._frame_parts is not None:
            self._frame_parts.append(text)
        elif text and text != self._delimiter:
            self._on_text(text)


def render_bundle(bundle: Bundle) -> Bundle:
    """Convert a frame's `bundle` for a front end: DOT becomes SVG, and SVG gains HTML."""
    if _DOT_MIME_TYPE in bundle:
        other_forms = {name: bundle[name] for name in bundle if name != _DOT_MIME_TYPE}
        bundle = other_forms | _render_dot(bundle[_DOT_MIME_TYPE])
    return add_html_fallback(bundle)


def _render_dot(dot: str) -> Bundle:
    """Lay out `dot` as SVG in a child process, since Graphviz prints warnings and may crash."""
    with start_python("-c", _LAYOUT_SCRIPT, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
        try:
            svg, log = (data.decode(errors="replace") for data in process.communicate(dot.encode()))
        finally:
            process.kill()  # after an interrupt, do not wait for the layout
    if process.returncode == 0:
        return {"image/svg+xml": svg}
    causes = [line for line in log.splitlines() if line.startswith("Error")]
    return {"text/plain": "\n".join(["display.DOT: Graphviz cannot draw this graph", *causes])}
