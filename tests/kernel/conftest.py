import os

import pytest

from tests.support.jupyter import Kernel
from tests.support.recorder import Recorder


@pytest.fixture(scope="session")
def bare_env(tmp_path_factory):
    """The environment of a machine with no programs on PATH: no go, cc or dot. `!cmd` finds SHELL."""
    return {**os.environ, "PATH": str(tmp_path_factory.mktemp("empty")), "SHELL": "/bin/sh"}


@pytest.fixture(scope="session")
def started_kernels(goroot, bare_env, tmp_path_factory):
    """`started_kernels(name)` starts each kind of kernel once."""
    kernels = {}

    def get_kernel(name):
        if name not in kernels or not kernels[name].manager.is_alive():
            directory = tmp_path_factory.mktemp("notebook")
            kernels[name] = Kernel(
                name, cwd=directory, env={**bare_env, "IPYTHONDIR": str(directory / ".ipython")}
            )
        kernels[name].run_checked("%go reset")
        return kernels[name]

    yield get_kernel
    for kernel in kernels.values():
        kernel.__exit__()


@pytest.fixture
def kernel(started_kernels):
    return started_kernels("gocell")


@pytest.fixture
def ipython(started_kernels):
    return started_kernels("python3")


@pytest.fixture(params=["gocell", "python3"])
def recorder(request, started_kernels):
    return Recorder(started_kernels(request.param))
