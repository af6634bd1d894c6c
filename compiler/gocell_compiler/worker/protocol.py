"""The messages between the kernel and its worker: marshalled tuples, each prefixed with its length.

A request's first element names a method of `main.RequestHandler`, and the rest are its arguments.

    Request                                     Reply
    link_objects(objects, is_temporary)         ("linked", (error, the path of a damaged cache entry))
    restore_symbols()
    start_runtime(memory limit, memory.stat)
    get_addresses()                             ("addresses", by symbol)
    replace_methods(patch)
    read_words(counts by symbol)                ("words", by symbol)
    store_pointers(pointer_stores)
    set_retired_variables(variables)            ("released", symbols from the previous such request)
    set_transferred_variables(variables)
    run_job(symbols, job, is_redirected)        ("done", outcome, status, result)
    prepare_program()
    run_program(request)                        ("done", outcome, status, None)
    interrupt_job()
    kill_program()

The runtime must be linked before start_runtime.
"done" has a pipe of its own, so that the other requests can be made while a job runs.
"""

import marshal
import os
from enum import IntEnum, IntFlag
from typing import Any, NamedTuple

type Message = tuple[Any, ...]
type ObjectSource = bytes | str  # a LinkObject's bytes, or the path of the cache entry that holds them
type PointerStore = tuple[
    str, int, str
]  # the word at a symbol and an offset gets the address of another symbol
type Extent = tuple[int, int, int, int]  # the index of a replaceable object, a segment, and two offsets in it
# A symbol and its size, all that refers to it, and the functions whose entries lead to it.
type RetiredVariable = tuple[str, int, list[Extent], list[str]]
type TransferredVariable = tuple[str, int, int]  # its symbol, its size and its VariableFlag bits


class VariableFlag(IntFlag):
    """The properties of a transferred variable. The values match the runtime's."""

    IS_DECLARED = 1  # by the program
    HOLDS_REFERENCES = 2  # to memory that can change
    IS_CONTENDED = 4  # a goroutine of the notebook could access it in conflict with the program


class ProgramRequest(NamedTuple):
    """A whole program, to be run in a process of its own."""

    symbols: list[str]
    variables: list[TransferredVariable]
    args: list[bytes]
    environment: list[bytes]
    directory: bytes | None  # None if the kernel's has been removed
    uses_interpreter: bool


class JobKind(IntEnum):
    """The kind of a job. The values match those of runtime.hostRun."""

    MODULE_INIT = -1  # like LIBRARY, but an interrupt stops it
    LIBRARY = 0  # package initialization, which belongs to no cell
    CELL = 1
    WHOLE_PROGRAM = 2  # in a notebook: its goroutines stop when it returns


class Outcome(IntEnum):
    """How a job ended. The values match those of runtime.hostWait."""

    RETURNED = 1
    PANIC = 2
    EXIT = 3
    DEADLOCK = 4
    INTERRUPTED = 5
    FATAL = 6
    # The worker adds these, for a whole program's process.
    KILLED = 7  # it ended without handing over its variables; a negative status is a signal's number
    NOT_STARTED = 8  # the template process has died, or its addresses differ from the worker's


def get_environment() -> list[bytes]:
    """Return this process's environment as NAME=value entries."""
    return [b"=".join(item) for item in os.environb.items()]


def send_message(fd: int, *message: Any) -> None:
    """Write `message` to `fd` as a marshalled tuple after its 32-bit length."""
    body = marshal.dumps(message)
    write_all(fd, len(body).to_bytes(4, "little") + body)


def receive_message(fd: int) -> Message | None:
    """Read one message from `fd`. Return None at end of file."""
    body = _read_exactly(fd, int.from_bytes(_read_exactly(fd, 4), "little"))
    return marshal.loads(body) if body else None


def write_all(fd: int, content: bytes) -> None:
    rest = memoryview(content)
    while rest:
        rest = rest[os.write(fd, rest) :]


def _read_exactly(fd: int, size: int) -> bytearray:
    """Read `size` bytes from `fd`. Return no bytes if the file ends first."""
    content = bytearray()
    while len(content) < size:
        part = os.read(fd, size - len(content))
        if not part:
            return bytearray()
        content += part
    return content
