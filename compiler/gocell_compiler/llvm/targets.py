"""The target machines of code generation. Only amd64 and arm64 have a runtime."""

import platform
from dataclasses import dataclass
from functools import cache
from pathlib import Path

lazy import llvmlite


@dataclass(frozen=True, slots=True)
class Target:
    name: str
    triple: str
    features: str = ""
    has_nest_register: bool = True
    allows_unaligned_access: bool = True
    attributes: str = ""  # for each function


_PROBES = '"probe-stack"="inline-asm"'  # a large frame must not step over its stack's guard page

TARGETS = {
    target.name: target
    for target in (
        Target("amd64", "x86_64-unknown-linux-gnu", attributes=_PROBES),
        Target("arm64", "aarch64-unknown-linux-gnu", "+reserve-x28", attributes=_PROBES),
        Target("riscv64", "riscv64-unknown-linux-gnu", "+m,+a,+f,+d,+c", allows_unaligned_access=False),
        Target("wasm", "wasm64-unknown-unknown", has_nest_register=False),  # our pointers have 8 bytes
    )
}
HOST = TARGETS["arm64" if platform.machine() == "aarch64" else "amd64"]


@cache
def compute_host_fingerprint() -> str:
    """Return a string that changes whenever the same IR might compile differently, without loading LLVM."""
    with Path("/proc/cpuinfo").open() as info:
        features = next(line for line in info if line.startswith(("flags", "Features")))
    return f"{llvmlite.__version__} {HOST.triple} {features.strip()}"
