"""The messages between the compiler and the LLVM process."""

from dataclasses import dataclass
from enum import Enum

from ..support.errors import GocellError
from .targets import HOST

# LLVM's names for the passes that can run singly, and llvmlite's. It offers no inliner, LICM or vectorizer.
SINGLE_PASSES = {
    "adce": "aggressive_dce",
    "aggressive-instcombine": "aggressive_instcombine",
    "dce": "dead_code_elimination",
    "dse": "dead_store_elimination",
    "instcombine": "instruction_combine",
    "ipsccp": "ipsccp",
    "jump-threading": "jump_threading",
    "loop-deletion": "loop_deletion",
    "loop-reduce": "loop_strength_reduce",
    "loop-rotate": "loop_rotate",
    "loop-unroll": "loop_unroll",
    "memcpyopt": "mem_copy_opt",
    "newgvn": "new_gvn",
    "reassociate": "reassociate",
    "sccp": "sccp",
    "simplifycfg": "simplify_cfg",
    "sink": "sinking",
    "sroa": "sroa",
}


class Output(Enum):
    OBJECT = "object"  # ELF
    IR = "ir"  # after optimization
    ASSEMBLY = "assembly"


@dataclass(frozen=True, slots=True)
class LlvmSettings:
    """Overrides for experiments in the lab. With the defaults, the optimization level decides everything."""

    vectorize: bool = True
    unroll: bool = True
    cpu: str | None = None  # such as "x86-64-v2", in place of the host's processor and its features
    features: str = ""  # such as "-avx2,-fma"
    passes: tuple[str, ...] | None = None  # single passes, in place of the level's pipeline

    def __post_init__(self) -> None:
        for name in self.passes or ():
            if name not in SINGLE_PASSES:
                raise GocellError(f"unknown LLVM pass {name!r}; the passes are {', '.join(SINGLE_PASSES)}")


DEFAULT_SETTINGS = LlvmSettings()


@dataclass(frozen=True, slots=True)
class Request:
    """One module of LLVM IR to compile, and how."""

    ir: str
    level: int = 2
    output: Output = Output.OBJECT
    target: str = HOST.name  # must be the target that `ir` was emitted for
    settings: LlvmSettings = DEFAULT_SETTINGS


class LlvmError(GocellError):
    """LLVM rejected a request, or its process died. Neither is an error in the user's program."""
