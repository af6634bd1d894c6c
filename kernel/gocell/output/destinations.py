"""The items that Go code outputs, and the destinations that show them."""

import io
import json
import sys
from collections.abc import Sequence
from contextvars import copy_context
from functools import partial
from typing import NamedTuple, Protocol, TextIO

from ipykernel.iostream import OutStream
from IPython.display import display

type Bundle = dict[str, str]  # content by MIME type


class StreamText(NamedTuple):
    name: str  # "stdout" or "stderr"
    text: str

    def count_json_bytes(self) -> int:
        """Return the size of the text in a JSON message, which is what a Jupyter server limits."""
        return len(json.dumps(self.text, ensure_ascii=False).encode(errors="replace")) - len('""')


class Display(NamedTuple):
    """Rich output. An update replaces the content of the earlier display with the same `display_id`."""

    bundle: Bundle
    display_id: str | None = None
    is_update: bool = False

    @property
    def size(self) -> int:
        return sum(map(len, self.bundle.values()))


type Item = StreamText | Display


class Destination(Protocol):
    def publish_items(self, items: Sequence[Item]) -> None:
        """Show `items`. This is called on the publisher's thread."""


class RequestDestination:
    """The output area of the request that the creating thread is serving.

    ipykernel keeps a request's parent header in context variables, so a copy of the context addresses that
    request from any thread, whatever other requests come later.
    """

    def __init__(self) -> None:
        self._context = copy_context()

    def publish_items(self, items: Sequence[Item]) -> None:
        for item in items:
            self._context.run(_publish_item, item)


def is_sent_to_jupyter() -> bool:
    """Return whether output goes to a Jupyter server. In a terminal or under %%capture it needs no limits."""
    return isinstance(sys.stdout, OutStream)


def _publish_item(item: Item) -> None:
    if isinstance(item, Display):
        display(item.bundle, raw=True, display_id=item.display_id, update=item.is_update)
        return
    stream: TextIO = getattr(sys, item.name)
    # IPython replaces the instance's `write` with one that also keeps all text in its history.
    write = partial(type(stream).write, stream) if isinstance(stream, io.TextIOBase) else stream.write
    write(item.text)
    stream.flush()
