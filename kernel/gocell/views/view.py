"""The options and the result of every view."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gocell_compiler.support.errors import GocellError

from .images import SVG_MIME_TYPE, add_html_fallback
from .listing import Line, render_html, render_text

_UNSUPPORTED_SUFFIXES = (".dot", ".gif", ".jpeg", ".jpg", ".json", ".pdf", ".png", ".webp")
_HTML_PREAMBLE = """<!DOCTYPE html>
<meta charset="utf-8">
<meta name="color-scheme" content="light dark">
<title>gocell</title>
"""


@dataclass(frozen=True, slots=True)
class ViewOptions:
    func: str | None = None
    target: str | None = None
    after: str | None = None  # a pass, or "ssagen"
    with_bytes: bool = False  # whether assembly shows each instruction's encoding


@dataclass(frozen=True, slots=True, repr=False)
class View:
    """A rendered view, which displays itself in Jupyter. No form of it needs a script or the network."""

    text: str
    html: str | None = None
    svg: str | None = None
    lines: Sequence[Line] = ()  # the text form, with each line's source range

    def __str__(self) -> str:
        return self.text

    __repr__ = __str__

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        representations = {"text/plain": self.text, "text/html": self.html, SVG_MIME_TYPE: self.svg}
        return add_html_fallback(
            {mime: content for mime, content in representations.items() if content is not None}
        )

    def save(self, path: str | Path) -> None:
        """Write the view to `path`, in the format that its suffix selects: .svg, .html or text."""
        path = Path(path)
        if path.suffix == ".svg" and self.svg is None:
            raise GocellError("this view is not a graph: write it to an .html or a text file")
        if path.suffix.lower() in _UNSUPPORTED_SUFFIXES:
            raise GocellError(f"cannot save a view as {path.suffix}: the formats are .svg, .html and text")
        contents = {".svg": self.svg, ".html": _HTML_PREAMBLE + (self.html or self.svg or "")}
        try:
            path.write_text(contents.get(path.suffix) or self.text + "\n", encoding="utf-8")
        except OSError as error:
            raise GocellError(f"cannot write {path}: {error.strerror}") from error


def render_listing(lines: Sequence[Line]) -> View:
    return View(render_text(lines), render_html(lines), lines=lines)
