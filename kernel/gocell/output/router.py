"""Routes the output of Go code to a request or a widget.

A job is one execution in the worker, such as a cell. Its output goes to the request that started it. All
other output, such as that of earlier cells' goroutines, goes to the main shell's latest cell.
"""

import codecs
import os
import selectors
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from IPython.core.interactiveshell import InteractiveShell

from gocell_compiler.worker.streams import Streams
from gocell_compiler.workspace.execution.interrupts import check_cancelled, mark_uninterruptible

from .destinations import (
    Bundle,
    Destination,
    Display,
    Item,
    RequestDestination,
    StreamText,
    is_sent_to_jupyter,
)
from .frames import FrameParser, create_frame_delimiter, render_bundle
from .publisher import Publisher
from .stdin import LineReader
from .truncation import TAIL_CHARACTERS, TEXT_LIMIT_BYTES, Truncator

_WIDGET_TEXT_LIMIT_BYTES = 100_000  # a widget sends all its content again with each change
_CANCEL_POLL_SECONDS = 0.1


class _RequestOutput:
    """The output of the request that the creating thread is serving. It goes to `widget`, if given."""

    def __init__(
        self,
        publisher: Publisher,
        areas: dict[str, Destination | None],
        text_limit_bytes: int,
        widget: Destination | None = None,
    ) -> None:
        self._publisher, self._areas, self._widget = publisher, areas, widget
        self._request = RequestDestination()
        self.truncator = Truncator(self._emit_item, text_limit_bytes)

    def add_item(self, item: Item) -> None:
        """Publish `item`. Updates of a display, and output that is not sent to Jupyter, bypass truncation."""
        if isinstance(item, Display) and item.display_id and item.is_update:
            self._publisher.enqueue_item(self._areas.get(item.display_id) or self._request, item)
        elif self._widget or is_sent_to_jupyter():
            self.truncator.add_item(item)
        else:
            self._emit_item(item)

    def flush(self) -> None:
        self.truncator.flush()
        self._publisher.flush()

    def _emit_item(self, item: Item) -> None:
        self._publisher.enqueue_item(self._widget or self._request, item)
        if isinstance(item, Display) and item.display_id:
            self._areas[item.display_id] = self._widget


class _JobState(threading.local):
    """The state of the current or most recent job of a thread."""

    parser: FrameParser | None = None
    result_bundle: Bundle | None = None


