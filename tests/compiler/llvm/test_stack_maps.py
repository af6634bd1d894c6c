"""A precise frame saves registers where the runtime expects: see calleeSavedSize in os_linux_ARCH.go."""

import re

import pytest

from gocell_compiler.abi.representation import VOID
from gocell_compiler.llvm.request import Output, Request
from gocell_compiler.llvm.targets import TARGETS
from gocell_compiler.ssa.ir import PreciseCall
from gocell_compiler.types.universe import UNSAFE_POINTER


@pytest.fixture
def compile_prologue(harness):
    def keep_pointer_across_call(builder, pointer):
        builder.call_runtime("GC", VOID).aux = PreciseCall.WIPED
        return [pointer]

    harness.define_function([UNSAFE_POINTER], [UNSAFE_POINTER], keep_pointer_across_call)

    def compile_up_to_precise_call(target, level):
        request = Request(harness.emit_ir(TARGETS[target]), level, Output.ASSEMBLY, target=target)
        assembly = harness.server.compile_request(request).decode()
        return " ".join(assembly.partition("runtime.beginPreciseCall")[0].split())

    return compile_up_to_precise_call


@pytest.mark.parametrize("level", [0, 2])
def test_amd64_saves_all_callee_saved_registers(compile_prologue, level):
    text = compile_prologue("amd64", level)
    assert re.findall(r"pushq %(\w+)", text) == ["rbp", "r15", "r14", "r13", "r12", "rbx"]


@pytest.mark.parametrize("level", [0, 2])
def test_arm64_saves_registers_at_known_offsets(compile_prologue, level):
    text = compile_prologue("arm64", level)
    frame = int(re.search(r"stp x29, x30, \[sp, #(\d+)\]", text)[1])
    saves = re.findall(
        r"st[pr] ([xd](?:9|1[1-5]|2[02467])),(?: \w+,)? \[sp, #(\d+)\] // \d+-byte (?:Folded )?Spill", text
    )
    assert {register: int(offset) - frame for register, offset in saves} == {
        **{"d15": -64, "d13": -48, "d11": -32, "d9": -16},
        **{"x27": 16, "x26": 32, "x24": 48, "x22": 64, "x20": 80},
    }
    assert "x28" not in text
