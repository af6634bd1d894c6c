"""The library's assembly, once translated, and the overlays for speed give the same results as Go."""

from pathlib import Path

import pytest

from gocell_compiler.llvm.goasm.amd64 import translate_instruction
from gocell_compiler.llvm.goasm.reader import read_statements
from gocell_compiler.support.errors import GocellError


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("ADDL 4(SP)(R8*4), SI", "addl 4(%rsp,%r8,4), %esi"),
        ("CMPQ AX, $8 // the operands are reversed", "cmpq $8, %rax"),
        ("SHLQ CX, R8, R9", "shldq %cl, %r8, %r9"),
        ("CMOVQCS R10, DX", "cmovc %r10, %rdx"),
        ("CRC32B (SI), AX", "crc32b (%rsi), %eax"),
        ("MOVL BX, X3", "movd %ebx, %xmm3"),
        ("#define Big 0x10\n#ifdef Small\nRET\n#else\nMOVQ $Big, AX\n#endif", "movq $0x10, %rax"),
    ],
)
def test_instruction_translation(source, expected):
    statements = read_statements(source, {})
    assert [translate_instruction(*statement, lambda _: None) for statement in statements] == [expected]


def test_macro_with_parameters_is_rejected():
    with pytest.raises(GocellError, match="unsupported directive"):
        list(read_statements("#define ROUND(a) ADDQ a, AX", {}))


# Compiling the crypto packages takes minutes.
@pytest.mark.parametrize(
    "program", ["numbers.go overlays.go", pytest.param("crypto.go", marks=pytest.mark.long)]
)
def test_library_results_match_go(program, gocell, go):
    files = [Path(__file__).with_name("assembly") / name for name in (*program.split(), "digest.go")]
    actual, expected = gocell("run", "-O0", *files), go("run", *files)
    assert (actual.stdout, actual.stderr, expected.returncode) == (expected.stdout, "", 0)
