"""If a sandbox refuses a system call that gocell needs, the error is one line that names the call."""

import errno
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from gocell_compiler.support.errors import GocellError
from gocell_compiler.workspace.execution.programs import prepare_program
from gocell_compiler.workspace.workspace import Workspace

TIMEOUT = 300  # seconds
ANY_ARGUMENT, ALL_BITS = (0, 0, 0), 0xFFFFFFFF
# By the name in the message: the arguments of refuse_syscall.py.
RUNTIME_FILTERS = {
    "arch_prctl(ARCH_SET_GS)": (158, 0, ALL_BITS, 0x1001),
    "mmap": (9, 3, 0x4000, 0x4000),  # with MAP_NORESERVE
    "mprotect": (10, 1, ALL_BITS, 256 << 10),  # the size of a region's first commit
    "sigaltstack": (131, *ANY_ARGUMENT),
    "rt_sigaction": (13, 0, ALL_BITS, 11),  # of SIGSEGV
    "rt_sigprocmask": (14, *ANY_ARGUMENT),
    "eventfd": (290, *ANY_ARGUMENT),
    "epoll_create1": (291, *ANY_ARGUMENT),
    "epoll_pwait": (281, *ANY_ARGUMENT),
    "ppoll": (271, *ANY_ARGUMENT),
    "tgkill": (234, *ANY_ARGUMENT),
    "another thread": (435, *ANY_ARGUMENT),  # clone3
}
FILTERS = RUNTIME_FILTERS | {"executable memory": (9, 2, 7, 7), "madvise": (28, *ANY_ARGUMENT)}
SOURCE = """package main

var block []byte

func main() {
	for i := range 300 {
		block = make([]byte, max(1, 60-i)<<20>>min(i, 4))
		if block[len(block)/2] != 0 {
			panic("a new block is not zero")
		}
		block[len(block)/2] = 1
	}
	println("done")
}
"""


def build_filter_command(name):
    return [
        sys.executable,
        "-I",
        str(Path(__file__).with_name("refuse_syscall.py")),
        *map(str, FILTERS[name]),
    ]


def run_filtered(name, *command):
    command = [*build_filter_command(name), *map(str, command)]
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT, check=False)


def assert_names_refusal(message, name):
    pattern = rf"(fatal error: )?gocell('s runtime)? needs {re.escape(name)}.*, which this system refuses: .*"
    assert re.fullmatch(pattern, message.strip())


@pytest.fixture(scope="module")
def source_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("refusals") / "main.go"
    path.write_text(SOURCE)
    return path


@pytest.fixture(scope="module")
def executable(source_path):
    path = source_path.with_suffix("")
    path.write_bytes(prepare_program([source_path]).executable)
    path.chmod(0o700)
    return path


@pytest.mark.parametrize("name", RUNTIME_FILTERS)
def test_executable_names_the_refused_call(executable, name):
    result = run_filtered(name, executable)
    assert result.returncode == 2
    assert_names_refusal(result.stderr, name)


@pytest.mark.parametrize("name", ["madvise", "executable memory"])
def test_executable_runs_without_optional_calls(executable, name):
    result = run_filtered(name, executable)
    assert (result.returncode, result.stderr) == (0, "done\n")


def test_gocell_run_names_the_refused_call(source_path, executable):
    name = "arch_prctl(ARCH_SET_GS)"
    result = run_filtered(name, sys.executable, "-m", "gocell", "run", source_path)
    assert result.returncode == 2
    assert_names_refusal(result.stderr, name)


@pytest.mark.parametrize(
    "name", ["arch_prctl(ARCH_SET_GS)", "mmap", "executable memory", "epoll_create1", "another thread"]
)
def test_each_cell_names_the_refused_call(monkeypatch, capfd, name):
    monkeypatch.setenv("GOCELL_WORKER_PREFIX", shlex.join(build_filter_command(name)))
    with Workspace() as workspace:
        for _ in range(2):
            assert_names_refusal(workspace.run_cell("x := 1").error.message, name)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(("function", "name"), [("openpty", "a pseudo-terminal"), ("eventfd", "eventfd")])
def test_starting_the_worker_names_the_refused_call(monkeypatch, function, name):
    def refuse_call(*_):
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))

    monkeypatch.setattr(os, function, refuse_call)
    with Workspace() as workspace:
        with pytest.raises(GocellError) as raised:
            workspace.start_processes()
        assert_names_refusal(str(raised.value), name)
