"""Starts the Go kernel. Installed kernelspecs run `python -m gocell.launcher`, so this path is fixed."""

import gc

lazy from ipykernel.kernelapp import IPKernelApp

from .system import explain_unsupported_system
lazy from .jupyter.kernel import GoKernel
lazy from .jupyter.unsupported import UnsupportedSystemKernel


def main() -> None:
    # Imports allocate many objects and no garbage, so exclude them from Python's garbage collection.
    gc.disable()

    if explain_unsupported_system():
        app = IPKernelApp.instance(kernel_class=UnsupportedSystemKernel)
    else:
        app = IPKernelApp.instance(kernel_class=GoKernel)
    app.initialize()
    gc.freeze()
    gc.enable()
    app.start()


if __name__ == "__main__":
    main()
