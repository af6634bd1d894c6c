"""A client of a real kernel process, for the tests and the benchmarks."""

import time
from dataclasses import dataclass, field
from queue import Empty

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager, KernelManager

from tests.support.paths import KERNELSPEC

TIMEOUT = 600  # seconds: long enough to compile the library into a cold cache
INTERRUPT = object()  # in `typed`, interrupts the kernel instead of answering the prompt


class _CheckoutKernelSpecManager(KernelSpecManager):
    """Finds this checkout's kernelspec, whichever ones are installed."""

    def get_kernel_spec(self, name):
        return (
            KernelSpec.from_resource_dir(str(KERNELSPEC))
            if name == "gocell"
            else super().get_kernel_spec(name)
        )


def create_kernel_manager(name="gocell", asynchronous=False):
    manager = AsyncKernelManager if asynchronous else KernelManager
    return manager(kernel_name=name, kernel_spec_manager=_CheckoutKernelSpecManager())


@dataclass
class Reply:
    """All that a kernel published for one cell."""

    stdout: str = ""
    stderr: str = ""
    result: str | None = None
    error: str | None = None
    displays: list[dict] = field(default_factory=list)
    updates: list[dict] = field(default_factory=list)
    rich_result: dict = field(default_factory=dict)
    order: list[str] = field(default_factory=list)  # of streams and displays
    progress: list[str] = field(default_factory=list)  # each state of the status line
    first_output: float | None = None  # seconds from the request to the first text of a stream
    seconds: float = 0.0  # from the request to the reply

    def add_message(self, kind, content):
        if content.get("transient") and not content["transient"]["display_id"].startswith(
            ("area", "snapshot")
        ):
            self.progress.append(content["data"]["text/plain"])
            return
        if kind in ("stream", "display_data"):
            self.order.append(kind)
        if kind == "stream":
            setattr(self, content["name"], getattr(self, content["name"]) + content["text"])
        elif kind == "execute_result":
            self.result = content["data"]["text/plain"]
            self.rich_result = content["data"]
        elif kind == "error":
            self.error = "\n".join(content["traceback"])
        elif kind == "update_display_data":
            self.updates.append(content["data"])
        elif kind == "display_data":
            self.displays.append(content["data"])


class Kernel:
    """A kernel process and its client. `name` is "gocell" or "python3". `python` is its interpreter."""

    def __init__(self, name="gocell", *, loads_extension=True, python=None, **launch_options):
        self.manager = create_kernel_manager(name)
        if python:
            self.manager.kernel_spec.argv[0] = str(python)
        self.manager.start_kernel(**launch_options)
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(TIMEOUT)
        if name != "gocell" and loads_extension:
            self.run_checked("%load_ext gocell")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.stop_channels()
        self.manager.shutdown_kernel()

    def run_cell(self, code, *, interrupt=None, interrupt_on=None, typed=None):
        """Run `code` to completion, and return its Reply.

        Interrupt the kernel after `interrupt` seconds, or once stdout contains `interrupt_on`. `typed` are
        the answers to prompts.
        """
        reply, start_time, answers = Reply(), time.monotonic(), list(typed or ())
        request = self.client.execute(code, allow_stdin=typed is not None, stop_on_error=False)
        while (elapsed := time.monotonic() - start_time) < TIMEOUT and self.manager.is_alive():
            if (interrupt is not None and elapsed >= interrupt) or (
                interrupt_on and interrupt_on in reply.stdout
            ):
                self.manager.interrupt_kernel()
                interrupt = interrupt_on = None
            if answers and self.client.stdin_channel.msg_ready():
                self.client.get_stdin_msg()
                if (answer := answers.pop(0)) is INTERRUPT:
                    self.manager.interrupt_kernel()
                else:
                    self.client.input(answer)
            try:
                message = self.client.get_iopub_msg(timeout=0.05)
            except Empty:
                continue
            if message["parent_header"].get("msg_id") == request:
                if message["content"].get("execution_state") == "idle":
                    status = self.wait_for_reply(request)["status"]
                    reply.seconds = time.monotonic() - start_time
                    assert (status == "ok") == (reply.error is None)
                    return reply
                if message["msg_type"] == "stream" and reply.first_output is None:
                    reply.first_output = time.monotonic() - start_time
                reply.add_message(message["msg_type"], message["content"])
        raise AssertionError(f"the kernel died or hung in:\n{code}\n{reply}")

    def run_checked(self, code, **options):
        """Like `run_cell`, but assert that the cell succeeds."""
        reply = self.run_cell(code, **options)
        assert reply.error is None, reply.error
        return reply

    def wait_for_reply(self, request):
        while (message := self.client.get_shell_msg(timeout=TIMEOUT))["parent_header"]["msg_id"] != request:
            pass
        return message["content"]
