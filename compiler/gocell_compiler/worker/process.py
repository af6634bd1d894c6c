"""The linked image and the Go runtime of one process: the worker, its template, or a whole program."""

import ctypes
import mmap
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ..link.format import LinkObject, MethodPatch
from ..link.image import Image
from .protocol import PointerStore, TransferredVariable, send_message

_SHARED_MEMORY_SIZE = 17 << 20  # holds a runtime.sharedState
_MAP_NORESERVE = 0x4000


class RuntimeDescriptors(NamedTuple):
    """The file descriptors through which the Go runtime communicates with the kernel."""

    reports: int
    input_requests: int
    interpreter: int


class GoProcess:
    """A process's linked image and Go runtime.

    Linking is deterministic, so a forked replica that repeats each link step has the same addresses.
    """

    def __init__(self, descriptors: RuntimeDescriptors) -> None:
        self.image, self.descriptors = Image(), descriptors
        self.cgroup = 0, b""  # its memory limit, or 0, and the path of its memory.stat
        self.replica_fd: int | None = None  # receives each change of the image, as a method call
        # Forked processes inherit these. See goroot/runtime/host_program.go and heap_transfer.go.
        self._shared_memory = mmap.mmap(-1, _SHARED_MEMORY_SIZE, mmap.MAP_SHARED | _MAP_NORESERVE)
        self._transfer_fds = _create_memory_file(b"to program"), _create_memory_file(b"to notebook")
        self._shadowed_symbols: dict[str, int] = {}  # the addresses that a temporary object has rebound
        self._arrays: dict[str, Any] = {}  # C arrays that the runtime still reads

    def send_to_replica(self, *message: Any) -> None:
        """Send `message` to the forked process that mirrors this image, if there is one."""
        if self.replica_fd is not None:
            with suppress(BrokenPipeError):
                send_message(self.replica_fd, *message)

    def link_objects(self, contents: list[bytes], is_temporary: bool) -> None:
        """Link the encoded objects `contents`. Once the runtime has started, update its root set too."""
        self.send_to_replica("link_objects", contents, is_temporary)
        objects, symbols = [LinkObject.from_bytes(content) for content in contents], self.image.symbols
        if is_temporary:
            self._shadowed_symbols = {name: symbols[name] for name in objects[0].symbols if name in symbols}
        self.image.load_objects(objects)
        if self._arrays:
            self.call_runtime("hostSetRoots", *self.image.get_root_range())
            self._write_perf_map()

    def restore_symbols(self) -> None:
        """Rebind the symbols that the last temporary object redefined."""
        self.send_to_replica("restore_symbols")
        self.image.rebind_functions(self._shadowed_symbols)

    def replace_methods(self, patch: tuple[str, int, str, int, int]) -> None:
        self.send_to_replica("replace_methods", patch)
        self.image.replace_methods(MethodPatch(*patch))

    def store_pointers(self, pointer_stores: list[PointerStore]) -> None:
        self.send_to_replica("store_pointers", pointer_stores)
        for symbol, offset, target in pointer_stores:
            self.image.arena.store_word(self.image.symbols[symbol] + offset, self.image.get_address(target))

    def read_words(self, counts: dict[str, int]) -> dict[str, list[int]]:
        """Return `counts[symbol]` 64-bit words at the address of each symbol."""
        return {
            name: (ctypes.c_uint64 * count).from_address(self.image.get_address(name))[:]
            for name, count in counts.items()
        }

    def start_runtime(self, args: list[bytes], environment: list[bytes], is_program: bool) -> None:
        """Configure and start the runtime. `is_program` is true in the process of a whole program."""
        shared_address = ctypes.addressof(ctypes.c_char.from_buffer(self._shared_memory))
        self.call_runtime("hostShareState", shared_address, is_program, *self._transfer_fds)
        self.call_runtime("hostSetReportFD", self.descriptors.reports)
        self.call_runtime("hostSetInputFD", self.descriptors.input_requests)
        self.call_runtime("hostSetInterpreterFD", self.descriptors.interpreter)
        self.call_runtime("hostSetRoots", *self.image.get_root_range())
        memory_limit, stat_path = self.cgroup
        self.call_runtime(
            "hostSetCgroup", memory_limit, self._keep_array("cgroup", ctypes.c_char, [*stat_path, 0])
        )
        self.call_runtime(
            "hostStart",
            self._keep_array("args", ctypes.c_char_p, [*args, None]),
            self._keep_array("environment", ctypes.c_char_p, [*environment, None]),
        )
        self._write_perf_map()

    def set_transferred_variables(self, variables: Sequence[TransferredVariable]) -> None:
        """Name the variables that the runtime's next export and import apply to."""
        symbols, get_address = self.image.symbols, self.image.get_address
        records = sorted((get_address(symbol), *rest) for symbol, *rest in variables if symbol in symbols)
        words = [word for record in records for word in record]
        self.call_runtime(
            "hostSetTransfer", self._keep_array("variables", ctypes.c_uint64, words), len(records)
        )

    def start_job(self, symbols: Sequence[str], job: int) -> None:
        """Start calling the functions `symbols` on a goroutine, as a job of the kind `job`. Do not wait."""
        addresses = [self.image.get_address(symbol) for symbol in symbols]
        self.call_runtime("hostRun", self._keep_array("job", ctypes.c_uint64, addresses), len(symbols), job)

    def wait_for_job(self) -> tuple[int, int]:
        """Block until the job ends, and return its outcome and exit status."""
        return self.call_runtime("hostWait", -1), self.call_runtime("hostGetExitStatus")

    def interrupt_job(self) -> None:
        self.call_runtime("hostInterrupt")

    def call_runtime(self, name: str, *args: int) -> int:
        """Call the function `name` of the runtime with the C convention, and return its integer result."""
        function = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * len(args))
        return int(function(self.image.get_address("runtime." + name))(*args))

    def _keep_array(self, name: str, element_type: Any, values: Sequence[object]) -> int:
        """Return the address of a C array of `values`, which lasts until `name` is used again."""
        self._arrays[name] = (element_type * len(values))(*values)
        return ctypes.addressof(self._arrays[name])

    def _write_perf_map(self) -> None:
        """Write the symbol map that Linux perf reads, if GOCELL_PERF_MAP is set."""
        if os.environ.get("GOCELL_PERF_MAP"):
            with open(f"/tmp/perf-{os.getpid()}.map", "w") as file:  # where perf looks
                file.writelines(
                    f"{start:x} {size:x} {name}\n" for start, size, name in self.image.iter_code_symbols()
                )


def _create_memory_file(name: bytes) -> int:
    """Return the descriptor of a new anonymous file. Some builds of Python lack `os.memfd_create`."""
    close_on_exec = 1
    fd: int = ctypes.CDLL(None, use_errno=True).memfd_create(name, close_on_exec)
    if fd < 0:
        raise OSError(ctypes.get_errno(), "memfd_create failed")
    return fd
