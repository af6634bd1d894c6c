"""Sends output in batches, on one thread, within a default Jupyter server's rate limits."""

import logging
import threading
import time
from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import groupby

from gocell_compiler.workspace.execution.interrupts import mark_uninterruptible

from .destinations import Destination, Display, Item, RequestDestination, StreamText, is_sent_to_jupyter
from .frames import render_bundle

# The server drops messages once any 3 seconds have held 3,000 of them, or 3 MB of stream messages.
# The margins are for what the kernel sends besides, and for a server that receives a burst late.
_WINDOW_SECONDS = 3.5
_WINDOW_MESSAGES = 2400
_WINDOW_BYTES = 2_500_000
_HEADER_BYTES = 700
_MESSAGE_CHARACTERS = 100_000  # JSON makes at most 6 bytes of each

_BATCH_SECONDS = 0.05  # a batch is sent at once, unless another was sent within this time
_UPDATE_BYTES_PER_SECOND = 10_000_000  # so large updates are coalesced for longer
# Beyond this many entries, a batch groups text by stream, which may reorder stdout and stderr.
_ORDERED_ENTRY_COUNT = 16
_MAX_PENDING_SIZE = 4_000_000


class RateLimiter:
    """Limits the messages and the bytes in a sliding time window."""

    def __init__(self) -> None:
        self._messages: deque[tuple[float, int]] = deque()  # the expiry time and the byte count of each
        self._byte_count = 0

    def wait_for_capacity(self, byte_count: int) -> None:
        """Block until a message of `byte_count` may be sent, and count it as sent."""
        while len(self._messages) >= _WINDOW_MESSAGES or self._byte_count + byte_count > _WINDOW_BYTES:
            expiry_time, expired_count = self._messages.popleft()
            self._byte_count -= expired_count
            time.sleep(max(0.0, expiry_time - time.monotonic()))
        self._messages.append((time.monotonic() + _WINDOW_SECONDS, byte_count))
        self._byte_count += byte_count


@dataclass(slots=True)
class _PendingText:
    name: str
    parts: list[str]


class _Batch:
    """Joins adjacent text, and keeps only the last update of each display."""

    def __init__(self) -> None:
        self.entries: list[tuple[Destination, _PendingText | Display]] = []
        self.updates: dict[Hashable, tuple[Destination, Display]] = {}
        self.size = 0  # of the entries
        self._open_texts: dict[tuple[int, str], _PendingText] = {}  # those that no display follows

    def __bool__(self) -> bool:
        return bool(self.entries or self.updates)

    def add_item(self, destination: Destination, item: Item) -> None:
        if isinstance(item, StreamText):
            key = id(destination), item.name
            text = self._open_texts.get(key)
            if not text or (text is not self.entries[-1][1] and len(self.entries) < _ORDERED_ENTRY_COUNT):
                text = self._open_texts[key] = _PendingText(item.name, [])
                self.entries.append((destination, text))
            text.parts.append(item.text)
            self.size += len(item.text)
        elif item.is_update:
            self.updates[item.display_id] = destination, item
        else:
            self.entries.append((destination, item))
            self._open_texts.clear()
            self.size += item.size

    def generate_items(self) -> Iterator[tuple[Destination, Item]]:
        """Yield the entries in order, with long text split into messages, and then the updates."""
        for destination, entry in self.entries:
            if isinstance(entry, Display):
                yield destination, entry
                continue
            text = "".join(entry.parts)
            for start in range(0, len(text), _MESSAGE_CHARACTERS):
                yield destination, StreamText(entry.name, text[start : start + _MESSAGE_CHARACTERS])
        for destination, update in self.updates.values():
            yield destination, update._replace(bundle=render_bundle(update.bundle))


class Publisher:
    """A queue of output items, and the thread that sends them. Thread-safe."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._batch = _Batch()
        self._taken_count = self._sent_count = 0  # of batches
        self._next_batch_time = 0.0
        self._limiter = RateLimiter()
        threading.Thread(target=self._send_batches, name="gocell output", daemon=True).start()

    @mark_uninterruptible
    def enqueue_item(self, destination: Destination, item: Item) -> None:
        """Queue `item`, blocking while the backlog is large. An update is rendered only if it is sent."""
        with self._changed:
            self._changed.wait_for(lambda: self._batch.size < _MAX_PENDING_SIZE)
            if not self._batch:
                self._changed.notify_all()
            self._batch.add_item(destination, item)

    @mark_uninterruptible
    def flush(self) -> None:
        """Block until all queued items have been sent."""
        with self._changed:
            batch_count = self._taken_count + bool(self._batch)
            while self._sent_count < batch_count:
                self._next_batch_time = 0.0
                self._changed.notify_all()
                self._changed.wait()
            self._next_batch_time = 0.0

    def _send_batches(self) -> None:
        """Run the publisher's thread: send each batch, and schedule the next by the size of its updates."""
        while True:
            batch = self._take_batch()
            try:
                self._send_batch(batch)
            except Exception:  # if this thread ended, every later flush would block
                logging.getLogger(__name__).exception("gocell could not send output")
            update_size = sum(update.size for _, update in batch.updates.values())
            interval = max(_BATCH_SECONDS, update_size / _UPDATE_BYTES_PER_SECOND)
            with self._changed:
                self._sent_count += 1
                self._next_batch_time = time.monotonic() + interval
                self._changed.notify_all()

    def _take_batch(self) -> _Batch:
        """Wait until a batch has items and is due, and remove it from the queue."""
        with self._changed:
            self._changed.wait_for(lambda: self._batch)
            while (delay := self._next_batch_time - time.monotonic()) > 0:
                self._changed.wait(delay)
            batch, self._batch = self._batch, _Batch()
            self._taken_count += 1
            self._changed.notify_all()
        return batch

    def _send_batch(self, batch: _Batch) -> None:
        """Publish the items of `batch` in order. Only messages to a Jupyter server are rate-limited."""
        for destination, group in groupby(batch.generate_items(), key=lambda pair: pair[0]):
            items = [item for _, item in group]
            if isinstance(destination, RequestDestination) and is_sent_to_jupyter():
                for item in items:
                    size = _HEADER_BYTES + item.count_json_bytes() if isinstance(item, StreamText) else 0
                    self._limiter.wait_for_capacity(size)
                    destination.publish_items([item])
            else:  # a widget sends its state once
                destination.publish_items(items)
