"""The main module of the LLVM process: it reads pickled requests on stdin and writes replies to stdout."""

import os
import pickle
import sys
import threading
from queue import SimpleQueue

import llvmlite.binding as llvm

from .compile import compile_request, initialize_llvm, set_options
from .request import LlvmError, Request


def main() -> None:
    requests: SimpleQueue[Request] = SimpleQueue()
    threading.Thread(target=_receive_requests, args=[requests], daemon=True).start()
    initialize_llvm()
    compile_request(Request("define void @f() { ret void }", level=0))  # warm up: the first is slow
    set_options(sys.argv[1:])
    while True:
        request = requests.get()
        reply: bytes | LlvmError
        try:
            _check_features(request.settings.features)
            reply = compile_request(request)
        except LlvmError as error:
            reply = error
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _check_features(features: str) -> None:
    """Raise LlvmError if the user's `features` include an unknown one, which LLVM would silently ignore."""
    for feature in filter(None, features.split(",")):
        host = llvm.get_host_cpu_features()
        if feature[1:] not in host:
            present = ", ".join(sorted(filter(host.get, host)))
            raise LlvmError(f"unknown processor feature {feature[1:]!r}; this machine has {present}")


def _receive_requests(requests: SimpleQueue[Request]) -> None:
    """Queue incoming requests, and exit the process when the parent's end of the pipe closes.

    This runs on its own thread, so that the parent's death is detected even while LLVM is compiling.
    """
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