class OutputRouter:
    """One notebook's output pipeline."""

    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell
        self._delimiter = create_frame_delimiter()
        self._publisher = Publisher()
        self._job = _JobState()
        self._areas: dict[str, Destination | None] = {}  # by display ID, the widget that contains it, if any
        self._cell_lock = threading.Lock()  # held to write to the latest cell, or to replace it
        self._cell = _RequestOutput(self._publisher, self._areas, TEXT_LIMIT_BYTES)
        self._cell_request: object = None  # None unless that cell is the main shell's
        self._cell_parser = self._create_frame_parser(self._add_to_cell)
        self._cell_streams = Streams(
            self._cell_parser.feed_text, partial(_add_text, self._add_to_cell, "stderr")
        )
        shell.events.register("pre_run_cell", self._begin_cell)

    @property
    def result_bundle(self) -> Bundle:
        """The rich forms of the result of the calling thread's last job."""
        return self._job.result_bundle or {}

    @contextmanager
    def open_job_streams(self, widget: Destination | None = None) -> Iterator[Streams]:
        """Yield the streams for a job. All its output has been published when the block exits."""
        with self._open_request(widget) as output:
            if output is self._cell:
                self._job.parser, streams = self._cell_parser, self._cell_streams
            else:
                self._job.parser = self._create_frame_parser(output.add_item)
                stderr = partial(_add_text, output.add_item, "stderr")
                streams = Streams(self._job.parser.feed_text, stderr, background=self._cell_streams)
            self._job.result_bundle = None
            yield replace(streams, stdin=LineReader(self._shell, output.flush).read_line)

    @contextmanager
    def open_process_streams(self) -> Iterator[Streams]:
        """Yield the streams for a child process other than the worker."""
        with self._open_request() as output:
            yield Streams(
                self._create_frame_parser(output.add_item).feed_text,
                partial(_add_text, output.add_item, "stderr"),
            )

    def end_job(self, was_aborted: bool) -> None:
        """Finish parsing the frames of the calling thread's job."""
        assert self._job.parser
        self._job.parser.end_job(was_aborted)

    def discard_partial_frame(self) -> None:
        """Discard a frame that the worker was writing when it was killed."""
        self._cell_parser.end_job(was_aborted=True)

    def flush(self) -> None:
        """Publish all output so far of the calling thread's request."""
        if self._get_request() is self._cell_request:
            self._cell.truncator.flush()
        self._publisher.flush()

    @contextmanager
    def _open_request(self, widget: Destination | None = None) -> Iterator[_RequestOutput]:
        """Yield the output for `widget` or for the calling thread's request, and flush it afterwards."""
        if widget:
            for name in [name for name, owner in list(self._areas.items()) if owner is widget]:
                del self._areas[name]  # its content is about to be replaced
        elif self._get_request() is self._cell_request:
            output = self._cell
            try:
                yield output
            finally:
                output.flush()
            return
        text_limit_bytes = _WIDGET_TEXT_LIMIT_BYTES if widget else TEXT_LIMIT_BYTES
        output = _RequestOutput(self._publisher, self._areas, text_limit_bytes, widget)
        try:
            yield output
        finally:
            output.truncator.close()
            output.flush()

    def _get_request(self) -> object:
        """Return the calling thread's request. A terminal has none, so its output goes to the latest cell."""
        return getattr(self._shell, "parent_header", None)

    @mark_uninterruptible
    def _begin_cell(self, _info: object) -> None:
        """Make the starting cell the one that receives background output. A silent request skips this."""
        is_main_shell = threading.current_thread() is threading.main_thread()
        with self._cell_lock:
            if is_main_shell or self._cell_request is None:
                # A goroutine that prints without end must not fill every later cell.
                text_limit_bytes = (
                    TAIL_CHARACTERS if self._cell.truncator.is_overflowing else TEXT_LIMIT_BYTES
                )
                self._cell.truncator.close()
                self._cell = _RequestOutput(self._publisher, self._areas, text_limit_bytes)
                self._cell_request = self._get_request() if is_main_shell else None

    @mark_uninterruptible
    def _add_to_cell(self, item: Item) -> None:
        with self._cell_lock:
            self._cell.add_item(item)

    def _create_frame_parser(self, add_item: Callable[[Item], None]) -> FrameParser:
        """Return a parser that passes text and displays to `add_item`, and stores a result in the job."""

        def route_frame(target: str, bundle: Bundle) -> None:
            if target == "result":
                self._job.result_bundle = render_bundle(bundle)
            elif target in self._areas:
                add_item(Display(bundle, target, is_update=True))
            else:
                add_item(Display(render_bundle(bundle), None if target == "new" else target))

        return FrameParser(self._delimiter, partial(_add_text, add_item, "stdout"), route_frame)


def _add_text(add_item: Callable[[Item], None], name: str, text: str) -> None:
    if text:
        add_item(StreamText(name, text))


def relay_output(process: subprocess.Popen[bytes], streams: Streams) -> None:
    """Copy the output pipes of `process` to `streams`, until both close or the thread is cancelled."""
    with selectors.DefaultSelector() as selector:
        for pipe, write in ((process.stdout, streams.stdout), (process.stderr, streams.stderr)):
            assert pipe is not None
            selector.register(
                pipe, selectors.EVENT_READ, (codecs.getincrementaldecoder("utf-8")("replace"), write)
            )
        while selector.get_map():
            for key, _ in selector.select(_CANCEL_POLL_SECONDS):
                decoder, write = key.data
                data = os.read(key.fd, 1 << 16)
                write(decoder.decode(data, final=not data))
                if not data:
                    selector.unregister(key.fileobj)
            check_cancelled()
