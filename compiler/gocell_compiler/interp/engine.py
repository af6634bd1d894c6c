"""The server for the requests of a worker's stubs. goroot/runtime/host_interpreter.go is the client."""

import os
import socket
import struct
import threading
import traceback
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import replace

from ..passes.summary import Summary
from ..ssa.dominators import compute_reverse_postorder
from ..ssa.ir import Function, Op
from ..support.process_memory import InvalidAddressError, ProcessMemory
from .activations import Activation
from .prepared_functions import BAD_ADDRESS, INTERNAL_ERROR, TOO_DEEP, PreparedFunction
from .stubs import MAX_DEPTH, build_stub
from .traces import Trace

_REQUEST = struct.Struct("<QQq")  # the top of the stack, the frame's address, the function id or 0
_REPLY = struct.Struct("<q")
_THREAD_INTRINSICS = frozenset({"thread_load", "thread_load_volatile", "thread_store"})


class Interpreter:
    """The interpreted functions of one notebook, and the threads that serve their stubs."""

    def __init__(self) -> None:
        self.trace: Trace | None = None  # records what is executed, while it is set
        self._prepared_functions: list[PreparedFunction] = []

    def replace_with_stub(self, function: Function) -> None:
        """Keep the body of `function` for interpretation, and replace it with a native stub."""
        self._prepared_functions.append(
            PreparedFunction(replace(function, blocks=compute_reverse_postorder(function)))
        )
        build_stub(function, self._prepared_functions[-1], len(self._prepared_functions))

    @staticmethod
    def restrict_summary(summary: Summary | None) -> Summary | None:
        """Return `summary` without its inlinable body if that body accesses the thread's record.

        An interpreted goroutine may change threads between any two instructions.
        """
        rows = summary.body.template.rows if summary and summary.body else []
        if summary and any(
            op is Op.INTRINSIC and aux.name in _THREAD_INTRINSICS for _, op, _, aux, *_ in rows
        ):
            return replace(summary, body=None)
        return summary

    def start_server(self, channel: int, pid: int) -> None:
        """Serve the socket `channel` on a thread until process `pid` ends: goroutines outlive cells."""
        memory = ProcessMemory(pid)
        threading.Thread(target=self._serve_requests, args=(os.dup(channel), memory), daemon=True).start()

    def _serve_requests(self, channel: int, memory: ProcessMemory) -> None:
        """Reply to each request on `channel` until it closes. Each goroutine has a stack of activations."""
        stacks: dict[int, list[Activation]] = defaultdict(list)
        with closing(memory), socket.socket(fileno=channel) as stubs, suppress(ConnectionError):
            while (message := socket.recv_fds(stubs, _REQUEST.size, 1))[0]:
                request, passed_fds, *_ = message
                if passed_fds:  # a whole program's process sends its pid, and its own channel
                    with suppress(FileNotFoundError, ProcessLookupError):  # the process has already exited
                        self.start_server(passed_fds[0], int.from_bytes(request, "little"))
                    os.close(passed_fds[0])
                    continue
                stack, frame, function_id = _REQUEST.unpack(request)
                try:
                    reply = self._handle_request(stacks[stack], memory, frame, function_id)
                except InvalidAddressError:
                    reply = BAD_ADDRESS
                except Exception:
                    traceback.print_exc()
                    reply = INTERNAL_ERROR
                stubs.send(_REPLY.pack(reply))

    def _handle_request(
        self, stack: list[Activation], memory: ProcessMemory, frame: int, function_id: int
    ) -> int:
        """Resume the call whose stub has its frame at `frame`, and return the reply.

        `function_id` is not 0 in the first request of a call, which pushes an activation on `stack`.
        """
        # A panic unwinds stubs without notice. A request from a higher frame shows that they are gone.
        while stack and stack[-1].frame_address < frame + bool(function_id):
            stack.pop()
        if function_id:
            if len(stack) >= MAX_DEPTH:
                return TOO_DEEP
            stack.append(Activation(self._prepared_functions[function_id - 1], memory, frame, len(stack)))
            if self.trace:
                self.trace.record_entry(stack[-1])
        activation = stack[-1]
        reply = activation.run_until_native(self.trace)
        if activation.pending_native_instr and activation.pending_native_instr.op is Op.RETURN:
            stack.pop()
        return reply
