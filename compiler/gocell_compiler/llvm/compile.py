"""Runs LLVM in the calling process. LLVM may abort, so the kernel uses `server` instead."""

import re
from contextlib import ExitStack
from functools import cache

import llvmlite.binding as llvm
from llvmlite.binding.newpassmanagers import NewPassManager

from .request import SINGLE_PASSES, LlvmError, Output, Request
from .targets import HOST, TARGETS

_OPTIONS = (
    "-profile-guided-section-prefix=false",  # the runtime's tracebacks expect all code in one section
    "-x86-cmov-converter=false",  # it assumes that data-dependent branches are predictable
    "-min-jump-table-entries=32",  # a jump with many targets costs more than five comparisons
    # A loop that fills or copies is often short, and then faster than a call. Long ones are vectorized.
    "-disable-loop-idiom-memset",
    "-disable-loop-idiom-memcpy",
    "-global-isel=false",  # its selector outlives a request, and would keep a pointer into that one's context
    # These cost compile time and gain nothing measurable on out-of-order processors.
    "-unroll-runtime=false",
    "-disable-post-ra",
    "-experimental-debug-variable-locations=false",
)
_LEVEL_1_PASSES = ("sroa", "simplifycfg")  # the SSA passes have done the other cheap optimizations
# Level 0's instruction selector drops a call that writes no memory and has no used result, even if it may not
# return. An interrupt poll is such a call, so at that level it is declared without the attribute.
_READ_ONLY_DECLARATION = re.compile(r"\n(declare .*) memory\(read\)")


def compile_request(request: Request) -> bytes:
    """Parse, verify and optimize the IR of `request`, and return the output that it asks for."""
    settings = request.settings
    machine = _get_target_machine(request.target, request.level, settings.cpu, settings.features)
    ir = request.ir if request.level else _READ_ONLY_DECLARATION.sub(r"\n\1", request.ir)
    with ExitStack() as cleanup:
        # A context keeps all its modules' types and metadata, so each request has its own.
        context = cleanup.enter_context(llvm.create_context())
        try:
            layout = f'target datalayout = "{machine.target_data}"\n'
            module = cleanup.enter_context(llvm.parse_assembly(layout + ir, context))
            module.verify()  # invalid IR can make LLVM hang
        except RuntimeError as error:
            raise LlvmError(f"internal compiler error: LLVM refused the generated IR:\n{error}") from None
        if request.level or settings.passes:
            _optimize_module(module, machine, request)
        if request.output is Output.OBJECT:
            return bytes(machine.emit_object(module))
        return str(module if request.output is Output.IR else machine.emit_assembly(module)).encode()


def set_options(options: list[str] | tuple[str, ...]) -> None:
    """Set LLVM's command-line `options` for the whole process. LLVM exits if one is unknown."""
    for option in options:
        llvm.set_option("gocell", option)


@cache
def initialize_llvm() -> None:
    """Register LLVM's targets and set the default options, once."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    llvm.initialize_native_asmparser()
    set_options(_OPTIONS)


@cache
def _get_target_machine(name: str, level: int, cpu: str | None, extra_features: str) -> llvm.TargetMachine:
    """Return the target machine `name`. If `cpu` is None, the host target uses the host's processor."""
    initialize_llvm()
    target = TARGETS[name]
    features = [target.features, extra_features]
    if cpu is None and target is HOST:
        cpu = llvm.get_host_cpu_name()
        features.insert(0, llvm.get_host_cpu_features().flatten())
    machine = llvm.Target.from_triple(target.triple).create_target_machine(
        cpu or "",
        ",".join(filter(None, features)),
        opt=level,
        reloc="static" if name == "wasm" else "pic",
        codemodel="small",
    )
    machine.set_asm_verbosity(True)
    return machine


def _optimize_module(module: llvm.ModuleRef, machine: llvm.TargetMachine, request: Request) -> None:
    """Run the passes that `request` lists on `module`, or else the pipeline for its level."""
    settings = request.settings
    names = _LEVEL_1_PASSES if settings.passes is None and request.level == 1 else settings.passes
    with llvm.create_pipeline_tuning_options(request.level) as tuning:
        tuning.loop_vectorization = tuning.loop_interleaving = tuning.slp_vectorization = settings.vectorize
        tuning.loop_unrolling = settings.unroll
        with llvm.create_pass_builder(machine, tuning) as builder:
            passes = builder.getModulePassManager() if names is None else _create_pass_manager(names)
            passes.run(module, builder)
            NewPassManager._dispose(passes)  # llvmlite's close() does not reach this, and leaks


def _create_pass_manager(names: tuple[str, ...]) -> llvm.ModulePassManager:
    """Return a pass manager with the passes `names`, which are keys of SINGLE_PASSES."""
    passes = llvm.create_new_module_pass_manager()
    for name in names:
        getattr(passes, f"add_{SINGLE_PASSES[name]}_pass")()
    return passes
