"""The output of `%go interact`'s latest call, as an Output widget and as static HTML.

The kernel keeps the outputs and sends them as widget state. Capturing messages with `with output:` would not
do, since the front end then discards the updates of an Area.
"""

import re
import threading
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets

from ..output.destinations import Bundle, Display, Item, StreamText
from ..views.listing import PRE_STYLE
from ..views.markup import Fragment, Markup, render_markup
from ..views.view import View

_TERMINAL_CONTROL = re.compile(r"\x1b\[[\d;]*[A-Za-z]|^.*\r(?=.)", re.MULTILINE)
# The hidden copy of a page's script must not run, nor its elements be found by the visible one.
_SCRIPT_OR_ID = re.compile(r"(?is)<script\b.*?</script\s*>|(<[a-z][^<>]*?)\sid\s*=\s*(?:\"[^\"]*\"|'[^']*')")


class CallOutput:
    """A `Destination` that calls `on_change` after each batch of items."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self.widget = ipywidgets.Output()
        self._on_change = on_change
        self._items: list[Item] = []
        self._lock = threading.Lock()

    def clear_items(self) -> None:
        """Discard the items. The widget shows them until the next `publish_items`, which avoids flicker."""
        with self._lock:
            self._items = []

    def publish_items(self, items: Sequence[Item]) -> None:
        with self._lock:
            for item in items:
                self._add_item(item)
            self.widget.outputs = tuple(map(_convert_to_nbformat, self._items))
        self._on_change()

    def render_view(self) -> View:
        with self._lock:
            bundles = [_convert_to_bundle(item) for item in self._items]
        text = "\n".join(bundle.get("text/plain", "").removesuffix("\n") for bundle in bundles)
        blocks = [t"<div>{_render_bundle(bundle)}</div>" for bundle in bundles]
        return View(text, render_markup(t"{blocks}"))

    def _add_item(self, item: Item) -> None:
        """Append `item`, merging adjacent text of one stream, or apply it if it is an update."""
        match item, self._items:
            case Display(is_update=True, display_id=display_id), _:
                self._items = [
                    item if isinstance(old, Display) and old.display_id == display_id else old
                    for old in self._items
                ]
            case StreamText(name, text), [*_, StreamText() as last] if last.name == name:
                self._items[-1] = StreamText(name, last.text + text)
            case _:
                self._items.append(item)


def _convert_to_nbformat(item: Item) -> dict[str, Any]:
    if isinstance(item, StreamText):
        return {"output_type": "stream", "name": item.name, "text": item.text}
    return {"output_type": "display_data", "data": item.bundle, "metadata": {}}


def _convert_to_bundle(item: Item) -> Bundle:
    return item.bundle if isinstance(item, Display) else {"text/plain": _TERMINAL_CONTROL.sub("", item.text)}


def _render_bundle(bundle: Bundle) -> Fragment:
    """Return static HTML for the richest form in `bundle`. Markdown and LaTeX are shown as source."""
    text = bundle.get("text/plain", "")
    if "text/html" in bundle:
        return Markup(_SCRIPT_OR_ID.sub(r"\1", bundle["text/html"]))
    if "image/png" in bundle:
        return t'<img src="data:image/png;base64,{bundle["image/png"]}" alt="{text}">'
    if "text/latex" in bundle:
        return t"{bundle['text/latex']}"
    return t'<pre style="{PRE_STYLE}">{text}</pre>'
