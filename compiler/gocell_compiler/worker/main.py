"""The request loop of the worker process. It imports little, so that it starts quickly.

Go code runs on threads that the runtime creates. Python only links, starts jobs and waits for them.
"""

import _thread
import ctypes
import gc
import os
import signal
import sys
from contextlib import suppress

from ..cache.entries import is_intact
from ..link.format import LinkError
from .process import GoProcess, RuntimeDescriptors
from .protocol import (
    Message,
    ObjectSource,
    PointerStore,
    RetiredVariable,
    TransferredVariable,
    get_environment,
    receive_message,
    send_message,
    write_all,
)
from .retired_variables import RetiredVariableTable
from .template import TemplateProcess
lazy from ..support.system_errors import explain_exception

_RESULT = "internal/notebook.result"  # a *string


class _DamagedObjectError(Exception):
    """The cache entry at this path is missing or fails its checksum."""


class RequestHandler:
    """Each public method serves the request of the same name. See `protocol`, and the methods of `Worker`."""

    _template: TemplateProcess  # once the runtime has started

    def __init__(self, requests: int, replies: int, results: int, *fds: int) -> None:
        self._requests, self._replies, self._results = requests, replies, results
        self._process, self._job_output = GoProcess(RuntimeDescriptors(*fds[:3])), fds[3:]
        self._image = self._process.image
        self._retired_variables = RetiredVariableTable(self._image)

    def link_objects(self, objects: list[ObjectSource], is_temporary: bool) -> None:
        failure = damaged_path = None
        try:
            self._process.link_objects([_read_object(obj) for obj in objects], is_temporary)
        except _DamagedObjectError as error:
            damaged_path = str(error)
        except (LinkError, OSError) as error:
            failure = str(error)
        except MemoryError as error:
            failure = _describe_error(error)
        send_message(self._replies, "linked", (failure, damaged_path))

    def start_runtime(self, memory_limit: int, memory_stat_path: bytes) -> None:
        """Fork the template, then start the runtime with the cgroup's `memory_limit`, which is 0 if none."""
        self._process.cgroup = memory_limit, memory_stat_path
        worker_fds = [self._requests, self._replies, self._results, *self._job_output]
        self._template = TemplateProcess(self._process, worker_fds, self._replies)
        self._process.start_runtime([b"gocell"], get_environment(), is_program=False)

    def restore_symbols(self) -> None:
        self._process.restore_symbols()

    def get_addresses(self) -> None:
        send_message(self._replies, "addresses", self._image.get_all_addresses())

    def replace_methods(self, patch: tuple[str, int, str, int, int]) -> None:
        self._process.replace_methods(patch)

    def read_words(self, counts: dict[str, int]) -> None:
        self._template.send_words(counts)

    def store_pointers(self, pointer_stores: list[PointerStore]) -> None:
        self._process.store_pointers(pointer_stores)

    def set_transferred_variables(self, variables: list[TransferredVariable]) -> None:
        self._process.set_transferred_variables(variables)

    def set_retired_variables(self, variables: list[RetiredVariable]) -> None:
        previous, self._retired_variables = (
            self._retired_variables,
            RetiredVariableTable(self._image, variables),
        )
        self._process.call_runtime("hostSetRetiredVariables", *self._retired_variables.get_host_arguments())
        send_message(self._replies, "released", previous.get_released_symbols())

    def run_job(self, symbols: list[str], job: int, is_redirected: bool) -> None:
        """Start a job, and a thread that reports its result. If `is_redirected`, it has its own pipes."""
        self._process.call_runtime("hostSetJobOutput", *(self._job_output if is_redirected else (0, 0)))
        self._process.start_job(symbols, job)
        _thread.start_new_thread(self._report_job_result, ())

    def prepare_program(self) -> None:
        self._process.send_to_replica("prepare_program")

    def run_program(self, request: Message) -> None:
        self._template.start_program(request)
        _thread.start_new_thread(self._report_program_result, ())

    def interrupt_job(self) -> None:
        if self._template.is_running_program:
            self._process.send_to_replica("interrupt_job")
        else:
            self._process.interrupt_job()

    def kill_program(self) -> None:
        if self._template.is_running_program:
            self._process.send_to_replica("kill_program")

    def _report_job_result(self) -> None:
        send_message(self._results, "done", *self._process.wait_for_job(), self._take_result())

    def _report_program_result(self) -> None:
        send_message(self._results, "done", *self._template.wait_for_program(), None)

    def _take_result(self) -> str | None:
        """Return the formatted value of the cell's final expression, or None, and clear it in the runtime."""
        if _RESULT not in self._image.symbols:
            return None
        variable = ctypes.c_uint64.from_address(self._image.get_address(_RESULT))
        if not variable.value:
            return None
        start, length = (ctypes.c_uint64 * 2).from_address(variable.value)
        text = ctypes.string_at(start, length).decode(errors="replace")
        variable.value = 0
        return text


def _read_object(obj: ObjectSource) -> bytes:
    """Return the encoded object `obj`, reading and verifying its cache entry if it is a path."""
    if isinstance(obj, bytes):
        return obj
    with suppress(FileNotFoundError), open(obj, "rb") as file:
        if is_intact(contents := file.read()):
            return contents  # marshal ignores the trailer
    raise _DamagedObjectError(obj)


def _describe_error(error: Exception) -> str:
    """Return the message of `error`, or one that names the resource limit which caused it."""
    return explain_exception(error) or str(error)


def main() -> None:
    """Serve requests until the kernel exits. The arguments are the descriptors from `launch_worker`."""
    requests, _, _, reports, *_ = fds = [int(arg) for arg in sys.argv[1:]]
    for fd in fds:
        os.set_inheritable(fd, False)
    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        handler = RequestHandler(*fds)
        with suppress(BrokenPipeError):
            while message := receive_message(requests):  # end of file means that the kernel has exited
                getattr(handler, message[0])(*message[1:])
    except (LinkError, MemoryError, OSError, RuntimeError) as error:  # the last if a thread cannot start
        write_all(reports, f"{_describe_error(error)}\n".encode())
    os.killpg(0, signal.SIGKILL)  # with any processes that cells have started
