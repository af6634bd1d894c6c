"""Runs a hidden cell that exchanges one value with Python, over a socket that only the worker may use.

A Unix socket was the fastest of the measured ways to move an array between two processes.
"""

import re
import socket
import struct
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from io import BufferedIOBase
from typing import Any

from gocell_compiler.support.errors import GocellError

from ..notebook import Notebook
from . import wire

_CREDENTIALS = struct.Struct("3i")  # process, user, group
_POSITION = re.compile(r"^command:\d+:\d+: ")

type _ReplyReader = Callable[[BufferedIOBase], Any]


def exchange_value(
    notebook: Notebook, name: str, code: str, request: object = None, like: object = None
) -> Any:
    """Run `code`, send it `request`, and return its reply, decoded as `wire.decode_value` does for `like`.

    In `code`, ADDRESS stands for the socket's address. Error messages refer to the value as `name`.
    """
    return exchange_encoded(
        notebook, name, code, wire.encode_value(request), partial(wire.decode_value, like=like)
    )


def exchange_encoded(
    notebook: Notebook, name: str, code: str, request: Iterator[wire.Chunk], read_reply: _ReplyReader
) -> Any:
    """Like `exchange_value`, with an encoded `request`. `read_reply` decodes the reply, on another thread."""
    workspace, address = notebook.workspace, notebook.socket_address
    with (
        workspace.lock,
        prefix_errors(name),
        socket.socket(socket.AF_UNIX) as listener,
        ThreadPoolExecutor(1) as pool,
    ):
        chunks = list(request)
        listener.bind(f"\0{address}")
        listener.listen()
        reply = pool.submit(_serve_worker, listener, lambda: workspace.worker_pid, chunks, read_reply)
        try:
            error = notebook.run_hidden(code.replace("(ADDRESS", f'("{address}"', 1)).error
        finally:
            listener.shutdown(socket.SHUT_RDWR)
        if error is None:
            return reply.result()
    if error.kind == "compile":
        raise GocellError(f"{name}: {_POSITION.sub('', error.message.splitlines()[0])}")
    raise GocellError(error.message)


@contextmanager
def prefix_errors(name: str) -> Iterator[None]:
    """Convert a ConversionError or a missing reply to a GocellError whose message starts with `name`."""
    try:
        yield
    except wire.ConversionError as error:
        raise GocellError(f"{name}{error}") from None
    except EOFError:
        raise GocellError(f"{name}: Go ended without an answer") from None


def _serve_worker(
    listener: socket.socket, worker_pid: Callable[[], int], chunks: list[wire.Chunk], read_reply: _ReplyReader
) -> Any:
    """Accept connections until the peer is the worker, send it `chunks`, and return its decoded reply."""
    while True:
        try:
            connection, _ = listener.accept()
        except OSError:  # the cell has ended
            raise EOFError from None
        with connection:
            peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
            if _CREDENTIALS.unpack(peer)[0] == worker_pid():
                # Go stops reading at the first value that it cannot convert, and replies with the error.
                with suppress(ConnectionError), connection.makefile("wb") as outgoing:
                    outgoing.writelines(chunks)
                with connection.makefile("rb") as incoming:
                    return read_reply(incoming)
