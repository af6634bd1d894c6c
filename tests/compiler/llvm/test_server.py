"""The LLVM process isolates failures, and does not outlive its parent."""

import subprocess
import sys

import psutil
import pytest

from gocell_compiler.llvm.request import LlvmError, LlvmSettings, Output, Request
from gocell_compiler.llvm.server import LlvmServer
from tests.support.processes import wait_until_exited

VALID = "define i64 @f() { ret i64 1 }"


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (Request("define nonsense"), "refused"),
        (Request("define i64 @f() { %a = add i64 %a, 1\n ret i64 %a }"), "reference their own value"),
        (Request('define void @f() { call void asm "nop", ""()\n ret void }', target="arm64"), "LLVM ended"),
        (Request(VALID, settings=LlvmSettings(features="-avx9")), "unknown processor feature 'avx9'"),
    ],
    ids=["syntax", "verifier", "abort", "feature"],
)
def test_failure_is_an_error_and_the_next_request_works(llvm_server, request_, message):
    with pytest.raises(LlvmError, match=message):
        llvm_server.compile_request(request_)
    assert llvm_server.compile_request(Request(VALID)).startswith(b"\x7fELF")


def test_optimized_ir(llvm_server):
    ir = "define i64 @f() { %a = add i64 20, 22\n ret i64 %a }"
    assert b"ret i64 42" in llvm_server.compile_request(Request(ir, 2, Output.IR))


def test_single_passes_and_messages():
    ir = "define i64 @f() { %p = alloca i64\n store i64 5, ptr %p\n %a = load i64, ptr %p\n ret i64 %a }"
    server = LlvmServer(["-print-after=sroa"])
    assert b"alloca" in server.compile_request(Request(ir, 2, Output.IR, settings=LlvmSettings(passes=())))
    assert server.take_messages() == ""
    assert b"alloca" not in server.compile_request(
        Request(ir, 0, Output.IR, settings=LlvmSettings(passes=("sroa",)))
    )
    assert "ret i64 5" in server.take_messages()
    server.close()


def test_process_ends_when_its_parent_is_killed():
    script = (
        "from gocell_compiler.llvm.server import LlvmServer\n"
        "server = LlvmServer(); server.start_process(); print(server._child.process.pid, flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    wait_until_exited(child)
