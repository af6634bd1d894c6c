"""Truncates excessive output to its head and tail, so that it does not slow or hang the browser."""

import secrets
import threading
import time
from collections import deque
from collections.abc import Callable

from gocell_compiler.workspace.execution.interrupts import mark_uninterruptible

from .destinations import Display, Item, StreamText
from .log import OutputLog

TEXT_LIMIT_BYTES = 1_600_000  # with the tail, below a Jupyter server's limit even if all arrives at once
TAIL_CHARACTERS = 50_000
_BURST_BYTES, _DELAY_SECONDS = 200_000, 1.0
_TAIL_CHARACTERS_BEFORE_DISPLAY = 1000
_HEAD_DISPLAY_COUNT, _HEAD_DISPLAY_BYTES = 1000, 64_000_000
_TAIL_DISPLAY_COUNT = 10
_LONG_LINE_CHARACTERS = 1000  # the head ends after a whole line, unless that is longer
_PREVIEW_LINE_COUNT, _PREVIEW_CHARACTERS = 10, 1000
_SUMMARY = "note: the output is too long, so only its start and end are shown."


class Truncator:
    """Passes one request's output to `emit`: the head as it arrives, and the tail at `flush`. Thread-safe.

    Text and displays have separate limits. Text beyond a burst of _BURST_BYTES is delayed, and omitted if
    `text_limit_bytes` is exceeded meanwhile, so that fast output sends the browser only a short head.
    Until the tail is emitted, a display previews the latest lines.
    """

    def __init__(self, emit: Callable[[Item], None], text_limit_bytes: int) -> None:
        self._emit = emit
        self._lock = threading.Lock()
        self._remaining_text_bytes = text_limit_bytes  # negative while text goes to the tail
        self._remaining_burst_bytes = _BURST_BYTES
        self._delayed_texts: list[StreamText] = []
        self._remaining_displays, self._remaining_display_bytes = _HEAD_DISPLAY_COUNT, _HEAD_DISPLAY_BYTES
        self._unlogged_items: list[Item] | None = []  # None once a limit has been exceeded
        self._log: OutputLog | None = None
        self._log_note = ""
        self._tail_texts: deque[StreamText] = deque()
        self._tail_size = self._omitted_character_count = 0
        self._tail_displays: dict[object, Display] = {}
        self._omitted_display_count = 0
        self._preview_id: str | None = None
        self._preview_text = ""
        self._last_overflow_time = float("-inf")

    @property
    def is_overflowing(self) -> bool:
        return bool(self._tail_texts) and time.monotonic() - self._last_overflow_time < _DELAY_SECONDS

    @mark_uninterruptible
    def add_item(self, item: Item) -> None:
        with self._lock:
            self._log_item(item)
            if isinstance(item, Display):
                self._add_display(item)
            elif self._remaining_text_bytes < 0:
                self._add_to_tail(item)
            else:
                self._add_to_head(item)

    @mark_uninterruptible
    def flush(self) -> None:
        """Emit the tail. Later output gets a short head of its own."""
        with self._lock:
            has_tail = bool(self._tail_texts or self._tail_displays)
            if self._omitted_display_count:
                self._emit_note(f"... {self._omitted_display_count:,} displays omitted ...")
            for item in self._tail_displays.values():
                self._emit(item)
            self._tail_displays, self._omitted_display_count = {}, 0
            self._flush_text(TAIL_CHARACTERS)
            if has_tail:
                self._emit_note(self._log_note)  # again, since the end is what a reader sees
            self._remaining_text_bytes = max(self._remaining_text_bytes, TAIL_CHARACTERS)
            self._remaining_displays = max(self._remaining_displays, _TAIL_DISPLAY_COUNT)

    def close(self) -> None:
        self.flush()
        with self._lock:
            self._close_log()

    def _add_display(self, item: Display) -> None:
        """Emit `item` if the head has capacity, and else keep it among the last displays of the tail."""
        if self._remaining_displays > 0 and self._remaining_display_bytes > 0:
            self._remaining_displays -= 1
            self._remaining_display_bytes -= item.size
            self._flush_text(_TAIL_CHARACTERS_BEFORE_DISPLAY)
            self._emit(item)
            return
        self._open_log()
        self._tail_displays[item.display_id or object()] = item
        if len(self._tail_displays) > _TAIL_DISPLAY_COUNT:
            del self._tail_displays[next(iter(self._tail_displays))]
            self._omitted_display_count += 1

    def _add_to_head(self, item: StreamText) -> None:
        """Emit the part of `item` that fits in the burst, and delay the rest or move it to the tail."""
        size, end = item.count_json_bytes(), len(item.text)
        allowed_size = min(self._remaining_burst_bytes, self._remaining_text_bytes)
        self._remaining_burst_bytes -= size
        self._remaining_text_bytes -= size
        if self._delayed_texts:
            end = 0
        elif size > allowed_size:
            limit = end * max(allowed_size, 0) // size
            end = item.text.find("\n", limit, limit + _LONG_LINE_CHARACTERS) + 1 or limit
        if head := item.text[:end]:
            self._emit(StreamText(item.name, head))
        if rest := item.text[end:]:
            if not self._delayed_texts:
                threading.Timer(_DELAY_SECONDS, self._end_delay).start()
            self._delayed_texts.append(StreamText(item.name, rest))
        if self._remaining_text_bytes < 0:
            self._open_log()
            for text in self._delayed_texts:
                self._add_to_tail(text)
            self._delayed_texts = []

    def _end_delay(self) -> None:
        with self._lock:
            self._emit_delayed_texts()

    def _emit_delayed_texts(self) -> None:
        for text in self._delayed_texts:
            self._emit(text)
        self._delayed_texts, self._remaining_burst_bytes = [], _BURST_BYTES

    def _add_to_tail(self, item: StreamText) -> None:
        """Append `item` to the tail, drop older text beyond TAIL_CHARACTERS, and update the preview."""
        self._last_overflow_time = time.monotonic()
        self._tail_texts.append(item)
        self._tail_size += len(item.text)
        while self._tail_size - len(self._tail_texts[0].text) >= TAIL_CHARACTERS:
            self._omit_first_text()

        self._preview_text = (self._preview_text + item.text)[-_PREVIEW_CHARACTERS:]
        lines = self._preview_text.rstrip("\n").rsplit("\n", _PREVIEW_LINE_COUNT)[-_PREVIEW_LINE_COUNT:]
        is_update = self._preview_id is not None
        self._preview_id = self._preview_id or f"preview-{secrets.token_hex(8)}"
        self._emit(Display({"text/plain": "\n".join(lines)}, self._preview_id, is_update))

    def _omit_first_text(self) -> StreamText:
        item = self._tail_texts.popleft()
        self._tail_size -= len(item.text)
        self._omitted_character_count += len(item.text)
        return item

    def _flush_text(self, character_limit: int) -> None:
        """Emit the delayed text and at most `character_limit` of the tail, and clear the preview."""
        self._emit_delayed_texts()
        if not self._tail_texts:
            return
        while self._tail_size > character_limit:
            name, text = self._omit_first_text()
            if (capacity := character_limit - self._tail_size) > 0:
                kept = (
                    text[-capacity:].partition("\n")[2] or text[-capacity:]
                )  # whole lines, if there are any
                self._tail_texts.appendleft(StreamText(name, kept))
                self._tail_size += len(kept)
                self._omitted_character_count -= len(kept)
        self._emit(Display({"text/plain": ""}, self._preview_id, is_update=True))
        if self._omitted_character_count:
            self._emit_note(f"... {self._omitted_character_count:,} characters omitted ...")
        while self._tail_texts:
            self._emit(self._tail_texts.popleft())
        self._tail_size = self._omitted_character_count = 0
        self._preview_id, self._preview_text = None, ""

    def _log_item(self, item: Item) -> None:
        """Append `item` to the log, or buffer it if no limit has been exceeded yet."""
        if self._unlogged_items is not None:
            self._unlogged_items.append(item)
        elif self._log:
            try:
                self._log.append_item(item)
            except OSError as error:
                self._log_note = f"{_SUMMARY} Only its first part is in {self._log.path}: {error}"
                self._close_log()
                self._emit_note(self._log_note)

    def _open_log(self) -> None:
        """Create the log when a limit is first exceeded, and write all earlier items to it."""
        items, self._unlogged_items = self._unlogged_items, None
        if items is None:
            return
        try:
            self._log = OutputLog()
        except OSError as error:
            self._log_note = f"{_SUMMARY} It cannot be saved: {error}"
        else:
            self._log_note = f"{_SUMMARY} All of it is in {self._log.path}"
        self._emit_note(self._log_note)
        for item in items:
            self._log_item(item)

    def _close_log(self) -> None:
        if self._log:
            self._log.close()
        self._log = None

    def _emit_note(self, text: str) -> None:
        self._emit(StreamText("stderr", text + "\n"))
