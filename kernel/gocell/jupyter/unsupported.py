"""The kernel for an unsupported system. It runs because Jupyter does not show why a kernel has exited."""

from typing import Any

from ipykernel.kernelbase import Kernel

from ..system import explain_unsupported_system
from ..version import __version__


class UnsupportedSystemKernel(Kernel):
    """Fails every cell with the reason why the system is unsupported."""

    implementation = "gocell"
    implementation_version = __version__
    language_info = {"name": "go", "file_extension": ".go"}  # noqa: RUF012
    banner = explain_unsupported_system() or ""

    async def do_execute(self, *_args: Any, **_options: Any) -> dict[str, Any]:
        error = {"ename": "GoError", "evalue": self.banner, "traceback": [self.banner]}
        self.send_response(self.iopub_socket, "error", error)  # type: ignore[no-untyped-call]
        return {"status": "error", "execution_count": self.execution_count, **error}
